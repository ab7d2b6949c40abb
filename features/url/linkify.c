/* Finds the start and end of each URL in plain text. */
#include "features/url/linkify.h"

/*
 * Top-level domains accepted without "www." or a path. Names with other suffixes are mostly file
 * names or source code.
 */
#define BARE_HOST_TLDS                                                                             \
    "com net org info biz edu gov io co eu uk de fr nl be ch at es it pt br ru cn jp ca au "       \
    "top xyz online site shop example test invalid"

/* The following costs are in work units. */
constexpr int CANDIDATE_COST = 30;
constexpr int SCANNED_BYTE_COST = 5;
constexpr int URL_COST = 700;
/* Cost of one public suffix lookup. */
constexpr int LABEL_COST = 250;
constexpr int URL_BYTE_COST = 12;
constexpr int LONG_URL_BYTES = 4096;
constexpr int LONG_URL_BYTE_COST = 100;
constexpr int IDNA_BYTE_COST = 500;

size_t linkify_get_host_cost(Bytes url)
{
    const char *slashes = bytes_find(bytes_get_prefix(url, sizeof "https://"), "//");
    Bytes authority = slashes ? bytes_from_range(slashes + 2, bytes_get_end(url)) : url;
    Bytes first_segment = bytes_get_prefix(authority, bytes_count_until(authority, "/"));
    /* Other spellings of the scheme and its slashes leave the end of the authority unknown. */
    if (bytes_find_byte(first_segment, '.') && (slashes || !bytes_find_byte(first_segment, ':')))
        authority = first_segment;
    size_t idna_bytes = bytes_count_non_ascii(authority) + bytes_count(authority, "%");
    return LABEL_COST * MIN(bytes_count(authority, "."), LONG_URL_BYTES) +
           IDNA_BYTE_COST * MIN(idna_bytes, LONG_URL_BYTES);
}

size_t linkify_get_url_cost(Bytes url)
{
    return URL_COST + linkify_get_host_cost(url) +
           url.size * (url.size > LONG_URL_BYTES ? LONG_URL_BYTE_COST : URL_BYTE_COST);
}

static inline bool is_ascii_name_character(char c)
{
    return g_ascii_isalnum(c) || c == '-' || c == '.' || c == '_';
}

static bool is_name_character(const char *cursor)
{
    if ((guchar)*cursor < 0x80)
        return is_ascii_name_character(*cursor);
    gunichar c = g_utf8_get_char(cursor);
    return (g_unichar_isalnum(c) && !g_unichar_iswide(c)) || g_unichar_iszerowidth(c) ||
           c == 0xad || host_has_new_mapping(c);
}

static bool is_url_terminator(const char *cursor)
{
    if ((guchar)*cursor < 0x80)
        return (guchar)*cursor <= ' ' || *cursor == '<' || *cursor == '>' || *cursor == '"';
    gunichar c = g_utf8_get_char(cursor);
    /* IDNA maps the ideographic and fullwidth full stops to dots. */
    return g_unichar_isspace(c) || (g_unichar_ispunct(c) && c != 0x3002 && c != 0xff0e);
}

/* Returns the URL at the start of `text`, without trailing punctuation or enclosing brackets. */
static Bytes delimit_url(Bytes text)
{
    const char *end = text.data;
    for (guint bracket_depth = 0; end < bytes_get_end(text); end = g_utf8_next_char(end)) {
        end += simd_search(end, (size_t)(bytes_get_end(text) - end), simd_match_unprintable_or_set,
                           "<>\"()[]");
        if (end == bytes_get_end(text) || is_url_terminator(end))
            break;
        if (*end == '(' || *end == '[')
            bracket_depth++;
        else if ((*end == ')' || *end == ']') && bracket_depth-- == 0)
            break;
    }
    while (end > text.data && strchr(".,;:!?'*", end[-1]))
        end--;
    return bytes_from_range(text.data, end);
}

/*
 * Truncates `url` at punctuation after its host, such as the comma in "http://example.com,and". The
 * authority starts at `host`.
 */
