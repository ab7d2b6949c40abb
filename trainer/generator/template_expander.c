/* Expands phrases: choices, rules, variables and a few functions. */
#include "trainer/generator/template_expander.h"

#include "base/error.h"
#include "trainer/corpus/lists.h"

#include <string.h>

/*
 * MAX_DEPTH and MAX_PROCESSED_BYTES stop unbounded expansion. The installed rules stay far below
 * both.
 */
constexpr int MAX_DEPTH = 100;
/* Limit on the bytes read and written for one message. */
constexpr int MAX_PROCESSED_BYTES = 8 << 20;
constexpr int MAX_DIGITS = 6;

struct TemplateExpander {
    const Grammar *grammar;
    const GArray *brands;
    GRand *random;
    GHashTable *variables;
    GHashTable *used_phrases; /* Set of each Phrase already used in this message. */
    const char *location;     /* "PATH:LINE" of the phrase being expanded. */
    guint depth;
    size_t processed_bytes;
    GError *error;
};

typedef struct {
    const char *start;
    const char *end;
} Span;

static const struct {
    const char *name;
    const char *letters;
} alphabets[] = {
    {"digits", "0123456789"},
    {"hex", "0123456789abcdef"},
    {"letters", "abcdefghijklmnopqrstuvwxyz"},
    {"code", "ABCDEFGHJKLMNPQRSTUVWXYZ0123456789"},
    {"token", "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"},
};

static void expand_span(TemplateExpander *expander, Span text, GString *out);

static void record_error(TemplateExpander *expander, const char *message, const char *detail)
{
    if (!expander->error)
        error_set(&expander->error, EX_DATAERR, "%s: %s%s", expander->location, message, detail);
}

static bool check_expansion_limits(TemplateExpander *expander, size_t byte_count)
{
    expander->processed_bytes += byte_count + 1;
    if (expander->processed_bytes > MAX_PROCESSED_BYTES || expander->depth > MAX_DEPTH)
        record_error(expander,
                     "the expansion exceeds the size or depth limit; check for a recursive rule",
                     "");
    return !expander->error;
}

static guint sample_index(const TemplateExpander *expander, guint count)
{
    return g_rand_int_range(expander->random, 0, (gint32)count);
}

/* Returns a random number in `range`, which is "N" or "LOW-HIGH" (inclusive). */
static guint sample_number(TemplateExpander *expander, const char *range)
{
    const char *dash = strchr(range, '-');
    const char *last = dash ? dash + 1 : range;
    size_t low_digits = strspn(range, "0123456789");
    size_t high_digits = strspn(last, "0123456789");
    guint64 low = g_ascii_strtoull(range, nullptr, 10);
    guint64 high = g_ascii_strtoull(last, nullptr, 10);
    if (low_digits > 0 && high_digits > 0 && high_digits <= MAX_DIGITS && low <= high)
        return low + sample_index(expander, high - low + 1);
    record_error(expander, "not a number or a range below a million: ", range);
    return 0;
}

/* Expands a random one of the "|"-separated alternatives in `text`. */
static char *expand_choice(TemplateExpander *expander, Span text)
{
    guint count = 1;
    for (const char *cursor = text.start;
         (cursor = grammar_find_delimiter(cursor, text.end, '|')) < text.end; cursor++)
        count++;
    for (guint skipped = sample_index(expander, count); skipped > 0; skipped--)
        text.start = grammar_find_delimiter(text.start, text.end, '|') + 1;
    GString *out = g_string_new(nullptr);
    expand_span(expander, (Span){text.start, grammar_find_delimiter(text.start, text.end, '|')},
                out);
    return g_string_free(out, false);
}

static bool contains_category(const char *category, char **categories)
{
    return g_strv_contains((const char *const *)categories, category);
}

/*
 * Returns "NAME~DOMAIN" of a random listed brand in one of the space-separated categories in
 * `category_list`, or expands the rule [unlisted] if there is none.
 */
