/* Computes a message's link, sender, content, authentication and local signals. */
#include "features/signals/message_signals.h"

#include "features/signals/signal_context.h"

constexpr guint STYLED_CALLBACK_POINTS = 3;

Signals message_signals_compute(const RatedMessage *rated, const float *link_log_odds,
                                const LookupResult *lookup)
{
    Signals signals = {};
    SignalContext context = {
        .message = rated->message,
        .is_document = rated->is_document,
        .lists = rated->lists,
        .local_config = rated->local_config,
        .sender = rated->sender,
        .platform = platform_find(rated->message->from.registrable_domain),
        .reply_hosts = rated->reply_hosts,
        .links = rated->links,
        .link_log_odds = link_log_odds,
        .link_count = rated->link_count,
        .main_link = rated->main_link,
        .authentication = lookup->is_excluded_from_signals ? AUTH_UNKNOWN : lookup->authentication,
        .is_unverified_relay_mail = lookup->is_unverified_relay_mail,
        .is_failure_unenforced = lookup->is_failure_unenforced,
        .intents = intents_find(bytes_from_string(rated->message->subject),
                                bytes_from_gstring(rated->message->text)),
        .claimed_brand = brand_find_in_name(rated->lists, rated->message->from.name),
        .signals = &signals,
    };
    /* A scam spells words in styled letters to evade filters. */
    if (context.intents.flags & INTENT_CALLBACK && !rated->is_document &&
        rated->message->body_normalisation.homoglyph_word_count) {
        context.intents.callback_points += STYLED_CALLBACK_POINTS;
        context.intents.distinctive_callback_points += STYLED_CALLBACK_POINTS;
    }
    signals.intents = context.intents.flags;
    link_signals_compute(&context);
    sender_signals_compute(&context);
    name_signals_compute(&context);
    recipient_signals_compute(&context);
    content_signals_compute(&context);
    relay_signals_compute(&context);
    auth_signals_compute(&context);
    intent_signals_compute(&context);
    if (context.local_config)
        local_signals_compute(&context);
    sender_credit_adjust(&context);
    relay_signals_withdraw_credit(&context);
    if (context.normalised_text)
        g_string_free(context.normalised_text, true);
    return signals;
}
