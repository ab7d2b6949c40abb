/* Finds URLs in the path, query and fragment of any URL, with no knowledge of its service. */
#include "features/url/unwrap_decode.h"

#include "features/url/linkify.h"
#include "features/util/base64.h"

/* Parameters whose value is a target even without a scheme. */
#define TARGET_NAMES "url target dest destination redirect redirect_url redirecturl redir goto next"
/* Parameters that normally contain a URL other than the redirect target. */
#define INCIDENTAL_NAMES "ref referer referrer source src origin from image img media text body"

/* Fixed cost of parsing and scoring a URL, as an equivalent number of URL bytes. */
constexpr int URL_COST = 128;
constexpr size_t MIN_URL_LENGTH = sizeof "a.bc" - 1;

static Bytes get_path(const Url *url)
{
    return (Bytes){url->path, strcspn(url->path, "?#")};
}

static FieldIterator iterate_fields(Bytes text)
{
    return (FieldIterator){.rest = text, .subfields = bytes_get_prefix(text, 0)};
}

FieldIterator field_iterate_query(const Url *url)
{
    const char *start = bytes_get_end(get_path(url));
    start += *start == '?';
    return iterate_fields((Bytes){start, strcspn(start, "#")});
}

bool field_advance(FieldIterator *fields)
{
    if (fields->subfields.size) {
        fields->field = bytes_split(&fields->subfields, ';');
    } else if (fields->rest.size) {
        fields->field = bytes_split(&fields->rest, '&');
        if (bytes_find_byte(fields->field, ';'))
            fields->subfields = fields->field;
    } else {
        return false;
    }
    fields->value = fields->field;
    fields->name = bytes_split(&fields->value, '=');
    return true;
}

bool field_has_name(const FieldIterator *fields, const char *names)
{
    if (!bytes_find_byte(fields->name, '%'))
        return bytes_is_in_list(fields->name, names);
    g_autoptr(GString) name = g_string_new(nullptr);
    bytes_unescape(name, fields->name, '%');
    return bytes_is_in_list(bytes_from_gstring(name), names);
}

/* Takes ownership of `url`, which may be nullptr. */
static bool append_hop(Decoder *decoder, Url *url, HopRole role)
{
    if (!url || !url_has_plausible_host(url, decoder->allow_single_label)) {
        url_free(url);
        return false;
    }
    if (!decoder->hops)
        decoder->hops = g_array_new(false, false, sizeof(Hop));
    g_array_append_vals(decoder->hops, &(Hop){url, role}, 1);
    return true;
}

static size_t get_url_cost(Bytes text)
{
    return URL_COST + text.size + linkify_get_host_cost(text) / UNWRAP_WORK_PER_COST;
}

bool decoder_add_url(Decoder *decoder, Bytes text, const Url *base, HopRole role)
{
    return decoder_charge(decoder, get_url_cost(text)) &&
           append_hop(decoder, url_parse(text.data, text.size, base), role);
}

bool decoder_add_schemeless(Decoder *decoder, Bytes text, HopRole role)
{
    Bytes authority = bytes_get_prefix(text, bytes_count_until(text, "/?#"));
    if (!bytes_find_byte(authority, '.') || bytes_find_byte(authority, '@') ||
        !decoder_charge(decoder, get_url_cost(text)))
        return false;
    Url *url = url_parse_lenient(text.data, text.size);
    if (url && !url_has_known_host(url))
        g_clear_pointer(&url, url_free);
    return append_hop(decoder, url, role);
}

/* Returns the first "http:" or "https:" in `text`, or nullptr. */
static const char *find_scheme(Bytes text)
{
    for (Bytes rest = text; rest.size;) {
        Bytes before = bytes_split(&rest, ':');
        if (bytes_get_end(before) == bytes_get_end(text))
            break;
        for (size_t length = strlen("http"); length <= MIN(strlen("https"), before.size); length++)
            if (bytes_is_in_list(bytes_skip(before, before.size - length), "http https"))
                return bytes_get_end(before) - length;
    }
    return nullptr;
}

/* Returns whether `text` starts with the base64 encoding of "http", "Http" or "HTTP". */
static bool has_base64_url_prefix(Bytes text)
{
    return bytes_has_prefix(text, "ahr0c") || bytes_has_prefix(text, "shr0c") ||
           bytes_has_prefix(text, "sfruu");
}

static bool may_start_url(Bytes text)
{
    return text.size >= MIN_URL_LENGTH &&
           (bytes_has_prefix(text, "ht") || bytes_has_prefix(text, "h%") ||
            bytes_has_prefix(text, "ftp") || strchr("/\\%", text.data[0]) ||
            has_base64_url_prefix(text));
}

/*
 * Percent-decodes `value`, repeatedly while its scheme is still encoded, and then decodes a base64
 * URL.
 */
