/* Parses, unwraps and deduplicates links, and adds them to the message. */
#include "features/message/links.h"

#include "base/hash.h"
#include "features/message/budget.h"
#include "features/text/bidi.h"
#include "features/text/charset.h"
#include "features/url/linkify.h"
#include "features/url/refang.h"
#include "features/url/unwrap.h"
#include "features/util/base64.h"

#define LINK_LIMIT_TEXT "the message has too many links"
constexpr int MAX_VISIBLE_TEXT_BYTES = 1024;
/*
 * Maximum cost of unwrapping one link once half of LIMIT_BODY_WORK is used. It is enough for a few
 * wrappers.
 */
constexpr int REDUCED_COST_PER_BYTE = 8;
constexpr int REDUCED_BASE_COST = 4096;
/*
 * Maximum total size of the copies of one wrapper URL. Above it, each link keeps only the wrapper's
 * host.
 */
constexpr int MAX_WRAPPER_BYTES = 65536;

/* Costs in work units. ADDED_LINK_COST includes the host lookup and the scoring of the link. */
constexpr int ADDED_LINK_COST = 14000;
constexpr int HOST_BYTE_COST = 100;
constexpr int IDN_HOST_BYTE_COST = 700;
constexpr int TARGET_BYTE_COST = 4;
constexpr int LITERAL_COST = 20;
constexpr int ADDRESS_COST = 100;

/* Hash seeds that separate the key types in ParseContext.seen_hashes. */
enum {
    SEEN_HOST = 1,
    SEEN_ADDRESS,
    SEEN_HOP_HOST
};

static guint64 hash_with_seed(const char *text, guint64 seed)
{
    return hash_bytes(text, strlen(text), seed);
}

static bool mark_seen(ParseContext *parser, guint64 hash)
{
    return g_hash_table_add(parser->seen_hashes, GSIZE_TO_POINTER(hash));
}

void link_free(Link *link)
{
    url_free(link->url);
    url_free(link->wrapper_url);
    url_free(link->displayed_url);
    g_clear_pointer(&link->hinted_link, link_free);
    g_free(link->visible_text);
    g_free(link);
}

/* Returns whether another link fits. A log file or an archive may use only half of LIMIT_LINKS. */
static bool has_capacity(const ParseContext *parser, PartContext part_context)
{
    guint capacity = part_context.is_bulk && part_context.is_links_only
                         ? LIMIT_LINKS / 2
                         : LIMIT_LINKS + OVERFLOW_LINKS;
    return parser->message->links->len < capacity;
}

/*
 * Returns whether to add `url`, and marks it as seen. Above the link limit only new hosts are
 * added, because a phishing link after padding is likely to have one.
 */
static bool should_add_link(ParseContext *parser, PartContext part_context, const Url *url,
                            const Link *prototype)
{
    if (!work_reserve(&parser->work, TARGET_BYTE_COST * strlen(url->text)))
        return false;
    guint link_count = parser->message->links->len;
    bool is_full = link_count >= (part_context.is_bulk ? LIMIT_LINKS / 10 : LIMIT_LINKS);
    if (link_count >= LIMIT_LINKS && !part_context.is_bulk)
        parse_context_record_limit(parser, LINK_LIMIT_TEXT);
    if (!has_capacity(parser, part_context))
        return false;
    if (!mark_seen(parser, hash_with_seed(url->host, SEEN_HOST)) && is_full)
        return false;
    /* A known target is a duplicate if it recurs in plain text or in an alternative part. */
    guint64 target_hash = hash_with_seed(url->text, 0) + prototype->is_hidden;
    /*
     * Such a link may not be scored, so it must not suppress a later link to the same URL.
     */
    if (prototype->is_incidental || prototype->is_indicator)
        return !g_hash_table_contains(parser->seen_hashes, GSIZE_TO_POINTER(target_hash)) &&
               mark_seen(parser, ~target_hash);
    if (!mark_seen(parser, target_hash) &&
        (part_context.is_links_only || prototype->source == LINK_TEXT))
        return false;
    return mark_seen(parser, hash_with_seed(prototype->visible_text,
                                            target_hash + 2 * (guint64)prototype->source));
}

