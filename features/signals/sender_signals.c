/* Signals that compare the sender's claimed identity with the sending domain. */
#include "features/reputation/display_name.h"
#include "features/signals/sender_profile.h"
#include "features/signals/signal_context.h"

#include <string.h>

constexpr int BRAND_SEARCH_BYTES = 200;
constexpr int MAX_LOCAL_PART_LENGTH = 64;

/* Counts indicators of a generated name: long consonant runs, and digits among letters. */
static guint count_anomalies(const char *text, size_t length)
{
    guint anomaly_count = 0;
    guint consonant_run = 0;
    for (size_t i = 0; i < length; i++) {
        bool is_letter = g_ascii_isalpha(text[i]);
        consonant_run = is_letter && !strchr("aeiouy", text[i]) ? consonant_run + 1 : 0;
        anomaly_count += consonant_run >= 5;
        anomaly_count += i > 0 && is_letter && g_ascii_isdigit(text[i - 1]);
        /* A year has only 4 digits. */
        anomaly_count += i > 2 && strspn(text + i - 3, "0123456789") >= 5;
    }
    return anomaly_count;
}

static void check_address(const SignalContext *context)
{
    Signals *signals = context->signals;
    const Mailbox *from = &context->message->from;
    const HostReputation *sender = &context->sender;
    DomainFlags flags = sender->metadata.flags;
    signals_set_max(signals, SIGNAL_SENDER_MALFORMED, *from->address && !strchr(from->host, '.'),
                    from->address, nullptr);
    signals_set_max(signals, SIGNAL_SENDER_IRREGULAR, from->is_irregular, nullptr, nullptr);
    signals_set_max(signals, SIGNAL_SENDER_FREEMAIL, !!(flags & DOMAIN_FREEMAIL),
                    from->registrable_domain, nullptr);
    signals_set_max(signals, SIGNAL_SENDER_DISPOSABLE,
                    !sender->reputation && flags & (DOMAIN_FREE_HOSTING | DOMAIN_RISKY_SUFFIX),
                    from->host, nullptr);
    /* Skip the subaddress after "+", which legitimate software generates. */
    guint anomaly_count =
        count_anomalies(from->address, MIN(strcspn(from->address, "+@"), MAX_LOCAL_PART_LENGTH));
    if (!sender->reputation)
        anomaly_count += count_anomalies(from->host, strlen(from->host));
    signals_set_max(signals, SIGNAL_SENDER_RANDOM, anomaly_count, from->address, nullptr);
    signals_set_max(signals, SIGNAL_SENDER_LOOKALIKE, sender->impersonation.kind, from->host,
                    brand_describe_impersonated(sender->impersonation));
}

/* Counts "I" for "l" inside a word, as in "PoIicy", and "OO" for "00" in a number. */
static guint count_ascii_homoglyphs(const char *text)
{
    guint count = 0;
    for (const char *cursor = text; *cursor && cursor[1]; cursor++)
        count += (g_ascii_islower(*cursor) && cursor[1] == 'I' && cursor[2] &&
                  strchr("aeiuy", cursor[2])) ||
                 (g_ascii_isdigit(*cursor) && g_str_has_prefix(cursor + 1, "OO") &&
                  !g_ascii_isalnum(cursor[3]));
    return count;
}

/* Returns whether the name adds the domain's owner to a brand, as a branch or an agent does. */
static bool is_affiliate(const SignalContext *context)
{
    const Mailbox *from = &context->message->from;
    return context->sender.is_established && !sender_profile_is_shared(&context->sender) &&
           !context->untrusted_link_count &&
           display_name_has_other_owner(from->name, context->claimed_brand.owner.name,
                                        from->registrable_domain);
}

static void check_display_name(SignalContext *context)
{
    Signals *signals = context->signals;
    const Message *message = context->message;
    const Mailbox *from = &message->from;
    const NormalisationCounts *obfuscation = &message->header_normalisation;
    signals_set_max(signals, SIGNAL_HEADER_DISGUISED,
                    obfuscation->invisible_count + obfuscation->homoglyph_word_count +
                        count_ascii_homoglyphs(from->name) +
                        count_ascii_homoglyphs(message->subject),
                    nullptr, nullptr);
    if (!*from->address)
        return;

    const char *at_sign = strchr(from->name, '@');
    if (at_sign && g_ascii_isalnum(at_sign[1]) && strchr(at_sign, '.') &&
        !(*from->registrable_domain && strcasestr(at_sign, from->registrable_domain)))
        signals_set_max(signals, SIGNAL_NAME_HAS_ADDRESS, 1, from->address, nullptr);
    Brand claimed = context->claimed_brand;
    if (claimed.owner.name && !signal_context_is_brand_sender(context, claimed.owner)) {
        /* A minor brand's name may be a coincidence if it matches the sender's domain. */
        if (claimed.is_major || !brand_name_matches_domain(from->name, from->registrable_domain)) {
            signals_set_max(signals, SIGNAL_BRAND_IN_NAME,
                            1 + (claimed.is_major && !is_affiliate(context)), claimed.owner.name,
                            *from->registrable_domain ? from->registrable_domain : from->address);
            return;
        }
    }
    if (context->sender.metadata.flags & DOMAIN_FREEMAIL || context->sender.impersonation.kind)
        return;
    const char *sender_domain = from->registrable_domain;
    signals_set_max(signals, SIGNAL_NAME_MATCHES_DOMAIN,
                    brand_name_matches_domain(from->name, sender_domain), sender_domain, nullptr);
    signals_set_max(signals, SIGNAL_DOMAIN_IN_TEXT,
                    signal_context_mentions_domain(context, sender_domain), sender_domain, nullptr);
}

