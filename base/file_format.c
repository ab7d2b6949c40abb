/* Detects binary data by its control bytes, and identifies the file format by its signature. */
#include "base/file_format.h"

#include "base/bom.h"
#include "base/error.h"

#define EXTRACT "extract it first"
#define CONVERT "convert it to UTF-8"

/* One byte in nine of random data is a control byte. Text may also contain a few. */
constexpr size_t MAX_CONTROL_BYTES_IN_TEXT = 3;
constexpr size_t MIN_BYTES_PER_CONTROL = 25;

typedef struct {
    const char *signature;
    size_t offset;
    const char *name;
    /* Advice for the error message; nullptr selects the caller's default. */
    const char *remedy;
    /* If false, the signature applies only to data for which is_binary() is true. */
    bool is_conclusive;
} Format;

static const Format formats[] = {
    {"\xff\xfe", 0, "UTF-16 or UTF-32 text", CONVERT, true},
    {"\xfe\xff", 0, "UTF-16 text", CONVERT, true},
    {FILE_FORMAT_OLE_SIGNATURE, 0, "an Outlook .msg file or other OLE document", nullptr, true},
    {"!BDN", 0, "an Outlook PST or OST file", nullptr, true},
    {"\x78\x9f\x3e\x22", 0, "a TNEF (winmail.dat) file", nullptr, true},
    {"PK\3\4", 0, "a ZIP archive or Office document", EXTRACT, true},
    {"PK\5\6", 0, "an empty ZIP archive", nullptr, true},
    {"7z\xbc\xaf", 0, "a 7z archive", EXTRACT, true},
    {"Rar!\x1a", 0, "a RAR archive", EXTRACT, true},
    {"\x1f\x8b", 0, "gzip data", EXTRACT, true},
    {"\3757zXZ", 0, "xz data", EXTRACT, true},
    {"\x28\xb5\x2f\xfd", 0, "Zstandard data", EXTRACT, true},
    {"!<arch>\n", 0, "an ar archive", EXTRACT, true},
    {"1AY&SY", 4, "bzip2 data", EXTRACT, true},
    {"MSCF", 0, "a CAB archive", EXTRACT, false},
    {"ustar", 257, "a tar archive", EXTRACT, false},
    {"%PDF-", 0, "a PDF document", nullptr, true},
    {"%!PS", 0, "a PostScript document", nullptr, true},
    {"{\\rtf", 0, "an RTF document", nullptr, true},
    {"<?xml", 0, "an XML document", nullptr, true},
    {"<svg", 0, "an SVG image", nullptr, true},
    {"\x89PNG", 0, "a PNG image", nullptr, true},
    {"\xff\xd8\xff", 0, "a JPEG image", nullptr, true},
    {"GIF8", 0, "a GIF image", nullptr, false},
    {"WEBP", 8, "a WebP image", nullptr, false},
    {"\177ELF", 0, "an executable", nullptr, true},
    {"MZ", 0, "a Windows executable", nullptr, false},
};

static const Format unmarked_utf16 = {.name = "UTF-16 text", .remedy = CONVERT};
static const Format unknown_binary = {.name = "binary data"};

static bool is_binary(const char *head, size_t size)
{
    size_t control_count = 0;
    for (size_t i = 0; i < size; i++) {
        guchar byte = (guchar)head[i];
        /* Text may contain whitespace (9 to 13), and the ISO 2022 shifts (14, 15) and ESC. */
        control_count += byte < '\t' || (byte > 15 && byte < ' ' && byte != 27) || byte == 127;
    }
    return control_count > MAX(MAX_CONTROL_BYTES_IN_TEXT, size / MIN_BYTES_PER_CONTROL);
}

static const Format *find_signature(const char *head, size_t size, bool is_conclusive)
{
    for (const Format *format = formats; format < formats + G_N_ELEMENTS(formats); format++)
        if (format->is_conclusive == is_conclusive &&
            size >= format->offset + strlen(format->signature) &&
            memcmp(head + format->offset, format->signature, strlen(format->signature)) == 0)
            return format;
    return nullptr;
}