/* Without a base URL, clients interpret "www.example.com/x" as a host and a path. */
static Url *parse_schemeless_url(Bytes target)
{
    Bytes authority = bytes_get_prefix(target, bytes_count_until(target, "/?#"));
    if (!bytes_find(authority, ".") || bytes_find(authority, "@") ||
        bytes_has_prefix(authority, "."))
        return nullptr;
    Url *url = url_parse_lenient(target.data, target.size);
    if (url && !url_has_known_host(url))
        g_clear_pointer(&url, url_free);
    return url;
}

/*
 * Returns the first URL in `visible_text`, or else the whole text parsed as a host, unless it is a
 * file name.
 */
static Url *parse_displayed_url(const char *visible_text, WorkBudget *work)
{
    Bytes rest = bytes_from_string(visible_text);
    Url *displayed_url = linkify_find_next(&rest, work);
    const char *dot = strrchr(visible_text, '.');
    if (displayed_url || !dot || strchr(visible_text, ' ') ||
        bytes_is_in_list(bytes_from_string(dot + 1), "zip mov py sh md rs"))
        return displayed_url;
    work_charge(work, linkify_get_url_cost(bytes_from_string(visible_text)));
    return parse_schemeless_url(bytes_from_string(visible_text));
}

/* Uses at most half of the remaining work budget, which leaves some for the links that follow. */
static UnwrapResult unwrap_within_budget(ParseContext *parser, const Url *url)
{
    size_t max_cost = (size_t)work_get_remaining(&parser->work) / 2 / UNWRAP_WORK_PER_COST;
    if (parser->work.used > LIMIT_BODY_WORK / 2)
        max_cost = MIN(max_cost, REDUCED_BASE_COST + REDUCED_COST_PER_BYTE * strlen(url->text));
    UnwrapResult unwrapped = unwrap_url(url, max_cost);
    work_charge(&parser->work, UNWRAP_WORK_PER_COST * unwrapped.cost);
    /* Whether budget exhaustion counts as an exceeded limit is decided at the end of the phase. */
    if (unwrapped.is_truncated && unwrapped.cost >= max_cost / 2) {
        unwrapped.is_truncated = false;
        parser->work.is_exceeded = true;
    }
    return unwrapped;
}

/* If the displayed URL is a redirector, replaces it with that redirector's target. */
static void unwrap_displayed_url(ParseContext *parser, Link *link)
{
    if (!link->displayed_url || !link->wrapper_url ||
        strcmp(link->displayed_url->host, link->url->host) == 0)
        return;
    g_auto(UnwrapResult) unwrapped = unwrap_within_budget(parser, link->displayed_url);
    const Url *target = strcmp(link->displayed_url->text, link->wrapper_url->text) == 0
                            ? link->url
                            : unwrap_find_hop(&unwrapped, HOP_TARGET);
    if (target) {
        url_free(link->displayed_url);
        link->displayed_url = url_copy(target);
    }
}

static Link *create_link(ParseContext *parser, const Link *prototype, const Url *url,
                         const Url *wrapper_url)
{
    Link *link = g_memdup2(prototype, sizeof *prototype);
    link->url = url_copy(url);
    link->wrapper_url = wrapper_url ? url_copy(wrapper_url) : nullptr;
    link->visible_text = g_strdup(prototype->visible_text);
    link->displayed_url =
        prototype->is_incidental ? nullptr : parse_displayed_url(link->visible_text, &parser->work);
    size_t host_byte_cost = url->flags & URL_IDN ? IDN_HOST_BYTE_COST : HOST_BYTE_COST;
    work_charge(&parser->work,
                ADDED_LINK_COST + host_byte_cost * strlen(url->host) +
                    (wrapper_url ? TARGET_BYTE_COST * strlen(wrapper_url->text) : 0));
    unwrap_displayed_url(parser, link);
    return link;
}

