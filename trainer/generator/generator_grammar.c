/* Parses the grammar rules in a directory of phrase files. */
#include "trainer/generator/generator_grammar.h"

#include "base/bom.h"
#include "base/error.h"
#include "base/input.h"

#include <string.h>

constexpr int MAX_PHRASE_WEIGHT = 1000;
constexpr int MAX_FILE_SIZE = 16 << 20;

struct Grammar {
    /* Keyed by "LANGUAGE/NAME". LANGUAGE is empty for a language-independent rule. */
    GHashTable *rules;
    GStringChunk *strings;
};

const char *grammar_find_delimiter(const char *text, const char *end, char delimiter)
{
    for (int depth = 0; text < end; text++) {
        if (*text == delimiter && depth == 0)
            return text;
        depth += (*text == '{') - (*text == '}');
        text += *text == '\\' && text + 1 < end;
    }
    return end;
}

static bool has_balanced_braces(const char *text)
{
    /* An appended "}" is the first unmatched brace only if the braces in `text` are balanced. */
    g_autofree char *closed = g_strconcat(text, "}", nullptr);
    const char *end = closed + strlen(closed);
    return grammar_find_delimiter(closed, end, '}') == end - 1;
}

static void grammar_rule_free(gpointer rule)
{
    g_array_unref(((GrammarRule *)rule)->phrases);
    g_free(rule);
}

[[nodiscard]] static bool add_phrase(Grammar *grammar, const char *key, const char *line,
                                     const char *location, GError **error)
{
    if (!key)
        return error_set(error, EX_DATAERR, "%s: a phrase needs a [rule] line above it", location);
    if (!has_balanced_braces(line))
        return error_set(error, EX_DATAERR, "%s: the braces do not match", location);
    size_t digit_count = strspn(line, "0123456789");
    bool is_weighted = digit_count > 0 && line[digit_count] == '*';
    guint64 weight = is_weighted ? g_ascii_strtoull(line, nullptr, 10) : 1;
    if (weight < 1 || weight > MAX_PHRASE_WEIGHT)
        return error_set(error, EX_DATAERR,
                         "%s: weight %" G_GUINT64_FORMAT " is out of range 1..%d", location, weight,
                         MAX_PHRASE_WEIGHT);
    if (is_weighted)
        line += digit_count + 1 + strspn(line + digit_count + 1, " ");

    GrammarRule *rule = g_hash_table_lookup(grammar->rules, key);
    if (!rule) {
        rule = g_new0(GrammarRule, 1);
        rule->phrases = g_array_new(false, false, sizeof(Phrase));
        g_hash_table_insert(grammar->rules, g_strdup(key), rule);
    }
    rule->is_weighted |= is_weighted;
    Phrase phrase = {g_string_chunk_insert(grammar->strings, line),
                     g_string_chunk_insert(grammar->strings, location)};
    while (weight--)
        g_array_append_val(rule->phrases, phrase);
    return true;
}

[[nodiscard]] static bool read_phrase_file(Grammar *grammar, const char *directory,
                                           const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(directory, name, nullptr);
    g_autoptr(InputStream) input = input_open(path, error);
    if (!input)
        return false;
    g_autoptr(GString) text = g_string_new(nullptr);
    input_read_remaining(input, text, MAX_FILE_SIZE);
    if (!input_check_error(input, error))
        return false;
    if (text->len >= MAX_FILE_SIZE || !g_utf8_validate_len(text->str, text->len, nullptr))
        return error_set(error, EX_DATAERR, "%s: not UTF-8 text of under %d MiB", path,
                         MAX_FILE_SIZE >> 20);

    g_auto(GStrv) name_parts = g_strsplit(name, ".", 3);
    const char *language = name_parts[2] ? name_parts[1] : "";
    g_autofree char *key = nullptr;
    char *rest = text->str + bom_get_length(text->str);
    char *line;
    for (guint line_number = 1; (line = strsep(&rest, "\n")); line_number++) {
        if (!*g_strstrip(line) || *line == '#')
            continue;
        g_autofree char *location = g_strdup_printf("%s:%u", path, line_number);
        if (*line == '[' && strchr(line, ']') == line + strlen(line) - 1) {
            g_free(key);
            key = g_strdup_printf("%s/%.*s", language, (int)strlen(line) - 2, line + 1);
        } else if (!add_phrase(grammar, key, line, location, error)) {
            return false;
        }
    }
    return true;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

Grammar *grammar_read(const char *directory, GError **error)
{
    g_autoptr(GError) cause = nullptr;
    g_autoptr(GDir) listing = g_dir_open(directory, 0, &cause);
    if (!listing) {
        error_set(error, EX_NOINPUT, "%s", cause->message);
        return nullptr;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(listing));)
        if (*name != '.' && g_str_has_suffix(name, ".txt"))
            g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);

    g_autoptr(Grammar) grammar = g_new(Grammar, 1);
    grammar->rules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, grammar_rule_free);
    grammar->strings = g_string_chunk_new(1 << 16);
    for (guint i = 0; i < names->len; i++)
        if (!read_phrase_file(grammar, directory, names->pdata[i], error))
            return nullptr;
    if (grammar_find_rule(grammar, "", "message"))
        return g_steal_pointer(&grammar);
    error_set(error, EX_DATAERR, "%s: no .txt file defines the rule [message]", directory);
    return nullptr;
}

void grammar_free(Grammar *grammar)
{
    g_hash_table_unref(grammar->rules);
    g_string_chunk_free(grammar->strings);
    g_free(grammar);
}

const GrammarRule *grammar_find_rule(const Grammar *grammar, const char *language, const char *name)
{
    g_autofree char *key = g_strconcat(language, "/", name, nullptr);
    const GrammarRule *rule = g_hash_table_lookup(grammar->rules, key);
    return rule ? rule : g_hash_table_lookup(grammar->rules, key + strlen(language));
}
