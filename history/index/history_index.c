/* The in-memory index of the correspondent history. */
#include "history/index/history_index.h"

#include "base/mail/address.h"
#include "history/index/fingerprint_map.h"
#include "history/lookalike/lookalike_index.h"

struct HistoryIndex {
    HistoryHasher hasher;
    FingerprintMap *states;          /* The HistoryState of each record but contacts' names. */
    FingerprintMap *contact_domains; /* The id in `domains` for each contact's name. */
    LookalikeIndex *domains;
    GHashTable *known_domains;
};

HistoryIndex *history_index_new(const HistoryHasher *hasher, const char *const *known_domains,
                                const char *const *own_domains)
{
    HistoryIndex *index = g_new(HistoryIndex, 1);
    *index = (HistoryIndex){
        .hasher = *hasher,
        .states = fingerprint_map_new(4, 7),
        .contact_domains = fingerprint_map_new(6, 24),
        .domains = lookalike_index_new(),
        .known_domains = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
    };
    for (; known_domains && *known_domains; known_domains++) {
        char *domain = address_canonicalize(*known_domains);
        lookalike_index_add(index->domains, domain);
        g_hash_table_add(index->known_domains, domain);
    }
    for (; own_domains && *own_domains; own_domains++) {
        g_autofree char *domain = address_canonicalize(*own_domains);
        lookalike_index_add(index->domains, domain);
    }
    return index;
}

void history_index_free(HistoryIndex *index)
{
    fingerprint_map_free(index->states);
    fingerprint_map_free(index->contact_domains);
    lookalike_index_free(index->domains);
    g_hash_table_unref(index->known_domains);
    g_free(index);
}

const HistoryHasher *history_index_get_hasher(const HistoryIndex *index)
{
    return &index->hasher;
}

void history_index_set_loading(HistoryIndex *index, bool is_loading)
{
    lookalike_index_set_loading(index->domains, is_loading);
    if (!is_loading)
        fingerprint_map_defragment((FingerprintMap *[]){index->states, index->contact_domains}, 2);
}

void history_index_install_table(HistoryIndex *index, LookalikeTable *table)
{
    lookalike_index_install_table(index->domains, table);
}

void history_index_set(HistoryIndex *index, HistoryKey key, HistoryState state, const char *domain)
{
    RecordKind kind = history_key_get_kind(key);
    if (kind == RECORD_ADDRESS)
        return;
    bool is_searchable = state && (kind != RECORD_CORRESPONDENT || state & HISTORY_ESTABLISHED);
    guint32 domain_id = *domain && is_searchable ? lookalike_index_add(index->domains, domain) : 0;
    if (kind == RECORD_CONTACT_NAME)
        fingerprint_map_set(index->contact_domains, key, domain_id);
    else
        fingerprint_map_set(index->states, key, state);
}

static HistoryState get_state(HistoryView view, RecordKind kind, const char *first,
                              const char *second)
{
    return fingerprint_map_get(view.index->states, history_compute_key(&view.index->hasher, kind,
                                                                       view.scope, first, second));
}

bool history_has_scope(HistoryView view)
{
    return get_state(view, RECORD_SCOPE, "", "");
}

bool history_is_mature(HistoryView view)
{
    return get_state(view, RECORD_SCOPE, "", "") & HISTORY_ESTABLISHED;
}

HistoryState history_get_correspondent(HistoryView view, const char *correspondent)
{
    HistoryState state = get_state(view, RECORD_CORRESPONDENT, correspondent, "");
    if (!(state & HISTORY_ESTABLISHED) &&
        g_hash_table_contains(view.index->known_domains, correspondent))
        state |= HISTORY_KNOWN | HISTORY_ESTABLISHED | HISTORY_ONLY_LISTED;
    return state;
}

bool history_has_detail(HistoryView view, const char *correspondent, RecordKind kind,
                        const char *value)
{
    return get_state(view, kind, correspondent, value);
}

bool history_is_own_account(HistoryView view, const char *account)
{
    return get_state(view, RECORD_OWN_ACCOUNT, account, "");
}

bool history_has_sent_message(HistoryView view, const char *message_id, const char *correspondent)
{
    return get_state(view, RECORD_THREAD, message_id, correspondent);
}

bool history_is_colleague_name(HistoryView view, const char *name_key)
{
    return get_state(view, RECORD_COLLEAGUE_NAME, name_key, "");
}

bool history_find_contact_name(HistoryView view, const char *name_key,
                               char domain[static HISTORY_DOMAIN_SIZE])
{
    guint32 domain_id = fingerprint_map_get(
        view.index->contact_domains,
        history_compute_key(&view.index->hasher, RECORD_CONTACT_NAME, view.scope, name_key, ""));
    return domain_id && lookalike_index_get_domain(view.index->domains, domain_id, domain);
}

const LookalikeIndex *history_get_lookalikes(HistoryView view)
{
    return view.index->domains;
}
