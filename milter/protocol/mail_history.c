/* Applies the correspondent history to a message, and queues the message to be learned. */
#include "milter/protocol/mail_history.h"

#include "base/mail/address.h"
#include "classifier/reason_codes.h"
#include "history/service/message_history.h"
#include "history/service/scope.h"
#include "policy/milter_reason_codes.h"
#include "quarantine/store/store.h"

/* Mail that skips the scan waits this long for a worker, and as long again for its headers. */
constexpr int SKIPPED_TIMEOUT_MILLISECONDS = 250;
constexpr size_t SKIPPED_MAX_BYTES = 64 * 1024;

static HistoryService *service; /* Set before libmilter's threads start, and never freed. */

typedef struct {
    char *scope;
    HistoryEvent *event; /* nullptr if the message teaches nothing. */
    double score;
} ScopeResult;

struct MailHistory {
    GArray *results;              /* ScopeResult elements. */
    const char **sender_statuses; /* One static string per recipient of inbound mail, or nullptr. */
};

void mail_history_configure(const Settings *settings, HistoryCounters *counters)
{
    if (service)
        history_service_configure(service, settings);
    else if (settings->history_retention)
        service = history_service_new(settings, counters);
}

void mail_history_stop(void)
{
    if (service)
        history_service_stop(service);
}

static void clear_result(gpointer data)
{
    ScopeResult *result = data;
    g_free(result->scope);
    g_clear_pointer(&result->event, history_event_free);
}

void mail_history_free(MailHistory *history)
{
    g_array_unref(history->results);
    g_free(history->sender_statuses);
    g_free(history);
}

static bool is_submitted(const Policy *policy, const Envelope *envelope)
{
    AuthClient client = policy_classify_client(policy, envelope);
    return client == AUTH_CLIENT_TRUSTED || client == AUTH_CLIENT_LOCAL;
}

static bool has_recipient_with_history(const HistoryIndex *index, const char *const *own_domains,
                                       const Envelope *envelope)
{
    for (guint i = 0; i < envelope->recipients->len; i++) {
        g_autofree char *scope =
            history_resolve_recipient_scope(own_domains, envelope->recipients->pdata[i]);
        if (scope && history_has_scope((HistoryView){index, scope}))
            return true;
    }
    return false;
}

/*
 * Returns the scope of the user who sent a submitted message, or nullptr if it is inbound mail that
 * a local program or a trusted client passes on.
 */
static char *find_sender_scope(const HistoryIndex *index, const char *const *own_domains,
                               const Envelope *envelope, const ScannedMessage *message)
{
    if (message->authentication == AUTH_FAIL)
        return nullptr;
    g_autofree char *scope = history_resolve_sender_scope(own_domains, message->facts);
    if (!scope || *own_domains || envelope->login)
        return g_steal_pointer(&scope);
    /* Without own_domains, only the history so far tells the site's domains from others. */
    bool is_sent = history_has_scope((HistoryView){index, scope}) ||
                   (message->authentication == AUTH_UNKNOWN &&
                    !has_recipient_with_history(index, own_domains, envelope));
    return is_sent ? g_steal_pointer(&scope) : nullptr;
}

/* A user of one hosted domain must not write to the history of another by forging From. */
static bool is_login_of_other_scope(const char *const *own_domains, const char *login,
                                    const char *scope)
{
    const char *separator = login ? strrchr(login, '@') : nullptr;
    g_autofree char *login_scope =
        separator ? history_find_own_domain(own_domains, separator + 1) : nullptr;
    return login_scope && !g_str_equal(login_scope, scope);
}

/* Returns whether `scope` is one of the site's domains, for mail that may be leaving the site. */
static bool is_own_scope(const HistoryIndex *index, const char *const *own_domains,
                         const char *scope, const ScannedMessage *message)
{
    g_autofree char *own_domain = history_find_own_domain(own_domains, scope);
    return *own_domains ? own_domain != nullptr
                        : message->authentication != AUTH_UNKNOWN ||
                              history_has_scope((HistoryView){index, scope});
}

static const ScopeResult *find_result(const MailHistory *history, const char *scope)
{
    for (guint i = 0; i < history->results->len; i++)
        if (g_str_equal(g_array_index(history->results, ScopeResult, i).scope, scope))
            return &g_array_index(history->results, ScopeResult, i);
    return nullptr;
}

