/* Adjusts a message's signals by whether its sender and its links have an accountable owner. */
#include "features/signals/sender_profile.h"
#include "features/signals/signal_context.h"

/* A link to the sender's own site gives no credit above these log odds of the URL network. */
constexpr float MAX_ORDINARY_LINK_LOG_ODDS = -2;
/* That of social networks and app stores, which are among the top thousand sites. */
constexpr guint MIN_FOOTER_LINK_REPUTATION = 10;
/* Without links, a shorter message probably has its content in an image. */
constexpr size_t MIN_TEXT_BYTES = 100;

/* A phisher's new domain links to itself too, so agreeing with a disposable one is no credit. */
static void withdraw_disposable_credit(const SignalContext *context)
{
    float *values = context->signals->values;
    if (values[SIGNAL_SENDER_DISPOSABLE] > 0 || values[SIGNAL_SENDER_RARE_SUFFIX] > 0 ||
        (values[SIGNAL_SENDER_UNLISTED] > 0 && values[SIGNAL_BRAND_IN_NAME] > 1))
        values[SIGNAL_LINKS_FIRST_PARTY] = values[SIGNAL_DOMAIN_IN_TEXT] =
            values[SIGNAL_NAME_MATCHES_DOMAIN] = 0;
}

/* Returns whether the sender may be genuine, and links are the only way to act on the message. */
static bool has_only_link_targets(const SignalContext *context)
{
    const float *values = context->signals->values;
    bool has_links = values[SIGNAL_LINKS_FIRST_PARTY] > 0 || values[SIGNAL_LINKS_THIRD_PARTY] > 0;
    bool is_authenticated_text =
        context->authentication == AUTH_PASS && context->message->text->len >= MIN_TEXT_BYTES;
    return !sender_profile_is_shared(&context->sender) && !context->message->from.is_irregular &&
           (context->authentication == AUTH_PASS || context->authentication == AUTH_UNKNOWN) &&
           (has_links || is_authenticated_text) && values[SIGNAL_REPLY_TO_MISMATCH] <= 1 &&
           values[SIGNAL_CONTACT_FREEMAIL] == 0 && !signal_context_has_attached_file(context) &&
           !(context->intents.flags & (INTENT_CALLBACK | INTENT_BANK_CHANGE | INTENT_GIFT_CARDS));
}

static bool has_only_established_links(const SignalContext *context)
{
    for (guint i = 0; i < context->link_count; i++) {
        const RatedLink *rated = &context->links[i];
        if (rated->is_scored &&
            (!rated->host.is_established || rated->host.metadata.flags & DOMAIN_TRACKER))
            return false;
    }
    return true;
}

/* Returns whether the main link is the claimed brand's, and any other is to a major site. */
static bool has_links_to_claimed_brand(const SignalContext *context)
{
    Owner brand = context->claimed_brand.owner;
    if (!brand.name || !context->main_link)
        return false;
    for (guint i = 0; i < context->link_count; i++) {
        const RatedLink *rated = &context->links[i];
        const Url *url = rated->link->url;
        bool is_footer_link = rated->link != context->main_link &&
                              rated->host.reputation >= MIN_FOOTER_LINK_REPUTATION;
        /* An authorisation page passes the reader on to any application. */
        if (rated->is_scored &&
            (strstr(url->path, "oauth") ||
             !(is_footer_link || signal_context_is_brand_host(context, url->registrable_domain,
                                                              &rated->host, brand))))
            return false;
    }
    return true;
}

static bool is_accountable(const SignalContext *context)
{
    const float *values = context->signals->values;
    if (!has_only_link_targets(context) || !has_only_established_links(context))
        return false;
    return context->sender.is_established ||
           (values[SIGNAL_SENDER_DISPOSABLE] == 0 &&
            context->sender.impersonation.kind != IMPERSONATION_LOOKALIKE &&
            has_links_to_claimed_brand(context));
}

/* Brands have secondary domains, and services write in their name. */
static void withdraw_impersonation_signals(const SignalContext *context)
{
    Signals *signals = context->signals;
    static const Signal impersonation_signals[] = {SIGNAL_SENDER_LOOKALIKE, SIGNAL_LINK_LOOKALIKE,
                                                   SIGNAL_BRAND_IN_ADDRESS, SIGNAL_BRAND_IN_SUBJECT,
                                                   SIGNAL_BRAND_IN_TEXT,    SIGNAL_NAME_IS_SITE};
    for (size_t i = 0; i < G_N_ELEMENTS(impersonation_signals); i++)
        signals->values[impersonation_signals[i]] = 0;
    signals->values[SIGNAL_BRAND_IN_NAME] = MIN(signals->values[SIGNAL_BRAND_IN_NAME], 1);
    signals->is_address_neutral = true;
    /* The site's own systems write under a product's name, and about the recipient's mailbox. */
    if (signal_context_is_own_sender(context))
        signals->values[SIGNAL_BRAND_IN_NAME] = signals->values[SIGNAL_RECIPIENT_IN_SUBJECT] = 0;
}

/*
 * Returns whether a little-known sender writes under its own name and links to its own site. About
 * 40% of commercial ham does so, and 0.3% of phishing, which needs a name that readers trust.
 */
static bool is_self_consistent(const SignalContext *context)
{
    static const Signal conflicts[] = {
        SIGNAL_SENDER_KNOWN,      SIGNAL_SENDER_LOOKALIKE,     SIGNAL_SENDER_RANDOM,
        SIGNAL_BRAND_IN_NAME,     SIGNAL_BRAND_IN_SUBJECT,     SIGNAL_RECIPIENT_IN_NAME,
        SIGNAL_RECIPIENTS_HIDDEN, SIGNAL_REPLY_TO_MISMATCH,    SIGNAL_RELAYED_TEXT,
        SIGNAL_CRYPTOCURRENCY,    SIGNAL_RECIPIENT_IN_SUBJECT, SIGNAL_SECRECY,
        SIGNAL_OWN_LOOKALIKE,     SIGNAL_OWN_EMBEDDED,         SIGNAL_BRAND_IN_TEXT,
        SIGNAL_THREATENS_CLOSURE,
    };
    const float *values = context->signals->values;
    for (size_t i = 0; i < G_N_ELEMENTS(conflicts); i++)
        if (values[conflicts[i]] > 0)
            return false;
    return values[SIGNAL_NAME_MATCHES_DOMAIN] > 0 && values[SIGNAL_LINKS_FIRST_PARTY] > 0 &&
           values[SIGNAL_LINK_FIRST_PARTY] <= MAX_ORDINARY_LINK_LOG_ODDS &&
           context->untrusted_link_count == 0 && context->tracker_link_count == 0 &&
           has_only_link_targets(context) && !(context->intents.cues & CUE_MAIL_CREDENTIALS) &&
           signal_context_find_role(context) != ROLE_MAIL_SYSTEM;
}

void sender_credit_adjust(const SignalContext *context)
{
    Signals *signals = context->signals;
    withdraw_disposable_credit(context);
    /* A freemail host, which is most of such an address, has its own signal. */
    signals->is_address_neutral |=
        signal_context_is_own_sender(context) || context->sender.metadata.flags & DOMAIN_FREEMAIL;
    signals_set_max(signals, SIGNAL_SENDER_SELF_CONSISTENT, is_self_consistent(context),
                    context->message->from.registrable_domain, nullptr);
    if (is_accountable(context))
        withdraw_impersonation_signals(context);
}
