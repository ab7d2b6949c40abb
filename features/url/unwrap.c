/* Unwraps nested URLs, depth first, within a cost that is linear in the outer URL's length. */
#include "features/url/unwrap.h"

#include "base/hash.h"
#include "features/url/unwrap_services.h"

/* Each nesting level reparses all inner levels, so the cost is quadratic up to these bounds. */
constexpr int COST_PER_BYTE = 32;
constexpr int BASE_COST = 128 * 1024;
constexpr int MAX_DEPTH = 128;

typedef struct {
    Decoder decoder;
    GArray *hops; /* Result array of Hop, or nullptr while it is empty. */
    /* Hashes of each hop's text and role, or nullptr while it is empty. */
    GHashTable *visited;
    bool is_too_deep;
} Traversal;

/* Appends the URLs directly embedded in `url` to `decoder->hops`. Returns the role of `url`. */
static HopRole decode_level(Decoder *decoder, const Url *url)
{
    const WrapperService *service = wrapper_find_service(url);
    bool is_opaque = service && !service->add_targets;
    decoder->allow_single_label = true;
    bool is_wrapper = service && !is_opaque && service->add_targets(decoder, url, service);
    decoder->allow_single_label = false;
    if (is_opaque)
        wrapper_add_parameters(decoder, url, service);
    guint service_hop_count = decoder->hops ? decoder->hops->len : 0;
    if (!is_wrapper)
        decoder_add_path(decoder, url, HOP_TARGET);
    if (!is_wrapper || service->parameters)
        decoder_add_parameters(decoder, url, is_wrapper ? HOP_INCIDENTAL : HOP_TARGET);

    for (guint i = 0; decoder->hops && i < decoder->hops->len; i++) {
        Hop *hop = &g_array_index(decoder->hops, Hop, i);
        hop->url->flags |= (i < service_hop_count ? service->kind : URL_REDIRECTED) |
                           (url->flags & (URL_UNWRAPPED | URL_REDIRECTED));
        if (is_opaque)
            hop->role = HOP_HINT;
    }
    return is_wrapper ? HOP_WRAPPER : HOP_TARGET;
}

/*
 * Marks `hop` as visited. Returns false if its URL was already visited with the same or a
 * higher-priority role.
 */
static bool mark_visited(Traversal *traversal, Hop hop)
{
    if (!traversal->visited) {
        traversal->visited = g_hash_table_new(nullptr, nullptr);
        traversal->hops = g_array_new(false, false, sizeof(Hop));
    }
    guint64 hash = hash_bytes(hop.url->text, strlen(hop.url->text), 0);
    for (HopRole role = HOP_TARGET; role < hop.role; role++)
        if (g_hash_table_contains(traversal->visited, GSIZE_TO_POINTER(hash + role)))
            return false;
    return g_hash_table_add(traversal->visited, GSIZE_TO_POINTER(hash + hop.role));
}

/* Takes ownership of the decoder's hops and unwraps each, with a priority of at most `role`. */
static void visit_decoded_hops(Traversal *traversal, HopRole role, guint depth)
{
    g_autoptr(GArray) level = g_steal_pointer(&traversal->decoder.hops);
    for (guint i = 0; level && i < level->len; i++) {
        Hop hop = g_array_index(level, Hop, i);
        hop.role = MAX(hop.role, role);
        if (!mark_visited(traversal, hop)) {
            url_free(hop.url);
            continue;
        }
        traversal->is_too_deep |= depth == MAX_DEPTH;
        if (depth < MAX_DEPTH && decoder_charge(&traversal->decoder, 0)) {
            bool is_wrapper = decode_level(&traversal->decoder, hop.url) == HOP_WRAPPER;
            visit_decoded_hops(traversal, hop.role, depth + 1);
            hop.role = is_wrapper ? HOP_WRAPPER : hop.role;
        }
        g_array_append_val(traversal->hops, hop);
    }
}

/* Removes every layer of percent-encoding in one pass. */
static GString *unescape_all_layers(const char *text)
{
    GString *out = g_string_sized_new(strlen(text));
    char *end = out->str;
    for (; *text; text++) {
        *end++ = *text;
        while (end - out->str >= 3 && end[-3] == '%' && g_ascii_isxdigit(end[-2]) &&
               g_ascii_isxdigit(end[-1])) {
            end[-3] = (char)(g_ascii_xdigit_value(end[-2]) << 4 | g_ascii_xdigit_value(end[-1]));
            end -= 2;
        }
    }
    return g_string_set_size(out, (gsize)(end - out->str));
}

