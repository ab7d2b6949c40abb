/* Runs the stages of a scan in order: parse, extract, look up and score. */
#pragma once

#include "base/dns/dns_resolver.h"
#include "classifier/score.h"
#include "features/auth/auth_check.h"

/* A shared model with one thread's scratch space for the stages. */
typedef struct {
    const Model *model;
    Extractor *extractor;
    Graph *graph;
    FactsScope facts_scope; /* FACTS_SCOPE_NONE, unless the caller changes it. */
    const LocalConfig *local_config;
    DnsResolver *resolver;       /* Borrowed. If the caller sets it, scanner_scan() queries DNS. */
    const struct LinkSet *feeds; /* Borrowed. If the caller sets it, a listed link means phish. */
    GHashTable *link_blocks;     /* As `feeds`. A result of feed_match_parse_blocks(). */
    /* OCR is skipped for a message that reaches this score without it. INFINITY by default. */
    double conclusive_score;
    /*
     * If the caller sets it, OCR is skipped unless it returns true. `conclusive_facts` is nullptr
     * unless the message reaches `conclusive_score`, so that its images matter only if the history
     * gives its sender credit.
     */
    bool (*request_ocr_permission)(const MessageFacts *conclusive_facts, void *data);
    void *permission_data;
} Scanner;

/* Borrows `model` and `local_config`, which may be nullptr. Scans open only decoder plugins. */
Scanner *scanner_new(const Model *model, const LocalConfig *local_config);
void scanner_free(Scanner *scanner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scanner, scanner_free)

/*
 * Never returns nullptr: unreadable `data` is `unscanned`, with a score of 0 and a reason.
 * A narrow `scope` does not set `past_limit`; that is the caller's decision.
 */
ScanResult *scanner_scan(Scanner *scanner, const guint8 *data, size_t size, MessageScope scope,
                         bool explain);

/* As scanner_scan(), but takes the built-in authentication from `check`, which may be nullptr. */
ScanResult *scanner_scan_with_check(Scanner *scanner, const guint8 *data, size_t size,
                                    MessageScope scope, bool explain, const AuthCheck *check);
