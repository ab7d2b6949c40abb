/* Signals from what the text asks for: callback scams, bank changes and device codes. */
#include "features/signals/signal_context.h"

#include "features/reputation/display_name.h"

#include <math.h>

/* The sum of Intents.callback_points and get_anonymity_points() that flags a document or a body
 * from freemail or from a platform's user. Any other body needs one more, because small banks send
 * such alerts.
 */
constexpr int MIN_CALLBACK_POINTS = 6;
/* A forwarded receipt does not name the person who forwards it. */
constexpr int FORWARDING_POINTS = 3;
/* An article about cryptocurrency has more mentions than phishing, so they do not count. */
constexpr guint MAX_CRYPTOCURRENCY_COUNT = 3;

/* The pages at which a user authorises a sign-in on another device (RFC 8628). */
static const struct {
    const char *registrable_domain;
    const char *path_part;
} device_pages[] = {
    {"microsoft.com", "/device"},
    {"microsoft.com", "/link"},
    {"microsoftonline.com", "/device"},
    {"microsoftonline.us", "/device"},
    {"live.com", "/oauth20_remoteconnect"},
    {"aka.ms", "/devicelogin"},
    {"google.com", "/device"},
    {"github.com", "/login/device"},
    {"amazon.com", "/code"},
    {"salesforce.com", "/setup/connect"},
    {"okta.com", "/activate"},
};

/* Returns whether the text is the own wording of a well-known sender that links to its site. */
static bool is_from_known_author(const SignalContext *context)
{
    const float *values = context->signals->values;
    return values[SIGNAL_SENDER_CONSISTENT] > 0 && values[SIGNAL_RELAYED_TEXT] == 0;
}

static bool is_from_own_domain(const SignalContext *context)
{
    return context->local_config && context->authentication == AUTH_PASS &&
           local_config_is_own_host(context->local_config, context->message->from.host);
}

/*
 * Returns 3 if nobody is accountable for the text, and less the more its sender is. A firm's
 * invoice names the firm, whereas a scam names another company.
 */
static int get_anonymity_points(const SignalContext *context)
{
    const float *values = context->signals->values;
    const char *name = context->message->from.name;
    if (values[SIGNAL_BRAND_IN_NAME] > 0 || values[SIGNAL_SENDER_LOOKALIKE] > 0 ||
        values[SIGNAL_RELAYED_TEXT] > 0)
        return 3;
    if (is_from_known_author(context))
        return -1;
    if (values[SIGNAL_SENDER_KNOWN] > 0 || values[SIGNAL_DOMAIN_IN_TEXT] > 0 ||
        is_from_own_domain(context))
        return 0;
    return *name && strcasestr(context->message->text->str, name) ? 2 : 3;
}

static void check_callback_request(const SignalContext *context)
{
    const Intents *intents = &context->intents;
    if (!(intents->flags & INTENT_CALLBACK))
        return;
    bool is_relayed = context->signals->values[SIGNAL_RELAYED_TEXT] > 0;
    int points =
        (int)MAX(intents->callback_points, is_relayed ? intents->distinctive_callback_points : 0) +
        get_anonymity_points(context) - (intents->cues & CUE_FORWARDED ? FORWARDING_POINTS : 0);
    /* No vendor bills by calendar invitation, and few have replies sent to freemail. */
    points += signal_context_has_calendar(context) ||
              (context->signals->values[SIGNAL_REPLY_TO_MISMATCH] > 0 &&
               signal_context_has_anonymous_reply_to(context));
    bool is_anonymous = context->sender.metadata.flags & DOMAIN_FREEMAIL ||
                        signal_context_has_inserted_callback(context);
    bool is_scam = points >= MIN_CALLBACK_POINTS + (!context->is_document && !is_anonymous);
    signals_set_max(context->signals, SIGNAL_CALLBACK, is_scam || !is_from_known_author(context),
                    nullptr, nullptr);
    signals_set_max(context->signals,
                    context->is_document ? SIGNAL_ATTACHED_CALLBACK : SIGNAL_CALLBACK_SCAM, is_scam,
                    nullptr, nullptr);
}

static void check_payment_change(const SignalContext *context)
{
    IntentFlags flags = context->intents.flags;
    if (is_from_known_author(context))
        return;
    signals_set_max(context->signals, SIGNAL_PAYMENT_CHANGE,
                    !!(flags & (INTENT_BANK_CHANGE | INTENT_GIFT_CARDS)), nullptr, nullptr);
    /* Colleagues discuss bank changes, and an outsider's needs confirming even if it is genuine. */
    signals_set_max(context->signals, SIGNAL_BANK_CHANGE,
                    flags & INTENT_BANK_CHANGE && !is_from_own_domain(context), nullptr, nullptr);
}

static bool is_device_page(const Url *url)
{
    for (size_t i = 0; i < G_N_ELEMENTS(device_pages); i++) {
        if (strcmp(url->registrable_domain, device_pages[i].registrable_domain) != 0)
            continue;
        Bytes path = bytes_from_string(url->path);
        path = bytes_get_prefix(path, bytes_count_until(path, "?#"));
        const char *match = bytes_find(path, device_pages[i].path_part);
        if (!match)
            continue;
        Bytes ending =
            bytes_from_range(match + strlen(device_pages[i].path_part), bytes_get_end(path));
        if (ending.size == 0 || bytes_is_in_list(ending, "/ login login/ auth auth/ .srf"))
            return true;
    }
    return false;
}

