/* Turns a message into observations. record_state.c decides what they add up to. */
#include "history/store/learning.h"

#include <string.h>

/* A sent message is linked to this many of its recipients. */
constexpr guint MAX_THREAD_RECIPIENTS = 4;

/* After this many days with an account on record, a different account is a change. */
constexpr guint MAX_EARLY_INVOICE_DAYS = 2;

typedef struct {
    HistoryBatch *batch;
    const char *scope;
    const HistoryEvent *event;
    guint32 message_tag;
} LearningContext;

static void observe(const LearningContext *context, Record *record, ObservationType type)
{
    record_add_observation(record, (Observation){context->event->time, context->message_tag, type});
}

static Record *get_record(const LearningContext *context, RecordIdentity identity)
{
    identity.scope = context->scope;
    return history_batch_get_record(context->batch, &identity);
}

Record *history_get_correspondent_record(HistoryBatch *batch, const char *scope,
                                         const char *correspondent)
{
    bool is_address = strchr(correspondent, '@');
    return history_batch_get_record(batch, &(RecordIdentity){
                                               .kind = RECORD_CORRESPONDENT,
                                               .scope = scope,
                                               .first = correspondent,
                                               .correspondent = correspondent,
                                               .domain = is_address ? nullptr : correspondent,
                                           });
}

static Record *get_correspondent(const LearningContext *context, const char *correspondent)
{
    return history_get_correspondent_record(context->batch, context->scope, correspondent);
}

static Record *get_party_record(const LearningContext *context, const EventParty *party,
                                RecordKind kind, const char *value)
{
    return get_record(context, (RecordIdentity){
                                   .kind = kind,
                                   .first = value,
                                   .correspondent = party->correspondent,
                                   .address = party->address,
                                   .domain = kind == RECORD_CONTACT_NAME ? party->domain : nullptr,
                               });
}

static Record *get_detail_record(const LearningContext *context, const EventDetail *detail)
{
    const char *correspondent = context->event->sender.correspondent;
    return get_record(context, (RecordIdentity){.kind = detail->kind,
                                                .first = correspondent,
                                                .second = detail->value,
                                                .correspondent = correspondent});
}

static Record *get_accountless_invoices(const LearningContext *context)
{
    return get_detail_record(context, &(EventDetail){RECORD_ACCOUNTLESS_INVOICE, ""});
}

static bool is_established(const Record *correspondent)
{
    return record_compute_state(correspondent) & HISTORY_ESTABLISHED;
}

static void learn_scope(const LearningContext *context)
{
    observe(context,
            get_record(context, (RecordIdentity){.kind = RECORD_SCOPE, .domain = context->scope}),
            OBSERVED_CLEAN);
}

static void learn_name(const LearningContext *context, const EventParty *party, RecordKind kind)
{
    if (*party->name_key)
        observe(context, get_party_record(context, party, kind, party->name_key), OBSERVED_CLEAN);
}

/* Learns the address and the name of a party whose correspondent has been updated. */
static void learn_contact(const LearningContext *context, const EventParty *party,
                          const Record *correspondent, ObservationType type)
{
    if (!g_str_equal(party->address, party->correspondent)) {
        observe(context, get_party_record(context, party, RECORD_ADDRESS, party->address), type);
        if (party->is_namesake || type == OBSERVED_ACCEPTED)
            observe(context, get_party_record(context, party, RECORD_CORRESPONDENT, party->address),
                    type);
    }
    /* A name belongs to the first domain that has it, so another cannot take it over. */
    if (is_established(correspondent) && !party->is_namesake)
        learn_name(context, party, RECORD_CONTACT_NAME);
}

static void learn_thread(const LearningContext *context, const char *recipient)
{
    const HistoryEvent *event = context->event;
    observe(context,
            get_record(context,
                       (RecordIdentity){
                           .kind = RECORD_THREAD,
                           .first = event->message_id,
                           .second = recipient,
                           .correspondent = recipient ? recipient : event->sender.correspondent,
                       }),
            OBSERVED_CLEAN);
}