static char *sample_brand(TemplateExpander *expander, const char *category_list)
{
    g_auto(GStrv) categories = g_strsplit(category_list, " ", -1);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new();
    for (guint i = 0; expander->brands && i < expander->brands->len; i++) {
        ListedBrand *brand = &g_array_index(expander->brands, ListedBrand, i);
        if (contains_category(brand->category, categories) && !strpbrk(brand->name, "\"\\~[]"))
            g_ptr_array_add(candidates, brand);
    }
    if (candidates->len == 0)
        return template_expander_expand_rule(expander, "unlisted");
    const ListedBrand *brand = candidates->pdata[sample_index(expander, candidates->len)];
    return g_strconcat(brand->name, "~", brand->domain, nullptr);
}

static char *make_slug([[maybe_unused]] TemplateExpander *expander, const char *text)
{
    g_autofree char *ascii = g_str_to_ascii(text, "C");
    GString *slug = g_string_new(nullptr);
    for (const char *cursor = ascii; *cursor; cursor++)
        if (g_ascii_isalnum(*cursor) || *cursor == '-')
            g_string_append_c(slug, g_ascii_tolower(*cursor));
    return g_string_free(slug, false);
}

static char *escape_uri_component([[maybe_unused]] TemplateExpander *expander, const char *text)
{
    return g_uri_escape_string(text, nullptr, false);
}

static char *format_random_number(TemplateExpander *expander, const char *range)
{
    return g_strdup_printf("%u", sample_number(expander, range));
}

static char *split_pair(TemplateExpander *expander, const char *text)
{
    size_t length = strcspn(text, "~");
    g_autofree char *left = g_strndup(text, length);
    template_expander_set_variable(expander, "left", left);
    template_expander_set_variable(expander, "right", text + length + (text[length] == '~'));
    return g_strdup("");
}

static const struct {
    const char *name;
    char *(*apply)(TemplateExpander *expander, const char *argument);
} functions[] = {
    {"listed", sample_brand},         {"slug", make_slug},   {"escape", escape_uri_component},
    {"number", format_random_number}, {"split", split_pair},
};

static char *apply_function(TemplateExpander *expander, const char *name, const char *argument)
{
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
        if (g_str_equal(name, functions[i].name))
            return functions[i].apply(expander, argument);
    for (size_t i = 0; i < G_N_ELEMENTS(alphabets); i++) {
        if (!g_str_equal(name, alphabets[i].name))
            continue;
        const char *letters = alphabets[i].letters;
        char *text = g_strnfill(sample_number(expander, argument), ' ');
        for (char *cursor = text; *cursor; cursor++)
            *cursor = letters[sample_index(expander, strlen(letters))];
        return text;
    }
    record_error(expander, "unknown function ", name);
    return g_strdup("");
}

/* Expands `text` as `quantifier` specifies: with a probability ("30%"), or repeatedly ("2-5x"). */
static char *expand_quantified_span(TemplateExpander *expander, const char *quantifier, Span text)
{
    guint count = sample_number(expander, quantifier);
    if (g_str_has_suffix(quantifier, "%"))
        count = sample_index(expander, 100) < count;
    GString *out = g_string_new(nullptr);
    for (; count > 0 && check_expansion_limits(expander, text.end - text.start); count--) {
        g_autofree char *part = expand_choice(expander, text);
        g_string_append(out, part);
    }
    return g_string_free(out, false);
}

/* Evaluates `text`, the expression between a pair of braces. */
static char *evaluate_expression(TemplateExpander *expander, Span text)
{
    const char *separator =
        text.start + strspn(text.start, "abcdefghijklmnopqrstuvwxyz0123456789-%");
    if (separator > text.start && (*separator == ':' || *separator == '=')) {
        g_autofree char *prefix = g_strndup(text.start, separator - text.start);
        Span rest = {separator + 1, text.end};
        if (g_ascii_isdigit(*prefix))
            return expand_quantified_span(expander, prefix, rest);
        g_autofree char *argument = expand_choice(expander, rest);
        if (*separator == ':')
            return apply_function(expander, prefix, argument);
        template_expander_set_variable(expander, prefix, argument);
        return g_strdup("");
    }
    if (grammar_find_delimiter(text.start, text.end, '|') < text.end)
        return expand_choice(expander, text);
    g_autofree char *name = expand_choice(expander, text);
    return *text.start == '$' && *name
               ? g_strdup(template_expander_get_variable(expander, name + 1))
               : template_expander_expand_rule(expander, name);
}