/* The headers and the quarantined explanation are shared, so `is_shared` withholds the names. */
static void add_reasons(ScanSummary *summary, const Assessment *assessment, Thresholds thresholds,
                        bool is_shared)
{
    for (guint i = 0; i < assessment->reason_count; i++) {
        const HistoryReason *reason = &assessment->reasons[i];
        Reason copy =
            scan_summary_create_reason(summary, reason->code, reason->weight,
                                       is_shared ? reason->generic_detail : reason->sentence);
        g_array_append_val(summary->reasons, copy);
    }
    if (assessment->reason_count == 0)
        return;
    summary->score = assessment->score;
    summary->verdict = verdict_from_score(summary->score, summary->is_past_limit, thresholds);
    history_order_reasons(summary->reasons, summary->verdict);
}

static const char *get_sender_status(HistoryView view, const MessageFacts *facts)
{
    HistoryState state = history_get_sender_state(view, facts);
    if (state & HISTORY_REPORTED)
        return "reported";
    return state & HISTORY_ESTABLISHED ? "established"
           : state & HISTORY_KNOWN     ? "known"
                                       : "unknown";
}

/* The summary gets the highest score of any recipient, and the reasons for that score. */
static void assess_received(MailHistory *history, const HistoryIndex *index, const Policy *policy,
                            const Envelope *envelope, const ScannedMessage *message,
                            ScanSummary *summary)
{
    const char *const *own_domains = history_get_own_domains(policy_get_settings(policy));
    bool may_be_outbound = is_submitted(policy, envelope), has_other_recipients = false;
    Assessment strongest = {.score = -1}, assessment;
    summary->recipient_scores = g_new(double, envelope->recipients->len);
    history->sender_statuses = g_new0(const char *, envelope->recipients->len);
    for (guint i = 0; i < envelope->recipients->len; i++) {
        g_autofree char *scope =
            history_resolve_recipient_scope(own_domains, envelope->recipients->pdata[i]);
        if (!scope || (may_be_outbound && !is_own_scope(index, own_domains, scope, message))) {
            summary->recipient_scores[i] = message->score;
            has_other_recipients = true;
            continue;
        }
        if (!find_result(history, scope)) {
            HistoryEvent *event =
                history_process_received((HistoryView){index, scope}, message, &assessment);
            ScopeResult result = {g_strdup(scope), event, assessment.score};
            g_array_append_val(history->results, result);
            summary->is_anomalous |= assessment.is_anomalous;
            if (assessment.score > strongest.score)
                strongest = assessment;
        }
        summary->recipient_scores[i] = find_result(history, scope)->score;
        history->sender_statuses[i] =
            get_sender_status((HistoryView){index, scope}, message->facts);
    }
    if (!has_other_recipients || strongest.score > message->score)
        add_reasons(summary, &strongest, message->thresholds,
                    has_other_recipients || history->results->len > 1);
}

/* Inbound mail that a local filter reinjects can forge From and Cc, but not its envelope. */
static GHashTable *create_recipient_set(const Envelope *envelope)
{
    GHashTable *recipients = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (guint i = 0; i < envelope->recipients->len; i++)
        g_hash_table_add(recipients, address_canonicalize(envelope->recipients->pdata[i]));
    return recipients;
}

static void process_message(MailHistory *history, const HistoryIndex *index, const Policy *policy,
                            const Envelope *envelope, ScanSummary *summary, bool is_skipped)
{
    const Settings *settings = policy_get_settings(policy);
    const char *const *own_domains = history_get_own_domains(settings);
    const ScannedMessage message = {
        .facts = summary->facts,
        .time = store_get_current_time(),
        .authentication = summary->authentication,
        .score = is_skipped ? 0 : summary->score,
        .is_past_limit = !is_skipped && summary->is_past_limit,
        .thresholds =
            rule_get_thresholds(&settings->rule, policy_get_model_metadata(policy)->thresholds),
    };
    g_autofree char *scope = is_submitted(policy, envelope)
                                 ? find_sender_scope(index, own_domains, envelope, &message)
                                 : nullptr;
    if (scope && !is_login_of_other_scope(own_domains, envelope->login, scope)) {
        g_autoptr(GHashTable) recipients = create_recipient_set(envelope);
        HistoryEvent *event =
            history_process_sent((HistoryView){index, scope}, &message, recipients);
        ScopeResult result = {g_steal_pointer(&scope), event, message.score};
        g_array_append_val(history->results, result);
    } else if (!is_skipped && !envelope->login) {
        assess_received(history, index, policy, envelope, &message, summary);
    }
}

