/* Signals, which are the named inputs of the fusion stage, and their reason templates. */
#pragma once

#include "features/intent/intent.h"

typedef enum {
    /* The networks' log odds. */
    SIGNAL_TEXT,
    SIGNAL_TEXT_START,
    SIGNAL_TEXT_PASSAGE,
    SIGNAL_TEXT_WORST,
    SIGNAL_TEXT_EVIDENCE,
    SIGNAL_TEXT_OPENING,
    SIGNAL_SPELLING,
    SIGNAL_SENDER_NGRAMS,
    SIGNAL_SUBJECT_NGRAMS,
    SIGNAL_LINK_NGRAMS,
    SIGNAL_SENDER_HOST,
    SIGNAL_LINK_MAX,
    SIGNAL_LINK_MEAN,
    SIGNAL_LINK_FIRST,
    SIGNAL_LINK_FIRST_PARTY,
    /* Sender signals. */
    SIGNAL_SENDER_KNOWN,
    SIGNAL_SENDER_CONSISTENT,
    SIGNAL_SENDER_FREEMAIL,
    SIGNAL_SENDER_DISPOSABLE,
    SIGNAL_SENDER_MALFORMED,
    SIGNAL_SENDER_IRREGULAR,
    SIGNAL_SENDER_RANDOM,
    SIGNAL_SENDER_LOOKALIKE,
    SIGNAL_NAME_MATCHES_DOMAIN,
    SIGNAL_NAME_HAS_ADDRESS,
    SIGNAL_DOMAIN_IN_TEXT,
    SIGNAL_BRAND_IN_NAME,
    SIGNAL_BRAND_IN_SUBJECT,
    SIGNAL_BRAND_IN_TEXT,
    SIGNAL_REPLY_TO_MISMATCH,
    SIGNAL_HEADER_DISGUISED,
    /* Identity signals. */
    SIGNAL_SENDER_ESTABLISHED,
    SIGNAL_SENDER_UNLISTED,
    SIGNAL_SENDER_RARE_SUFFIX,
    SIGNAL_NAME_IS_SITE,
    SIGNAL_NAME_UNRELATED,
    SIGNAL_NAME_IS_ROLE,
    SIGNAL_NAME_IN_LOCAL_PART,
    SIGNAL_NAME_DECORATED,
    SIGNAL_BRAND_IN_ADDRESS,
    SIGNAL_HEADER_CORRUPT,
    SIGNAL_HEADER_UNENCODED,
    SIGNAL_SUBJECT_GENERATED,
    SIGNAL_RECIPIENT_IS_SENDER,
    SIGNAL_RECIPIENTS_HIDDEN,
    SIGNAL_RECIPIENT_IN_NAME,
    SIGNAL_RECIPIENT_IN_SUBJECT,
    SIGNAL_RECIPIENT_IN_GREETING,
    SIGNAL_RECIPIENT_DOMAIN_IN_TEXT,
    SIGNAL_RECIPIENT_IN_LINK,
    SIGNAL_LINK_UNLISTED,
    SIGNAL_LINK_UNLISTED_MAX,
    SIGNAL_LINK_LEAVES_SENDER,
    /* Authentication signals. All are 0 if there is no result. */
    SIGNAL_AUTH_PASS,
    SIGNAL_AUTH_ESTABLISHED,
    SIGNAL_AUTH_FAIL,
    SIGNAL_AUTH_MISSING,
    /* Link signals. */
    SIGNAL_LINKS_THIRD_PARTY,
    SIGNAL_LINKS_FIRST_PARTY,
    SIGNAL_LINKS_TRACKED,
    SIGNAL_LINKS_VARIED,
    SIGNAL_LINKS_REPEATED,
    SIGNAL_LINKS_NAMED,
    SIGNAL_LINKS_UNTRUSTED,
    SIGNAL_LINKS_MANY_DOMAINS,
    SIGNAL_LINK_UNKNOWN,
    SIGNAL_LINK_SHORTENER,
    SIGNAL_LINK_FREE_HOSTING,
    SIGNAL_LINK_USER_CONTENT,
    SIGNAL_LINK_RISKY_SUFFIX,
    SIGNAL_LINK_RARE_SUFFIX,
    SIGNAL_LINK_OBSCURED,
    SIGNAL_LINK_LOOKALIKE,
    SIGNAL_LINK_MISMATCH,
    SIGNAL_LINK_REDIRECT,
    SIGNAL_LINK_BRAND_MISMATCH,
    SIGNAL_LINK_IN_ATTACHMENT,
    /* Content signals. */
    SIGNAL_TEXT_DISGUISED,
    SIGNAL_TEXT_HIDDEN,
    SIGNAL_IMAGE_LINK,
    SIGNAL_IMAGE_BORROWED,
    SIGNAL_FORM,
    SIGNAL_CONTACT_FREEMAIL,
    SIGNAL_CALLBACK,
    SIGNAL_PAYMENT_CHANGE,
    SIGNAL_ATTACHED_HTML,
    SIGNAL_BARE_ATTACHMENT,
    SIGNAL_RELAYED_TEXT,
    SIGNAL_ASKS_CREDENTIALS,
    SIGNAL_THREATENS_CLOSURE,
    SIGNAL_ASKS_PAYMENT,
    SIGNAL_URGENCY,
    SIGNAL_SECRECY,
    SIGNAL_OFFERS_REWARD,
    SIGNAL_CRYPTOCURRENCY,
    SIGNAL_EXTORTION,
    SIGNAL_SUBJECT_EMPTY,
    SIGNAL_FALSE_REPLY,
    SIGNAL_LINK_ONLY,
    /* The training corpora do not cover these signals, so they have fixed weights. */
    SIGNAL_ATTACHED_PASSWORD,
    SIGNAL_ATTACHED_SCRIPT,
    SIGNAL_ATTACHED_PROGRAM,
    SIGNAL_ATTACHED_DISGUISED,
    SIGNAL_ATTACHED_ENCRYPTED,
    SIGNAL_ATTACHED_CALLBACK,
    SIGNAL_CALLBACK_SCAM,
    SIGNAL_BANK_CHANGE,
    SIGNAL_DEVICE_CODE,
    SIGNAL_SERVICE_ABUSE,
    SIGNAL_ENCRYPTED_BODY,
    SIGNAL_AUTOMATIC_REPLY,
    SIGNAL_SENDER_SELF_CONSISTENT,
    SIGNAL_LINK_TEXT_DISGUISED,
    SIGNAL_MIME_AMBIGUOUS,
    SIGNAL_AUTH_FORGED,
    SIGNAL_OWN_LOOKALIKE,
    SIGNAL_OWN_EMBEDDED,
    SIGNAL_PROTECTED_NAME,
    SIGNAL_FEEDBACK,
    SIGNAL_COUNT,
    SIGNAL_FIRST_FIXED = SIGNAL_ATTACHED_PASSWORD,
} Signal;

