/* Lexical features of a URL's original text: component lengths, character counts and n-grams. */
#include "features/vectors/url_reader.h"

#include <math.h>
#include <string.h>

constexpr int MAX_COUNTED_BYTES = 4096;
constexpr int MAX_NGRAM_BYTES = 160;

#define PUNCTUATION ".-_/?=&@%~+,;:#"

const char *const url_lexical_names[] = {
    "dots",          "hyphens",      "underscores",  "slashes",       "question_marks",
    "equals_signs",  "ampersands",   "at_signs",     "percent_signs", "tildes",
    "plus_signs",    "commas",       "semicolons",   "colons",        "number_signs",
    "length",        "digits",       "capitals",     "words",         "longest_word",
    "digit_changes", "entropy",      "host_length",  "host_dots",     "host_hyphens",
    "host_digits",   "host_entropy", "site_length",  "suffix_length", "subdomain_length",
    "path_length",   "query_length", "file_length",  "has_scheme",    "https",
    "www",           "numeric_host", "port",         "international", "embedded_url",
    "lure_words",    "popularity",   "free_hosting", "shortener",     "imitated_brand",
    nullptr,
};

typedef struct {
    guint histogram[256];
    guint length;
    guint digit_count;
    guint upper_case_count;
    guint word_count;
    guint max_word_length;
    guint digit_transition_count;
} LexicalCounts;

static void count_characters(LexicalCounts *counts, const char *text)
{
    *counts = (LexicalCounts){.length = strnlen(text, MAX_COUNTED_BYTES)};
    for (guint i = 0, run_length = 0; i < counts->length; i++) {
        counts->histogram[(guchar)text[i]]++;
        counts->digit_count += g_ascii_isdigit(text[i]);
        counts->upper_case_count += g_ascii_isupper(text[i]);
        run_length = g_ascii_isalnum(text[i]) ? run_length + 1 : 0;
        counts->word_count += run_length == 1;
        counts->max_word_length = MAX(counts->max_word_length, run_length);
        counts->digit_transition_count +=
            run_length > 1 && g_ascii_isdigit(text[i]) != g_ascii_isdigit(text[i - 1]);
    }
}

static float compute_entropy(const LexicalCounts *counts)
{
    float sum = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(counts->histogram); i++)
        if (counts->histogram[i])
            sum += counts->histogram[i] * log2f((float)counts->length / counts->histogram[i]);
    return sum / MAX(counts->length, 1);
}

static guint count_phishing_keywords(const char *text, size_t length)
{
    static const char *const words[] = {"account", "bank",   "confirm", "login", "password",
                                        "secure",  "signin", "update",  "verif"};
    g_autofree char *lower = g_ascii_strdown(text, length);
    guint count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        count += strstr(lower, words[i]) != nullptr;
    return count;
}

static void add_url_ngrams(const NgramWriter *writer, const char *text, const Url *url)
{
    size_t length = strnlen(text, MAX_NGRAM_BYTES);
    ngrams_add_substrings(writer, 'u', text, length, 3, 5, 1);
    ngrams_add_word(writer, 'h', url->registrable_domain, strlen(url->registrable_domain), 0.2F);
    for (size_t offset = 0, start = 0; offset <= length; offset++) {
        if (offset < length && g_ascii_isalnum(text[offset]))
            continue;
        if (offset > start)
            ngrams_add_word(writer, 'w', text + start, offset - start, 0.2F);
        start = offset + 1;
    }
}

static void read_lexical_features(const UrlQuery *query, const NgramWriter *writer, float *dense)
{
    const char *text = url_query_get_text(query);
    const Url *url = query->url;
    if (writer->bits)
        add_url_ngrams(writer, text, url);

    LexicalCounts whole, host;
    count_characters(&whole, text);
    count_characters(&host, url->host);
    for (const char *character = PUNCTUATION; *character; character++)
        *dense++ = whole.histogram[(guchar)*character];
    size_t label_length = strcspn(url->registrable_domain, ".");
    size_t path_length = strcspn(url->path, "?#");
    const char *file = memrchr(url->path, '/', path_length);
    DomainFlags flags = query->host->metadata.flags;
    const float features[] = {
        whole.length,
        whole.digit_count,
        whole.upper_case_count,
        whole.word_count,
        whole.max_word_length,
        whole.digit_transition_count,
        compute_entropy(&whole),
        host.length,
        host.histogram['.'],
        host.histogram['-'],
        host.digit_count,
        compute_entropy(&host),
        label_length,
        strlen(url->registrable_domain + label_length),
        url->registrable_domain - url->host,
        path_length,
        strnlen(url->path + path_length, MAX_COUNTED_BYTES),
        file ? url->path + path_length - file - 1 : 0,
        g_str_has_prefix(text + strcspn(text, ":/"), "://"),
        g_ascii_strncasecmp(text, "https:", strlen("https:")) == 0,
        g_str_has_prefix(url->host, "www."),
        !!(url->flags & URL_NUMERIC_HOST),
        !!(url->flags & URL_PORT),
        !!(url->flags & URL_IDN),
        strstr(url->path, "http") || strstr(url->path, "www."),
        count_phishing_keywords(text, whole.length),
        query->host->reputation,
        !!(flags & DOMAIN_FREE_HOSTING),
        !!(flags & DOMAIN_SHORTENER),
        query->host->impersonation.kind != IMPERSONATION_NONE,
    };
    static_assert(sizeof PUNCTUATION + G_N_ELEMENTS(features) == G_N_ELEMENTS(url_lexical_names));
    memcpy(dense, features, sizeof features);
}

static_assert(G_N_ELEMENTS(url_lexical_names) == URL_LEXICAL_FEATURES + 1);

const UrlReader url_lexical_reader = {"lexical", URL_LEXICAL_FEATURES, read_lexical_features};