static void learn_recipient(const LearningContext *context, const EventParty *recipient)
{
    Record *correspondent = get_correspondent(context, recipient->correspondent);
    bool is_impersonation = recipient->is_impersonation && !is_established(correspondent);
    if (is_impersonation)
        observe(context, correspondent, OBSERVED_IMPERSONATION);
    ObservationType type = context->event->is_reply ? OBSERVED_REPLIED_TO : OBSERVED_WRITTEN_TO;
    observe(context, correspondent, type);
    if (is_established(correspondent) ||
        !record_find_observation(correspondent, OBSERVATION_BIT(OBSERVED_IMPERSONATION), 0))
        learn_contact(context, recipient, correspondent, type);
}

static void learn_own_accounts(const LearningContext *context)
{
    const HistoryEvent *event = context->event;
    for (guint i = 0; i < event->details->len; i++)
        observe(context,
                get_party_record(context, &event->sender, RECORD_OWN_ACCOUNT,
                                 g_array_index(event->details, EventDetail, i).value),
                OBSERVED_CLEAN);
}

static void learn_sent_message(const LearningContext *context)
{
    const HistoryEvent *event = context->event;
    if (event->verdict == VERDICT_PHISH || event->authentication == AUTH_FAIL)
        return;
    learn_scope(context);
    learn_name(context, &event->sender, RECORD_COLLEAGUE_NAME);
    guint external_count = 0;
    for (guint i = 0; i < event->recipients->len; i++) {
        const EventParty *recipient = &g_array_index(event->recipients, EventParty, i);
        if (recipient->is_colleague) {
            learn_name(context, recipient, RECORD_COLLEAGUE_NAME);
            continue;
        }
        learn_recipient(context, recipient);
        if (external_count++ < MAX_THREAD_RECIPIENTS)
            learn_thread(context, recipient->correspondent);
    }
    if (external_count == 0)
        return;
    learn_thread(context, nullptr);
    /* A reply, or a message to a colleague, may repeat the account that a fraud has named. */
    if (!event->is_reply)
        learn_own_accounts(context);
}

/*
 * Returns how far a received message is trusted, as the type of its observations. Returns
 * OBSERVATION_TYPE_COUNT if it may be forged, so that nothing is attributed to its sender.
 */
static ObservationType classify_message(const HistoryEvent *event, const Record *correspondent)
{
    HistoryState state = record_compute_state(correspondent);
    bool is_authenticated = event->authentication == AUTH_PASS;
    if (!is_authenticated && (event->authentication == AUTH_FAIL ||
                              !(state & HISTORY_ESTABLISHED) || state & HISTORY_AUTHENTICATED))
        return OBSERVATION_TYPE_COUNT;
    if (event->verdict == VERDICT_PHISH ||
        (event->sender.is_impersonation && !(state & HISTORY_ESTABLISHED)))
        return OBSERVED_FLAGGED;
    if (event->verdict == VERDICT_CLEAN && !event->is_anomalous)
        return is_authenticated ? OBSERVED_CLEAN : OBSERVED_UNVERIFIED;
    return is_authenticated ? OBSERVED_SUSPECT : OBSERVED_FLAGGED;
}

/*
 * Notes that `correspondent` approached the site first, so that one message from a user does not
 * establish it. Anyone can cause this note, so an established correspondent does not get it.
 */
static void mark_approach(const LearningContext *context, Record *correspondent,
                          ObservationType type)
{
    if (!is_established(correspondent))
        observe(context, correspondent, type);
}

/*
 * Returns whether an account that is not on record may be a second one that the supplier has had
 * from the start: it came, unannounced, before any account was usual. Otherwise half of such a
 * supplier's invoices would be flagged indefinitely. Unauthenticated mail counts only in an import,
 * because a forger can send any sequence of messages to the milter.
 */
static bool is_parallel_account(const HistoryEvent *event, const Record *account,
                                ObservationSummary known_accounts)
{
    return (event->is_imported || event->authentication == AUTH_PASS) &&
           !event->announces_bank_change && !event->has_lookalike &&
           (known_accounts.day_count <= MAX_EARLY_INVOICE_DAYS ||
            record_find_observation(account, OBSERVATION_BIT(OBSERVED_EARLY_ACCOUNT), 0));
}

