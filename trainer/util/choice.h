/* Lookup of a command-line argument among the names in a table. */
#pragma once

#include <glib.h>

/* Returns the name of the table's entry `index`, or nullptr for the index after the last entry. */
typedef const char *ChoiceNameGetter(size_t index);

/*
 * Returns the index of `name`, ignoring ASCII case. Otherwise returns -1 with a usage error that
 * lists the valid names; `kind` is the noun for an entry in that error.
 */
[[nodiscard]] int choice_find_index(const char *kind, const char *name, ChoiceNameGetter *get_name,
                                    GError **error);
