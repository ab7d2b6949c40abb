/* Formats the values of the headers that the milter adds. */
#include "milter/protocol/tag.h"

constexpr guint MAX_REASON_COUNT = 5;
constexpr size_t MAX_TEXT_LENGTH = 160;

char *tag_format_score(double score)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return g_strdup(g_ascii_formatd(digits, sizeof digits, "%.11f", score));
}

/*
 * Appends `text`, escaped so that it cannot terminate the header comment or the line, or be decoded
 * as an RFC 2047 word.
 */
static void append_escaped_text(GString *out, const char *text)
{
    size_t limit = out->len + MAX_TEXT_LENGTH;
    for (; *text && out->len < limit; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        if (character > '~' || character < ' ' || *text == '\\' ||
            (text[0] == '=' && text[1] == '?'))
            g_string_append_printf(out, "\\u{%04x}", character);
        else if (*text == '(' || *text == ')')
            g_string_append_c(out, *text == '(' ? '[' : ']');
        else
            g_string_append_c(out, *text);
    }
    if (*text)
        g_string_append(out, "...");
}

char *tag_format_reasons(const ScanSummary *summary)
{
    GString *out = g_string_new(nullptr);
    for (guint i = 0; i < MIN(summary->reasons->len, MAX_REASON_COUNT); i++) {
        const Reason *reason = &g_array_index(summary->reasons, Reason, i);
        append_escaped_text(g_string_append(out, i ? ",\n\t" : ""), reason->code);
        append_escaped_text(g_string_append(out, " ("), reason->detail);
        g_string_append_c(out, ')');
    }
    return g_string_free(out, false);
}

char *tag_prefix_subject(const char *tag, const char *subject)
{
    subject += strspn(subject, " \t\r\n");
    if (g_str_has_prefix(subject, tag))
        return nullptr;
    return g_strconcat(tag, *subject && !g_str_has_suffix(tag, " ") ? " " : "", subject, nullptr);
}
