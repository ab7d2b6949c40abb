/* A file is a "begin MODE NAME" line, encoded lines and an "end" line (POSIX uuencode). */
#include "features/containers/uuencode.h"

#include "features/message/decoder.h"
#include "features/message/links.h"
#include "features/text/charset.h"

#define BEGIN "begin "
constexpr size_t MAX_NAME_BYTES = 1024;
/* Some encoders append a checksum or a guard character to each line. */
constexpr size_t MAX_EXTRA_CHARACTERS = 2;
/* The length of a line that encodes 45 bytes, which every line but the last does. */
constexpr size_t FULL_LINE_LENGTH = 61;

/* Costs in work units. */
constexpr int LINE_COST = 30;
constexpr int BYTE_COST = 1;
constexpr int FILE_COST = 3000;

/* Consumes a line, and returns it without its line break. */
static Bytes consume_line(Bytes *rest, WorkBudget *work)
{
    Bytes line = bytes_split(rest, '\n');
    line.size -= line.size && bytes_get_end(line)[-1] == '\r';
    work_charge(work, LINE_COST + BYTE_COST * line.size);
    return line;
}

/* Advances `rest`, which is at the start of a line, to the next line that starts with BEGIN. */
[[nodiscard]] static bool find_begin_line(Bytes *rest)
{
    if (rest->size >= strlen(BEGIN) && memcmp(rest->data, BEGIN, strlen(BEGIN)) == 0)
        return true;
    const char *found = memmem(rest->data, rest->size, "\n" BEGIN, strlen("\n" BEGIN));
    if (found)
        *rest = bytes_from_range(found + 1, bytes_get_end(*rest));
    return found != nullptr;
}

/* Returns the file name in the begin `line`, or an empty value if `line` has no octal mode. */
static Bytes parse_file_name(Bytes line)
{
    line = bytes_skip(line, strlen(BEGIN));
    Bytes mode = bytes_split(&line, ' ');
    bool is_valid = mode.size >= 3 && mode.size <= 6 && bytes_count(mode, "01234567") == mode.size;
    return bytes_get_prefix(bytes_trim(line), is_valid ? MAX_NAME_BYTES : 0);
}

/* A line may be shorter than its first character declares, if an MTA removed trailing spaces. */
static bool is_encoded_line(Bytes line)
{
    for (size_t i = 0; i < line.size; i++)
        if (line.data[i] < ' ' || line.data[i] > '`')
            return false;
    size_t decoded_size = line.size ? (size_t)(*line.data - ' ') % 64 : 0;
    return line.size <= 1 + (decoded_size + 2) / 3 * 4 + MAX_EXTRA_CHARACTERS;
}

/*
 * Consumes the encoded lines and the end line from `rest`. Without an end line, the file is
 * truncated, and ends after its last full line. Returns false if there is no file.
 */
[[nodiscard]] static bool consume_encoded_lines(Bytes *rest, WorkBudget *work)
{
    bool has_full_line = false;
    for (Bytes cursor = *rest; cursor.size && work_has_capacity(work, 0);) {
        Bytes line = consume_line(&cursor, work);
        if (bytes_equal(bytes_trim(line), "end")) {
            *rest = cursor;
            return true;
        }
        if (!is_encoded_line(line))
            break;
        if (line.size >= FULL_LINE_LENGTH && *line.data == 'M') {
            has_full_line = true;
            *rest = cursor;
        }
    }
    return has_full_line;
}

/* Some clients display the encoded `lines`, which are ASCII and can spell a URL in upper case. */
static void add_displayed_links(ParseContext *parser, PartContext part_context, Bytes lines)
{
    if (memmem(lines.data, lines.size, "HTTP://", strlen("HTTP://")) ||
        memmem(lines.data, lines.size, "HTTPS://", strlen("HTTPS://")))
        links_add_from_text(parser, part_context, lines, LINK_TEXT);
}

static void read_file(ParseContext *parser, PartContext part_context, Bytes encoded, Bytes name,
                      Bytes charset)
{
    g_autoptr(GString) utf8_name = g_string_new(nullptr);
    charset_append(utf8_name, name, charset);
    work_charge(&parser->work, FILE_COST);
    AttachedFile file = {utf8_name->str, "", "", encoded, bytes_from_string("uuencode"), 0};
    decoder_read_embedded(parser, part_context, &file, EMBEDDED_ATTACHMENT);
}

Bytes uuencode_extract_files(ParseContext *parser, PartContext part_context, Bytes body,
                             Bytes charset, GString **buffer)
{
    WorkBudget *work = &parser->work;
    WorkScope outer = work_begin_scope(work, work_get_remaining(work) * 3 / 4);
    for (Bytes rest = body; find_begin_line(&rest) && work_has_capacity(work, 0);) {
        const char *start = rest.data;
        Bytes name = parse_file_name(consume_line(&rest, work));
        const char *data = rest.data;
        if (name.size == 0 || !consume_encoded_lines(&rest, work))
            continue;
        add_displayed_links(parser, part_context, bytes_from_range(data, rest.data));
        read_file(parser, part_context, bytes_from_range(start, rest.data), name, charset);
        *buffer = bytes_append(*buffer ? *buffer : g_string_new(nullptr),
                               bytes_from_range(body.data, start));
        body = rest;
    }
    work_end_scope(work, outer);
    return *buffer ? bytes_from_gstring(bytes_append(*buffer, body)) : body;
}
