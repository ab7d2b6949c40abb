/* Escapes untrusted text for terminals, logs and spreadsheets. */
#pragma once

#include <glib.h>

/*
 * Returns `text` as one line of valid UTF-8, with control and format characters escaped as \xNN or
 * \u{NNNN}.
 */
char *escape_line(const char *text);

/* Escapes `text` like escape_line(), but preserves line feeds and tabs. */
char *escape_lines(const char *text);

/*
 * Escapes `text` like escape_line(), and inserts ' before each character that could start a
 * spreadsheet formula.
 */
char *escape_spreadsheet_cell(const char *text);
