/* A site's history, and the assessment of whole messages with a fixed score from the model. */
#pragma once

#include "classifier/scan.h"
#include "history/assess/assess.h"
#include "tests/support/files.h"

#define SITE "lanwick.example"
#define SUPPLIER "quernmore-tiles.example"
#define FROM_SUPPLIER "From: Ann Royle <ann@" SUPPLIER ">\n"
#define FROM_LOOKALIKE "From: Accounts <accounts@quernmore-tlles.example>\n"
#define FROM_STRANGER "From: Eli Marsh <eli@dunmore-glass.example>\n"
#define FROM_UNAUTHENTICATED "From: a@oakhurst-joinery.example\n"
#define FROM_SERVICE(name) "From: " name " <documents@ledger.example>\n"
#define IN_THREAD "Subject: Re: Order\nIn-Reply-To: <order@" SITE ">\n"
#define KNOWN_IBAN "IBAN GB82 WEST 1234 5698 7654 32"
#define NEW_IBAN "IBAN DE75 5121 0800 1245 1261 99"
#define PAY "\nPlease pay the invoice by bank transfer. "
#define SIGN_IN "\nYour password expires today. Sign in to verify your account: "
#define SIGNED_REQUEST "\nEnter your password: https://dunmore-glass.example/\nDunmore Glass Ltd"
#define ATTACHMENT(type, name, content)                                                            \
    "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nSee the "                                 \
    "attachment.\n--b\nContent-Type: " type "\nContent-Disposition: attachment; filename=" name    \
    "\n\n" content "\n--b--\n"

constexpr Thresholds THRESHOLDS = {.suspect = 0.7, .phish = 0.97};
constexpr double LOW_SCORE = 0.01;
constexpr double SUSPECT_SCORE = 0.9;
constexpr double HIGH_SCORE = 0.99;

typedef struct {
    Model *model;
    LocalConfig *config;
    Scanner *scanner;
    HistoryIndex *index;
} Fixture;

typedef struct {
    const char *mail;
    const char *codes;  /* The expected reason codes, joined by spaces. */
    const char *detail; /* An expected part of the first sentence, or nullptr. */
    Authentication authentication;
} AssessCase;

/* The cmocka group fixture, whose state is a Fixture. */
int set_up_assess_group(void **state);
int tear_down_assess_group(void **state);

/* `row->authentication` defaults to AUTH_PASS. */
void assess_case(const Fixture *fixture, const char *scope, const AssessCase *row, double score,
                 Assessment *assessment);

/* Asserts that each case has the verdict `expected` and its reasons, if the model gives `score`. */
void check_cases(const Fixture *fixture, const AssessCase *cases, size_t count, double score,
                 Verdict expected);
