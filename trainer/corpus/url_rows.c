/* Reads the training data of a URL network: labelled URLs, or a table of precomputed features. */
#include "trainer/corpus/url_rows.h"

#include "base/error.h"
#include "classifier/networks/network.h"
#include "trainer/corpus/corpus.h"
#include "trainer/corpus/label.h"

#include <math.h>
#include <string.h>

static void url_row_clear(gpointer data)
{
    UrlRow *row = data;
    url_free(row->url);
    g_free(row->text);
    g_free(row->cells);
}

static UrlRows *url_rows_new(void)
{
    UrlRows *rows = g_new(UrlRows, 1);
    *rows = (UrlRows){g_array_new(false, false, sizeof(UrlRow)), g_ptr_array_new(), nullptr};
    g_array_set_clear_func(rows->rows, url_row_clear);
    g_ptr_array_add(rows->classes, (gpointer)g_intern_static_string(LABEL_BENIGN));
    g_ptr_array_add(rows->classes, nullptr);
    return rows;
}

void url_rows_free(UrlRows *rows)
{
    g_array_unref(rows->rows);
    g_ptr_array_unref(rows->classes);
    g_strfreev(rows->columns);
    g_free(rows);
}

/* Appends `row` and takes ownership of its members. `label` must be interned. */
[[nodiscard]] static bool add_row(UrlRows *rows, UrlRow row, const char *label, GError **error)
{
    if (!g_ptr_array_find(rows->classes, label, &row.label)) {
        row.label = rows->classes->len - 1;
        g_ptr_array_insert(rows->classes, row.label, (gpointer)label);
    }
    g_array_append_val(rows->rows, row);
    return row.label < NETWORK_MAX_CLASSES ||
           error_set(error, EX_DATAERR, "the data has more than %d labels", NETWORK_MAX_CLASSES);
}

[[nodiscard]] static bool check_classes(const UrlRows *rows, GError **error)
{
    guint benign_count = 0;
    for (guint i = 0; i < rows->rows->len; i++)
        benign_count += url_rows_get_row(rows, i)->label == 0;
    return (benign_count > 0 && benign_count < rows->rows->len) ||
           error_set(error, EX_DATAERR, "training needs benign rows and those of another class");
}

[[nodiscard]] static bool read_urls(UrlRows *rows, const char *path, GError **error)
{
    g_autoptr(GArray) samples = corpus_new_url_array();
    if (!corpus_read_urls(samples, path, error))
        return false;
    guint hostless_count = 0;
    for (guint i = 0; i < samples->len; i++) {
        UrlSample *sample = &g_array_index(samples, UrlSample, i);
        Url *url = url_parse_lenient(sample->url, strlen(sample->url));
        hostless_count += !url;
        if (url && !add_row(rows,
                            (UrlRow){.url = url,
                                     .text = g_steal_pointer(&sample->url),
                                     .weight = 1,
                                     .day = sample->day},
                            sample->label, error))
            return false;
    }
    if (hostless_count)
        g_printerr("%s: skipped %u rows that have no host\n", path, hostless_count);
    return true;
}

UrlRows *url_rows_read(const char *const *paths, GError **error)
{
    g_autoptr(UrlRows) rows = url_rows_new();
    for (; *paths; paths++)
        if (!read_urls(rows, *paths, error))
            return nullptr;
    return check_classes(rows, error) ? g_steal_pointer(&rows) : nullptr;
}

/* Returns the indices of the feature columns: all named columns except the label and row index. */
static GArray *find_feature_columns(const Csv *csv)
{
    static const char *const index_column_names[] = {"index", "id", "row", "unnamed: 0", nullptr};
    GArray *columns = g_array_new(false, false, sizeof(int));
    for (int i = 0; i < (int)csv_get_column_count(csv); i++)
        if (i != csv_find_column(csv, label_columns) &&
            i != csv_find_column(csv, index_column_names) && *csv_get_column_name(csv, i))
            g_array_append_val(columns, i);
    return columns;
}

/*
 * Parses `text` into `number`, with NaN for a missing value. Returns `false` if it is not numeric.
 */
