/* Expands grammar rules for one message, and stores its random state and variables. */
#pragma once

#include "trainer/generator/generator_grammar.h"

typedef struct TemplateExpander TemplateExpander;

/*
 * Creates the expander for message `message_index`. It borrows `grammar` and `brands`, an array of
 * ListedBrand that may be nullptr.
 */
TemplateExpander *template_expander_new(const Grammar *grammar, const GArray *brands, guint32 seed,
                                        guint32 message_index);
void template_expander_free(TemplateExpander *expander);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TemplateExpander, template_expander_free)

/*
 * Returns the expansion of a random phrase of `rule`. After an error it returns "", and
 * template_expander_check_error() reports the cause.
 */
char *template_expander_expand_rule(TemplateExpander *expander, const char *rule);

/*
 * Returns the value of variable `name`, which is valid until the variable is next set. An unset
 * variable is initialised by expanding the rule of the same name.
 */
const char *template_expander_get_variable(TemplateExpander *expander, const char *name);
void template_expander_set_variable(TemplateExpander *expander, const char *name,
                                    const char *value);

/* Returns false and sets `error` if any expansion so far has failed. */
[[nodiscard]] bool template_expander_check_error(const TemplateExpander *expander, GError **error);
