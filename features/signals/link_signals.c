/* Signals from the targets of a message's links. */
#include "features/signals/signal_context.h"

#include "base/hash.h"
#include "base/i18n/sentence.h"
#include "features/url/click_tracker.h"

#include <math.h>
#include <string.h>

constexpr float NO_LINK_LOG_ODDS = -12.0F;

constexpr int HIGH_REPUTATION = 7;
constexpr int SHORT_TEXT_BYTES = 300;

typedef struct {
    bool has_first_party_page; /* A first-party link is not unverified user content. */
    guint visible_count;
    guint first_party_count;
    guint tracker_count;
    guint third_party_count;
    float third_party_log_odds;
    float untrusted_log_odds;
    GHashTable *third_party_domains; /* Maps a registrable domain to its link count. */
    const char *main_domain;         /* The third-party domain with the highest link count. */
    const char *first_party_domain;
    const char *tracker_domain;
    const char *third_party_host;
} LinkCounts;

static float get_log_odds(const SignalContext *context, const RatedLink *rated)
{
    return context->link_log_odds[rated - context->links];
}

static const char *describe_link_container(const Link *link)
{
    switch (link->source) {
    case LINK_QR:
        return SENTENCE("a doubtful link to {1} is tucked into a QR code");
    case LINK_OCR:
        return SENTENCE("a doubtful link to {1} is tucked into an image");
    case LINK_PDF:
        return SENTENCE("a doubtful link to {1} is tucked into a PDF file");
    case LINK_CALENDAR:
        return nullptr;
    default:
        return link->is_attached ? signal_table[SIGNAL_LINK_IN_ATTACHMENT].present.sentence
                                 : nullptr;
    }
}

/*
 * Detects link text that names a different domain than the target. It is not applied to click
 * trackers or first-party hosts, where a mismatch is legitimate.
 */
static void check_link_text(const SignalContext *context, const RatedLink *rated)
{
    const Url *url = rated->link->url;
    const Url *claimed = rated->link->displayed_url;
    if (!claimed || strcmp(claimed->registrable_domain, url->registrable_domain) == 0)
        return;
    DomainMetadata claimed_metadata =
        reputation_table_find_domain(context->lists, claimed->host, claimed->registrable_domain);
    if (claimed_metadata.owner.name &&
        claimed_metadata.owner.name == rated->host.metadata.owner.name && rated->host.reputation)
        return;
    /* An unlisted tracker is recognised by its path, unless the text names a brand or a bank. */
    if (click_tracker_matches_path(url) &&
        (rated->host.is_established ||
         (!claimed_metadata.owner.name && !(claimed_metadata.flags & DOMAIN_TRUSTED))))
        return;
    signals_set_max(context->signals, SIGNAL_LINK_MISMATCH,
                    1 + (claimed_metadata.owner.name && host_reputation_is_untrusted(&rated->host)),
                    claimed->host, url->host);
}

static void check_third_party_link(SignalContext *context, const RatedLink *rated)
{
    Signals *signals = context->signals;
    const Link *link = rated->link;
    const char *name = link->url->host;
    const HostReputation *host = &rated->host;
    DomainFlags flags = host->metadata.flags;
    signals_set_max(signals, SIGNAL_LINK_MAX, get_log_odds(context, rated), name, nullptr);
    signals_set_max(signals, SIGNAL_LINK_UNKNOWN, HIGH_REPUTATION - (float)host->reputation, name,
                    nullptr);
    signals_set_max(signals, SIGNAL_LINK_SHORTENER, !!(flags & DOMAIN_SHORTENER), name, nullptr);
    signals_set_max(signals, SIGNAL_LINK_USER_CONTENT, !!(flags & DOMAIN_USER_CONTENT), name,
                    nullptr);
    signals_set_max(signals, SIGNAL_LINK_FREE_HOSTING,
                    flags & DOMAIN_FREE_HOSTING || link->url->flags & URL_SHARED_SUFFIX, name,
                    nullptr);
    check_link_text(context, rated);
    if (!host_reputation_is_untrusted(host))
        return;

    context->untrusted_link_count++;
    signals_set_max(signals, SIGNAL_LINK_RISKY_SUFFIX, !!(flags & DOMAIN_RISKY_SUFFIX), name,
                    nullptr);
    if (link->wrapper_url && link->url->flags & URL_REDIRECTED &&
        !(reputation_table_find_domain(context->lists, link->wrapper_url->host,
                                       link->wrapper_url->registrable_domain)
              .flags &
          DOMAIN_TRACKER))
        signals_set_max(signals, SIGNAL_LINK_REDIRECT, 1, link->wrapper_url->host, name);
    if (describe_link_container(link))
        signals_set_max_with_sentence(signals, SIGNAL_LINK_IN_ATTACHMENT, 1,
                                      describe_link_container(link), name);
    if (link->is_image_link)
        signals_set_max(signals, SIGNAL_IMAGE_LINK,
                        context->message->text->len < SHORT_TEXT_BYTES ? 2
                                                                       : rated == context->links,
                        name, nullptr);
}

