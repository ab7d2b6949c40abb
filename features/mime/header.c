/* Parses header values with GMime, after escaping the input that GMime cannot handle safely. */
#include "features/mime/header.h"

#include "base/bom.h"
#include "base/mail/header_iterator.h"
#include "features/message/budget.h"
#include "features/text/bidi.h"
#include "features/text/charset.h"
#include "features/util/base64.h"

#include <gmime/gmime.h>

constexpr char ESCAPE_CHARACTER = '~';

void header_init(void)
{
    g_mime_init();
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

Bytes header_skip_preamble(Bytes message)
{
    Bytes rest = bytes_skip(message, bytes_has_prefix(message, BOM) ? strlen(BOM) : 0);
    while (bytes_has_prefix(rest, "\n") || bytes_has_prefix(rest, "\r"))
        rest = bytes_skip(rest, 1);
    if (bytes_has_prefix(rest, "from ") && !bytes_has_prefix(rest, "from :"))
        bytes_split(&rest, '\n');
    return rest;
}

bool header_read_field(Bytes *rest, HeaderField *field)
{
    if (rest->size == 0 || bytes_has_prefix(*rest, "\n") || bytes_has_prefix(*rest, "\r\n"))
        return false;
    Bytes line = bytes_split(rest, '\n');
    size_t length = simd_search(line.data, line.size, simd_match_unprintable_or_set, ":");
    size_t colon = length;
    while (colon < line.size && is_blank(line.data[colon]))
        colon++;
    Bytes value = bytes_skip(line, colon);
    if (length == 0 || !bytes_has_prefix(value, ":") || bytes_has_prefix(value, "://") ||
        line.data[0] == '<') {
        *field = (HeaderField){bytes_get_prefix(line, 0), line};
        return true;
    }
    *rest = bytes_from_range(header_iterator_skip_continuations(rest->data, bytes_get_end(*rest)),
                             bytes_get_end(*rest));
    value = bytes_from_range(value.data, rest->data);
    *field = (HeaderField){bytes_get_prefix(line, length), bytes_trim(bytes_skip(value, 1))};
    return true;
}

Bytes header_find_value(const GString *headers, const char *names)
{
    Bytes rest = bytes_from_gstring(headers);
    for (HeaderField field; header_read_field(&rest, &field);)
        if (bytes_is_in_list(field.name, names))
            return bytes_trim(field.value);
    return bytes_from_string("");
}

/*
 * Replaces each run of whitespace and control characters in `text` with one space, and trims it.
 * Frees `text` and returns its content.
 */
static char *collapse_whitespace(GString *text)
{
    size_t length = 0;
    for (size_t i = 0; i < text->len; i++) {
        if ((guchar)text->str[i] > ' ')
            text->str[length++] = text->str[i];
        else if (length && text->str[length - 1] != ' ')
            text->str[length++] = ' ';
    }
    return g_strchomp(g_string_free(g_string_truncate(text, length), false));
}

char *header_unfold(Bytes value)
{
    GString *text = g_string_sized_new(value.size);
    charset_append(text, value, bytes_from_string(""));
    return collapse_whitespace(text);
}

/* Consumes "=?charset?encoding?text?=" from `rest` and appends the decoded text to `bytes`. */
[[nodiscard]] static bool consume_encoded_word(Bytes *rest, Bytes *charset, GString *bytes)
{
    Bytes inside = bytes_skip(*rest, 2);
    Bytes label = bytes_split(&inside, '?');
    Bytes encoding = bytes_split(&inside, '?');
    Bytes text = bytes_split(&inside, '?');
    if (!bytes_is_in_list(encoding, "b q") || !bytes_has_prefix(inside, "="))
        return false;
    if (bytes_equal(encoding, "b")) {
        base64_decode_any_alphabet(bytes, text);
    } else {
        g_autofree char *spaced = g_strdelimit(g_strndup(text.data, text.size), "_", ' ');
        bytes_unescape(bytes, bytes_from_string(spaced), '=');
    }
    *charset = bytes_split(&label, '*');
    *rest = bytes_skip(inside, 1);
    return true;
}

/* GMime's decoder is not used: it requires iconv modules and caches every charset name. */
char *header_decode(Bytes value)
{
    GString *text = g_string_sized_new(value.size);
    g_autoptr(GString) pending = g_string_new(nullptr);
    g_autoptr(GString) word = g_string_new(nullptr);
    Bytes pending_charset = bytes_from_string("");
    const char *literal_start = value.data;
    for (const char *start; (start = bytes_find(value, "=?"));) {
        Bytes charset;
        value = bytes_from_range(start, bytes_get_end(value));
        if (!consume_encoded_word(&value, &charset, g_string_truncate(word, 0))) {
            value = bytes_skip(value, 2);
            continue;
        }
        /* Adjacent encoded words may split a multi-byte character, so convert them together. */
        Bytes gap = bytes_from_range(literal_start, start);
        bool adjacent = bytes_trim(gap).size == 0;
        if (!adjacent || bytes_hash(charset) != bytes_hash(pending_charset) ||
            bytes_find(charset, "2022")) {
            charset_append(text, bytes_from_gstring(pending), pending_charset);
            g_string_truncate(pending, 0);
        }
        if (!adjacent)
            charset_append(text, gap, bytes_from_string(""));
        g_string_append_len(pending, word->str, (gssize)word->len);
        pending_charset = charset;
        literal_start = value.data;
    }
    charset_append(text, bytes_from_gstring(pending), pending_charset);
    charset_append(text, bytes_from_range(literal_start, bytes_get_end(value)),
                   bytes_from_string(""));
    return collapse_whitespace(text);
}

char *header_decode_normalised(Bytes value, NormalisationCounts *counts)
{
    g_autofree char *decoded = header_decode(value);
    GString *normalised = g_string_new(nullptr);
    bidi_append_normalised(normalised, bytes_from_string(decoded), counts);
    return collapse_whitespace(normalised);
}

/*
 * Escapes `extra_characters` and the bytes that trigger charset conversion in GMime (8-bit bytes,
 * encoded words, RFC 2231 values). GMime then parses only the syntax, and unescape_value() restores
 * the bytes.
 */
static char *escape_value(Bytes value, const char *extra_characters)
{
    GString *out = g_string_sized_new(value.size);
    for (const char *cursor = value.data; cursor < bytes_get_end(value); cursor++) {
        if (*cursor == '\r' || *cursor == '\n' || *cursor == '\0')
            continue;
        if (!g_ascii_isalnum(*cursor) &&
            ((guchar)*cursor >= 0x7f || *cursor == ESCAPE_CHARACTER || *cursor == '?' ||
             *cursor == '%' || *cursor == '\'' || strchr(extra_characters, *cursor)))
            g_string_append_printf(out, "%c%02x", ESCAPE_CHARACTER, (guchar)*cursor);
        else
            g_string_append_c(out, *cursor);
    }
    return g_string_free(out, false);
}

static char *unescape_value(const char *escaped)
{
    GString *out = g_string_new(nullptr);
    bytes_unescape(out, bytes_from_string(escaped ? escaped : ""), ESCAPE_CHARACTER);
    return g_string_free(out, false);
}

static char *get_parameter(GMimeParamList *parameters, const char *name)
{
    GMimeParam *found = g_mime_param_list_get_parameter(parameters, name);
    if (!found)
        return g_strdup("");
    char *value = unescape_value(g_mime_param_get_value(found));
    if (g_mime_param_get_encoding_method(found) != GMIME_PARAM_ENCODING_METHOD_RFC2231)
        return value;

    Bytes rest = bytes_from_string(value);
    Bytes charset = bytes_get_prefix(rest, 0);
    if (strchr(value, '\'') != strrchr(value, '\'')) {
        charset = bytes_split(&rest, '\'');
        bytes_split(&rest, '\'');
    }
    g_autoptr(GString) bytes = g_string_new(nullptr);
    bytes_unescape(bytes, rest, '%');
    GString *text = g_string_new(nullptr);
    charset_append(text, bytes_from_gstring(bytes), charset);
    g_free(value);
    return g_string_free(text, false);
}

void header_parse_content(Bytes value, bool is_type, HeaderContent *content)
{
    /* Some senders omit the semicolon after the type, and mail clients accept that. */
    Bytes kind = bytes_get_prefix(value, bytes_count_until(value, "; \t\r\n("));
    Bytes rest =
        bytes_trim(bytes_get_prefix(bytes_skip(value, kind.size + 1), HEADER_MAX_PARAMETER_BYTES));
    g_autofree char *escaped = escape_value(rest, "");
    GMimeParamList *parameters = g_mime_param_list_parse(nullptr, escaped + (escaped[0] == ';'));

    g_autofree char *name = get_parameter(parameters, is_type ? "name" : "filename");
    g_autofree char *delsp = get_parameter(parameters, "delsp");
    *content = (HeaderContent){
        .kind = g_ascii_strdown(kind.size ? kind.data : "", (gssize)kind.size),
        .boundary = g_strchomp(get_parameter(parameters, "boundary")),
        .charset = get_parameter(parameters, "charset"),
        .name = *name ? header_decode(bytes_from_string(name)) : g_strdup(""),
        .has_delsp = bytes_equal(bytes_from_string(delsp), "yes"),
    };
    g_object_unref(parameters);
}

void header_content_clear(HeaderContent *content)
{
    g_free(content->kind);
    g_free(content->boundary);
    g_free(content->charset);
    g_free(content->name);
}

guint header_get_group_depth(Bytes value)
{
    guint max_depth = 0;
    guint depth = 0;
    bool quoted = false;
    for (size_t i = 0; i < value.size; i++) {
        quoted ^= value.data[i] == '"';
        depth += !quoted && value.data[i] == ':';
        depth -= !quoted && value.data[i] == ';' && depth;
        max_depth = MAX(max_depth, depth);
    }
    return max_depth;
}

static void add_mailbox(GArray *mailboxes, Bytes name, Bytes address, NormalisationCounts *counts)
{
    g_autofree char *line = header_unfold(address);
    Mailbox mailbox = {header_decode_normalised(name, counts), g_utf8_strdown(line, -1), nullptr,
                       nullptr, false};
    const char *at_sign = strrchr(mailbox.address, '@');
    if (!at_sign || !(mailbox.host = host_canonicalise(at_sign + 1, strlen(at_sign + 1))))
        mailbox.host = g_strdup("");
    mailbox.registrable_domain =
        *mailbox.host ? host_get_registrable_domain(mailbox.host) : mailbox.host;
    g_array_append_val(mailboxes, mailbox);
}

/*
 * Appends the mailboxes in `list`. `names` accumulates the text before an address, as in "Name,
 * <address>", which mail clients display as its name.
 */
static void add_parsed_mailboxes(GArray *mailboxes, InternetAddressList *list, GString *names,
                                 NormalisationCounts *counts)
{
    for (int i = 0; i < internet_address_list_length(list); i++) {
        InternetAddress *item = internet_address_list_get_address(list, i);
        g_autofree char *name = unescape_value(internet_address_get_name(item));
        g_string_append(g_string_append_c(names, ' '), name);
        if (INTERNET_ADDRESS_IS_GROUP(item)) {
            add_parsed_mailboxes(mailboxes,
                                 internet_address_group_get_members(INTERNET_ADDRESS_GROUP(item)),
                                 names, counts);
            continue;
        }
        InternetAddressMailbox *mailbox = INTERNET_ADDRESS_MAILBOX(item);
        /* GMime has decoded any Punycode to UTF-8. Re-encoding is slow, so skip it for ASCII. */
        const char *parsed = internet_address_mailbox_get_addr(mailbox);
        g_autofree char *address = unescape_value(
            g_str_is_ascii(parsed) ? parsed : internet_address_mailbox_get_idn_addr(mailbox));
        if (strchr(address, '@')) {
            add_mailbox(mailboxes, bytes_from_gstring(names), bytes_from_string(address), counts);
            g_string_truncate(names, 0);
        } else if (!*name) {
            g_string_append(names, address);
        }
    }
}

/*
 * If `value` is not a valid address list, mail clients use its last word with "@" as the address.
 */
static void add_malformed_mailbox(GArray *mailboxes, Bytes value, NormalisationCounts *counts)
{
    g_autofree char *text = header_decode(value);
    const char *at_sign = strrchr(text, '@');
    const char *start = at_sign ? at_sign : text + strlen(text);
    while (at_sign && start > text && !strchr(" <\"(,;:", start[-1]))
        start--;
    g_autofree char *name = g_strdelimit(g_strndup(text, (gsize)(start - text)), "\"<>,", ' ');
    add_mailbox(mailboxes, bytes_from_string(name), (Bytes){start, strcspn(start, " >\"),;")},
                counts);
}

/* Returns whether `value` has a group, an address in a comment, or more than `count` items. */
static bool is_irregular_address_list(Bytes value, guint count)
{
    guint item_count = 1;
    guint bracket_count = 0;
    guint comment_depth = 0;
    bool quoted = false;
    for (size_t i = 0; i < value.size; i++) {
        char c = value.data[i];
        i += c == '\\';
        quoted ^= c == '"' && !comment_depth;
        if (quoted)
            continue;
        comment_depth += (c == '(') - (c == ')' && comment_depth);
        if (c == (comment_depth ? '@' : ':'))
            return true;
        item_count += !comment_depth && (c == ',' || c == ';');
        bracket_count += !comment_depth && c == '<';
    }
    return MAX(item_count, bracket_count) > count;
}

void header_parse_mailboxes(Bytes value, GArray *mailboxes, NormalisationCounts *counts)
{
    value = bytes_get_prefix(value, LIMIT_ADDRESS_BYTES);
    guint colon_count = 0;
    for (size_t i = 0; i < value.size; i++)
        colon_count += value.data[i] == ':';
    /* GMime recurses on each nested group, which can overflow the stack. */
    g_autofree char *escaped = escape_value(value, colon_count > LIMIT_ADDRESS_GROUPS ? ":" : "");
    InternetAddressList *list = internet_address_list_parse(nullptr, escaped);
    guint initial_count = mailboxes->len;
    if (list) {
        g_autoptr(GString) names = g_string_new(nullptr);
        add_parsed_mailboxes(mailboxes, list, names, counts);
        g_object_unref(list);
    }
    bool irregular = is_irregular_address_list(value, mailboxes->len - initial_count);
    if (mailboxes->len == initial_count)
        add_malformed_mailbox(mailboxes, value, counts);
    for (guint i = initial_count; i < mailboxes->len; i++)
        g_array_index(mailboxes, Mailbox, i).is_irregular = irregular;
}

void header_mailbox_clear(Mailbox *mailbox)
{
    g_free(mailbox->name);
    g_free(mailbox->address);
    g_free(mailbox->host);
}
