/* The keyed hashes under which the history stores its records. */
#pragma once

#include <glib.h>
#include <nettle/cmac.h>

/* The values are stored, so they must never change. A correspondent is a domain or an address. */
typedef enum {
    RECORD_SCOPE,         /* One of the site's own domains. */
    RECORD_CORRESPONDENT, /* (correspondent), or (address) of a namesake at one. */
    RECORD_LINK_SITE,     /* (correspondent, site) */
    RECORD_ACCOUNT,       /* (correspondent, account) */
    RECORD_REPLY_TO,      /* (correspondent, correspondent in Reply-To) */
    RECORD_CONTACT_NAME,  /* (name key) */
    RECORD_COLLEAGUE_NAME,
    RECORD_OWN_ACCOUNT, /* (account) in mail that the site sent. */
    /* (Message-ID) of mail that the site sent, and (Message-ID, correspondent) per recipient. */
    RECORD_THREAD,
    RECORD_IMPORTED_MESSAGE, /* A received message that an import has already learned. */
    RECORD_ADDRESS, /* (address) at a correspondent's domain. It is stored, but not indexed. */
    /* (correspondent, account) in unauthenticated ham of a sender that is not established. */
    RECORD_UNVERIFIED_ACCOUNT,
    RECORD_ACCOUNTLESS_INVOICE, /* (correspondent) whose invoices give no bank account. */
} RecordKind;

/* A 63-bit hash whose lowest four bits are the RecordKind. */
typedef gint64 HistoryKey;

/* A HistoryHasher is immutable after initialisation, so threads may share it. */
typedef struct {
    struct cmac128_key subkeys;
    struct aes128_ctx cipher;
} HistoryHasher;

/* Derives the AES-CMAC key from the store's `secret`. */
void history_hasher_init(HistoryHasher *hasher, const char *secret);

/* Returns the key of a record in `scope`. `second` is "" for a kind with one component. */
HistoryKey history_compute_key(const HistoryHasher *hasher, RecordKind kind, const char *scope,
                               const char *first, const char *second);

static inline RecordKind history_key_get_kind(HistoryKey key)
{
    return key & 0xf;
}
