/* Charset conversion with ICU, which unlike iconv loads no modules and so works in a sandbox. */
#include "features/text/charset.h"

#include <unicode/ucnv.h>
#include <unicode/udata.h>

/* Charset labels that clients decode as a superset (WHATWG Encoding standard). */
static const char *const supersets[][2] = {
    {"iso-8859-1 iso8859-1 iso_8859-1 latin1 l1 cp819", "windows-1252"},
    {"iso-8859-9 latin5", "windows-1254"},
    {"tis-620 iso-8859-11", "windows-874"},
    {"gb2312 gbk x-gbk", "gb18030"},
    {"euc-kr ks_c_5601-1987", "windows-949"},
    {"utf-16 unicode ucs-2", "utf-16le"},
    {"unicode-1-1-utf-7", "utf-7"},
};

void charset_init(void)
{
    UErrorCode status = U_ZERO_ERROR;
    udata_setFileAccess(UDATA_NO_FILES, &status);
}

/*
 * Returns false for a charset that clients ignore, such as EBCDIC, or UTF-16 for `bytes` that
 * contain no NUL.
 */
static bool is_plausible_charset(const char *name, Bytes bytes)
{
    static const char probe[] = "<a href=http://a.b>\n";
    char converted[4 * sizeof probe] = "";
    UErrorCode status = U_ZERO_ERROR;
    ucnv_convert("utf-8", name, converted, sizeof converted - 1, probe, sizeof probe - 1, &status);
    return U_SUCCESS(status) &&
           (strcmp(converted, probe) == 0 || memchr(bytes.data, 0, bytes.size));
}

/*
 * Returns the ICU converter name, or nullptr if `label` is empty or ASCII. Advances `bytes` past a
 * byte order mark, which overrides `label`.
 */
static char *select_charset(Bytes *bytes, Bytes label)
{
    UErrorCode status = U_ZERO_ERROR;
    int32_t bom_size = 0;
    const char *bom_charset =
        ucnv_detectUnicodeSignature(bytes->data, (int32_t)MIN(bytes->size, 4), &bom_size, &status);
    if (bom_charset && bytes_is_in_list(bytes_from_string(bom_charset),
                                        "utf-8 utf-16le utf-16be utf-32le utf-32be")) {
        *bytes = bytes_skip(*bytes, (size_t)bom_size);
        return g_strdup(bom_charset);
    }
    bool is_utf8 = bytes_is_in_list(label, "utf-8 utf8");
    if (!is_utf8 && label.size && !bytes_is_in_list(label, "us-ascii ascii")) {
        for (size_t i = 0; i < G_N_ELEMENTS(supersets); i++)
            if (bytes_is_in_list(label, supersets[i][0]))
                return g_strdup(supersets[i][1]);
        return g_strndup(label.data,
                         MIN(bytes_count_until(label, ",/"), UCNV_MAX_CONVERTER_NAME_LENGTH));
    }
    return is_utf8 ? g_strdup("utf-8") : nullptr;
}

static void append_converted(GString *out, Bytes bytes, const char *name)
{
    size_t start = out->len;
    /* Each input byte yields at most one BMP character or U+FFFD, which is 3 bytes of UTF-8. */
    g_string_set_size(out, start + 3 * bytes.size + 4);
    UErrorCode status = U_ZERO_ERROR;
    int32_t capacity = (int32_t)(out->len - start);
    int32_t size = ucnv_convert("utf-8", name, out->str + start, capacity, bytes.data,
                                (int32_t)bytes.size, &status);
    g_string_truncate(out, start + (U_SUCCESS(status) ? (size_t)size : 0));
}

static void remove_byte(GString *text, size_t start, char byte)
{
    char *end = text->str + text->len;
    char *output = memchr(text->str + start, byte, text->len - start);
    if (!output)
        return;
    for (char *input = output; input < end;) {
        input++;
        /* A carriage return without a line feed also ends a line. */
        if (byte == '\r' && *input != '\n' && *input != '\r')
            *output++ = '\n';
        Bytes rest = bytes_from_range(input, end);
        size_t size = bytes_split(&rest, byte).size;
        memmove(output, input, size);
        output += size;
        input += size;
    }
    g_string_truncate(text, (size_t)(output - text->str));
}

void charset_append(GString *out, Bytes bytes, Bytes label)
{
    if (bytes.size == 0)
        return;
    size_t start = out->len;
    g_autofree char *name = select_charset(&bytes, bytes_trim(label));
    bool is_utf8 = name && strcmp(name, "utf-8") == 0;
    bool is_ascii =
        name && strcmp(name, "windows-1252") == 0 && bytes_count_leading_ascii(bytes) == bytes.size;
    if (name && !is_utf8 && !is_ascii && is_plausible_charset(name, bytes)) {
        append_converted(out, bytes, name);
    } else {
        bytes_append(out, bytes);
        remove_byte(out, start, '\0');
        if (bytes_count_valid_utf8(bytes_skip(bytes_from_gstring(out), start)) < out->len - start)
            append_converted(g_string_truncate(out, start), bytes, is_utf8 ? name : "windows-1252");
    }
    remove_byte(out, start, '\0');
    remove_byte(out, start, '\r');
}