static Bytes truncate_after_host(Bytes url, const char *host)
{
    Bytes authority = bytes_from_range(MIN(host, bytes_get_end(url)), bytes_get_end(url));
    authority.size = bytes_count_until(authority, "/\\?#");
    const char *at_sign = memrchr(authority.data, '@', authority.size);
    if (at_sign)
        authority = bytes_from_range(at_sign, bytes_get_end(authority));
    size_t length = bytes_has_prefix(authority, "[") ? authority.size
                                                     : bytes_count_until(authority, ",;!'*(|{}[");
    return length < authority.size ? bytes_from_range(url.data, authority.data + length) : url;
}

/* Parses the URL whose scheme ends at `colon`, and advances `rest` past the scanned text. */
static Url *read_url_with_scheme(Bytes *rest, const char *colon, WorkBudget *work)
{
    static const char *const schemes[] = {"https", "http", "ftp", "hxxps", "hxxp"};
    Bytes after = bytes_from_range(colon + 1, bytes_get_end(*rest));
    if (!bytes_has_prefix(after, "/") && !bytes_has_prefix(after, "\\"))
        return nullptr;
    for (size_t i = 0; i < G_N_ELEMENTS(schemes); i++) {
        size_t length = strlen(schemes[i]);
        if ((size_t)(colon - rest->data) < length ||
            !bytes_equal((Bytes){colon - length, length}, schemes[i]))
            continue;
        Bytes text = delimit_url(bytes_from_range(colon - length, bytes_get_end(*rest)));
        Bytes url = truncate_after_host(text, MIN(colon + 3, bytes_get_end(text)));
        /* The truncated part may contain another link. It is rescanned only if `text` is short. */
        *rest = bytes_from_range(
            MAX(text.size < 2048 ? bytes_get_end(url) : bytes_get_end(text), colon + 1),
            bytes_get_end(*rest));
        work_charge(work, SCANNED_BYTE_COST * text.size);
        if (!work_reserve(work, linkify_get_url_cost(url)))
            return nullptr;
        if (schemes[i][1] != 'x')
            return url_parse(url.data, url.size, nullptr);
        /* A host that is cut off at a bracket is found after refang_delimiters() instead. */
        return url.size == text.size ? url_parse_lenient(url.data, url.size) : nullptr;
    }
    return nullptr;
}

/* A possible host name in plain text, with its context. */
typedef struct {
    Bytes before; /* The unconsumed text that precedes the run of name characters. */
    Bytes name;   /* That run, without leading and trailing punctuation. */
    Bytes after;  /* The text that follows the run. */
} HostCandidate;

static HostCandidate find_host_candidate(Bytes text, const char *dot, WorkBudget *work)
{
    const char *start = dot;
    const char *end = dot;
    /* The first two loops are a fast path for ASCII. */
    while (start > text.data && is_ascii_name_character(start[-1]))
        start--;
    while (end < bytes_get_end(text) && is_ascii_name_character(*end))
        end++;
    while (start > text.data && is_name_character(g_utf8_prev_char(start)))
        start = g_utf8_prev_char(start);
    while (end < bytes_get_end(text) && is_name_character(end))
        end = g_utf8_next_char(end);
    Bytes scanned = bytes_from_range(start, end);
    work_charge(work, SCANNED_BYTE_COST * (scanned.size + 2 * bytes_count_non_ascii(scanned)));
    while (start < end && strchr(".-_", *start))
        start++;
    while (end > start && strchr(".-_", end[-1]))
        end--;
    return (HostCandidate){
        .before = bytes_from_range(text.data, scanned.data),
        .name = bytes_from_range(start, end),
        .after = bytes_from_range(bytes_get_end(scanned), bytes_get_end(text)),
    };
}

/* Returns the byte `distance` bytes before the candidate, or a space if there is none. */
static char get_preceding_byte(const HostCandidate *candidate, size_t distance)
{
    Bytes before = candidate->before;
    return before.size < distance ? ' ' : before.data[before.size - distance];
}

static bool is_in_address_or_path(const HostCandidate *candidate)
{
    char previous = get_preceding_byte(candidate, 1);
    return previous == '@' || bytes_has_prefix(candidate->after, "@") ||
           (previous == '/' && get_preceding_byte(candidate, 2) != '/');
}