/* Returns the observation for an account that is not on record, or OBSERVATION_TYPE_COUNT. */
static ObservationType classify_new_account(const LearningContext *context, const Record *account,
                                            ObservationSummary known_accounts, ObservationType type)
{
    const HistoryEvent *event = context->event;
    /* A supplier's first invoice from an invoicing service is compared with its own accounts. */
    if (known_accounts.day_count == 0 && !event->announces_bank_change &&
        (!event->has_new_account || record_compute_state(get_accountless_invoices(context)))) {
        /* A signal such as a new Reply-To delays a first account until it has recurred. */
        if (event->is_anomalous && type == OBSERVED_SUSPECT && !event->has_lookalike)
            return OBSERVED_EARLY_ACCOUNT;
        return event->is_anomalous ? OBSERVED_FLAGGED : type;
    }
    /* An account that the signals tolerate, as in a statement, is neither known nor pending. */
    if (!event->is_anomalous && !event->announces_bank_change)
        return OBSERVATION_TYPE_COUNT;
    if (event->verdict == VERDICT_PHISH || !is_parallel_account(event, account, known_accounts))
        return OBSERVED_ACCOUNT_CHANGE;
    /* Repetition counts only if the supplier has used a known account in between. */
    const Observation *previous = record_find_observation(account, OBSERVED_PENDING_MASK, 0);
    bool has_alternated = !previous || previous->time < known_accounts.last_time;
    return has_alternated ? OBSERVED_EARLY_ACCOUNT : OBSERVED_FLAGGED;
}

static void learn_accounts(const LearningContext *context, Record *correspondent,
                           ObservationType message_type)
{
    const HistoryEvent *event = context->event;
    ObservationSummary known_accounts =
        record_summarise(correspondent, OBSERVATION_BIT(OBSERVED_HAS_ACCOUNT));
    if (event->is_accountless_invoice && !known_accounts.day_count &&
        message_type != OBSERVED_FLAGGED)
        observe(context, get_accountless_invoices(context), message_type);
    for (guint i = 0; i < event->details->len; i++) {
        const EventDetail *detail = &g_array_index(event->details, EventDetail, i);
        if (detail->kind != RECORD_ACCOUNT)
            continue;
        Record *account = get_detail_record(context, detail);
        bool is_known = record_compute_state(account);
        ObservationType type =
            is_known ? message_type
                     : classify_new_account(context, account, known_accounts, message_type);
        if (type == OBSERVATION_TYPE_COUNT || (is_known && type == OBSERVED_FLAGGED))
            continue;
        observe(context, account, type);
        /* A changed account may have a known bank code, so an anomalous message does not count. */
        if (record_compute_state(account) && (!event->is_anomalous || !known_accounts.day_count))
            observe(context, correspondent, OBSERVED_HAS_ACCOUNT);
    }
}

/* These records earn no credit, and never become accounts on record. */
static void learn_unverified_accounts(const LearningContext *context)
{
    for (guint i = 0; i < context->event->details->len; i++) {
        const EventDetail *detail = &g_array_index(context->event->details, EventDetail, i);
        if (detail->kind == RECORD_ACCOUNT)
            observe(context,
                    get_detail_record(context,
                                      &(EventDetail){RECORD_UNVERIFIED_ACCOUNT, detail->value}),
                    OBSERVED_UNVERIFIED);
    }
}

/* The Reply-To of a first message is no change, so the second message must not be flagged for it.
 */
static void learn_links_and_reply_addresses(const LearningContext *context, ObservationType type,
                                            bool is_first_message)
{
    const HistoryEvent *event = context->event;
    bool is_flagged = type == OBSERVED_FLAGGED || event->has_lookalike;
    for (guint i = 0; i < event->details->len; i++) {
        const EventDetail *detail = &g_array_index(event->details, EventDetail, i);
        if (detail->kind != RECORD_ACCOUNT && !is_flagged)
            observe(context, get_detail_record(context, detail), type);
        if (detail->kind == RECORD_REPLY_TO && is_first_message && type == OBSERVED_CLEAN)
            observe(context, get_detail_record(context, detail), OBSERVED_FROM_START);
        /* `history accept` finds the address by this observation. */
        if (detail->kind == RECORD_REPLY_TO && (is_flagged || event->is_anomalous))
            observe(context, get_detail_record(context, detail), OBSERVED_FLAGGED);
    }
}