/* Sets the link signals that do not depend on the sender. */
static void check_link_obfuscation(const SignalContext *context, const RatedLink *rated)
{
    const Link *link = rated->link;
    const Impersonation *impersonation = &rated->host.impersonation;
    UrlFlags obfuscation_flags =
        link->url->flags & (URL_NUMERIC_HOST | URL_OBSCURED_HOST | URL_USERINFO);
    /* Ham often quotes IP addresses in plain text, so a text link gets a lower value. */
    if (obfuscation_flags)
        signals_set_max(context->signals, SIGNAL_LINK_OBSCURED, 1 + (link->source != LINK_TEXT),
                        link->url->host, nullptr);
    signals_set_max(context->signals, SIGNAL_LINK_LOOKALIKE, impersonation->kind, link->url->host,
                    brand_describe_impersonated(*impersonation));
    signals_set_max(context->signals, SIGNAL_LINK_TEXT_DISGUISED,
                    link->is_obfuscated && link->displayed_url, link->url->host, nullptr);
}

static guint increment_count(GHashTable *counts, const char *key)
{
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, key)) + 1;
    g_hash_table_insert(counts, (gpointer)key, GUINT_TO_POINTER(count));
    return count;
}

static void count_third_party_link(const SignalContext *context, const RatedLink *rated,
                                   LinkCounts *counts)
{
    const Url *url = rated->link->url;
    bool is_untrusted = host_reputation_is_untrusted(&rated->host);
    counts->third_party_count++;
    counts->third_party_log_odds += get_log_odds(context, rated);
    counts->untrusted_log_odds += is_untrusted ? get_log_odds(context, rated) : 0;
    if (!counts->third_party_host || is_untrusted)
        counts->third_party_host = url->host;
    guint link_count = increment_count(counts->third_party_domains, url->registrable_domain);
    if (!counts->main_domain || link_count > GPOINTER_TO_UINT(g_hash_table_lookup(
                                                 counts->third_party_domains, counts->main_domain)))
        counts->main_domain = url->registrable_domain;
    /* Padding links follow the call to action, so the first link has its own signal. */
    if (counts->visible_count == 1)
        signals_set_max(context->signals, SIGNAL_LINK_FIRST, get_log_odds(context, rated),
                        url->host, nullptr);
}

/*
 * Returns whether `rated` is user content and the sender is unauthenticated or a platform. Whoever
 * controls the text can also publish on the provider's form or hosting service. A sharing notice is
 * exempt unless it failed, since it always has such a link.
 */
static bool is_unverified_user_content(const SignalContext *context, const RatedLink *rated)
{
    bool is_authenticated = context->authentication == AUTH_PASS;
    bool is_sharing_notice = (is_authenticated || context->authentication == AUTH_UNKNOWN) &&
                             context->intents.cues & CUE_RELAYED;
    return rated->host.metadata.flags & ~context->sender.metadata.flags & DOMAIN_USER_CONTENT &&
           (!is_authenticated || context->platform) && !is_sharing_notice;
}

/*
 * Sets the signals of a link to a host that is not established. Each is a maximum over the links,
 * and only SIGNAL_LINK_LEAVES_SENDER depends on From, which can only raise it.
 */