static GString *decode_value(Decoder *decoder, Bytes value)
{
    GString *text = g_string_sized_new(value.size);
    bytes_unescape(text, value, '%');
    for (size_t previous_length = value.size;
         text->len < previous_length &&
         memchr(text->str, '%', MIN(text->len, strlen("https://"))) &&
         decoder_charge(decoder, text->len);) {
        g_autoptr(GString) encoded = text;
        previous_length = encoded->len;
        text = g_string_sized_new(encoded->len);
        bytes_unescape(text, bytes_from_gstring(encoded), '%');
    }
    if (has_base64_url_prefix(bytes_from_gstring(text))) {
        g_autoptr(GString) encoded = text;
        text = g_string_new(nullptr);
        base64_decode_any_alphabet(text, bytes_from_gstring(encoded));
    }
    return text;
}

/* Adds the URLs inside prose, JSON or a list. */
static void add_embedded_urls(Decoder *decoder, Bytes text, HopRole role)
{
    for (const char *start; decoder_charge(decoder, 0) && (start = find_scheme(text));) {
        text = bytes_from_range(start, bytes_get_end(text));
        Bytes url = bytes_get_prefix(text, bytes_count_until(text, " \r\n\"'<>|,"));
        decoder_add_url(decoder, url, nullptr, role);
        text = bytes_skip(text, url.size);
    }
}

bool decoder_add_value(Decoder *decoder, Bytes value, bool allow_schemeless, HopRole role)
{
    if (value.size < MIN_URL_LENGTH ||
        !(allow_schemeless || may_start_url(value) || bytes_find(value, "http")) ||
        !decoder_charge(decoder, URL_COST / 4 + value.size / 4))
        return false;
    g_autoptr(GString) decoded = decode_value(decoder, value);
    Bytes text = bytes_trim(bytes_from_gstring(decoded));
    bool added = decoder_add_url(decoder, text, nullptr, role) ||
                 (allow_schemeless && decoder_add_schemeless(decoder, text, role));
    /* URLs in the path or query of an added URL are found when that URL is unwrapped. */
    if (!added)
        add_embedded_urls(decoder, text, MAX(role, HOP_INCIDENTAL));
    return added;
}

static bool add_fields(Decoder *decoder, FieldIterator fields, HopRole role)
{
    bool added = false;
    while (decoder_charge(decoder, 0) && field_advance(&fields)) {
        if (may_start_url(fields.field) || !fields.value.size)
            added |= decoder_add_value(decoder, fields.field, false, role);
        if (fields.value.size < MIN_URL_LENGTH)
            continue;
        bool allow_schemeless =
            bytes_find_byte(fields.value, '.') &&
            (bytes_has_prefix(fields.value, "www.") || field_has_name(&fields, TARGET_NAMES));
        if (!decoder_add_value(decoder, fields.value, allow_schemeless, role))
            continue;
        added = true;
        Hop *hop = &g_array_index(decoder->hops, Hop, decoder->hops->len - 1);
        if (bytes_has_prefix(fields.name, "utm_") || field_has_name(&fields, INCIDENTAL_NAMES))
            hop->role = MAX(role, HOP_INCIDENTAL);
    }
    return added;
}

bool decoder_add_path(Decoder *decoder, const Url *url, HopRole role)
{
    Bytes path = get_path(url);
    /* A literal URL extends to the end of `url`; an encoded one to the end of its segment. */
    const char *literal = find_scheme(path);
    while (literal && strchr(literal, ':')[1] != '/')
        literal = find_scheme(bytes_from_range(strchr(literal, ':'), bytes_get_end(path)));
    bool added = false;
    for (Bytes rest = literal ? bytes_from_range(path.data, literal) : path; rest.size;)
        added |= add_fields(decoder, iterate_fields(bytes_split(&rest, '/')), role);
    if (literal && !decoder_add_url(decoder, bytes_from_string(literal), nullptr, role)) {
        add_embedded_urls(decoder, bytes_from_range(literal + 1, bytes_get_end(path)), role);
        return added;
    }
    return added || literal;
}

void decoder_add_parameters(Decoder *decoder, const Url *url, HopRole role)
{
    FieldIterator query = field_iterate_query(url);
    Bytes fragment = bytes_skip(bytes_from_string(bytes_get_end(query.rest)), 1);
    const Bytes components[] = {query.rest, fragment};
    for (size_t i = 0; i < G_N_ELEMENTS(components); i++) {
        Bytes rest = components[i];
        /* In "?https://host/?a=b&c=d", all the fields belong to the inner URL. */
        if (!(bytes_has_prefix(rest, "http://") || bytes_has_prefix(rest, "https://")) ||
            !decoder_add_value(decoder, rest, false, role))
            add_fields(decoder, iterate_fields(rest), role);
    }
}