/* A genuine device code appears on the device that signs in, and never in somebody's message. */
static void check_device_code(const SignalContext *context)
{
    if (!(context->intents.flags & INTENT_DEVICE_CODE))
        return;
    bool has_device_page = context->intents.cues & CUE_DEVICE_PAGE;
    for (guint i = 0; i < context->link_count && !has_device_page; i++)
        has_device_page = is_device_page(context->links[i].link->url);
    signals_set_max(context->signals, SIGNAL_DEVICE_CODE, has_device_page, nullptr, nullptr);
}

static void check_offers(const SignalContext *context)
{
    const Intents *intents = &context->intents;
    if (is_from_known_author(context))
        return;
    signals_set_max(context->signals, SIGNAL_OFFERS_REWARD, !!(intents->cues & CUE_REWARD), nullptr,
                    nullptr);
    signals_set_max(context->signals, SIGNAL_CRYPTOCURRENCY,
                    log2f(1 + MIN(intents->cryptocurrency_count, MAX_CRYPTOCURRENCY_COUNT)),
                    nullptr, nullptr);
    signals_set_max(context->signals, SIGNAL_EXTORTION,
                    intents->cues & CUE_EXTORTION && intents->cryptocurrency_count, nullptr,
                    nullptr);
}

/* Returns whether the message is about money, and has no other request and no other contact. */
static bool is_plain_invoice(const SignalContext *context)
{
    constexpr IntentFlags FRAUD_INTENTS = INTENT_CREDENTIALS | INTENT_BANK_CHANGE | INTENT_SECRECY |
                                          INTENT_GIFT_CARDS | INTENT_CALLBACK;
    const float *values = context->signals->values;
    return context->intents.flags & (INTENT_INVOICE | INTENT_MONEY) &&
           !(context->intents.flags & FRAUD_INTENTS) && !(context->intents.cues & CUE_REWARD) &&
           context->untrusted_link_count == 0 && context->tracker_link_count == 0 &&
           values[SIGNAL_BRAND_IN_NAME] == 0 && values[SIGNAL_REPLY_TO_MISMATCH] <= 1 &&
           values[SIGNAL_CONTACT_FREEMAIL] == 0;
}

/* Returns whether the message names an invoice or an account to pay into, and not just money. */
static bool has_invoice_details(const SignalContext *context)
{
    return context->intents.flags & INTENT_INVOICE || context->intents.cues & CUE_ACCOUNT_NUMBER;
}

/*
 * A firm's invoices come from its accounts department, whose name and address resemble phishing.
 * Many small firms do not authenticate their mail.
 */
static void withdraw_firm_signals(const SignalContext *context)
{
    float *values = context->signals->values;
    values[SIGNAL_THREATENS_CLOSURE] = values[SIGNAL_URGENCY] = 0;
    if (!has_invoice_details(context) || values[SIGNAL_NAME_IS_ROLE] > ROLE_DEPARTMENT ||
        values[SIGNAL_ATTACHED_HTML] > 0 || values[SIGNAL_SENDER_DISPOSABLE] > 0 ||
        values[SIGNAL_SENDER_LOOKALIKE] > 0 || values[SIGNAL_RECIPIENT_IN_NAME] > 0 ||
        context->authentication == AUTH_FAIL)
        return;
    if (values[SIGNAL_NAME_IS_ROLE] > 0)
        values[SIGNAL_NAME_IS_ROLE] = values[SIGNAL_NAME_UNRELATED] = 0;
    if (values[SIGNAL_SENDER_UNLISTED] > 0)
        values[SIGNAL_AUTH_MISSING] = 0;
    context->signals->is_address_neutral = true;
}

/* A sole trader's invoice comes from freemail, as a readable document or as a signed note. */
static void withdraw_freemail_signal(const SignalContext *context)
{
    float *values = context->signals->values;
    const Message *message = context->message;
    bool is_signed_note = has_invoice_details(context) && message->attachments->len == 0 &&
                          *message->from.name && strstr(message->text->str, message->from.name);
    if ((message->documents->len || is_signed_note) && values[SIGNAL_BARE_ATTACHMENT] == 0 &&
        values[SIGNAL_BRAND_IN_SUBJECT] == 0 && values[SIGNAL_BRAND_IN_TEXT] == 0 &&
        values[SIGNAL_RECIPIENTS_HIDDEN] == 0 && values[SIGNAL_URGENCY] == 0)
        values[SIGNAL_SENDER_FREEMAIL] = 0;
}

/* Reminders set deadlines and threaten suspension, so an invoice needs another sign of fraud. */
static void withdraw_invoice_signals(const SignalContext *context)
{
    if (!is_plain_invoice(context))
        return;
    if (context->signals->values[SIGNAL_SENDER_FREEMAIL] > 0)
        withdraw_freemail_signal(context);
    else
        withdraw_firm_signals(context);
}

void intent_signals_compute(const SignalContext *context)
{
    static const struct {
        IntentFlags intent;
        Signal signal;
    } learned_signals[] = {
        {INTENT_CREDENTIALS, SIGNAL_ASKS_CREDENTIALS},
        {INTENT_THREAT, SIGNAL_THREATENS_CLOSURE},
        {INTENT_PAYMENT, SIGNAL_ASKS_PAYMENT},
        {INTENT_URGENCY, SIGNAL_URGENCY},
        {INTENT_SECRECY, SIGNAL_SECRECY},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(learned_signals); i++)
        signals_set_max(context->signals, learned_signals[i].signal,
                        !!(context->intents.flags & learned_signals[i].intent), nullptr, nullptr);
    check_offers(context);
    check_callback_request(context);
    check_payment_change(context);
    check_device_code(context);
    withdraw_invoice_signals(context);
}
