/* Escapes untrusted text for terminals, logs and spreadsheets. */
#include "base/escape.h"

#include <string.h>

static bool is_control_character(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

static char *escape_text(const char *text, const char *preserved_characters)
{
    const char *printable_end = text;
    while (g_ascii_isprint(*printable_end))
        printable_end++;
    if (!*printable_end)
        return g_strndup(text, printable_end - text);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_sized_new(strlen(valid));
    for (const char *cursor = valid; *cursor; cursor = g_utf8_next_char(cursor)) {
        gunichar character = g_utf8_get_char(cursor);
        if (!is_control_character(character) || strchr(preserved_characters, *cursor))
            g_string_append_unichar(out, character);
        else if (character < 0x80)
            g_string_append_printf(out, "\\x%02x", character);
        else
            g_string_append_printf(out, "\\u{%04x}", character);
    }
    return g_string_free(out, false);
}

char *escape_line(const char *text)
{
    return escape_text(text, "");
}

char *escape_lines(const char *text)
{
    return escape_text(text, "\n\t");
}

/* Spreadsheets read full-width, small and other compatibility forms as their ASCII equivalents. */
static gunichar get_compatibility_base(gunichar character)
{
    gunichar decomposition[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
    g_unichar_fully_decompose(character, true, decomposition, G_N_ELEMENTS(decomposition));
    return decomposition[0];
}

static bool starts_formula(gunichar character)
{
    const gunichar minus_sign = 0x2212;
    gunichar base = get_compatibility_base(character);
    return base == '=' || base == '+' || base == '-' || base == '@' || base == minus_sign;
}

/* In locales with a decimal comma, a spreadsheet starts a new cell at each semicolon. */
char *escape_spreadsheet_cell(const char *text)
{
    g_autofree char *line = escape_line(text);
    GString *out = g_string_new(nullptr);
    bool starts_cell = true;
    for (const char *cursor = line; *cursor; cursor = g_utf8_next_char(cursor)) {
        gunichar character = g_utf8_get_char(cursor);
        if (starts_cell && starts_formula(character))
            g_string_append_c(out, '\'');
        g_string_append_unichar(out, character);
        starts_cell =
            character == ';' || (starts_cell && (character == '"' || g_unichar_isspace(character)));
    }
    return g_string_free(out, false);
}
