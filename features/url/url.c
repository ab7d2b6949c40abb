/* The WHATWG URL parser for the http, https and ftp schemes. */
#include "features/url/url.h"

#include "base/bom.h"
#include "features/url/refang.h"

/*
 * Maximum number of bytes that a relative link inherits from a component of its base URL. Without
 * it, each link would cost as much as the base.
 */
constexpr int MAX_BASE_BYTES = 2048;

typedef struct {
    const char *name;
    guint port;
} Scheme;

static const Scheme schemes[] = {{"https", 443}, {"http", 80}, {"ftp", 21}};

/* The standard's percent-encode sets, beyond controls, space and non-ASCII. */
#define ESCAPED_IN_FRAGMENT "\"<>`"
#define ESCAPED_IN_QUERY "\"<>'"
#define ESCAPED_IN_PATH "\"<>`{}"
#define ESCAPED_IN_USERINFO "\"<>`{};=@[]^|"

[[gnu::always_inline]] static inline void append_escaped(GString *out, Bytes rest,
                                                         const char *escaped)
{
    static const char hex[] = "0123456789ABCDEF";
    while (rest.size) {
        size_t literal_size =
            simd_search(rest.data, rest.size, simd_match_unprintable_or_set, escaped);
        bytes_append(out, bytes_get_prefix(rest, literal_size));
        if (literal_size < rest.size) {
            guchar c = (guchar)rest.data[literal_size];
            bytes_append(out, (Bytes){(const char[]){'%', hex[c >> 4], hex[c & 15]}, 3});
        }
        rest = bytes_skip(rest, literal_size + 1);
    }
}

static bool is_slash(Bytes bytes, size_t index)
{
    return index < bytes.size && (bytes.data[index] == '/' || bytes.data[index] == '\\');
}

/* Returns the scheme of `text` without its colon, or an empty range if there is none. */
static Bytes get_scheme_name(Bytes text)
{
    size_t length = 0;
    while (length < text.size &&
           (g_ascii_isalpha(text.data[length]) ||
            (length && text.data[length] && strchr("0123456789+-.", text.data[length]))))
        length++;
    return bytes_get_prefix(text, length < text.size && text.data[length] == ':' ? length : 0);
}

static const Scheme *find_scheme(Bytes name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(schemes); i++)
        if (bytes_equal(name, schemes[i].name))
            return &schemes[i];
    return nullptr;
}

[[nodiscard]] static bool append_port(GString *out, Bytes digits, const Scheme *scheme,
                                      UrlFlags *flags)
{
    guint port = 0;
    for (size_t i = 0; i < digits.size; i++)
        if (!g_ascii_isdigit(digits.data[i]) ||
            (port = port * 10 + (guint)(digits.data[i] - '0')) > G_MAXUINT16)
            return false;
    if (digits.size && port != scheme->port) {
        g_string_append_printf(out, ":%u", port);
        *flags |= URL_PORT;
    }
    return true;
}

[[nodiscard]] static bool append_authority(GString *out, Bytes authority, const Scheme *scheme,
                                           Url *url)
{
    const char *at_sign = memrchr(authority.data, '@', authority.size);
    if (at_sign) {
        Bytes userinfo = bytes_from_range(authority.data, at_sign);
        if (userinfo.size && !bytes_equal(userinfo, ":")) {
            append_escaped(out, userinfo, ESCAPED_IN_USERINFO);
            g_string_append_c(out, '@');
            url->flags |= URL_USERINFO;
        }
        authority = bytes_skip(authority, userinfo.size + 1);
    }
    size_t length = bytes_has_prefix(authority, "[") ? bytes_count_until(authority, "]") : 0;
    length += bytes_count_until(bytes_skip(authority, length), ":");
    if (!(url->host = host_parse(authority.data, length, &url->flags)))
        return false;
    g_string_append(out, url->host);
    return append_port(out, bytes_skip(authority, length + 1), scheme, &url->flags);
}

/* Appends the segments of `path` to `out`, whose path starts at `root_offset` and ends in "/". */
static void append_segments(GString *out, size_t root_offset, Bytes path)
{
    for (bool has_more = true; has_more;) {
        Bytes segment = bytes_get_prefix(path, bytes_count_until(path, "/\\"));
        has_more = segment.size < path.size;
        path = bytes_skip(path, segment.size + 1);
        bool starts_with_dot = bytes_has_prefix(segment, ".") || bytes_has_prefix(segment, "%2e");
        if (starts_with_dot && bytes_is_in_list(segment, ".. .%2e %2e. %2e%2e")) {
            const char *slash = memrchr(out->str + root_offset, '/', out->len - root_offset - 1);
            if (slash)
                g_string_truncate(out, (size_t)(slash - out->str) + 1);
        } else if (!starts_with_dot || !bytes_is_in_list(segment, ". %2e")) {
            append_escaped(out, segment, ESCAPED_IN_PATH);
            if (has_more)
                g_string_append_c(out, '/');
        }
    }
}

/* Appends the path, query and fragment. `inherited` is the base URL's Url.path, or "/". */
static void append_location(GString *out, Bytes rest, Bytes inherited)
{
    size_t root_offset = out->len;
    Bytes path = bytes_get_prefix(rest, bytes_count_until(rest, "?#"));
    rest = bytes_skip(rest, path.size);
    if (is_slash(path, 0)) {
        inherited = bytes_from_string("/");
        path = bytes_skip(path, 1);
    }
    bool keeps_query = path.size == 0 && !bytes_has_prefix(rest, "?");
    inherited.size =
        keeps_query ? bytes_count_until(inherited, "#") : bytes_count_until(inherited, "?#");
    while (path.size && inherited.data[inherited.size - 1] != '/')
        inherited.size--;
    bytes_append(out, inherited);
    if (path.size)
        append_segments(out, root_offset, path);

    Bytes query = bytes_get_prefix(rest, bytes_count_until(rest, "#"));
    append_escaped(out, query, ESCAPED_IN_QUERY);
    append_escaped(out, bytes_skip(rest, query.size), ESCAPED_IN_FRAGMENT);
}

