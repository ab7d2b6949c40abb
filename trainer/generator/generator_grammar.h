/* The grammar rules in a directory of phrase files. docs/training.md describes the syntax. */
#pragma once

#include <glib.h>

typedef struct {
    const char *text;     /* Template text, with balanced braces. */
    const char *location; /* Source location, as "PATH:LINE". */
} Phrase;

typedef struct {
    GArray *phrases; /* Array of Phrase. A phrase of weight N occurs N times. */
    bool is_weighted;
} GrammarRule;

typedef struct Grammar Grammar;

[[nodiscard]] Grammar *grammar_read(const char *directory, GError **error);
void grammar_free(Grammar *grammar);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Grammar, grammar_free)

/*
 * Returns the rule `name` for `language`, else the language-independent rule `name`, else nullptr.
 * A rule has at least one phrase.
 */
const GrammarRule *grammar_find_rule(const Grammar *grammar, const char *language,
                                     const char *name);

/*
 * Returns the first `delimiter` in [text, end) that is neither escaped nor inside braces, or `end`
 * if there is none.
 */
const char *grammar_find_delimiter(const char *text, const char *end, char delimiter);