/* Sets `signal` if `text` names a brand that matches neither the sender nor the links. */
static void check_brand_mention(const SignalContext *context, Signal signal, const char *text,
                                size_t length)
{
    if (context->signals->values[SIGNAL_SENDER_CONSISTENT] > 0)
        return;
    Owner brand = brand_find_in_text(context->lists, text, length);
    if (!brand.name || signal_context_is_brand_sender(context, brand))
        return;
    bool has_brand_link = false;
    for (guint i = 0; i < context->link_count && !context->untrusted_link_count && !has_brand_link;
         i++)
        has_brand_link =
            signal_context_is_brand_host(context, context->links[i].link->url->registrable_domain,
                                         &context->links[i].host, brand);
    signals_set_max(context->signals, signal, !has_brand_link, brand.name, nullptr);
}

/*
 * Returns whether a well-known service evidently sent the message: it links to itself, and
 * no link leads to an untrusted site.
 */
static bool is_service_notice(const SignalContext *context)
{
    return host_reputation_is_known_sender(&context->sender) &&
           context->untrusted_link_count == 0 && context->user_content_link_count == 0 &&
           context->signals->values[SIGNAL_LINKS_FIRST_PARTY] > 0 &&
           (context->authentication == AUTH_PASS || context->authentication == AUTH_UNKNOWN);
}

/* Returns whether an unlisted host has an abused suffix, or a subdomain and a rare suffix. */
static bool is_disposable_host(const Mailbox *mailbox, const HostReputation *host)
{
    return !host->reputation && !host->is_established &&
           (host->metadata.flags & DOMAIN_RISKY_SUFFIX ||
            (host_has_rare_suffix(mailbox->host) && mailbox->registrable_domain != mailbox->host));
}

static void check_reply_to(SignalContext *context)
{
    const Message *message = context->message;
    for (guint i = 0; i < message->reply_to->len; i++) {
        const Mailbox *reply = &g_array_index(message->reply_to, Mailbox, i);
        HostReputation host = context->reply_hosts[i];
        bool is_freemail = host.metadata.flags & DOMAIN_FREEMAIL;
        /* A service that writes for a colleague directs replies to the site itself. */
        bool is_own_domain =
            context->local_config && local_config_is_own_host(context->local_config, reply->host);
        if (!*reply->registrable_domain || strcmp(reply->address, message->from.address) == 0 ||
            is_own_domain ||
            (!is_freemail &&
             (signal_context_is_first_party(context, reply->registrable_domain, &host) ||
              strcmp(reply->registrable_domain, host_get_registrable_domain(message->list_host)) ==
                  0)))
            continue;
        guint severity = is_freemail ? 3
                         : host.reputation || brand_name_matches_domain(message->from.name,
                                                                        reply->registrable_domain)
                             ? 1
                             : 2;
        /* A mailing list that rewrites From, or a service, sets Reply-To to the author. */
        bool is_list =
            *message->list_host && strcmp(message->from.registrable_domain,
                                          host_get_registrable_domain(message->list_host)) == 0;
        /* A shop's platform links to the shop, whose owner may have a freemail address. */
        bool is_shop_notice = context->platform == PLATFORM_INVOICING &&
                              context->signals->values[SIGNAL_LINKS_NAMED] > 1 &&
                              !context->claimed_brand.owner.name;
        if (is_service_notice(context) || is_list || is_shop_notice)
            severity = 1;
        if (is_disposable_host(reply, &host) && !is_list) {
            severity = 3;
            context->has_disposable_reply_host = true;
        }
        signals_set_max(context->signals, SIGNAL_REPLY_TO_MISMATCH, severity, reply->address,
                        nullptr);
    }
}

