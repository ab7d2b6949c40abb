/* Formats a report's JSON document as text, CSV or HTML. */
#include "quarantine/format/tables.h"

#include "base/escape.h"
#include "base/html/html_writer.h"
#include "quarantine/format/display.h"

constexpr int CELL_WIDTH = 100;

char *tables_format_cell(const char *key, const json_t *value)
{
    if (json_is_integer(value))
        return html_writer_format_count(json_integer_value(value));
    if (json_is_real(value))
        return g_strdup_printf("%.2f", json_real_value(value));
    if (!json_is_string(value))
        return g_strdup(json_is_true(value) ? "yes" : "no");
    const char *text = json_string_value(value);
    if (g_strv_contains((const char *[]){"time", "since", "until", nullptr}, key))
        return g_strdelimit(g_strndup(text, strlen("2000-01-01T00:00")), "T", ' ');
    /*
     * Local recipients and host names are not defanged, since they are trusted and users copy them.
     */
    if (g_strv_contains((const char *[]){"recipient", "host", nullptr}, key))
        return escape_line(text);
    return display_format_line(text, CELL_WIDTH);
}

static char *format_heading(const char *key)
{
    char *heading = g_strdelimit(g_strdup(key), "_", ' ');
    *heading = g_ascii_toupper(*heading);
    return heading;
}

/* Returns the headings, followed by the formatted cells of `rows` in row-major order. */
static GPtrArray *format_cells(const json_t *rows)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    const char *key;
    json_t *row, *value;
    size_t index;
    json_object_foreach (json_array_get(rows, 0), key, value)
        g_ptr_array_add(cells, format_heading(key));
    json_array_foreach (rows, index, row)
        json_object_foreach (row, key, value)
            g_ptr_array_add(cells, tables_format_cell(key, value));
    return cells;
}

static Column *build_columns(const json_t *rows, const GPtrArray *cells)
{
    json_t *first_row = json_array_get(rows, 0), *value;
    Column *columns = g_new0(Column, json_object_size(first_row) + 1);
    const char *key;
    size_t count = 0;
    json_object_foreach (first_row, key, value) {
        columns[count] = (Column){cells->pdata[count], json_is_number(value)};
        count++;
    }
    return columns;
}

void tables_append_html(GString *page, const json_t *rows)
{
    size_t column_count = json_object_size(json_array_get(rows, 0));
    if (column_count == 0) {
        g_string_append(page, "<p class=\"note\">None.</p>");
        return;
    }
    g_autoptr(GPtrArray) cells = format_cells(rows);
    g_autofree Column *columns = build_columns(rows, cells);
    html_writer_begin_table(page, columns);
    for (size_t i = column_count; i < cells->len; i++) {
        g_string_append(page, i % column_count ? "" : "<tr class=\"record\">");
        html_writer_printf(page, "<td data-label=\"%s\">%s</td>", columns[i % column_count].heading,
                           (char *)cells->pdata[i]);
        g_string_append(page, (i + 1) % column_count ? "" : "</tr>\n");
    }
    html_writer_end_table(page);
}

static void append_text_table(GString *out, const json_t *rows)
{
    size_t column_count = json_object_size(json_array_get(rows, 0));
    if (column_count == 0) {
        g_string_append(out, "  None.\n");
        return;
    }
    g_autoptr(GPtrArray) cells = format_cells(rows);
    g_autofree Column *columns = build_columns(rows, cells);
    g_autofree glong *widths = g_new0(glong, column_count);
    for (size_t i = 0; i < cells->len; i++)
        widths[i % column_count] =
            MAX(widths[i % column_count], g_utf8_strlen(cells->pdata[i], -1));
    for (size_t i = 0; i < cells->len; i++) {
        const char *cell = cells->pdata[i];
        int padding = widths[i % column_count] - g_utf8_strlen(cell, -1);
        bool is_last = i % column_count == column_count - 1;
        if (columns[i % column_count].is_numeric)
            g_string_append_printf(out, "  %*s%s", padding, "", cell);
        else
            g_string_append_printf(out, "  %s%*s", cell, is_last ? 0 : padding, "");
        g_string_append(out, is_last ? "\n" : "");
    }
}

/* Returns a new reference to `member`, wrapped in a one-row array if it is an object. */
static json_t *member_to_rows(json_t *member)
{
    return json_is_object(member) ? json_pack("[O]", member) : json_incref(member);
}

char *tables_format_text(const json_t *document)
{
    GString *out = g_string_new(nullptr);
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)document, key, member) {
        g_autofree char *heading = format_heading(key);
        json_auto_t *rows = member_to_rows(member);
        if (json_is_array(rows)) {
            g_string_append_printf(out, "%s%s\n", out->len ? "\n" : "", heading);
            append_text_table(out, rows);
        } else {
            g_autofree char *cell = tables_format_cell(key, member);
            g_string_append_printf(out, "%s: %s\n", heading, cell);
        }
    }
    return g_string_free(out, false);
}

static void append_csv_text(GString *out, const char *text)
{
    g_autofree char *cell = escape_spreadsheet_cell(text);
    g_string_append_c(out, '"');
    for (const char *cursor = cell; *cursor; cursor++)
        g_string_append_c(*cursor == '"' ? g_string_append_c(out, '"') : out, *cursor);
    g_string_append_c(out, '"');
}

static void append_csv_row(GString *out, const char *section, json_t *keys, const json_t *row)
{
    const char *key;
    json_t *unused;
    g_string_append(out, section);
    json_object_foreach (keys, key, unused) {
        const json_t *value = json_object_get(row, key);
        g_string_append_c(out, ',');
        if (json_is_string(value))
            append_csv_text(out, json_string_value(value));
        else if (json_is_number(value))
            g_string_append_printf(out, "%.15g", json_number_value(value));
        else if (value)
            g_string_append(out, json_is_true(value) ? "yes" : "no");
    }
    g_string_append(out, "\r\n");
}

char *tables_format_csv(const json_t *document)
{
    json_auto_t *keys = json_object();
    const char *key;
    json_t *member, *row;
    json_object_foreach ((json_t *)document, key, member) {
        json_auto_t *rows = member_to_rows(member);
        json_object_update(keys, json_array_get(rows, 0));
    }
    GString *out = g_string_new("section");
    json_object_foreach (keys, key, member)
        g_string_append_printf(out, ",%s", key);
    g_string_append(out, "\r\n");

    json_object_foreach ((json_t *)document, key, member) {
        json_auto_t *rows = member_to_rows(member);
        size_t index;
        json_array_foreach (rows, index, row)
            append_csv_row(out, key, keys, row);
    }
    return g_string_free(out, false);
}