[[nodiscard]] static Url *parse_stripped_url(Bytes rest, const Url *base)
{
    const Scheme *inherited =
        base ? find_scheme(get_scheme_name(bytes_from_range(base->text, base->path))) : nullptr;
    Bytes name = get_scheme_name(rest);
    const Scheme *scheme = name.size ? find_scheme(name) : base ? inherited : &schemes[0];
    if (!scheme)
        return nullptr;
    rest = bytes_skip(rest, name.size ? name.size + 1 : 0);
    bool has_authority =
        (is_slash(rest, 0) && is_slash(rest, 1)) || (name.size && scheme != inherited);
    if (!has_authority && !base)
        return nullptr;

    g_autoptr(Url) url = g_new0(Url, 1);
    g_autoptr(GString) text = g_string_sized_new(rest.size + 16);
    g_string_append(g_string_append(text, scheme->name), "://");
    Bytes location = bytes_from_string("/");
    if (has_authority) {
        while (is_slash(rest, 0))
            rest = bytes_skip(rest, 1);
        Bytes authority = bytes_get_prefix(rest, bytes_count_until(rest, "/\\?#"));
        if (!append_authority(text, authority, scheme, url))
            return nullptr;
        rest = bytes_skip(rest, authority.size);
    } else {
        const char *start = base->text + text->len;
        /* This truncates only the userinfo, so the host is unchanged. */
        start += MAX(base->path - start - MAX_BASE_BYTES, 0);
        g_string_append_len(text, start, base->path - start);
        url->host = g_strdup(base->host);
        url->flags = base->flags;
        location = (Bytes){base->path, strnlen(base->path, MAX_BASE_BYTES)};
    }
    size_t root_offset = text->len;
    append_location(text, rest, location);
    url->text = g_string_free(g_steal_pointer(&text), false);
    url->path = url->text + root_offset;
    url->registrable_domain = host_get_registrable_domain(url->host);
    if (host_has_shared_suffix(url->registrable_domain))
        url->flags |= URL_SHARED_SUFFIX;
    return g_steal_pointer(&url);
}

Url *url_parse(const char *text, size_t length, const Url *base)
{
    Bytes rest = bytes_trim((Bytes){text, length});
    if (bytes_count_until(rest, "\t\n\r") == rest.size)
        return parse_stripped_url(rest, base);
    g_autoptr(GString) stripped = g_string_sized_new(rest.size);
    for (const char *cursor = rest.data; cursor < bytes_get_end(rest); cursor++)
        if (*cursor != '\t' && *cursor != '\n' && *cursor != '\r')
            g_string_append_c(stripped, *cursor);
    return parse_stripped_url(bytes_from_gstring(stripped), base);
}

/* Reverses the defanging, such as "hxxp" and "[.]", that threat reports apply to URLs. */
static GString *refang_url(Bytes text)
{
    GString *out = refang_delimiters(text, nullptr);
    out = out ? out : bytes_append(g_string_sized_new(text.size + 8), text);
    if (bytes_is_in_list(get_scheme_name(bytes_from_gstring(out)), "hxxp hxxps"))
        g_string_overwrite(out, 0, "http");
    return out;
}

Url *url_parse_lenient(const char *text, size_t length)
{
    Bytes rest = bytes_trim((Bytes){text, length});
    if (bytes_has_prefix(rest, BOM))
        rest = bytes_skip(rest, strlen(BOM));
    if (rest.size >= 2 && rest.data[0] && strchr("<\"'", rest.data[0]) &&
        bytes_get_end(rest)[-1] == (rest.data[0] == '<' ? '>' : rest.data[0]))
        rest = bytes_trim((Bytes){rest.data + 1, rest.size - 2});

    g_autoptr(GString) refanged = refang_url(rest);
    rest = bytes_from_gstring(refanged);
    Bytes name = get_scheme_name(rest);
    /* In "host:8080" and "user:secret@host", the text before the colon is not a scheme. */
    bool has_scheme = name.size && (find_scheme(name) || is_slash(rest, name.size + 1) ||
                                    bytes_is_in_list(name, "mailto tel sms cid data javascript"));
    if (!has_scheme && !is_slash(rest, 0))
        g_string_prepend(refanged, "http://");
    return url_parse(refanged->str, refanged->len, nullptr);
}

bool url_has_known_host(const Url *url)
{
    return host_has_known_suffix(url->host) ||
           (url->flags & (URL_NUMERIC_HOST | URL_OBSCURED_HOST)) == URL_NUMERIC_HOST;
}

bool url_has_plausible_host(const Url *url, bool allow_single_label)
{
    const char *dot = strrchr(url->host, '.');
    return url->flags & URL_NUMERIC_HOST ||
           ((dot || allow_single_label) && !strpbrk(dot ? dot : url->host, "!\"$&'()*+,;=_`{}~"));
}

Url *url_copy(const Url *url)
{
    Url *copy = g_new(Url, 1);
    copy->text = g_strdup(url->text);
    copy->host = g_strdup(url->host);
    copy->registrable_domain = copy->host + (url->registrable_domain - url->host);
    copy->path = copy->text + (url->path - url->text);
    copy->flags = url->flags;
    return copy;
}

void url_free(Url *url)
{
    if (!url)
        return;
    g_free(url->text);
    g_free(url->host);
    g_free(url);
}