/* A From domain can be forged, so its reputation applies only if other signals are consistent. */
static void set_reputation_signals(const SignalContext *context)
{
    Signals *signals = context->signals;
    const Mailbox *from = &context->message->from;
    bool is_own_domain =
        context->local_config && local_config_is_own_host(context->local_config, from->host);
    bool has_only_third_party_targets =
        context->first_party_link_count == 0 &&
        (context->untrusted_link_count > 0 || signals->values[SIGNAL_REPLY_TO_MISMATCH] > 1);
    bool is_consistent =
        signals->values[SIGNAL_LINKS_FIRST_PARTY] > 0 && context->untrusted_link_count == 0 &&
        context->user_content_link_count == 0 && signals->values[SIGNAL_REPLY_TO_MISMATCH] <= 1;
    /* Replies to an office scanner's note stay at the site, so a forger gains nothing by it. */
    bool is_bare_file = context->authentication == AUTH_UNKNOWN && context->link_count == 0 &&
                        signals->values[SIGNAL_REPLY_TO_MISMATCH] == 0 &&
                        context->intents.flags == 0 && signal_context_has_attached_file(context);
    if (context->sender.metadata.flags & DOMAIN_FREEMAIL || context->authentication == AUTH_FAIL ||
        has_only_third_party_targets ||
        (is_own_domain && context->authentication != AUTH_PASS && !is_consistent && !is_bare_file))
        return;
    float reputation = context->sender.reputation;
    signals_set_max(signals, SIGNAL_SENDER_KNOWN, reputation, from->registrable_domain, nullptr);
    if (is_consistent)
        signals_set_max(signals, SIGNAL_SENDER_CONSISTENT, reputation, from->registrable_domain,
                        nullptr);
}

/* Unlike SIGNAL_SENDER_KNOWN, one unlisted link cancels the credit, whatever links are added. */
static void set_top_million_signals(const SignalContext *context)
{
    Signals *signals = context->signals;
    const HostReputation *sender = &context->sender;
    const Mailbox *from = &context->message->from;
    if (!strchr(from->host, '.') || sender->metadata.flags & DOMAIN_FREEMAIL)
        return;
    if (!sender->is_established && !sender->reputation) {
        signals_set_max(signals, SIGNAL_SENDER_UNLISTED, 1, from->host, nullptr);
        signals_set_max(signals, SIGNAL_SENDER_RARE_SUFFIX, host_has_rare_suffix(from->host),
                        from->host, nullptr);
    }
    bool is_unverified_own_domain = context->local_config &&
                                    local_config_is_own_host(context->local_config, from->host) &&
                                    signals->values[SIGNAL_SENDER_KNOWN] == 0;
    bool may_be_forged =
        context->authentication == AUTH_FAIL || is_unverified_own_domain || from->is_irregular;
    bool leads_elsewhere = context->unlisted_link_count > 0 ||
                           context->user_content_link_count > 0 ||
                           signals->values[SIGNAL_REPLY_TO_MISMATCH] > 1;
    if (!sender->is_established || sender_profile_is_shared(sender) || may_be_forged ||
        leads_elsewhere || signals->values[SIGNAL_BRAND_IN_NAME] > 1)
        return;
    /* A forger can put the call to action behind a mailing service, or into an attachment. */
    bool has_hidden_targets =
        (context->tracker_link_count > 0 || signal_context_has_attached_file(context)) &&
        context->authentication != AUTH_PASS;
    signals_set_max(signals, SIGNAL_SENDER_ESTABLISHED, has_hidden_targets ? 1 : 2,
                    from->registrable_domain, nullptr);
}

/* Returns the brand that the message claims most directly without proof, or nullptr. */
static const char *select_impersonated_brand(const SignalContext *context)
{
    const Signals *signals = context->signals;
    const HostReputation *sender = &context->sender;
    if (signals->values[SIGNAL_BRAND_IN_NAME] > 0)
        return context->claimed_brand.owner.name;
    if (sender->impersonation.kind)
        return sender->impersonation.owner.name;
    bool is_brand_domain = sender->metadata.owner.name && sender->reputation &&
                           !(sender->metadata.flags & DOMAIN_FREEMAIL);
    if (is_brand_domain && context->authentication != AUTH_PASS &&
        context->claimed_brand.owner.name)
        return context->claimed_brand.owner.name;
    for (guint i = 0; i < context->link_count; i++)
        if (context->links[i].is_scored &&
            context->links[i].host.impersonation.kind == IMPERSONATION_LOOKALIKE)
            return context->links[i].host.impersonation.owner.name;
    if (is_brand_domain && context->authentication != AUTH_PASS &&
        sender->metadata.flags & DOMAIN_TRUSTED)
        return sender->metadata.owner.name;
    const char *subject_brand = signals->arguments[SIGNAL_BRAND_IN_SUBJECT][0];
    return subject_brand ? subject_brand : signals->arguments[SIGNAL_BRAND_IN_TEXT][0];
}

void sender_signals_compute(SignalContext *context)
{
    const Message *message = context->message;
    check_address(context);
    check_display_name(context);
    check_reply_to(context);
    set_reputation_signals(context);
    set_top_million_signals(context);
    check_brand_mention(context, SIGNAL_BRAND_IN_SUBJECT, message->subject,
                        strlen(message->subject));
    check_brand_mention(context, SIGNAL_BRAND_IN_TEXT, message->text->str,
                        MIN(message->text->len, BRAND_SEARCH_BYTES));
    context->signals->impersonated_brand = select_impersonated_brand(context);
}