static void add_link(ParseContext *parser, PartContext part_context, const Link *prototype,
                     const Url *url, const Url *wrapper_url, const Url *hint)
{
    if (!should_add_link(parser, part_context, url, prototype))
        return;
    Link *link = create_link(parser, prototype, url, wrapper_url);
    if (hint && unwrap_is_opaque(url))
        link->hinted_link = create_link(parser, prototype, hint, url);
    g_ptr_array_add(parser->message->links, link);
}

static void add_hop_host(ParseContext *parser, const char *host)
{
    if (mark_seen(parser, hash_with_seed(host, SEEN_HOP_HOST)))
        g_ptr_array_add(parser->message->hop_hosts, g_strdup(host));
}

/* Adds the final target first, and incidental links last. */
static void add_hops(ParseContext *parser, PartContext part_context, Link prototype, const Url *url)
{
    g_auto(UnwrapResult) unwrapped = unwrap_within_budget(parser, url);
    const Hop *hops = unwrapped.hops;
    if (unwrapped.is_truncated)
        parse_context_record_limit(parser, "a link carries too many other links");
    g_autoptr(Url) origin = unwrapped.hop_count * strlen(url->text) > MAX_WRAPPER_BYTES
                                ? url_parse_lenient(url->host, strlen(url->host))
                                : nullptr;
    const Url *wrapper_url = origin ? origin : url;
    const Url *hint = unwrap_find_hop(&unwrapped, HOP_HINT);
    if (unwrapped.hop_count)
        add_hop_host(parser, url->host);
    for (guint i = 0; i < unwrapped.hop_count; i++) {
        add_hop_host(parser, hops[i].url->host);
        if (hops[i].role == HOP_TARGET)
            add_link(parser, part_context, &prototype, hops[i].url, wrapper_url, hint);
    }
    if (unwrapped.role == HOP_TARGET)
        add_link(parser, part_context, &prototype, url, nullptr, hint);
    prototype.is_incidental = true;
    for (guint i = 0; i < unwrapped.hop_count; i++)
        if (hops[i].role == HOP_INCIDENTAL)
            add_link(parser, part_context, &prototype, hops[i].url, wrapper_url, hint);
}

static void add_url(ParseContext *parser, PartContext part_context, const Url *url,
                    const LinkOrigin *origin, bool is_indicator)
{
    Bytes text = bytes_get_utf8_prefix(bytes_trim(origin->visible_text), MAX_VISIBLE_TEXT_BYTES);
    work_charge(&parser->work, normalise_get_cost(text.data, text.size));
    g_autoptr(GString) visible_text = g_string_sized_new(text.size);
    NormalisationCounts counts = {0};
    bidi_append_normalised(visible_text, text, &counts);
    if (strchr(visible_text->str, '\n'))
        g_strdelimit(visible_text->str, "\n", ' ');
    Link prototype = {
        .visible_text = g_strstrip(visible_text->str),
        .source = origin->source,
        .is_attached = part_context.is_attached,
        .is_hidden = origin->is_hidden,
        .is_image_link = origin->is_image_link,
        .is_indicator = is_indicator,
        .is_obfuscated = counts.invisible_count || counts.homoglyph_word_count,
    };
    add_hops(parser, part_context, prototype, url);
}

static void add_addresses(ParseContext *parser, Bytes target)
{
    g_autoptr(GString) bytes = g_string_new(nullptr);
    g_autoptr(GString) text = g_string_new(nullptr);
    bytes_unescape(bytes, bytes_split(&target, '?'), '%');
    charset_append(text, bytes_from_gstring(bytes), bytes_from_string(""));
    for (Bytes rest = bytes_from_gstring(text);
         rest.size && parser->message->mailto_addresses->len < LIMIT_LINKS &&
         work_reserve(&parser->work, ADDRESS_COST);) {
        Bytes raw_address = bytes_trim(bytes_get_prefix(rest, bytes_count_until(rest, ",;")));
        rest = bytes_skip(rest, bytes_count_until(rest, ",;") + 1);
        g_autofree char *address = g_utf8_strdown(raw_address.data, (gssize)raw_address.size);
        if (strchr(address, '@') && mark_seen(parser, hash_with_seed(address, SEEN_ADDRESS)))
            g_ptr_array_add(parser->message->mailto_addresses, g_steal_pointer(&address));
    }
}

