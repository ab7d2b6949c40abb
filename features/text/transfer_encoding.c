/* Decodes a Content-Transfer-Encoding: base64, quoted-printable or uuencode. */
#include "features/text/transfer_encoding.h"

#include "features/util/base64.h"

#include <gmime/gmime.h>

/* Returns the size of the line break that starts `bytes`, with any preceding blanks, or 0. */
static size_t get_line_break_size(Bytes bytes)
{
    Bytes rest = bytes;
    while (bytes_has_prefix(rest, " ") || bytes_has_prefix(rest, "\t"))
        rest = bytes_skip(rest, 1);
    size_t size = bytes_has_prefix(rest, "\r\n") ? 2 : !rest.size || bytes_has_prefix(rest, "\n");
    return size ? bytes.size - rest.size + size : 0;
}

/* Removes a soft line break. As RFC 2045 suggests, "==" and any other stray "=" are literal. */
static EscapeReplacement replace_equals_sign(Bytes rest)
{
    if (bytes_has_prefix(rest, "="))
        return (EscapeReplacement){.escape_count = 2, .skipped_size = 1};
    size_t line_break_size = get_line_break_size(rest);
    return (EscapeReplacement){.escape_count = line_break_size == 0,
                               .skipped_size = line_break_size};
}

/* GMime's decoder is not used, because it loses links that follow a stray "=". */
static void decode_quoted_printable(GString *out, Bytes encoded)
{
    bytes_unescape_with_handler(out, encoded, '=', replace_equals_sign);
}

static void decode_uuencoded_line(GString *out, Bytes bytes)
{
    GMimeEncoding state;
    g_mime_encoding_init_decode(&state, GMIME_CONTENT_ENCODING_UUENCODE);
    size_t start = out->len;
    /* A uuencoded line declares its length, which may exceed the data that it contains. */
    g_string_set_size(out, start + g_mime_encoding_outlen(&state, bytes.size) + 64);
    g_string_truncate(
        out, start + g_mime_encoding_flush(&state, bytes.data, bytes.size, out->str + start));
}

static void decode_uuencoded_body(GString *out, Bytes rest)
{
    while (rest.size && !bytes_has_prefix(bytes_split(&rest, '\n'), "begin "))
        continue;
    while (rest.size) {
        Bytes line = bytes_split(&rest, '\n');
        if (bytes_equal(bytes_trim(line), "end"))
            break;
        decode_uuencoded_line(out, line);
    }
}

static size_t get_base64_cost(Bytes bytes)
{
    return bytes.size + 30 * bytes_count(bytes, "=");
}

static size_t get_quoted_printable_cost(Bytes bytes)
{
    return bytes.size + 10 * bytes_count(bytes, "=");
}

static size_t get_uuencode_cost(Bytes bytes)
{
    return 3 * bytes.size + 50 * bytes_count(bytes, "\n");
}

static Bytes decode_slices(Bytes body, void (*append)(GString *, Bytes), WorkCostFunction *get_cost,
                           WorkBudget *work, GString *buffer)
{
    WorkSlices slices = work_reserve_slices(work, body, get_cost, body.size);
    append(buffer, slices.head);
    /* Decoding is synchronised again at the start of a line. */
    if (bytes_find_byte(slices.tail, '\n'))
        bytes_split(&slices.tail, '\n');
    append(buffer, slices.tail);
    return bytes_from_gstring(buffer);
}

Bytes transfer_encoding_decode(Bytes body, Bytes encoding, WorkBudget *work, GString *buffer)
{
    encoding = bytes_skip(encoding, bytes_has_prefix(encoding, "\""));
    g_string_truncate(buffer, 0);
    if (bytes_has_prefix(encoding, "base64"))
        return decode_slices(body, base64_decode_standard, get_base64_cost, work, buffer);
    if (bytes_has_prefix(encoding, "quoted-printable"))
        return decode_slices(body, decode_quoted_printable, get_quoted_printable_cost, work,
                             buffer);
    if (bytes_is_in_list(encoding, "uuencode x-uuencode uue x-uue"))
        return decode_slices(body, decode_uuencoded_body, get_uuencode_cost, work, buffer);
    return body;
}