/* Returns the file format of `head`, or nullptr if it is 8-bit text. */
static const Format *find_format(const char *head, size_t size)
{
    const Format *format = find_signature(head, size, true);
    if (format || !is_binary(head, size))
        return format;
    if ((format = find_signature(head, size, false)))
        return format;
    bool has_alternating_nuls = !head[0] != !head[1] && !head[0] == !head[2] &&
                                !head[1] == !head[3] && g_ascii_isprint(head[0] | head[1]) &&
                                g_ascii_isprint(head[2] | head[3]);
    return has_alternating_nuls ? &unmarked_utf16 : &unknown_binary;
}

bool file_format_is_ole(const char *head, size_t size)
{
    return size >= strlen(FILE_FORMAT_OLE_SIGNATURE) &&
           memcmp(head, FILE_FORMAT_OLE_SIGNATURE, strlen(FILE_FORMAT_OLE_SIGNATURE)) == 0;
}

bool file_format_check_text(const char *path, const char *head, size_t size, GError **error)
{
    const Format *format = find_format(head, MIN(size, FILE_FORMAT_HEAD_BYTES));
    return !format || error_set(error, EX_DATAERR, "%s: this is %s, not UTF-8 text; %s", path,
                                format->name, format->remedy ? format->remedy : "save it as text");
}

bool file_format_is_header_line(const char *line)
{
    const char *end = line;
    while (g_ascii_isgraph(*end) && *end != ':')
        end++;
    return end > line && *end == ':';
}

/*
 * Returns true if `head` starts with a mail header. The sender controls a message's bytes, so this
 * check takes precedence over format signatures.
 */
static bool has_mail_header(const char *head, size_t size)
{
    char line[128] = "";
    memcpy(line, head, MIN(size, sizeof line - 1));
    if (g_str_has_prefix(line, "From "))
        return true;
    if (!g_ascii_isalpha(*line) || !file_format_is_header_line(line))
        return false;
    static const char *const names[] = {"from:", "subject:", "received:", "return-path:", "date:"};
    for (const char *cursor = head; cursor; cursor = memchr(cursor, '\n', head + size - cursor)) {
        cursor += *cursor == '\n';
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
            if ((size_t)(head + size - cursor) >= strlen(names[i]) &&
                g_ascii_strncasecmp(cursor, names[i], strlen(names[i])) == 0)
                return true;
        if (cursor < head + size && *cursor == '\n')
            break;
    }
    return false;
}

/* Returns true if the first line and the majority of lines end in a bare CR. */
static bool has_cr_line_ends(const char *head, size_t size)
{
    size_t cr_count = 0;
    size_t lf_count = 0;
    for (size_t i = 0; i < size && (cr_count || !lf_count); i++) {
        lf_count += head[i] == '\n';
        cr_count += i > 0 && head[i - 1] == '\r' && head[i] != '\r' && head[i] != '\n';
    }
    return cr_count > lf_count;
}

bool file_format_check_mail(const char *path, const char *head, size_t size, GError **error)
{
    const char *end = head + MIN(size, FILE_FORMAT_HEAD_BYTES);
    if (size >= strlen(BOM) && memcmp(head, BOM, strlen(BOM)) == 0)
        head += strlen(BOM);
    while (head < end && g_ascii_isspace(*head))
        head++;
    size = (size_t)(end - head);
    const Format *format = has_mail_header(head, size) ? nullptr : find_format(head, size);
    if (format)
        return error_set(error, EX_DATAERR, "%s: this is %s, not mail; %s", path, format->name,
                         format->remedy ? format->remedy : "save the message as .eml or mbox");
    return !has_cr_line_ends(head, size) ||
           error_set(error, EX_DATAERR,
                     "%s: its lines end in CR only; convert them to LF, as tr '\\r' '\\n' does",
                     path);
}