static void expand_span(TemplateExpander *expander, Span text, GString *out)
{
    expander->depth++;
    check_expansion_limits(expander, text.end - text.start);
    for (const char *cursor = text.start; cursor < text.end && !expander->error; cursor++) {
        if (*cursor == '{') {
            const char *closing_brace = grammar_find_delimiter(cursor + 1, text.end, '}');
            g_autofree char *value =
                evaluate_expression(expander, (Span){cursor + 1, closing_brace});
            if (check_expansion_limits(expander, strlen(value)))
                g_string_append(out, value);
            cursor = closing_brace;
        } else if (*cursor == '\\') {
            cursor++;
            g_string_append_c(out, *cursor == 'n' ? '\n' : *cursor);
        } else {
            g_string_append_c(out, *cursor);
        }
    }
    expander->depth--;
}

/*
 * Returns a random phrase of `rule`. An unweighted rule repeats a phrase only after all of its
 * phrases have been used.
 */
static const Phrase *sample_phrase(TemplateExpander *expander, const GrammarRule *rule)
{
    guint count = rule->phrases->len;
    guint first = sample_index(expander, count);
    for (guint i = 0; i < count && !rule->is_weighted; i++) {
        Phrase *phrase = &g_array_index(rule->phrases, Phrase, (first + i) % count);
        if (g_hash_table_add(expander->used_phrases, phrase))
            return phrase;
    }
    return &g_array_index(rule->phrases, Phrase, first);
}

char *template_expander_expand_rule(TemplateExpander *expander, const char *rule)
{
    const char *language = g_hash_table_lookup(expander->variables, "language");
    const GrammarRule *grammar_rule =
        grammar_find_rule(expander->grammar, language ? language : "", rule);
    GString *out = g_string_new(nullptr);
    if (grammar_rule) {
        const Phrase *phrase = sample_phrase(expander, grammar_rule);
        const char *outer_location = expander->location;
        expander->location = phrase->location;
        expand_span(expander, (Span){phrase->text, phrase->text + strlen(phrase->text)}, out);
        expander->location = outer_location;
    } else {
        g_autofree char *detail = g_strdup_printf(
            "[%s]%s%s", rule, language ? " for language " : "", language ? language : "");
        record_error(expander, "undefined rule ", detail);
    }
    return g_string_free(g_string_truncate(out, expander->error ? 0 : out->len), false);
}

const char *template_expander_get_variable(TemplateExpander *expander, const char *name)
{
    char *value = g_hash_table_lookup(expander->variables, name);
    if (!value) {
        value = template_expander_expand_rule(expander, name);
        g_hash_table_insert(expander->variables, g_strdup(name), value);
    }
    return value;
}

void template_expander_set_variable(TemplateExpander *expander, const char *name, const char *value)
{
    g_hash_table_insert(expander->variables, g_strdup(name), g_strdup(value));
}

bool template_expander_check_error(const TemplateExpander *expander, GError **error)
{
    if (expander->error)
        g_propagate_error(error, g_error_copy(expander->error));
    return !expander->error;
}

TemplateExpander *template_expander_new(const Grammar *grammar, const GArray *brands, guint32 seed,
                                        guint32 message_index)
{
    TemplateExpander *expander = g_new(TemplateExpander, 1);
    *expander = (TemplateExpander){
        .grammar = grammar,
        .brands = brands,
        .random = g_rand_new_with_seed_array((guint32[]){seed, message_index}, 2),
        .variables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .used_phrases = g_hash_table_new(nullptr, nullptr),
        .location = "the phrase files",
    };
    return expander;
}

void template_expander_free(TemplateExpander *expander)
{
    g_rand_free(expander->random);
    g_hash_table_unref(expander->variables);
    g_hash_table_unref(expander->used_phrases);
    g_clear_error(&expander->error);
    g_free(expander);
}
