/* The training data of a URL network: labelled URLs, or a table of precomputed features. */
#pragma once

#include "features/url/url.h"

typedef struct {
    Url *url; /* The parsed URL, or `nullptr` in a feature table. */
    /* The unparsed URL, or `nullptr` in a feature table or a synthetic row. */
    char *text;
    float *cells; /* In a feature table, one value per column; NaN if missing. */
    guint label;
    float weight;
    guint32 day; /* The Julian day, or 0 if the row has no date. */
} UrlRow;

typedef struct {
    GArray *rows;       /* The elements are UrlRow, and own their members. */
    GPtrArray *classes; /* Interned class names, benign first, terminated by `nullptr`. */
    GStrv columns;      /* The column names of a feature table, otherwise `nullptr`. */
} UrlRows;

/* Reads CSV files of URLs. Rows without a host are skipped, and their count is reported. */
[[nodiscard]] UrlRows *url_rows_read(const char *const *paths, GError **error);

/*
 * Reads CSV files of URLs or, if the first of `paths` has no URL column, feature tables with
 * identical columns. For a table, `benign_label` is the label of the negative class, or `nullptr`
 * for the default labels.
 */
[[nodiscard]] UrlRows *url_rows_read_urls_or_table(const char *const *paths,
                                                   const char *benign_label, GError **error);

void url_rows_free(UrlRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UrlRows, url_rows_free)

static inline UrlRow *url_rows_get_row(const UrlRows *rows, guint index)
{
    return &g_array_index(rows->rows, UrlRow, index);
}

/* Removes the rows whose registrable domain occurs in the CSV file of URLs at `path`. */
[[nodiscard]] bool url_rows_exclude_domains(UrlRows *rows, const char *path, GError **error);

/* Removes the rows whose class is not in `names`. */
[[nodiscard]] bool url_rows_filter_classes(UrlRows *rows, const char *const *names, GError **error);
