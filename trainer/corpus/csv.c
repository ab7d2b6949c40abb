/* Parses CSV files with a header row (RFC 4180), including common spreadsheet dialects. */
#include "trainer/corpus/csv.h"

#include "base/bom.h"
#include "base/error.h"
#include "base/file_format.h"
#include "base/input.h"

#define DELIMITERS ",;\t|"

constexpr int MAX_TITLE_LINES = 30;
constexpr int MAX_LISTED_NAMES = 4;

struct Csv {
    char *path;
    GString *content;
    const char *cursor;
    const char *end;
    char delimiter;
    guint line; /* The line number of `cursor`. */
    guint row_line;
    GPtrArray *header;
    GPtrArray *cells;
    GString *scratch;
};

void csv_free(Csv *csv)
{
    g_free(csv->path);
    g_string_free(csv->content, true);
    g_string_free(csv->scratch, true);
    g_ptr_array_unref(csv->header);
    g_ptr_array_unref(csv->cells);
    g_free(csv);
}

char *csv_format_location(const Csv *csv)
{
    return g_strdup_printf("%s:%u", csv->path, csv->row_line);
}

bool csv_set_error(const Csv *csv, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return error_set(error, EX_DATAERR, "%s:%u: %s", csv->path, csv->row_line, cause);
}

static bool is_cell_end(const Csv *csv)
{
    return csv->cursor == csv->end || *csv->cursor == csv->delimiter || *csv->cursor == '\n' ||
           *csv->cursor == '\r';
}

/* Consumes one character. Returns a line feed for any line terminator, and a space for NUL. */
static char consume_character(Csv *csv)
{
    char character = *csv->cursor++;
    if (character == '\r') {
        const char *next = csv->cursor + (csv->cursor < csv->end && *csv->cursor == '\r');
        /* Python's csv module ends rows with CR CR LF on Windows. */
        if (next < csv->end && *next == '\n')
            csv->cursor = next + 1;
        character = '\n';
    }
    csv->line += character == '\n';
    return character ? character : ' ';
}

static bool skip_character(Csv *csv, char character)
{
    bool found = csv->cursor < csv->end && *csv->cursor == character;
    csv->cursor += found;
    return found;
}

static void skip_spaces(Csv *csv)
{
    while (!is_cell_end(csv) && g_ascii_isspace(*csv->cursor))
        csv->cursor++;
}

[[nodiscard]] static bool read_quoted_cell(Csv *csv, GString *cell, GError **error)
{
    while (csv->cursor < csv->end) {
        char character = consume_character(csv);
        if (character == '"' && !skip_character(csv, '"')) {
            skip_spaces(csv);
            return is_cell_end(csv) ||
                   csv_set_error(csv, error,
                                 "cell %u continues after its closing quote on line %u; "
                                 "close the cell, or escape a literal quote by doubling it",
                                 csv->cells->len + 1, csv->line);
        }
        g_string_append_c(cell, character);
    }
    return csv_set_error(csv, error, "the quote that opens cell %u is never closed",
                         csv->cells->len + 1);
}

[[nodiscard]] static bool parse_row(Csv *csv, GError **error)
{
    g_ptr_array_set_size(csv->cells, 0);
    csv->row_line = csv->line;
    do {
        GString *cell = g_string_truncate(csv->scratch, 0);
        skip_spaces(csv);
        if (skip_character(csv, '"') && !read_quoted_cell(csv, cell, error))
            return false;
        while (!is_cell_end(csv))
            g_string_append_c(cell, consume_character(csv));
        g_ptr_array_add(csv->cells, g_strdup(g_strstrip(cell->str)));
    } while (skip_character(csv, csv->delimiter));
    if (csv->cursor < csv->end)
        consume_character(csv);
    return true;
}

/* Returns the number of `cells`, excluding trailing empty ones. */
static guint count_used_cells(const GPtrArray *cells)
{
    guint length = cells->len;
    while (length > 0 && *(const char *)cells->pdata[length - 1] == '\0')
        length--;
    return length;
}

static const char *skip_punctuation(const char *text)
{
    while (*text && !g_ascii_isalnum(*text))
        text++;
    return text;
}

static bool is_same_name(const char *first, const char *second)
{
    for (;; first++, second++) {
        first = skip_punctuation(first);
        second = skip_punctuation(second);
        if (!*first || g_ascii_tolower(*first) != g_ascii_tolower(*second))
            return *first == *second;
    }
}

static int find_name(const GPtrArray *cells, const char *const *names)
{
    for (; *names; names++)
        for (guint i = 0; i < cells->len; i++)
            if (is_same_name(cells->pdata[i], *names))
                return (int)i;
    return -1;
}

