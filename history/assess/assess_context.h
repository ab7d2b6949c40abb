/* The state that the history's signals share. Only history/assess includes this header. */
#pragma once

#include "base/i18n/sentence.h"
#include "history/assess/assess.h"
#include "history/lookalike/lookalike.h"

/* Requests that move money. */
constexpr FactFlags MONEY_REQUESTS =
    FACT_ASKS_PAYMENT | FACT_ANNOUNCES_BANK_CHANGE | FACT_ASKS_GIFT_CARDS;
/* Requests that ordinary mail from a stranger rarely has. */
constexpr FactFlags UNUSUAL_REQUESTS =
    FACT_ANNOUNCES_BANK_CHANGE | FACT_ASKS_GIFT_CARDS | FACT_SECRET;

/* Each of these is a way to defraud a recipient that needs no new link. */
constexpr FactFlags CREDIT_DISQUALIFYING_FLAGS =
    FACT_RISKY_ATTACHMENT | FACT_ASKS_GIFT_CARDS | FACT_EVASIVE | FACT_CONFIRMED_PHISH |
    FACT_ACCOUNTS_OMITTED | FACT_REPLY_TO_OMITTED | FACT_LINKS_OMITTED;

/* Phishing has one target and perhaps a signature. With more sites, a target must look malicious.
 */
constexpr guint MAX_PHISH_SITE_COUNT = 2;
/* A model's score within this many log odds of the suspect threshold is a second sign. */
constexpr double ELEVATED_LOG_ODDS = -1;

typedef enum {
    NAME_UNKNOWN,
    NAME_OF_CONTACT,
    NAME_OF_COLLEAGUE,
    NAME_OF_FIRM,
} NameKind;

typedef struct {
    NameKind kind;
    char domain[HISTORY_DOMAIN_SIZE]; /* The domain at which the name is known. */
    bool is_in_signature;             /* Otherwise it is the display name. */
} KnownName;

typedef struct {
    HistoryView view;
    const MessageFacts *facts;
    Authentication authentication;
    double excess_log_odds;    /* The model's log odds minus those of the suspect threshold. */
    const char *correspondent; /* The sender's key. */
    HistoryState state;
    bool gives_account;   /* The sender's own text or attachment has a payee's account. */
    bool replies_to_site; /* It refers to a message that the site sent. */
    bool has_third_party_reply_to;

    /* impersonation_signals_check() sets these for the later families. */
    Lookalike sender_lookalike;
    KnownName sender_name;

    GPtrArray **signature_labels; /* The cache of firm_name.c, which history_assess() frees. */
    Assessment *assessment;
} AssessContext;

static inline const char *assess_get_string(const AssessContext *context, FactString string)
{
    return message_facts_get_string(context->facts, string);
}

static inline bool assess_has_flag(const AssessContext *context, FactFlags flags)
{
    return context->facts->flags & flags;
}

static inline bool assess_lacks_authentication(const AssessContext *context)
{
    return context->authentication == AUTH_FAIL || context->authentication == AUTH_NONE;
}

/* Returns whether the message asks for something that a fraud could obtain. */
static inline bool assess_has_request(const AssessContext *context)
{
    return context->gives_account ||
           assess_has_flag(context, MONEY_REQUESTS | FACT_CONCERNS_INVOICE | FACT_ASKS_CREDENTIALS |
                                        FACT_SECRET);
}

/* Adds a reason with a weight of 0, unless there is one of that `kind`. */
void assess_add_reason(const AssessContext *context, HistoryReasonKind kind, const char *template,
                       SentenceArguments arguments);

bool assess_has_reason(const AssessContext *context, HistoryReasonKind kind);

/* Returns whether replies to `mailbox` reach neither the sender, the site nor a correspondent. */
bool assess_is_third_party(const AssessContext *context, const FactMailbox *mailbox);

/* Returns whether the site sent a message of this thread to `correspondent`. */
bool assess_is_thread_with(const AssessContext *context, const char *correspondent);

/* Returns whether the site wrote to `correspondent` in this thread, but not to the sender. */
bool assess_takes_over_thread(const AssessContext *context, const char *correspondent);

/* Returns whether `link` leads to the sender's or the site's domain, or is usual for the sender. */
bool assess_is_usual_link(const AssessContext *context, const FactLink *link);

/* Returns whether the URL network rates a link to an unknown, unusual site as malicious. */
bool assess_has_malicious_link(const AssessContext *context);

/*
 * Returns the link of a message that mentions signing in and has few sites, if the link leads to an
 * unknown site or a free host that the sender has never used. Otherwise returns nullptr.
 */
const FactLink *assess_find_access_link(const AssessContext *context);

/* Returns whether the message has an account number that has none of `flags`. */
bool assess_has_account_without(const AssessContext *context, FactAccountFlags flags);

/* Returns whether `account` is one that the recipient is expected to pay. */
bool assess_is_payee_account(const AssessContext *context, const FactAccount *account);

/*
 * Returns false if an account is new to `supplier`. Sets `*has_usual_account` if one is not. `kind`
 * is RECORD_ACCOUNT or RECORD_UNVERIFIED_ACCOUNT.
 */
bool assess_are_accounts_usual(const AssessContext *context, const char *supplier, RecordKind kind,
                               bool *has_usual_account);

/* Returns whether the message gives an account, and only accounts that `supplier` has used. */
bool assess_gives_usual_accounts(const AssessContext *context, const char *supplier,
                                 RecordKind kind);

/* A LookalikeFilter that accepts the scope and its established domains. `context` is a HistoryView.
 */
bool assess_is_protected_domain(const char *domain, const void *context);

/* Returns whether the sender is a well-known service, which writes on behalf of its users. */
bool assess_is_service(const AssessContext *context);

/* The signal families, in the order in which they run. */
void impersonation_signals_check(AssessContext *context);
void change_signals_check(const AssessContext *context);
void new_link_signals_check(const AssessContext *context);
void first_contact_signals_check(const AssessContext *context);

/* Returns the log odds by which the sender's history may lower the score, or 0. */
double credit_compute(const AssessContext *context);

typedef struct {
    double log_odds;        /* By how much the score may be lowered. */
    HistoryReasonKind kind; /* Meaningful only if `log_odds` is not 0. */
} ContentCredit;

/* Returns the credit for an ordinary invoice or note, which needs no established sender. */
ContentCredit content_credit_compute(const AssessContext *context);
