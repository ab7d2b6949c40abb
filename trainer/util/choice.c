/* Lookup of a command-line argument among the names in a table. */
#include "trainer/util/choice.h"

#include "base/error.h"

int choice_find_index(const char *kind, const char *name, ChoiceNameGetter *get_name,
                      GError **error)
{
    g_autoptr(GString) valid_names = g_string_new(nullptr);
    for (int i = 0; get_name(i); i++) {
        if (g_ascii_strcasecmp(get_name(i), name) == 0)
            return i;
        g_string_append_printf(valid_names, "%s%s", i ? ", " : "", get_name(i));
    }
    error_set(error, EX_USAGE, "unknown %s \"%s\"; choose from %s", kind, name, valid_names->str);
    return -1;
}
