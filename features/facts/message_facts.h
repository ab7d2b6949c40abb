/* The properties of a message that the correspondent history learns and checks. */
#pragma once

#include <glib.h>

constexpr guint FACTS_MAX_REPLY_TO = 4;
constexpr guint FACTS_MAX_RECIPIENTS = 24;
constexpr guint FACTS_MAX_LINKS = 40;
constexpr guint FACTS_MAX_ACCOUNTS = 24;
constexpr guint FACTS_MAX_REFERENCES = 6;
constexpr size_t FACTS_STRINGS_CAPACITY = 8192;

/* An offset in MessageFacts.strings. 0 is the empty string, which stands for an absent value. */
typedef guint16 FactString;

typedef enum : guint16 {
    /* Unrelated users have addresses at the domain, so only the address identifies a sender. */
    FACT_HOST_SHARED = 1 << 0,
    FACT_HOST_FREEMAIL = 1 << 1,
    FACT_HOST_POPULAR = 1 << 2,      /* The model's lists have the domain. */
    FACT_HOST_OWN = 1 << 3,          /* The host is within `own_domains`. */
    FACT_HOST_TRACKER = 1 << 4,      /* A click tracker, which hides the target. */
    FACT_HOST_USER_CONTENT = 1 << 5, /* Anyone can publish there, or it is a URL shortener. */
    FACT_HOST_MALICIOUS = 1 << 6,    /* The URL network rates a link to it as not benign. */
    FACT_HOST_IMPERSONATES = 1 << 7, /* The host imitates a major brand. */
    FACT_HOST_ALLOWED = 1 << 8,      /* The domain is in `allow_links`. */
    FACT_HOST_OCR = 1 << 9,          /* The host was read from an image, and may be misread. */
    FACT_HOST_LISTED = 1 << 10,   /* It is popular or in the top million, and not shared hosting. */
    FACT_HOST_NO_REPLY = 1 << 11, /* The local part is that of a program, as "no-reply" is. */
    /* From is a service, such as an invoicing service, that sends for the party in Reply-To. */
    FACT_HOST_RELAY = 1 << 12,
    /* A link to it is FACT_HOST_MALICIOUS, and does not have the form of a payment portal's. */
    FACT_HOST_MALICIOUS_NON_PORTAL = 1 << 13,
    /* Such a link also exceeds LIKELY_PHISHING_LOG_ODDS, and its host has a public suffix. */
    FACT_HOST_LIKELY_PHISHING = 1 << 14,
} FactHostFlags;

typedef struct {
    FactString address; /* In lower case. */
    FactString host;
    FactString domain; /* The registrable domain. */
    FactString name;   /* The display name, truncated, for reasons. */
    /* See display_name_compute_key(). It is empty for a role such as "Accounts Payable". */
    FactString name_key;
    FactString correspondent; /* See message_facts_get_correspondent(). */
    FactHostFlags flags;
} FactMailbox;

/* The links of a message to one site. */
typedef struct {
    /* The registrable domain, or the whole host if it is FACT_HOST_SHARED. It is the key. */
    FactString site;
    FactString host; /* The host of the first link. */
    FactHostFlags flags;
} FactLink;

typedef enum : guint16 {
    FACT_ACCOUNT_BANK_CODE = 1 << 0, /* A routing number or sort code, not an account number. */
    FACT_ACCOUNT_IBAN = 1 << 1,
    FACT_ACCOUNT_BAD_CHECKSUM = 1 << 2,
    FACT_ACCOUNT_ATTACHED = 1 << 3,
    FACT_ACCOUNT_QUOTED = 1 << 4, /* It occurs only in a quoted message, so it is not learned. */
    /* The text calls it the recipient's, as a direct debit notice does. */
    FACT_ACCOUNT_RECIPIENTS = 1 << 5,
    /* It lacks a bank code or an exact label, so it may be a customer's number or a reference. */
    FACT_ACCOUNT_AMBIGUOUS = 1 << 6,
} FactAccountFlags;

typedef struct {
    /* The key. It is equal for every spelling of an account, and must be stored only as a hash. */
    FactString id;
    FactAccountFlags flags;
} FactAccount;

