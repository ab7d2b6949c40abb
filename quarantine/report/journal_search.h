/*
 * Searches the journal for other recipients of a phishing message or a link. docs/quarantine.md
 * describes the JSON document.
 */
#pragma once

#include "quarantine/store/journal.h"

#include <jansson.h>

typedef enum {
    INDICATOR_LINK, /* The value is a canonical URL. */
    INDICATOR_DOMAIN,
    INDICATOR_SENDER,
    INDICATOR_SUBJECT,
    INDICATOR_KIND_COUNT,
} IndicatorKind;

typedef enum {
    INDICATOR_IGNORED, /* The indicator also occurs in ham, so it is listed but not scored. */
    INDICATOR_WEAK,    /* A match requires weak indicators of two kinds. */
    INDICATOR_STRONG,
} IndicatorWeight;

/* The set of indicators to search for. */
typedef struct Indicators Indicators;

Indicators *indicators_new(void);
void indicators_add(Indicators *indicators, IndicatorKind kind, const char *text,
                    IndicatorWeight weight);
void indicators_free(Indicators *indicators);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Indicators, indicators_free)

/* Counts all matches in `period`, and lists the newest `limit`. A bound of 0 means unbounded. */
[[nodiscard]] json_t *journal_search_run(Db *db, const Indicators *indicators, Period period,
                                         guint limit, GError **error);

char *journal_search_render_html(const json_t *result);
