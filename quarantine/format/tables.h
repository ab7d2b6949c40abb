/*
 * Formats a report's JSON document as text, CSV or HTML. Its members are scalars, objects of
 * scalars, or tables: arrays of objects that all have the same keys.
 */
#pragma once

#include <glib.h>
#include <jansson.h>

char *tables_format_text(const json_t *document);

/*
 * Returns one CSV table with a `section` column and a column for each key of any row. Cells are
 * escaped so that none is a spreadsheet formula.
 */
char *tables_format_csv(const json_t *document);

/*
 * Appends `rows` as a table to a page of base/html/html_writer.h. On a narrow screen, each row is
 * rendered as a block.
 */
void tables_append_html(GString *page, const json_t *rows);

/* Formats `value` for display: text is defanged, and a time is truncated to minutes. */
char *tables_format_cell(const char *key, const json_t *value);