void links_add(ParseContext *parser, PartContext part_context, Bytes target, const Url *base,
               const LinkOrigin *origin)
{
    if (!has_capacity(parser, part_context) ||
        !work_reserve(&parser->work, linkify_get_url_cost(target)))
        return;
    target = bytes_trim(target);
    if (bytes_has_prefix(target, "mailto:")) {
        add_addresses(parser, bytes_skip(target, strlen("mailto:")));
        return;
    }
    g_autoptr(Url) url = url_parse(target.data, target.size, base);
    if (!url && !base)
        url = parse_schemeless_url(target);
    if (url)
        add_url(parser, part_context, url, origin, false);
}

static void add_text_links(ParseContext *parser, PartContext part_context, Bytes text,
                           LinkSource source, bool is_indicator)
{
    const LinkOrigin origin = {.source = source, .visible_text = bytes_from_string("")};
    for (Url *url;
         has_capacity(parser, part_context) && (url = linkify_find_next(&text, &parser->work));
         url_free(url))
        add_url(parser, part_context, url, &origin, is_indicator);
}

/* Adds the links that a reader gets by retyping `text` as it is displayed, without its defanging.
 */
static void add_retyped_links(ParseContext *parser, PartContext part_context, Bytes text,
                              LinkSource source)
{
    g_autoptr(GString) reordered = bidi_reorder(text, &parser->work);
    if (reordered)
        add_text_links(parser, part_context, text = bytes_from_gstring(reordered), source, false);
    g_autoptr(GString) refanged = refang_delimiters(text, &parser->work);
    if (refanged)
        add_text_links(parser, part_context, bytes_from_gstring(refanged), source,
                       !refang_is_requested(text));
}

void links_add_from_text(ParseContext *parser, PartContext part_context, Bytes text,
                         LinkSource source)
{
    WorkBudget *work = &parser->work;
    WorkScope outer = work_begin_scope(work, work_get_remaining(work) * 3 / 4);
    add_text_links(parser, part_context, text, source, false);
    if (!work->is_exceeded)
        add_retyped_links(parser, part_context, text, source);
    if (work_end_scope(work, outer) && text.size > OVERFLOW_TEXT_BYTES)
        add_text_links(parser, part_context, bytes_skip_utf8(text, text.size - OVERFLOW_TEXT_BYTES),
                       source, false);
}

void links_add_from_script(ParseContext *parser, PartContext part_context, Bytes code,
                           LinkSource source)
{
    if (!bytes_find(code, "location") && !bytes_find(code, "open(") &&
        !bytes_find(code, "fetch(") && !bytes_find(code, "ajax(") &&
        !bytes_find(code, "launchurl("))
        return;
    const LinkOrigin origin = {.source = source, .visible_text = bytes_from_string("")};
    g_autoptr(GString) target = g_string_new(nullptr);
    part_context.is_bulk = true;
    while (code.size && work_reserve(&parser->work, LITERAL_COST)) {
        Bytes literal = bytes_get_prefix(code, bytes_count_until(code, "\"'`"));
        code = bytes_skip(code, literal.size + 1);
        g_string_truncate(target, 0);
        if (bytes_has_prefix(literal, "ahr0c"))
            base64_decode_any_alphabet(target, literal);
        else if (bytes_has_prefix(literal, "http") && !bytes_find(literal, "//www.w3.org/"))
            bytes_unescape(target, literal, '%');
        work_charge(&parser->work, TARGET_BYTE_COST * target->len);
        if (target->len)
            links_add(parser, part_context, bytes_from_gstring(target), nullptr, &origin);
    }
}
