/* Learns archived messages in the order of their dates. */
#include "history/service/importer.h"

#include "base/hash.h"
#include "base/system/spool.h"
#include "history/service/message_history.h"
#include "history/service/scope.h"
#include "history/store/expiry.h"
#include "history/store/history_reader.h"
#include "history/store/learning.h"
#include "quarantine/store/store.h"

/* This limit bounds the time for which a running milter waits for the store. */
constexpr guint MAX_RECORDS_PER_TRANSACTION = 5000;

constexpr size_t SPOOL_BUFFER_BYTES = 1 << 20;

typedef struct {
    gint64 date;
    guint64 content_hash; /* It orders messages of the same date independently of their files. */
    size_t offset;        /* Position of the facts in the spool. */
    double score;
    guint16 size;
    guint8 authentication;
    bool is_sent, is_past_limit;
} ArchivedMessage;

struct Importer {
    const Settings *settings;
    Thresholds thresholds;
    gint64 start_time, expiry_time;
    Spool *facts;
    GArray *messages;
    ImportReport report;
};

Importer *importer_new(const Settings *settings, Thresholds thresholds)
{
    Importer *importer = g_new(Importer, 1);
    *importer = (Importer){
        .settings = settings,
        .thresholds = thresholds,
        .start_time = store_get_current_time(),
        .expiry_time = history_get_expiry_times(settings).default_time,
        .facts = spool_new(settings->spool_directory, SPOOL_BUFFER_BYTES),
        .messages = g_array_new(false, false, sizeof(ArchivedMessage)),
        .report.account_changes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
        .report.second_accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
    };
    return importer;
}

void importer_free(Importer *importer)
{
    spool_free(importer->facts);
    g_array_unref(importer->messages);
    g_hash_table_unref(importer->report.account_changes);
    g_hash_table_unref(importer->report.second_accounts);
    g_free(importer);
}

bool importer_is_expired(const Importer *importer, gint64 date)
{
    return date < importer->expiry_time;
}

void importer_add_message(Importer *importer, const ScanResult *result, gint64 date, bool is_sent)
{
    const MessageFacts *facts = result->facts;
    size_t *counts = importer->report.counts;
    if (!facts || !facts->from.address) {
        counts[IMPORT_UNREADABLE]++;
    } else if (date <= 0 || date > importer->start_time + HISTORY_DAY_SECONDS) {
        counts[IMPORT_UNDATED]++;
    } else if (importer_is_expired(importer, date)) {
        counts[IMPORT_EXPIRED]++;
    } else {
        ArchivedMessage message = {
            .date = date,
            .content_hash = hash_bytes(facts->strings, facts->strings_size, 0),
            .offset = importer->facts->size,
            .score = result->score,
            .size = message_facts_get_size(facts),
            .authentication = result->lookup.authentication,
            .is_sent = is_sent,
            .is_past_limit = result->past_limit,
        };
        spool_append(importer->facts, facts, message.size);
        g_array_append_val(importer->messages, message);
    }
}

/* A received message precedes a sent one of the same date, since that may be its reply. */
static int compare_messages(gconstpointer first, gconstpointer second)
{
    const ArchivedMessage *a = first, *b = second;
    if (a->date != b->date)
        return a->date < b->date ? -1 : 1;
    if (a->is_sent != b->is_sent)
        return a->is_sent - b->is_sent;
    return (a->content_hash > b->content_hash) - (a->content_hash < b->content_hash);
}

/*
 * Returns the record which notes that `event` has been imported. A second import would assess the
 * message against later mail, and could learn something else from it.
 */
static Record *get_import_marker(HistoryBatch *batch, const char *scope, const HistoryEvent *event)
{
    g_autofree char *qualifier = g_strdup_printf("%" G_GINT64_FORMAT " %d %s", event->time,
                                                 event->authentication, event->sender.address);
    return history_batch_get_record(batch, &(RecordIdentity){
                                               .kind = RECORD_IMPORTED_MESSAGE,
                                               .scope = scope,
                                               .first = event->message_id,
                                               .second = qualifier,
                                               .correspondent = event->sender.correspondent,
                                               .address = event->sender.address,
                                           });
}