[[nodiscard]] static bool parse_number(const char *text, double *number)
{
    char *end;
    *number = g_ascii_strtod(text, &end);
    if (*text && !*end)
        return true;
    g_autofree char *word = g_ascii_strdown(text, -1);
    bool is_missing = g_strv_contains(label_missing_values, word);
    if (is_missing || g_str_equal(word, "true") || g_str_equal(word, "false")) {
        *number = is_missing ? NAN : (double)(*word == 't');
        return true;
    }
    /* Accept a decimal comma. */
    *number = g_ascii_strtod(g_strdelimit(word, ",", '.'), &end);
    return !*end;
}

[[nodiscard]] static bool read_cell(const Csv *csv, int column, float *value, GError **error)
{
    double number;
    bool is_numeric = parse_number(csv_get_cell(csv, column), &number);
    *value = fabs(number) <= FLT_MAX ? number : NAN;
    return is_numeric || csv_set_error(csv, error, "`%.32s` in the column %s is not a number",
                                       csv_get_cell(csv, column), csv_get_column_name(csv, column));
}

/* Returns whether any label is -1. In UCI's convention, 1 is legitimate and -1 is phishing. */
static bool has_negative_labels(const char *path)
{
    g_autoptr(Csv) csv = csv_open(path, label_columns, nullptr);
    int column = csv ? csv_find_column(csv, label_columns) : -1;
    while (csv && csv_read_row(csv, nullptr))
        if (g_ascii_strtod(csv_get_cell(csv, column), nullptr) == -1)
            return true;
    return false;
}

[[nodiscard]] static const char *read_label(const Csv *csv, int column, const char *benign_label,
                                            GError **error)
{
    const char *cell = csv_get_cell(csv, column);
    char *end, *benign_end;
    double number = g_ascii_strtod(cell, &end);
    if (benign_label && g_ascii_strcasecmp(cell, benign_label) == 0)
        return g_intern_static_string(LABEL_BENIGN);
    if (!benign_label || !*cell || *end || !isfinite(number))
        return label_read_cell(csv, column, error);
    bool is_benign = number == g_ascii_strtod(benign_label, &benign_end) && !*benign_end;
    return g_intern_static_string(is_benign ? LABEL_BENIGN : LABEL_PHISHING);
}

[[nodiscard]] static bool read_column_names(UrlRows *rows, const Csv *csv, const GArray *columns,
                                            const char *path, GError **error)
{
    if (columns->len == 0 || columns->len > NETWORK_MAX_WIDTH)
        return error_set(error, EX_DATAERR, "%s: feature column count %u is out of range 1..%d",
                         path, columns->len, NETWORK_MAX_WIDTH);
    g_auto(GStrv) names = g_new0(char *, columns->len + 1);
    for (guint i = 0; i < columns->len; i++)
        names[i] = g_utf8_make_valid(csv_get_column_name(csv, g_array_index(columns, int, i)), -1);
    if (!rows->columns)
        rows->columns = g_strdupv(names);
    return g_strv_equal((const char *const *)names, (const char *const *)rows->columns) ||
           error_set(error, EX_DATAERR, "%s: its columns differ from the first table's", path);
}

[[nodiscard]] static bool read_table_row(UrlRows *rows, const Csv *csv, const GArray *columns,
                                         int label_column, const char *benign_label, GError **error)
{
    g_autofree float *cells = g_new(float, columns->len);
    for (guint i = 0; i < columns->len; i++)
        if (!read_cell(csv, g_array_index(columns, int, i), &cells[i], error))
            return false;
    const char *label = read_label(csv, label_column, benign_label, error);
    return label &&
           add_row(rows, (UrlRow){.cells = g_steal_pointer(&cells), .weight = 1}, label, error);
}

[[nodiscard]] static bool read_table(UrlRows *rows, const char *path, const char *benign_label,
                                     GError **error)
{
    g_autoptr(Csv) csv = csv_open(path, label_columns, error);
    g_autoptr(GArray) columns = csv ? find_feature_columns(csv) : nullptr;
    if (!csv || !read_column_names(rows, csv, columns, path, error))
        return false;
    if (!benign_label && has_negative_labels(path)) {
        benign_label = "1";
        g_printerr("%s: assuming 1 is benign and -1 is phishing; override with --benign\n", path);
    }
    int label_column = csv_find_column(csv, label_columns);
    GError *cause = nullptr;
    while (csv_read_row(csv, &cause) &&
           read_table_row(rows, csv, columns, label_column, benign_label, &cause))
        continue;
    if (cause)
        g_propagate_error(error, cause);
    return !cause;
}

