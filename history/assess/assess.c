/* Runs the history's signals, and turns their reasons or the credit into a new score. */
#include "history/assess/assess_context.h"

#include <math.h>

/* The first signal raises the log odds this far above a threshold, and each further one again. */
constexpr double SIGNAL_LOG_ODDS = 0.5;
/* This many independent signs, of which the model's verdict may be one, make a message phish. */
constexpr guint MIN_PHISH_SIGN_COUNT = 3;
constexpr double MIN_SCORE = 1e-12;
/* A message that is this far below the suspect threshold needs no credit, and gets none. */
constexpr double CREDIT_TARGET_LOG_ODDS = -2;

HistoryState history_get_sender_state(HistoryView view, const MessageFacts *facts)
{
    const char *correspondent = message_facts_get_correspondent(facts, &facts->from);
    return *correspondent ? history_get_correspondent(view, correspondent) : 0;
}

static AssessContext create_context(const AssessmentInput *input, Assessment *assessment)
{
    const MessageFacts *facts = input->facts;
    AssessContext context = {.view = input->view,
                             .facts = facts,
                             .authentication = input->authentication,
                             .correspondent = message_facts_get_correspondent(facts, &facts->from),
                             .state = history_get_sender_state(input->view, facts),
                             .assessment = assessment};
    for (guint i = 0; i < facts->account_count && !context.gives_account; i++)
        context.gives_account = !(facts->accounts[i].flags & FACT_ACCOUNT_BANK_CODE) &&
                                assess_is_payee_account(&context, &facts->accounts[i]);
    for (guint i = 0; i < facts->reference_count && !context.replies_to_site; i++)
        context.replies_to_site = history_has_sent_message(
            input->view, message_facts_get_string(facts, facts->references[i]), "");
    for (guint i = 0; i < facts->reply_to_count; i++)
        context.has_third_party_reply_to |= assess_is_third_party(&context, &facts->reply_to[i]);
    /* The key of a service's user contains its Reply-To. */
    if (facts->from.flags & FACT_HOST_RELAY && context.state & HISTORY_ESTABLISHED)
        context.has_third_party_reply_to = false;
    return context;
}

/*
 * A supplier that moves to a new domain causes the look-alike, name and thread signals at once, so
 * they count as at most two signs. The model reads the same text as the first-contact signal, and
 * its score already includes a failure of authentication.
 */
static guint count_independent_signs(const AssessContext *context)
{
    guint identity_count = 0, other_count = context->excess_log_odds >= 0;
    bool model_counts_forgery = other_count && context->authentication == AUTH_FAIL;
    for (guint i = 0; i < context->assessment->reason_count; i++) {
        HistoryReasonKind kind = context->assessment->reasons[i].kind;
        if (kind <= HISTORY_REASON_NAME)
            identity_count++;
        else if (kind != HISTORY_REASON_FIRST_CONTACT &&
                 !(kind == HISTORY_REASON_AUTHENTICATION && model_counts_forgery))
            other_count++;
    }
    return MIN(identity_count, MIN_PHISH_SIGN_COUNT - 1) + other_count;
}

static double raise_log_odds(const AssessContext *context, double log_odds, Thresholds thresholds)
{
    double suspect = threshold_to_log_odds(fmax(thresholds.suspect, MIN_SCORE));
    double phish = threshold_to_log_odds(fmax(thresholds.phish, MIN_SCORE));
    double increase = SIGNAL_LOG_ODDS * context->assessment->reason_count;
    if (log_odds >= phish || count_independent_signs(context) >= MIN_PHISH_SIGN_COUNT)
        return fmax(log_odds, phish) + increase;
    double base = fmax(log_odds, suspect);
    /* With equal thresholds there is no suspect verdict, and too few signs must not give phish. */
    return base < phish ? base + fmin(increase, (phish - base) / 2) : log_odds;
}

/* Adds the reason for the largest credit, and returns its log odds, which may be 0. */
static double add_credit(const AssessContext *context, bool is_below_phish)
{
    double sender_credit = credit_compute(context);
    ContentCredit content = is_below_phish ? content_credit_compute(context) : (ContentCredit){};
    if (content.log_odds > sender_credit)
        assess_add_reason(context, content.kind, history_reason_get_generic_detail(content.kind),
                          SENTENCE_ARGS(nullptr));
    else if (sender_credit > 0)
        assess_add_reason(context, HISTORY_REASON_CREDIT,
                          "{1} is an established correspondent, and the message is as usual",
                          SENTENCE_ARGS(context->correspondent));
    return fmin(fmax(sender_credit, content.log_odds),
                context->excess_log_odds - CREDIT_TARGET_LOG_ODDS);
}

void history_assess(const AssessmentInput *input, Assessment *assessment)
{
    assessment->score = input->score;
    assessment->reason_count = 0;
    double log_odds = threshold_to_log_odds(fmax(input->score, MIN_SCORE));
    g_autoptr(GPtrArray) signature_labels = nullptr;
    AssessContext context = create_context(input, assessment);
    context.signature_labels = &signature_labels;
    context.excess_log_odds =
        log_odds - threshold_to_log_odds(fmax(input->thresholds.suspect, MIN_SCORE));
    impersonation_signals_check(&context);
    change_signals_check(&context);
    new_link_signals_check(&context);
    first_contact_signals_check(&context);

    double change = 0;
    assessment->is_anomalous = assessment->reason_count > 0;
    if (assessment->is_anomalous) {
        change = raise_log_odds(&context, log_odds, input->thresholds) - log_odds;
    } else if (input->score < 1 && context.excess_log_odds > CREDIT_TARGET_LOG_ODDS) {
        change = -add_credit(&context, input->score < input->thresholds.phish);
    }
    if (change != 0 && input->score < 1)
        assessment->score = probability_from_log_odds(log_odds + change);
    bool has_content_credit = assess_has_reason(&context, HISTORY_REASON_ORDINARY_INVOICE) ||
                              assess_has_reason(&context, HISTORY_REASON_ORDINARY_NOTE);
    assessment->learning_score = has_content_credit ? input->score : assessment->score;
    for (guint i = 0; i < assessment->reason_count; i++)
        assessment->reasons[i].weight = change / assessment->reason_count;
}