/* Updates the report's lists with the latest message that gives a bank account. */
static void track_account_change(Importer *importer, HistoryView view, const HistoryEvent *event)
{
    const char *correspondent = event->sender.correspondent;
    if (!(history_get_correspondent(view, correspondent) & HISTORY_HAS_ACCOUNT))
        return;
    bool has_account = false;
    for (guint i = 0; i < event->details->len; i++) {
        const EventDetail *detail = &g_array_index(event->details, EventDetail, i);
        if (detail->kind != RECORD_ACCOUNT)
            continue;
        if (history_has_detail(view, correspondent, RECORD_ACCOUNT, detail->value)) {
            has_account = true;
            if (event->authentication == AUTH_PASS)
                g_hash_table_remove(importer->report.account_changes, correspondent);
        } else if (event->is_anomalous) {
            if (event->authentication == AUTH_PASS)
                g_hash_table_add(importer->report.account_changes, g_strdup(correspondent));
            return;
        }
    }
    if (event->has_new_account && has_account)
        g_hash_table_add(importer->report.second_accounts, g_strdup(correspondent));
}

static ImportOutcome learn_message(Importer *importer, HistoryBatch *batch, HistoryIndex *index,
                                   const ArchivedMessage *message, const MessageFacts *facts)
{
    const char *const *own_domains = history_get_own_domains(importer->settings);
    g_autofree char *scope = message->is_sent ? history_resolve_sender_scope(own_domains, facts)
                                              : history_resolve_header_scope(own_domains, facts);
    if (!scope)
        return IMPORT_FOREIGN;
    const HistoryView view = {index, scope};
    const ScannedMessage scanned = {facts,          message->date,          message->authentication,
                                    message->score, message->is_past_limit, importer->thresholds};
    Assessment assessment;
    g_autoptr(HistoryEvent) event = message->is_sent
                                        ? history_process_sent(view, &scanned, nullptr)
                                        : history_process_received(view, &scanned, &assessment);
    if (!event)
        return IMPORT_AUTOMATIC;
    event->is_imported = true;
    bool is_authenticated = !message->is_sent && event->authentication == AUTH_PASS;
    if (is_authenticated) {
        Record *marker = get_import_marker(batch, scope, event);
        if (marker->observations->len > 0)
            return IMPORT_REPEATED;
        record_add_observation(marker, (Observation){.time = event->time});
    }
    history_learn(batch, scope, event);
    history_batch_update_index(batch, index);
    if (!message->is_sent)
        track_account_change(importer, view, event);
    return event->verdict == VERDICT_PHISH ? IMPORT_PHISH
           : message->is_sent              ? IMPORT_SENT
           : is_authenticated              ? IMPORT_AUTHENTICATED
                                           : IMPORT_UNAUTHENTICATED;
}

/* An empty batch creates the secret, on which the keys of the index depend. */
[[nodiscard]] static HistoryIndex *load_index(const Importer *importer, Db *db, GError **error)
{
    HistoryVersion version;
    return history_batch_commit(history_batch_begin(db), error) &&
                   history_read_version(db, &version, error)
               ? history_load_index(db, importer->settings, &version, error)
               : nullptr;
}

const ImportReport *importer_run(Importer *importer, Db *db, GError **error)
{
    g_autoptr(GBytes) spooled_facts = spool_map(importer->facts, error);
    g_autoptr(HistoryIndex) index = spooled_facts ? load_index(importer, db, error) : nullptr;
    if (!index)
        return nullptr;
    const char *data = g_bytes_get_data(spooled_facts, nullptr);
    g_autofree MessageFacts *facts = g_new(MessageFacts, 1);
    g_array_sort(importer->messages, compare_messages);
    for (guint i = 0; i < importer->messages->len; db_yield()) {
        HistoryBatch *batch = history_batch_begin(db);
        for (; i < importer->messages->len &&
               history_batch_get_record_count(batch) < MAX_RECORDS_PER_TRANSACTION;
             i++) {
            const ArchivedMessage *message = &g_array_index(importer->messages, ArchivedMessage, i);
            memcpy(facts, data + message->offset, message->size);
            importer->report.counts[learn_message(importer, batch, index, message, facts)]++;
        }
        if (!history_batch_commit(batch, error))
            return nullptr;
    }
    return &importer->report;
}
