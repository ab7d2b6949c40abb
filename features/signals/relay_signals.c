/*
 * Signals for text that a stranger typed into a service: a note on an invoice or a shared file, a
 * calendar invitation, or a field of a web form. The service's reputation does not cover that text.
 */
#include "features/signals/signal_context.h"

/* The evidence, in points, at which the sender's credit is withdrawn. */
constexpr guint MIN_UNVOUCHED_POINTS = 2;
/* The evidence at which the message is at least suspect. */
constexpr guint MIN_ABUSE_POINTS = 3;

/* Returns whether a sign-up notice greets its reader with a link or an offer. */
static bool has_abused_name_field(const SignalContext *context)
{
    const Intents *intents = &context->intents;
    return intents->cues & CUE_STUFFED_GREETING &&
           (intents->cues & CUE_SIGN_UP || intents->flags & INTENT_CREDENTIALS);
}

/* Tells a service's notice from the personal mail of a company's staff. */
static bool is_automated(const SignalContext *context)
{
    const char *address = context->message->from.address;
    return context->first_party_link_count || strstr(address, "reply") || strstr(address, "notif");
}

/* Returns whether the message is a notice about what a user sent, shared or entered. */
static bool is_user_notice(const SignalContext *context)
{
    const char *name = context->message->from.name;
    CueFlags cues = context->intents.cues;
    if (has_abused_name_field(context) || (cues & CUE_SIGN_UP && cues & CUE_FORM_SUBMISSION))
        return true;
    return host_reputation_is_known_sender(&context->sender) &&
           ((cues & CUE_RELAYED && is_automated(context)) || strcasestr(name, " via ") ||
            strcasestr(name, "(via ") || signal_context_has_calendar(context));
}

/* Returns whether a service sends for a customer, who receives the replies. */
static bool is_sent_for_customer(const SignalContext *context)
{
    float mismatch = context->signals->values[SIGNAL_REPLY_TO_MISMATCH];
    return host_reputation_is_known_sender(&context->sender) && is_automated(context) &&
           (mismatch > 1 || (mismatch > 0 && signal_context_has_anonymous_reply_to(context)));
}

/*
 * Returns whether a platform sends under another brand's name, with an unlisted link or a
 * disposable Reply-To. Brands use payment, event and signature services themselves.
 */
static bool has_unrelated_brand_name(const SignalContext *context)
{
    return context->platform && context->signals->values[SIGNAL_BRAND_IN_NAME] > 1 &&
           (context->unlisted_link_count || signal_context_has_anonymous_reply_to(context));
}

static guint count_wording_points(const SignalContext *context)
{
    const Intents *intents = &context->intents;
    /* An exchange's own notices have such amounts. */
    bool has_cryptocurrency_amount =
        context->platform == PLATFORM_GENERAL && intents->cues & CUE_CRYPTOCURRENCY_AMOUNT;
    bool has_threat = intents->flags & INTENT_THREAT && intents->flags & INTENT_CREDENTIALS;
    return 2 * has_threat + 2 * !!(intents->cues & CUE_MAIL_CREDENTIALS) +
           2 * !!(intents->cues & CUE_PRIZE) + has_cryptocurrency_amount +
           !!intents->cryptocurrency_count + !!(intents->cues & CUE_LURE_DOCUMENT) +
           !!(intents->cues & CUE_PROTECTED_DOCUMENT);
}

static guint count_abuse_points(const SignalContext *context)
{
    guint points = 2 * has_unrelated_brand_name(context);
    /* A firm's own newsletters and billing notices, sent through a platform, use such wording. */
    if (!is_user_notice(context))
        return points;
    points += 3 * has_abused_name_field(context) + 2 * context->has_disposable_reply_host +
              count_wording_points(context);
    /* Neither a freemail author nor a third-party link is unusual, so they need other evidence. */
    bool has_anonymous_reply_to = signal_context_has_anonymous_reply_to(context);
    if (points >= MIN_UNVOUCHED_POINTS)
        return points + (has_anonymous_reply_to || context->untrusted_link_count);
    bool has_evidence = points > 0 || signal_context_find_role(context) != ROLE_NONE;
    return has_evidence && has_anonymous_reply_to ? MIN_UNVOUCHED_POINTS : points;
}

void relay_signals_compute(const SignalContext *context)
{
    if (!is_user_notice(context) && !is_sent_for_customer(context) &&
        !has_unrelated_brand_name(context) &&
        !(signal_context_has_inserted_callback(context) && is_automated(context)))
        return;
    const char *service = context->message->from.registrable_domain;
    signals_set_max(context->signals, SIGNAL_RELAYED_TEXT, 1, service, nullptr);
    signals_set_max(context->signals, SIGNAL_SERVICE_ABUSE,
                    count_abuse_points(context) >= MIN_ABUSE_POINTS, service, nullptr);
}

void relay_signals_withdraw_credit(const SignalContext *context)
{
    float *values = context->signals->values;
    if (values[SIGNAL_RELAYED_TEXT] == 0)
        return;
    bool has_fraud_wording = values[SIGNAL_CALLBACK_SCAM] > 0 ||
                             values[SIGNAL_ATTACHED_CALLBACK] > 0 ||
                             values[SIGNAL_PAYMENT_CHANGE] > 0 || values[SIGNAL_DEVICE_CODE] > 0;
    if (!has_fraud_wording && count_abuse_points(context) < MIN_UNVOUCHED_POINTS)
        return;
    /* Every signal that lowers a score describes the service's domain, name or template. */
    for (Signal signal = 0; signal < SIGNAL_COUNT; signal++)
        if (signal_table[signal].direction < 0)
            values[signal] = MIN(values[signal], 0);
}