/* Returns whether the context or `last_label` marks the candidate as a host name. */
static bool is_probable_host(const HostCandidate *candidate, Bytes last_label)
{
    Bytes following =
        bytes_from_range(bytes_get_end(candidate->name), bytes_get_end(candidate->after));
    if (bytes_has_prefix(candidate->name, "www.") || get_preceding_byte(candidate, 1) == '/' ||
        bytes_has_prefix(following, "/"))
        return true;
    /* A capitalised label after a full stop, such as "It", starts a sentence. */
    bool is_capitalised = last_label.size >= 2 && g_ascii_isupper(last_label.data[0]) &&
                          g_ascii_islower(last_label.data[1]);
    return !is_capitalised && bytes_is_in_list(last_label, BARE_HOST_TLDS);
}

/* Returns whether a path, a port or a query directly follows the name. */
static bool has_url_tail(const HostCandidate *candidate)
{
    const char *tail = candidate->after.data;
    return tail == bytes_get_end(candidate->name) && candidate->after.size > 1 &&
           (tail[0] == '/' || (tail[0] == ':' && g_ascii_isdigit(tail[1])) ||
            (tail[0] == '?' && g_ascii_isalpha(tail[1])));
}

/* Returns whether the name has a known public suffix, or is an IPv4 address with a path. */
static bool is_valid_host(const HostCandidate *candidate, Bytes last_label)
{
    g_autofree char *host = host_canonicalise(candidate->name.data, candidate->name.size);
    if (!host)
        return false;
    /* A digit after the slash is a CIDR prefix length. */
    bool is_ip_address = g_ascii_isdigit(last_label.data[0]) &&
                         bytes_equal(candidate->name, host) && has_url_tail(candidate) &&
                         !g_ascii_isdigit(candidate->after.data[1]);
    return is_ip_address || host_has_known_suffix(host);
}

static Url *read_url_without_scheme(Bytes *rest, const char *dot, WorkBudget *work)
{
    HostCandidate candidate = find_host_candidate(*rest, dot, work);
    *rest = candidate.after;
    Bytes name = candidate.name;
    const char *last_dot = memrchr(name.data, '.', name.size);
    if (!last_dot || is_in_address_or_path(&candidate))
        return nullptr;
    Bytes last_label = bytes_from_range(last_dot + 1, bytes_get_end(name));
    if (!is_probable_host(&candidate, last_label) ||
        !work_reserve(work, linkify_get_url_cost(name)) || !is_valid_host(&candidate, last_label))
        return nullptr;

    Bytes url = has_url_tail(&candidate)
                    ? delimit_url(bytes_from_range(name.data, bytes_get_end(*rest)))
                    : name;
    *rest = bytes_from_range(MAX(bytes_get_end(url), rest->data), bytes_get_end(*rest));
    work_charge(work, SCANNED_BYTE_COST * url.size);
    return work_reserve(work, linkify_get_url_cost(url)) ? url_parse_lenient(url.data, url.size)
                                                         : nullptr;
}

Url *linkify_find_next(Bytes *rest, WorkBudget *work)
{
    const char *end = bytes_get_end(*rest);
    for (const char *cursor = rest->data; cursor + 1 < end; cursor = MAX(cursor + 1, rest->data)) {
        cursor += bytes_count_until(bytes_from_range(cursor, end - 1), ".:");
        if (!work_reserve(work, CANDIDATE_COST))
            break;
        if (cursor + 1 == end || (guchar)cursor[1] <= ' ')
            continue;
        Url *url = *cursor == ':' ? read_url_with_scheme(rest, cursor, work)
                                  : read_url_without_scheme(rest, cursor, work);
        if (url)
            return url;
    }
    *rest = bytes_skip(*rest, rest->size);
    return nullptr;
}

const char *linkify_find_address_start(const char *text, const char *at_sign)
{
    constexpr int MAX_LOCAL_PART_LENGTH = 64;
    const char *start = at_sign;
    while (start > text && at_sign - start < MAX_LOCAL_PART_LENGTH &&
           linkify_is_address_byte(start[-1]))
        start--;
    return start;
}