/*
 * Returns whether `token` has a dot and is in the host position of a URL. `before` is all the text
 * that precedes it.
 */
static bool is_in_host_position(Bytes before, Bytes token)
{
    Bytes tail = bytes_skip(before, before.size - MIN(before.size, 3));
    return bytes_find_byte(token, '.') && tail.size == 3 &&
           (tail.data[2] == '=' || bytes_is_in_list(tail, ":// /s/ mp/") ||
            bytes_is_in_list(bytes_skip(tail, 1), "// :/"));
}

/* Splits `url` before each host in linear time, and unwraps each distinct segment separately. */
static void visit_segments(Traversal *traversal, const Url *url)
{
    g_autoptr(GString) text = unescape_all_layers(url->path);
    g_autoptr(GHashTable) segments = g_hash_table_new(nullptr, nullptr);
    const char *start = nullptr;
    Bytes rest = bytes_from_gstring(text);
    for (bool is_at_end = false; !is_at_end && decoder_charge(&traversal->decoder, 1);) {
        Bytes token = bytes_get_prefix(rest, bytes_count_until(rest, "/?#&;="));
        is_at_end = rest.size == 0;
        rest = bytes_skip(rest, token.size + 1);
        if (!is_at_end && !is_in_host_position(bytes_from_range(text->str, token.data), token))
            continue;
        Bytes segment = bytes_from_range(start ? start : token.data, token.data);
        start = token.data;
        if (segment.size && g_hash_table_add(segments, GSIZE_TO_POINTER(hash_bytes(
                                                           segment.data, segment.size, 0)))) {
            g_autoptr(GString) absolute = bytes_append(g_string_new("https://"), segment);
            decoder_add_url(&traversal->decoder, bytes_from_gstring(absolute), nullptr, HOP_TARGET);
        }
    }
    /* The innermost segment, which is the last, is unwrapped and listed first. */
    GArray *hops = traversal->decoder.hops;
    for (guint i = 0; hops && i < hops->len; i++)
        g_array_index(hops, Hop, i).url->flags |= URL_REDIRECTED;
    if (hops) {
        Hop innermost = g_array_index(hops, Hop, hops->len - 1);
        g_array_prepend_val(g_array_set_size(hops, hops->len - 1), innermost);
    }
    visit_decoded_hops(traversal, HOP_TARGET, 1);
}

UnwrapResult unwrap_url(const Url *url, size_t max_cost)
{
    size_t pass_cost = MIN(max_cost / 2, BASE_COST + COST_PER_BYTE * strlen(url->text));
    Traversal traversal = {.decoder.max_cost = pass_cost};
    UnwrapResult result = {.role = decode_level(&traversal.decoder, url)};
    visit_decoded_hops(&traversal, HOP_TARGET, 1);
    result.is_truncated = traversal.is_too_deep || traversal.decoder.cost > pass_cost;
    if (result.is_truncated) {
        guint first_pass_count = traversal.hops ? traversal.hops->len : 0;
        traversal.decoder.max_cost = traversal.decoder.cost + pass_cost;
        visit_segments(&traversal, url);
        /* The first pass did not reach the final target, so its hops are moved to the end. */
        if (first_pass_count) {
            g_autofree Hop *first_pass_hops =
                g_memdup2(traversal.hops->data, first_pass_count * sizeof(Hop));
            g_array_append_vals(g_array_remove_range(traversal.hops, 0, first_pass_count),
                                first_pass_hops, first_pass_count);
        }
    }
    result.cost = traversal.decoder.cost;
    if (traversal.hops) {
        g_hash_table_unref(traversal.visited);
        result.hop_count = traversal.hops->len;
        result.hops = (Hop *)g_array_free(traversal.hops, false);
    }
    return result;
}

void unwrap_clear(UnwrapResult *result)
{
    for (guint i = 0; i < result->hop_count; i++)
        url_free(result->hops[i].url);
    g_free(result->hops);
}

const Url *unwrap_find_hop(const UnwrapResult *result, HopRole role)
{
    for (guint i = 0; i < result->hop_count; i++)
        if (result->hops[i].role == role)
            return result->hops[i].url;
    return nullptr;
}

bool unwrap_is_opaque(const Url *url)
{
    const WrapperService *service = wrapper_find_service(url);
    return service && !service->add_targets;
}