static void check_unlisted_link(SignalContext *context, const RatedLink *rated)
{
    Signals *signals = context->signals;
    const Url *url = rated->link->url;
    const HostReputation *host = &rated->host;
    if (host->is_established || host->metadata.flags & DOMAIN_TRACKER)
        return;
    signals_set_max(signals, SIGNAL_LINK_UNLISTED_MAX, get_log_odds(context, rated), url->host,
                    nullptr);
    /* A reputable host that is open to user content has its own signals. */
    if (!host->reputation) {
        signals_set_max(signals, SIGNAL_LINK_UNLISTED, 1, url->host, nullptr);
        signals_set_max(signals, SIGNAL_LINK_RARE_SUFFIX, host_has_rare_suffix(url->host),
                        url->host, nullptr);
    }
    if (signal_context_is_first_party(context, url->registrable_domain, host))
        return;
    context->unlisted_link_count++;
    const HostReputation *sender = &context->sender;
    if (sender->reputation && !(sender->metadata.flags & DOMAIN_FREEMAIL))
        signals_set_max(signals, SIGNAL_LINK_LEAVES_SENDER,
                        1 + (sender->metadata.owner.name != nullptr),
                        context->message->from.registrable_domain, url->host);
}

static void check_link(SignalContext *context, const RatedLink *rated, LinkCounts *counts)
{
    const Url *url = rated->link->url;
    DomainFlags flags = rated->host.metadata.flags;
    counts->visible_count++;
    check_link_obfuscation(context, rated);
    check_unlisted_link(context, rated);
    if (counts->has_first_party_page &&
        signal_context_is_first_party(context, url->registrable_domain, &rated->host)) {
        counts->first_party_count++;
        counts->first_party_domain = url->registrable_domain;
        context->user_content_link_count += is_unverified_user_content(context, rated);
        if (!rated->host.reputation)
            signals_set_max(context->signals, SIGNAL_LINK_FIRST_PARTY, get_log_odds(context, rated),
                            url->host, nullptr);
    } else if (flags & DOMAIN_TRACKER) {
        counts->tracker_count++;
        counts->tracker_domain = url->registrable_domain;
    } else {
        count_third_party_link(context, rated, counts);
        check_third_party_link(context, rated);
    }
}

/*
 * Counts the links per target URL. Phishing messages often use one URL for all links. Variety
 * counts only at the sites of the sender and of the main link, since anyone can add other links.
 */
static void count_targets(const SignalContext *context)
{
    const char *main_domain = context->main_link->url->registrable_domain;
    g_autoptr(GHashTable) target_counts = g_hash_table_new(hash_string, g_str_equal);
    guint max_count = 0, main_target_count = 0;
    const char *host = nullptr;
    for (guint i = 0; i < context->link_count; i++) {
        const Link *link = context->links[i].link;
        if (!context->links[i].is_scored)
            continue;
        guint count = increment_count(target_counts, link->url->text);
        const char *domain = link->url->registrable_domain;
        main_target_count +=
            count == 1 && (strcmp(domain, main_domain) == 0 ||
                           signal_context_is_first_party(context, domain, &context->links[i].host));
        if (count > max_count && host_reputation_is_untrusted(&context->links[i].host)) {
            max_count = count;
            host = link->url->host;
        }
    }
    guint target_count = g_hash_table_size(target_counts);
    signals_set_max(context->signals, SIGNAL_LINKS_VARIED, log2f(main_target_count) - 1, nullptr,
                    nullptr);
    if (max_count > MIN(target_count, 3))
        signals_set_max(context->signals, SIGNAL_LINKS_REPEATED, log2f(max_count), host, nullptr);
}

/*
 * Checks whether the message names its most linked third-party domain. Ham that a mailing service
 * sends for a company usually does, and a phishing message rarely does.
 */
