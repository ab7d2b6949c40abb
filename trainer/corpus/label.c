/* Normalises the class labels of CSV rows. */
#include "trainer/corpus/label.h"

constexpr int MAX_LABEL_BYTES = 32;

const char *const label_columns[] = {
    "label",  "class",      "type",   "is_phishing", "phishing", "is_phish",
    "phish",  "email_type", "labels", "category",    "target",   "status",
    "result", "is_spam",    "spam",   "spam/ham",    nullptr,
};

static const char *const benign_labels[] = {
    "benign",     "ham",      "legitimate", "legit",   "good",         "safe",
    "safe email", "clean",    "normal",     "genuine", "not phishing", "non phishing",
    "not spam",   "non spam", "false",      "no",      nullptr,
};

static const char *const phishing_labels[] = {
    "phishing", "phish", "phishing email", "true", "yes", nullptr,
};

const char *const label_missing_values[] = {"",     "na",   "n/a", "#n/a", "nan",
                                            "null", "none", "?",   nullptr};

static bool is_alphanumeric_text(const char *text)
{
    while (g_ascii_isalnum(*text) || *text == ' ')
        text++;
    return *text == '\0';
}

const char *label_read_cell(const Csv *csv, int column, GError **error)
{
    const char *cell = csv_get_cell(csv, column);
    g_autofree char *word = g_ascii_strdown(cell, -1);
    g_autofree char *normalised = g_strstrip(g_strdelimit(g_strdup(word), "_-", ' '));
    if (g_strv_contains(label_missing_values, normalised)) {
        csv_set_error(csv, error, "the row has no label");
        return nullptr;
    }

    char *end = nullptr;
    double number = g_ascii_strtod(word, &end);
    bool is_numeric = *end == '\0';
    if (is_numeric ? number == 0 : g_strv_contains(benign_labels, normalised))
        return g_intern_static_string(LABEL_BENIGN);
    if (is_numeric ? number == 1 : g_strv_contains(phishing_labels, normalised))
        return g_intern_static_string(LABEL_PHISHING);

    /* Other numbers are rejected: -1 means phishing in some corpora and benign in others. */
    if (is_numeric || !g_ascii_isalpha(*word) || !is_alphanumeric_text(normalised) ||
        strlen(word) > MAX_LABEL_BYTES) {
        csv_set_error(csv, error,
                      "invalid label `%.*s`; expected 0 (benign), 1 (phishing) or a word",
                      MAX_LABEL_BYTES, cell);
        return nullptr;
    }
    return g_intern_string(word);
}
