/* Computes the lexical columns of a feature table from a URL's text. */
#pragma once

#include <glib.h>

typedef enum {
    URL_PART_WHOLE, /* The whole URL without its scheme. */
    URL_PART_DOMAIN,
    URL_PART_DIRECTORY,
    URL_PART_FILE,
    URL_PART_PARAMETERS,
    URL_PART_COUNT,
} UrlPart;

typedef enum {
    URL_COLUMN_UNKNOWN, /* The column needs a network look-up, or its name is unrecognised. */
    URL_COLUMN_LENGTH,
    URL_COLUMN_CHARACTERS,
    URL_COLUMN_PARAMETERS,
    URL_COLUMN_NUMERIC_HOST,
} UrlMeasure;

typedef struct {
    UrlMeasure measure;
    UrlPart part;
    const char *characters; /* Static string of the characters to count. */
} UrlColumn;

/*
 * Returns a UrlColumn for each of the null-terminated `names`, or nullptr if none is recognised. It
 * recognises the lexical columns of the Mendeley 2020 table, such as qty_dot_domain,
 * case-insensitively.
 */
UrlColumn *url_columns_find(const char *const *names);

/*
 * Writes `count` values: NaN for an unknown column and, as in the Mendeley table, -1 if `url` lacks
 * the column's component.
 */
void url_columns_fill(const UrlColumn *columns, guint count, const char *url, float *values);