static void mark_reply_addresses(const LearningContext *context)
{
    for (guint i = 0; i < context->event->details->len; i++) {
        const EventDetail *detail = &g_array_index(context->event->details, EventDetail, i);
        if (detail->kind == RECORD_REPLY_TO &&
            !g_str_equal(detail->value, context->event->sender.correspondent))
            mark_approach(context, get_correspondent(context, detail->value), OBSERVED_FLAGGED);
    }
}

static void learn_received_message(const LearningContext *context)
{
    const HistoryEvent *event = context->event;
    const EventParty *sender = &event->sender;
    bool is_unremarkable = event->verdict == VERDICT_CLEAN && !event->is_anomalous;
    mark_reply_addresses(context);
    if (sender->is_colleague) {
        if (event->authentication == AUTH_PASS && is_unremarkable)
            learn_name(context, sender, RECORD_COLLEAGUE_NAME);
        return;
    }

    Record *correspondent = get_correspondent(context, sender->correspondent);
    if (record_find_observation(correspondent, OBSERVATION_BIT(OBSERVED_REPORTED),
                                context->message_tag))
        return;
    bool is_first_message = !record_find_observation(correspondent, OBSERVED_AUTHENTICATED_MASK, 0);
    ObservationType type = classify_message(event, correspondent);
    if (sender->is_impersonation)
        mark_approach(context, correspondent, OBSERVED_IMPERSONATION);
    if (type == OBSERVATION_TYPE_COUNT) {
        bool is_checked_ham = is_unremarkable && event->authentication == AUTH_NONE;
        if (!is_checked_ham)
            mark_approach(context, correspondent, OBSERVED_FLAGGED);
        else if (!(record_compute_state(correspondent) & HISTORY_ALWAYS_AUTHENTICATED))
            observe(context, correspondent, OBSERVED_UNAUTHENTICATED);
        if (is_unremarkable && event->authentication != AUTH_FAIL && !sender->is_impersonation &&
            !event->announces_bank_change &&
            !(record_compute_state(correspondent) & HISTORY_AUTHENTICATED))
            learn_unverified_accounts(context);
        return;
    }
    if (type == OBSERVED_FLAGGED) {
        mark_approach(context, correspondent, OBSERVED_FLAGGED);
    } else {
        learn_scope(context);
        observe(context, correspondent, type);
        if (!sender->is_impersonation && !(event->is_anomalous && event->verdict != VERDICT_CLEAN))
            learn_contact(context, sender, correspondent, type);
    }
    if (record_compute_state(correspondent)) {
        learn_accounts(context, correspondent, type);
        learn_links_and_reply_addresses(context, type, is_first_message);
    }
}

static LearningContext create_context(HistoryBatch *batch, const char *scope,
                                      const HistoryEvent *event)
{
    /* A reply has the tag of the message that it answers, and is withdrawn with that message. */
    const char *id = event->is_sent && *event->answered_id ? event->answered_id : event->message_id;
    return (LearningContext){batch, scope, event, history_batch_hash_message(batch, id)};
}

void history_learn(HistoryBatch *batch, const char *scope, const HistoryEvent *event)
{
    LearningContext context = create_context(batch, scope, event);
    (event->is_sent ? learn_sent_message : learn_received_message)(&context);
}

void history_learn_release(HistoryBatch *batch, const char *scope, const HistoryEvent *event)
{
    if (event->is_sent || event->sender.is_colleague)
        return;
    const LearningContext context = create_context(batch, scope, event);
    Record *correspondent = get_correspondent(&context, event->sender.correspondent);
    learn_scope(&context);
    record_remove_observations(correspondent, OBSERVATION_BIT(OBSERVED_REPORTED),
                               context.message_tag);
    observe(&context, correspondent, OBSERVED_ACCEPTED);
    if (event->authentication == AUTH_NONE || event->authentication == AUTH_FAIL)
        observe(&context, correspondent, OBSERVED_UNAUTHENTICATED);
    learn_contact(&context, &event->sender, correspondent, OBSERVED_ACCEPTED);
    for (guint i = 0; i < event->details->len; i++) {
        const EventDetail *detail = &g_array_index(event->details, EventDetail, i);
        observe(&context, get_detail_record(&context, detail), OBSERVED_ACCEPTED);
        if (detail->kind == RECORD_ACCOUNT)
            observe(&context, correspondent, OBSERVED_HAS_ACCOUNT);
    }
}