/*
 * Returns whether `path` is a feature table. The header is insufficient, because a column named
 * "domain" or "link" may contain a numeric feature.
 */
static bool is_table(const char *path)
{
    g_autoptr(Csv) csv = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                             ? csv_open(path, label_columns, nullptr)
                             : nullptr;
    if (!csv || !csv_read_row(csv, nullptr))
        return false;
    float value;
    int column = csv_find_column(csv, corpus_url_columns);
    if (column >= 0)
        return read_cell(csv, column, &value, nullptr) && !isnan(value);
    g_autoptr(GArray) columns = find_feature_columns(csv);
    for (guint i = 0; i < columns->len; i++)
        if (read_cell(csv, g_array_index(columns, int, i), &value, nullptr))
            return true;
    return false;
}

UrlRows *url_rows_read_urls_or_table(const char *const *paths, const char *benign_label,
                                     GError **error)
{
    if (!is_table(paths[0])) {
        if (!benign_label)
            return url_rows_read(paths, error);
        error_set(error, EX_USAGE, "--benign needs a feature table; %s is not one", paths[0]);
        return nullptr;
    }
    g_autoptr(UrlRows) rows = url_rows_new();
    for (; *paths; paths++)
        if (!read_table(rows, *paths, benign_label, error))
            return nullptr;
    return check_classes(rows, error) ? g_steal_pointer(&rows) : nullptr;
}

typedef bool (*RowPredicate)(const UrlRows *rows, const UrlRow *row, gconstpointer data);

/* Removes the rows that fail `predicate`, and renumbers the classes, since one may become empty. */
[[nodiscard]] static bool filter_rows(UrlRows *rows, RowPredicate predicate, gconstpointer data,
                                      GError **error)
{
    g_autoptr(UrlRows) filtered = url_rows_new();
    for (guint i = 0; i < rows->rows->len; i++) {
        UrlRow *row = url_rows_get_row(rows, i);
        if (predicate(rows, row, data)) {
            (void)add_row(filtered, *row, rows->classes->pdata[row->label], nullptr);
            *row = (UrlRow){0};
        }
    }
    filtered->columns = g_steal_pointer(&rows->columns);
    UrlRows old = *rows;
    *rows = *filtered;
    *filtered = old;
    return check_classes(rows, error);
}

static bool is_outside_domains([[maybe_unused]] const UrlRows *rows, const UrlRow *row,
                               gconstpointer domains)
{
    return !row->url || !g_hash_table_contains((GHashTable *)domains, row->url->registrable_domain);
}

bool url_rows_exclude_domains(UrlRows *rows, const char *path, GError **error)
{
    g_autoptr(UrlRows) excluded_rows = url_rows_new();
    if (!read_urls(excluded_rows, path, error))
        return false;
    g_autoptr(GHashTable) domains = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < excluded_rows->rows->len; i++)
        g_hash_table_add(domains,
                         (gpointer)url_rows_get_row(excluded_rows, i)->url->registrable_domain);
    return filter_rows(rows, is_outside_domains, domains, error);
}

static bool is_in_classes(const UrlRows *rows, const UrlRow *row, gconstpointer names)
{
    return g_strv_contains(names, rows->classes->pdata[row->label]);
}

bool url_rows_filter_classes(UrlRows *rows, const char *const *names, GError **error)
{
    for (const char *const *name = names; *name; name++)
        if (!g_strv_contains((const char *const *)rows->classes->pdata, *name)) {
            g_autofree char *valid_names = g_strjoinv(", ", (char **)rows->classes->pdata);
            return error_set(error, EX_USAGE, "the data has no class \"%s\"; choose from %s", *name,
                             valid_names);
        }
    return filter_rows(rows, is_in_classes, names, error);
}