typedef enum : guint64 {
    FACT_AUTO_REPLY = 1 << 0, /* An out-of-office or similar reply. A generated invoice is none. */
    FACT_BOUNCE = 1 << 1,
    FACT_DISCUSSION_LIST = 1 << 2,  /* It has List-Post, or List-Id and another domain's Sender. */
    FACT_BULK = 1 << 3,             /* It has List-Id, List-Unsubscribe or "Precedence: bulk". */
    FACT_REPLY_SUBJECT = 1 << 4,    /* The subject starts with "Re:" or a translation. */
    FACT_NAME_VIA_SERVICE = 1 << 5, /* The display name has a suffix such as "via Dropbox". */
    FACT_NAMES_SENDER = 1 << 6,     /* The text names the organisation of the From domain. */
    FACT_HAS_ATTACHMENT = 1 << 7,   /* An attachment is not an image. */
    FACT_RISKY_ATTACHMENT = 1 << 8, /* HTML, a program, or an encrypted or disguised file. */

    FACT_ASKS_CREDENTIALS = 1 << 9,
    FACT_ASKS_PAYMENT = 1 << 10,
    FACT_ANNOUNCES_BANK_CHANGE = 1 << 11,
    FACT_ASKS_GIFT_CARDS = 1 << 12,
    FACT_URGENT = 1 << 13,
    FACT_ASKS_CALLBACK = 1 << 14,
    FACT_FREEMAIL_CONTACT = 1 << 15, /* The text gives another freemail address for replies. */
    FACT_CLAIMS_BRAND = 1 << 16,     /* The display name or subject has another owner's brand. */
    /* It has obfuscated text, a password form or an irregular From, or exceeded a limit. */
    FACT_EVASIVE = 1 << 17,
    /* It resembles a message that the site confirmed as phishing. */
    FACT_CONFIRMED_PHISH = 1 << 18,

    /* A limit was reached. The least suspicious links are omitted first. */
    FACT_LINKS_OMITTED = 1 << 19,
    FACT_ACCOUNTS_OMITTED = 1 << 20,
    FACT_REPLY_TO_OMITTED = 1 << 21,

    FACT_SECRET = 1 << 22,    /* It asks for discretion, or whether the reader is available. */
    FACT_THREATENS = 1 << 23, /* It announces that an account or a service will be closed. */
    /* The display name or the text has every letter of the From domain's label, as a name. */
    FACT_SPELLS_DOMAIN = 1 << 24,
    FACT_CONCERNS_INVOICE = 1 << 25,
    FACT_MENTIONS_MONEY = 1 << 26,

    /* Ham has these topics often, so each counts only beside an account, a link or a known name. */
    FACT_MENTIONS_ACCESS = 1 << 27,
    FACT_MENTIONS_OTHER_ACCOUNT = 1 << 28,
    FACT_CONFIDENTIAL = 1 << 29,
    FACT_ASKS_ERRAND = 1 << 30,
    FACT_OFFERS_UNSUBSCRIBE = 1ULL << 31,
    FACT_ASKS_ACTION = 1ULL << 32,     /* It asks the reader to do or to send something. */
    FACT_FORCED_SUSPECT = 1ULL << 33,  /* A signal with `forces_suspect` applies. */
    FACT_ASKS_DISCLOSURE = 1ULL << 34, /* It asks the reader to send or to enter a password. */
    /* It mentions signing in, and links to an unknown site's sign-in page outside its signature. */
    FACT_LINKS_TO_SIGN_IN = 1ULL << 35,
} FactFlags;

/*
 * MessageFacts has no pointers, and its first message_facts_get_size() bytes are its serialised
 * form. An address or host that does not fit is omitted, because a truncated one could be another.
 */
typedef struct {
    /* The Date header in seconds since the epoch. It is 0 unless it must replace `message_id`. */
    gint64 date;
    FactFlags flags;
    FactMailbox from;
    FactString signature;  /* See own_text_find_signature(). It is never stored. */
    FactString message_id; /* This and `references` have no angle brackets. */
    /* The host of the first To, Cc or Delivered-To address in `own_domains`, else of the first. */
    FactString recipient_domain;
    guint16 reply_to_count, recipient_count, link_count, account_count, reference_count;
    FactMailbox reply_to[FACTS_MAX_REPLY_TO];     /* Those that differ from the From address. */
    FactMailbox recipients[FACTS_MAX_RECIPIENTS]; /* To, Cc and Bcc. See FactsScope. */
    FactLink links[FACTS_MAX_LINKS];
    FactAccount accounts[FACTS_MAX_ACCOUNTS];
    /* In-Reply-To, then References from the last to the first. */
    FactString references[FACTS_MAX_REFERENCES];
    guint16 strings_size;
    char strings[FACTS_STRINGS_CAPACITY];
} MessageFacts;

typedef enum {
    FACTS_SCOPE_NONE,     /* No facts are extracted. */
    FACTS_SCOPE_RECEIVED, /* `recipients` is filled only if From is within `own_domains`. */
    FACTS_SCOPE_SENT,     /* `recipients` is always filled. */
} FactsScope;

/* Initialises `facts` with no values. */
void message_facts_init(MessageFacts *facts);

/* Appends `text` to the strings. Returns 0 if it is empty, is not UTF-8 or does not fit. */
FactString message_facts_add_string(MessageFacts *facts, const char *text);

static inline const char *message_facts_get_string(const MessageFacts *facts, FactString string)
{
    return facts->strings + string;
}

/*
 * Returns the key of a correspondent: its domain, or its address at a shared domain. Each user of a
 * FACT_HOST_RELAY service is a correspondent, with a key such as "user.example@service.example".
 */
static inline const char *message_facts_get_correspondent(const MessageFacts *facts,
                                                          const FactMailbox *mailbox)
{
    return facts->strings + mailbox->correspondent;
}

static inline size_t message_facts_get_size(const MessageFacts *facts)
{
    return offsetof(MessageFacts, strings) + facts->strings_size;
}

/* Copies the serialised `data` of an untrusted process. Returns false if it is malformed. */
[[nodiscard]] bool message_facts_unpack(MessageFacts *facts, const void *data, size_t size);