static MailHistory *create_history(const Policy *policy, const Envelope *envelope,
                                   ScanSummary *summary, bool is_skipped)
{
    if (!service || !summary->facts || !summary->has_score)
        return nullptr;
    MailHistory *history = g_new0(MailHistory, 1);
    history->results = g_array_new(false, false, sizeof(ScopeResult));
    g_array_set_clear_func(history->results, clear_result);
    const HistoryIndex *index = history_service_acquire_index(service);
    process_message(history, index, policy, envelope, summary, is_skipped);
    history_service_release_index(service);
    return history;
}

bool mail_history_is_sender_established(const Policy *policy, const Envelope *envelope,
                                        const MessageFacts *facts)
{
    if (!service)
        return false;
    const char *const *own_domains = history_get_own_domains(policy_get_settings(policy));
    const HistoryIndex *index = history_service_acquire_index(service);
    HistoryState state = 0;
    for (guint i = 0; i < envelope->recipients->len; i++) {
        g_autofree char *scope =
            history_resolve_recipient_scope(own_domains, envelope->recipients->pdata[i]);
        state |= scope ? history_get_sender_state((HistoryView){index, scope}, facts) : 0;
    }
    history_service_release_index(service);
    return state & HISTORY_ESTABLISHED;
}

MailHistory *mail_history_assess(const Policy *policy, const Envelope *envelope,
                                 ScanSummary *summary)
{
    return create_history(policy, envelope, summary, false);
}

MailHistory *mail_history_read_skipped(Pool *pool, const Policy *policy, const Envelope *envelope,
                                       const Spool *content)
{
    if (!service || envelope->bypass_reason || !is_submitted(policy, envelope))
        return nullptr;
    gint64 deadline = g_get_real_time() + SKIPPED_TIMEOUT_MILLISECONDS * 1000;
    ScanJob job = {
        .message = content,
        .evidence = &(AuthEvidence){0},
        .scope = MESSAGE_SCOPE_HEADERS,
        .max_size = SKIPPED_MAX_BYTES,
        .timeout_milliseconds = SKIPPED_TIMEOUT_MILLISECONDS,
        .start_deadline = {deadline / G_USEC_PER_SEC, deadline % G_USEC_PER_SEC * 1000},
    };
    g_autoptr(Policy) worker_policy = pool_ref_policy(pool);
    g_autoptr(ScanSummary) summary = pool_scan(pool, &job, &worker_policy);
    return create_history(policy, envelope, summary, true);
}

char *mail_history_serialise(const MailHistory *history)
{
    const HistoryEvent *event = history && history->results->len > 0
                                    ? g_array_index(history->results, ScopeResult, 0).event
                                    : nullptr;
    return event ? history_event_serialise(event) : nullptr;
}

const char *mail_history_get_sender_status(const MailHistory *history, guint index)
{
    return history && history->sender_statuses ? history->sender_statuses[index] : nullptr;
}

void mail_history_learn(MailHistory *history, const ScanSummary *summary, const Decision *decision)
{
    for (guint i = 0; history && i < history->results->len; i++) {
        ScopeResult *result = &g_array_index(history->results, ScopeResult, i);
        if (!result->event)
            continue;
        /* No recipient can report a rejected message, so it must not count as never reported. */
        if (decision->verdict == VERDICT_PHISH || decision->enforcing_action == ACTION_REJECT ||
            decision->enforcing_action == ACTION_DISCARD ||
            scan_summary_has_reason(summary, scan_reason_codes[REASON_LINK_FEED]) ||
            scan_summary_has_reason(summary, milter_reason_codes[REASON_SENDER_DENIED]) ||
            scan_summary_has_reason(summary, milter_reason_codes[REASON_LINK_DENIED]))
            result->event->verdict = VERDICT_PHISH;
        history_service_add_event(service, result->scope, g_steal_pointer(&result->event));
    }
}
