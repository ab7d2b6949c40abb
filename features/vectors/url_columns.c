/* Computes the lexical columns of a feature table from a URL's text. */
#include "features/vectors/url_columns.h"

#include <math.h>
#include <string.h>

typedef struct {
    const char *text; /* nullptr if the URL has no such component. */
    size_t length;
} Span;

static const char *const part_names[URL_PART_COUNT] = {"url", "domain", "directory", "file",
                                                       "params"};

static const char *const counted_characters[][2] = {
    {"dot", "."},          {"hyphen", "-"},          {"underline", "_"}, {"slash", "/"},
    {"questionmark", "?"}, {"equal", "="},           {"at", "@"},        {"and", "&"},
    {"exclamation", "!"},  {"space", " "},           {"tilde", "~"},     {"comma", ","},
    {"plus", "+"},         {"asterisk", "*"},        {"hashtag", "#"},   {"dollar", "$"},
    {"percent", "%"},      {"vowels", "aeiouAEIOU"},
};

static bool is_word_pair(char **words, const char *first, const char *second)
{
    return g_strv_equal((const char *const *)words, (const char *[]){first, second, nullptr});
}

static UrlColumn parse_column_name(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    g_auto(GStrv) words = g_strsplit(lower, "_", 0);
    if (g_str_equal(lower, "domain_in_ip"))
        return (UrlColumn){URL_COLUMN_NUMERIC_HOST, URL_PART_DOMAIN, nullptr};
    if (is_word_pair(words, "qty", "params"))
        return (UrlColumn){URL_COLUMN_PARAMETERS, URL_PART_PARAMETERS, "&"};
    for (UrlPart part = 0; part < URL_PART_COUNT; part++) {
        const char *part_name = part_names[part];
        if (is_word_pair(words, part_name, "length") || is_word_pair(words, "length", part_name))
            return (UrlColumn){URL_COLUMN_LENGTH, part, nullptr};
        for (size_t i = 0; g_str_has_prefix(lower, "qty_") && i < G_N_ELEMENTS(counted_characters);
             i++)
            if (is_word_pair(words + 1, counted_characters[i][0], part_name))
                return (UrlColumn){URL_COLUMN_CHARACTERS, part, counted_characters[i][1]};
    }
    return (UrlColumn){URL_COLUMN_UNKNOWN, URL_PART_WHOLE, nullptr};
}

UrlColumn *url_columns_find(const char *const *names)
{
    g_autofree UrlColumn *columns = g_new(UrlColumn, g_strv_length((GStrv)names));
    bool has_known_column = false;
    for (size_t i = 0; names[i]; i++) {
        columns[i] = parse_column_name(names[i]);
        has_known_column |= columns[i].measure != URL_COLUMN_UNKNOWN;
    }
    return has_known_column ? g_steal_pointer(&columns) : nullptr;
}

/* Splits `url` as the Mendeley table does: the directory is the whole path, and "/" is no path. */
static void split_url(const char *url, Span parts[URL_PART_COUNT])
{
    size_t scheme_length = strcspn(url, ":/?.");
    const char *domain =
        g_str_has_prefix(url + scheme_length, "://") ? url + scheme_length + 3 : url;
    const char *path = domain + strcspn(domain, "/?");
    const char *query = path + strcspn(path, "?");
    parts[URL_PART_DOMAIN] = (Span){domain, path - domain};
    if (query > path && !g_str_equal(path, "/")) {
        const char *file = (const char *)memrchr(path, '/', query - path) + 1;
        parts[URL_PART_DIRECTORY] = (Span){path, query - path};
        parts[URL_PART_FILE] = (Span){file, query - file};
    }
    if (*query && query[1])
        parts[URL_PART_PARAMETERS] = (Span){query + 1, strlen(query + 1)};
}

static size_t count_characters(Span span, const char *characters)
{
    size_t count = 0;
    for (size_t i = 0; i < span.length; i++)
        count += strchr(characters, span.text[i]) != nullptr;
    return count;
}

static size_t compute_column_value(const UrlColumn *column, Span span)
{
    if (column->measure == URL_COLUMN_LENGTH)
        return span.length;
    if (column->measure == URL_COLUMN_NUMERIC_HOST)
        return span.length > 0 &&
               (*span.text == '[' || count_characters(span, "0123456789.:") == span.length);
    return count_characters(span, column->characters) + (column->measure == URL_COLUMN_PARAMETERS);
}

void url_columns_fill(const UrlColumn *columns, guint count, const char *url, float *values)
{
    Span parts[URL_PART_COUNT] = {{nullptr, 0}};
    split_url(url, parts);
    for (guint i = 0; i < count; i++) {
        const UrlColumn *column = &columns[i];
        if (column->measure == URL_COLUMN_UNKNOWN)
            values[i] = NAN;
        else if (column->part == URL_PART_WHOLE)
            values[i] = compute_column_value(column, parts[URL_PART_DOMAIN]) +
                        compute_column_value(column, parts[URL_PART_DIRECTORY]) +
                        compute_column_value(column, parts[URL_PART_PARAMETERS]);
        else
            values[i] = parts[column->part].text
                            ? (float)compute_column_value(column, parts[column->part])
                            : -1;
    }
}
