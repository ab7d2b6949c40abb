/*
 * The in-memory index of the correspondent history. Several threads may read it, provided that none
 * writes.
 */
#pragma once

#include "history/index/history_key.h"

/* What the history knows about a record. The values are stored, so they must never change. */
typedef enum : guint8 {
    /*
     * A correspondent has sent authenticated mail or has been written to, which proves nothing.
     * A record of any other kind has only this flag, once it counts as known.
     */
    HISTORY_KNOWN = 1 << 0,
    HISTORY_ESTABLISHED = 1 << 1,
    HISTORY_WRITTEN_TO = 1 << 2,    /* A user has written to it, possibly in one reply. */
    HISTORY_AUTHENTICATED = 1 << 3, /* It has sent authenticated mail. */
    /* It has sent authenticated mail on several days, and no unauthenticated ham. */
    HISTORY_ALWAYS_AUTHENTICATED = 1 << 4,
    HISTORY_HAS_ACCOUNT = 1 << 5, /* A bank account is on record. */
    /* Its own mail was confirmed as phishing, and it has not sent weeks of ham since. */
    HISTORY_REPORTED = 1 << 6,
    HISTORY_ONLY_LISTED = 1 << 7, /* Only `known_domains` establishes it. This is not stored. */
} HistoryState;

typedef struct HistoryIndex HistoryIndex;
typedef struct LookalikeIndex LookalikeIndex;
typedef struct LookalikeTable LookalikeTable;

/* The part of the history that belongs to one of the site's own domains. */
typedef struct {
    const HistoryIndex *index;
    const char *scope; /* See history_resolve_scope(). */
} HistoryView;

/* Returns whether the history has learned any message in the scope. */
bool history_has_scope(HistoryView view);

/* Returns whether the scope has weeks of history, without which every sender is a first contact. */
bool history_is_mature(HistoryView view);

/*
 * Returns the state of a domain or an address, or 0 if it is unknown. An address at a domain that
 * is not shared has a state only if the administrator accepted it, or if its user has another's
 * name. An entry of `known_domains` is known and established.
 */
HistoryState history_get_correspondent(HistoryView view, const char *correspondent);

/*
 * Returns whether `value` is usual for `correspondent`. `kind` is RECORD_LINK_SITE, RECORD_ACCOUNT,
 * RECORD_UNVERIFIED_ACCOUNT, RECORD_REPLY_TO, or RECORD_ACCOUNTLESS_INVOICE with a `value` of "".
 */
bool history_has_detail(HistoryView view, const char *correspondent, RecordKind kind,
                        const char *value);

/* Returns whether the site's users have given `account` in their own mail. */
bool history_is_own_account(HistoryView view, const char *account);

/* Returns whether the site sent `message_id` to `correspondent`, or to anyone if that is "". */
bool history_has_sent_message(HistoryView view, const char *message_id, const char *correspondent);

/* Returns whether one of the scope's users has the name `name_key`. */
bool history_is_colleague_name(HistoryView view, const char *name_key);

constexpr size_t HISTORY_DOMAIN_SIZE = 256;

/*
 * Returns whether a contact at an established correspondent has the name `name_key`, and if so
 * sets `domain` to the domain of the first such contact, which may be a freemail domain.
 */
bool history_find_contact_name(HistoryView view, const char *name_key,
                               char domain[static HISTORY_DOMAIN_SIZE]);

/*
 * Returns the domains of all scopes: established correspondents, contacts' domains, the scopes,
 * `known_domains` and `own_domains`. None is ever removed, so confirm a match with
 * history_get_correspondent().
 */
const LookalikeIndex *history_get_lookalikes(HistoryView view);

/* See lookalike_index_install_table(). */
void history_index_install_table(HistoryIndex *index, LookalikeTable *table);

/* Copies its arguments. The two lists are null-terminated, or nullptr. */
HistoryIndex *history_index_new(const HistoryHasher *hasher, const char *const *known_domains,
                                const char *const *own_domains);
void history_index_free(HistoryIndex *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HistoryIndex, history_index_free)

const HistoryHasher *history_index_get_hasher(const HistoryIndex *index);

/* Sets whether many records are being added, during which the index trades memory for speed. */
void history_index_set_loading(HistoryIndex *index, bool is_loading);

/*
 * Sets the state of a record, or removes it if `state` is 0. `domain` is that of a correspondent
 * that is a domain, of a contact's name or of a scope, and otherwise "".
 */
void history_index_set(HistoryIndex *index, HistoryKey key, HistoryState state, const char *domain);
