/* A message with the reputation of each of its hosts. It depends on no network or look-up. */
#include "features/signals/rated_message.h"

#include "features/url/unwrap.h"

#include <gio/gio.h>
#include <string.h>

/* An outside sender cannot collect data at an address in the recipient's private network. */
static bool is_internal_url(const Url *url)
{
    if (url->flags & (URL_OBSCURED_HOST | URL_USERINFO))
        return false;
    if (!(url->flags & URL_NUMERIC_HOST))
        return !strchr(url->host, '.') || g_str_has_suffix(url->host, ".local") ||
               g_str_has_suffix(url->host, ".internal");
    g_autoptr(GInetAddress) address = g_inet_address_new_from_string(url->host);
    return address &&
           (g_inet_address_get_is_site_local(address) || g_inet_address_get_is_loopback(address) ||
            g_inet_address_get_is_any(address));
}

RatedLink rated_link_from_link(const Link *link, HostReputation host)
{
    bool is_scored = !link->is_hidden && !link->is_indicator &&
                     !(host.metadata.flags & DOMAIN_ALLOWED) && !is_internal_url(link->url);
    /* OCR can misread a legitimate domain as its own look-alike. */
    if (link->source == LINK_OCR && host.impersonation.kind) {
        host.impersonation = (Impersonation){0};
        is_scored = false;
    }
    /* Like a click tracker, an opaque wrapper hides its target for a legitimate reason. */
    if (unwrap_is_opaque(link->url))
        host.metadata.flags |= DOMAIN_TRACKER;
    return (RatedLink){link, host, is_scored};
}

static const char *get_original_url(const RatedLink *rated)
{
    return (rated->link->wrapper_url ? rated->link->wrapper_url : rated->link->url)->text;
}

/*
 * Clears `is_scored` for a reputable embedded URL that is in a non-redirect parameter, or shares
 * its wrapper with an untrusted URL.
 */
static void exclude_reputable_embedded_urls(RatedLink *links, guint count)
{
    for (guint start = 0, end = 0; start < count; start = end) {
        guint untrusted_count = 0;
        const char *original_url = get_original_url(&links[start]);
        for (; end < count && strcmp(get_original_url(&links[end]), original_url) == 0; end++)
            untrusted_count +=
                links[end].link->wrapper_url && host_reputation_is_untrusted(&links[end].host);
        for (guint i = start; i < end; i++)
            if (links[i].link->wrapper_url && !host_reputation_is_untrusted(&links[i].host) &&
                (untrusted_count || links[i].link->is_incidental))
                links[i].is_scored = false;
    }
}

static RatedLink rate_target(const Link *link, HostCache *hosts)
{
    return rated_link_from_link(
        link, host_cache_find(hosts, link->url->host, link->url->registrable_domain));
}

/* An opaque wrapper's hint replaces the link, unless it names a reputable host or the sender's. */
static RatedLink rate_link(const Link *link, const Mailbox *from, HostCache *hosts)
{
    if (link->hinted_link &&
        strcmp(link->hinted_link->url->registrable_domain, from->registrable_domain) != 0) {
        RatedLink hinted = rate_target(link->hinted_link, hosts);
        if (hinted.is_scored && host_reputation_is_untrusted(&hinted.host))
            return hinted;
    }
    return rate_target(link, hosts);
}

static const Link *find_main_link(const RatedLink *links, guint count)
{
    const Link *first = nullptr;
    for (guint i = 0; i < count; i++) {
        if (!links[i].is_scored)
            continue;
        if (host_reputation_is_untrusted(&links[i].host))
            return links[i].link;
        first = first ? first : links[i].link;
    }
    return first;
}

RatedMessage rated_message_from_message(const Message *message, const ReputationTable *lists,
                                        const LocalConfig *local_config, HostCache *link_hosts)
{
    RatedMessage rated = {
        .message = message,
        .lists = lists,
        .local_config = local_config,
        .sender = host_reputation_find(lists, message->from.host, message->from.registrable_domain),
        .reply_hosts = g_new(HostReputation, message->reply_to->len),
        .links = g_new(RatedLink, message->links->len),
        .link_count = message->links->len,
    };
    /* A free mail provider keeps these addresses for its own bounces. */
    if (rated.sender.reputation && (g_str_has_prefix(message->from.address, "postmaster@") ||
                                    g_str_has_prefix(message->from.address, "mailer-daemon@")))
        rated.sender.metadata.flags &= ~DOMAIN_FREEMAIL;
    for (guint i = 0; i < message->reply_to->len; i++) {
        const Mailbox *reply = &g_array_index(message->reply_to, Mailbox, i);
        rated.reply_hosts[i] = host_reputation_find(lists, reply->host, reply->registrable_domain);
    }
    for (guint i = 0; i < rated.link_count; i++)
        rated.links[i] = rate_link(message->links->pdata[i], &message->from, link_hosts);
    exclude_reputable_embedded_urls(rated.links, rated.link_count);
    rated.main_link = find_main_link(rated.links, rated.link_count);
    return rated;
}

void rated_message_clear(RatedMessage *rated)
{
    g_clear_pointer(&rated->reply_hosts, g_free);
    g_clear_pointer(&rated->links, g_free);
}