static char *format_names(const char *const *names)
{
    GString *list = g_string_new(names[0]);
    for (guint i = 1; i < MAX_LISTED_NAMES && names[i]; i++)
        g_string_append_printf(list, "%s%s",
                               i + 1 < MAX_LISTED_NAMES && names[i + 1] ? ", " : " or ", names[i]);
    return g_string_free(list, false);
}

/*
 * Parses the row at `cursor` as the header, trying each delimiter. If none yields a column in
 * `names`, skips the line and returns `false`.
 */
static bool try_parse_header(Csv *csv, const char *const *names)
{
    const char *start = csv->cursor;
    guint line = csv->line;
    for (const char *delimiter = DELIMITERS; *delimiter; delimiter++) {
        csv->delimiter = *delimiter;
        if (parse_row(csv, nullptr) && count_used_cells(csv->cells) > 1 &&
            find_name(csv->cells, names) >= 0) {
            GPtrArray *empty = csv->header;
            csv->header = csv->cells;
            csv->cells = empty;
            g_ptr_array_set_size(csv->header, (int)count_used_cells(csv->header));
            return true;
        }
        csv->cursor = start;
        csv->line = line;
    }
    while (csv->cursor < csv->end && consume_character(csv) != '\n')
        continue;
    return false;
}

[[nodiscard]] static bool read_header(Csv *csv, const char *const *names, GError **error)
{
    if (csv->cursor == csv->end)
        return error_set(error, EX_DATAERR, "%s: the file is empty", csv->path);
    if (!file_format_check_text(csv->path, csv->cursor, (size_t)(csv->end - csv->cursor), error))
        return false;

    while (csv->cursor < csv->end && csv->line <= MAX_TITLE_LINES)
        if (try_parse_header(csv, names))
            return true;
    g_autofree char *list = format_names(names);
    return error_set(error, EX_DATAERR,
                     "%s:1: no header row with several columns, one of them named %s", csv->path,
                     list);
}

Csv *csv_open(const char *path, const char *const *names, GError **error)
{
    g_autoptr(InputStream) input = input_open(path, error);
    if (!input)
        return nullptr;

    g_autoptr(Csv) csv = g_new0(Csv, 1);
    csv->path = g_strdup(path);
    csv->content = g_string_new(nullptr);
    csv->scratch = g_string_new(nullptr);
    csv->header = g_ptr_array_new_with_free_func(g_free);
    csv->cells = g_ptr_array_new_with_free_func(g_free);
    input_read_remaining(input, csv->content, G_MAXSIZE);

    csv->cursor = csv->content->str;
    csv->end = csv->cursor + csv->content->len;
    csv->line = 1;
    csv->cursor += bom_get_length(csv->cursor);
    if (!input_check_error(input, error) || !read_header(csv, names, error))
        return nullptr;
    return g_steal_pointer(&csv);
}

guint csv_get_column_count(const Csv *csv)
{
    return csv->header->len;
}

const char *csv_get_column_name(const Csv *csv, guint column)
{
    return csv->header->pdata[column];
}

int csv_find_column(const Csv *csv, const char *const *names)
{
    return find_name(csv->header, names);
}

int csv_require_column(const Csv *csv, const char *const *names, GError **error)
{
    int column = csv_find_column(csv, names);
    if (column < 0) {
        g_autofree char *list = format_names(names);
        csv_set_error(csv, error, "the header has no column named %s", list);
    }
    return column;
}

/* Returns whether the current row equals the header, as occurs in concatenated files. */
static bool is_repeated_header(const Csv *csv)
{
    for (guint i = 0; i < csv->header->len; i++)
        if (!is_same_name(csv->header->pdata[i], csv->cells->pdata[i]))
            return false;
    return true;
}

bool csv_read_row(Csv *csv, GError **error)
{
    while (csv->cursor < csv->end && parse_row(csv, error)) {
        guint used_count = count_used_cells(csv->cells);
        if (used_count == 0)
            continue;
        if (csv->cells->len < csv->header->len)
            return csv_set_error(csv, error, "the row has %u of the header's %u cells",
                                 csv->cells->len, csv->header->len);
        if (used_count > csv->header->len)
            return csv_set_error(csv, error,
                                 "the row has %u cells and the header %u; "
                                 "quote any cell that contains `%c`",
                                 used_count, csv->header->len, csv->delimiter);
        if (!is_repeated_header(csv))
            return true;
    }
    return false;
}

const char *csv_get_cell(const Csv *csv, int column)
{
    return column < 0 ? "" : csv->cells->pdata[column];
}
