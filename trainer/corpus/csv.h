/* Parses CSV files with a header row (RFC 4180), including common spreadsheet dialects. */
#pragma once

#include <glib.h>

typedef struct Csv Csv;

/*
 * Opens `path`, which may be gzip-compressed. The header is the first row with several cells, one
 * of which is in the null-terminated array `names`. That row also determines the delimiter: comma,
 * semicolon, vertical bar or tab.
 */
[[nodiscard]] Csv *csv_open(const char *path, const char *const *names, GError **error);
void csv_free(Csv *csv);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Csv, csv_free)

guint csv_get_column_count(const Csv *csv);

/* Returns the header cell of `column`, without normalisation. */
const char *csv_get_column_name(const Csv *csv, guint column);

/*
 * Returns the column index of the first of `names` that occurs in the header, or -1. The comparison
 * ignores case and punctuation.
 */
int csv_find_column(const Csv *csv, const char *const *names);

/* Calls csv_find_column, and sets `error` if the result is -1. */
[[nodiscard]] int csv_require_column(const Csv *csv, const char *const *names, GError **error);

/*
 * Advances to the next non-empty row. Returns `false` at the end of the file, and also at a
 * malformed row, for which it sets `error`.
 */
[[nodiscard]] bool csv_read_row(Csv *csv, GError **error);

/*
 * Returns the current row's cell with whitespace trimmed, or "" if `column` is -1. The result may
 * be invalid UTF-8.
 */
const char *csv_get_cell(const Csv *csv, int column);

/* Returns "PATH:LINE" for the first line of the current row. The caller frees it. */
char *csv_format_location(const Csv *csv);

/* Sets `error`, prefixed with the current row's location, and returns `false`. */
bool csv_set_error(const Csv *csv, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