/* In `sentence`, {1} and {2} are placeholders for the signal's `Signals.arguments`. */
typedef struct {
    const char *code; /* nullptr if this case produces no reason. */
    const char *sentence;
} ReasonTemplate;

typedef struct {
    const char *name; /* The signal's name in model files. */
    int direction;    /* Monotonicity of the score: 1 increasing, -1 decreasing, 0 unconstrained. */
    ReasonTemplate present; /* The reason for a value above 0. */
    ReasonTemplate absent;
    float weight; /* The log odds per unit of value, in a model that has not learned the signal. */
    bool forces_suspect; /* The fixed signal raises the verdict to at least suspect. */
} SignalInfo;

extern const SignalInfo signal_table[SIGNAL_COUNT];

/* Returns the signal called `name`, or SIGNAL_COUNT if there is none. */
Signal signal_find(const char *name);

/*
 * The signals of one message. The strings are borrowed from the message, the reputation table or
 * the local configuration.
 */
typedef struct {
    float values[SIGNAL_COUNT];
    const char *arguments[SIGNAL_COUNT][2];
    const char *sentences[SIGNAL_COUNT]; /* Each replaces the `present` sentence, unless nullptr. */
    const char *impersonated_brand;      /* A brand name, or nullptr. */
    IntentFlags intents;
    bool is_address_neutral; /* The n-grams of the From address must not raise the score. */
} Signals;

/* Sets `signal` and its reason arguments if `value` exceeds its current value. */
void signals_set_max(Signals *signals, Signal signal, float value, const char *first_argument,
                     const char *second_argument);

/* Like signals_set_max(), for a case with its own `sentence`; nullptr selects that of the table. */
void signals_set_max_with_sentence(Signals *signals, Signal signal, float value,
                                   const char *sentence, const char *argument);