static void check_main_domain(SignalContext *context, const LinkCounts *counts)
{
    guint other_untrusted_count = 0;
    for (guint i = 0; i < context->link_count; i++) {
        const RatedLink *rated = &context->links[i];
        if (strcmp(rated->link->url->registrable_domain, counts->main_domain) != 0)
            other_untrusted_count += rated->is_scored && host_reputation_is_untrusted(&rated->host);
        else if (rated->host.impersonation.kind ||
                 rated->host.metadata.flags & (DOMAIN_FREE_HOSTING | DOMAIN_USER_CONTENT))
            return;
    }
    if (brand_name_matches_domain(context->message->from.name, counts->main_domain) ||
        (strcmp(counts->main_domain, context->main_link->url->registrable_domain) == 0 &&
         signal_context_mentions_domain(context, counts->main_domain)))
        signals_set_max(context->signals, SIGNAL_LINKS_NAMED, other_untrusted_count ? 1 : 2,
                        counts->main_domain, nullptr);
}

void link_signals_compute(SignalContext *context)
{
    Signals *signals = context->signals;
    g_autoptr(GHashTable) third_party_domains = g_hash_table_new(g_str_hash, g_str_equal);
    LinkCounts counts = {.third_party_domains = third_party_domains};
    signals->values[SIGNAL_LINK_FIRST] = signals->values[SIGNAL_LINK_FIRST_PARTY] =
        NO_LINK_LOG_ODDS;
    signals->values[SIGNAL_LINK_MAX] = signals->values[SIGNAL_LINK_MEAN] = NO_LINK_LOG_ODDS;
    signals->values[SIGNAL_LINK_UNLISTED_MAX] = NO_LINK_LOG_ODDS;
    for (guint i = 0; i < context->link_count && !counts.has_first_party_page; i++) {
        const RatedLink *rated = &context->links[i];
        counts.has_first_party_page =
            rated->is_scored && !is_unverified_user_content(context, rated) &&
            signal_context_is_first_party(context, rated->link->url->registrable_domain,
                                          &rated->host);
    }
    for (guint i = 0; i < context->link_count; i++)
        if (context->links[i].is_scored)
            check_link(context, &context->links[i], &counts);
    context->first_party_link_count = counts.first_party_count + counts.tracker_count;
    context->tracker_link_count = counts.tracker_count;
    if (counts.visible_count == 0)
        return;

    float visible_count = counts.visible_count;
    signals_set_max(signals, SIGNAL_LINKS_THIRD_PARTY, counts.third_party_count / visible_count,
                    counts.third_party_host, nullptr);
    signals_set_max(signals, SIGNAL_LINKS_FIRST_PARTY, log2f(1 + counts.first_party_count),
                    counts.first_party_domain, nullptr);
    signals_set_max(signals, SIGNAL_LINKS_TRACKED, log2f(1 + counts.tracker_count),
                    counts.tracker_domain, nullptr);
    guint untrusted_count = context->untrusted_link_count;
    /* Links to other reputable sites are left out, so that adding them cannot lower the fraction.
     */
    float untrusted_fraction =
        (float)untrusted_count / MAX(untrusted_count + context->first_party_link_count, 1);
    signals_set_max(signals, SIGNAL_LINKS_UNTRUSTED, untrusted_fraction, counts.third_party_host,
                    nullptr);
    if (counts.third_party_count) {
        /* Average the untrusted links, if any, so that reputable links cannot lower the mean. */
        signals_set_max(signals, SIGNAL_LINK_MEAN,
                        untrusted_count ? counts.untrusted_log_odds / untrusted_count
                                        : counts.third_party_log_odds / counts.third_party_count,
                        signals->arguments[SIGNAL_LINK_MAX][0], nullptr);
        signals_set_max(signals, SIGNAL_LINKS_MANY_DOMAINS,
                        log2f(g_hash_table_size(third_party_domains)) - 1, nullptr, nullptr);
        check_main_domain(context, &counts);
    }
    count_targets(context);

    bool is_freemail = context->sender.metadata.flags & DOMAIN_FREEMAIL;
    const char *brand = context->claimed_brand.owner.name;
    if (!brand && !is_freemail && context->sender.reputation)
        brand = context->sender.metadata.owner.name;
    if (brand)
        signals_set_max(signals, SIGNAL_LINK_BRAND_MISMATCH, untrusted_fraction, brand,
                        counts.third_party_host);
}
