/* Assesses one message and derives what it teaches. */
#include "history/service/message_history.h"

#include "classifier/reason_codes.h"
#include "history/service/scope.h"

static HistoryEvent *create_event(const ScannedMessage *message, bool is_sent, double score)
{
    HistoryEvent *event = history_event_new(message->facts, is_sent);
    if (!event)
        return nullptr;
    event->time = message->time;
    event->authentication = message->authentication;
    event->verdict = message->facts->flags & FACT_CONFIRMED_PHISH
                         ? VERDICT_PHISH
                         : verdict_from_score(score, message->is_past_limit, message->thresholds);
    return event;
}

/* Sets the fields of `party` that depend on the scope's history. */
static void classify_party(HistoryView view, const MessageFacts *facts, const FactMailbox *mailbox,
                           EventParty *party)
{
    /* A user of another own domain is an ordinary correspondent, as that may be another tenant. */
    party->is_colleague =
        history_is_within_domain(message_facts_get_string(facts, mailbox->host), view.scope);
    char domain[HISTORY_DOMAIN_SIZE];
    party->is_namesake = !party->is_colleague && *party->name_key &&
                         (history_is_colleague_name(view, party->name_key) ||
                          (history_find_contact_name(view, party->name_key, domain) &&
                           !g_str_equal(domain, party->domain)));
}

HistoryEvent *history_process_received(HistoryView view, const ScannedMessage *message,
                                       Assessment *assessment)
{
    history_assess(&(AssessmentInput){view, message->facts, message->authentication, message->score,
                                      message->thresholds},
                   assessment);
    HistoryEvent *event = create_event(message, false, assessment->learning_score);
    if (event) {
        event->is_anomalous = assessment->is_anomalous;
        for (guint i = 0; i < assessment->reason_count; i++) {
            event->has_lookalike |= assessment->reasons[i].kind <= HISTORY_REASON_LOOKALIKE_LINK;
            event->has_new_account |= assessment->reasons[i].kind == HISTORY_REASON_ACCOUNT;
        }
        event->sender.is_impersonation = assessment->resembles_correspondent;
        classify_party(view, message->facts, &message->facts->from, &event->sender);
    }
    return event;
}

HistoryEvent *history_process_sent(HistoryView view, const ScannedMessage *message,
                                   GHashTable *envelope_recipients)
{
    const MessageFacts *facts = message->facts;
    HistoryEvent *event = create_event(message, true, message->score);
    for (guint i = 0; event && i < facts->recipient_count; i++) {
        const FactMailbox *mailbox = &facts->recipients[i];
        if (!mailbox->address || !mailbox->domain ||
            (envelope_recipients &&
             !g_hash_table_contains(envelope_recipients,
                                    message_facts_get_string(facts, mailbox->address))))
            continue;
        EventParty *recipient = history_event_add_recipient(event, facts, mailbox);
        classify_party(view, facts, mailbox, recipient);
        recipient->is_impersonation =
            !recipient->is_colleague && history_is_impersonation(view, facts, mailbox);
    }
    return event;
}

/* `known_domains` applies even if the headers name no recipient, for which the scope is "". */
static char *resolve_scope(const Settings *settings, const MessageFacts *facts)
{
    char *scope = history_resolve_header_scope(history_get_own_domains(settings), facts);
    return scope ? scope : g_strdup("");
}

bool history_is_header_sender_established(const HistoryIndex *index, const Settings *settings,
                                          const MessageFacts *facts)
{
    g_autofree char *scope = resolve_scope(settings, facts);
    return history_get_sender_state((HistoryView){index, scope}, facts) & HISTORY_ESTABLISHED;
}

static int compare_reasons(gconstpointer a, gconstpointer b, gpointer sign)
{
    double difference = ((const Reason *)b)->weight - ((const Reason *)a)->weight;
    return *(int *)sign * ((difference > 0) - (difference < 0));
}

void history_order_reasons(GArray *reasons, Verdict verdict)
{
    for (guint i = reasons->len; i--;)
        if (g_str_equal(g_array_index(reasons, Reason, i).code,
                        scan_reason_codes[REASON_NO_SINGLE_CAUSE]))
            g_array_remove_index(reasons, i);
    /* The reasons for an incomplete scan have no weight, and stay first. */
    guint start = 0;
    while (start < reasons->len && g_array_index(reasons, Reason, start).weight == 0)
        start++;
    g_qsort_with_data(&g_array_index(reasons, Reason, start), reasons->len - start, sizeof(Reason),
                      compare_reasons, &(int){verdict == VERDICT_CLEAN ? -1 : 1});
}

bool history_adjust_result(const HistoryIndex *index, const Settings *settings,
                           Thresholds thresholds, ScanResult *result)
{
    if (!result->facts)
        return false;
    g_autofree char *scope = resolve_scope(settings, result->facts);
    const HistoryView view = {index, scope};
    Assessment assessment;
    history_assess(&(AssessmentInput){view, result->facts, result->lookup.authentication,
                                      result->score, thresholds},
                   &assessment);
    if (assessment.reason_count == 0)
        return false;
    result->score = assessment.score;
    result->verdict = verdict_from_score(result->score, result->past_limit, thresholds);
    for (guint i = 0; i < assessment.reason_count; i++) {
        const HistoryReason *reason = &assessment.reasons[i];
        Reason copy = reason_from_sentence(reason->code, reason->weight, reason->sentence);
        g_array_append_val(result->reasons, copy);
    }
    history_order_reasons(result->reasons, result->verdict);
    return assessment.is_anomalous;
}
