/* Option parsing, error reporting and cleanup for the commands that train or generate. */
#include "trainer/commands/command_runner.h"

#include "base/error.h"

static void free_option_values(const GOptionEntry *entries)
{
    for (const GOptionEntry *entry = entries; entry && entry->long_name; entry++) {
        if (entry->arg == G_OPTION_ARG_STRING || entry->arg == G_OPTION_ARG_FILENAME)
            g_clear_pointer((char **)entry->arg_data, g_free);
        else if (entry->arg == G_OPTION_ARG_STRING_ARRAY ||
                 entry->arg == G_OPTION_ARG_FILENAME_ARRAY)
            g_clear_pointer((GStrv *)entry->arg_data, g_strfreev);
    }
}

int command_runner_execute(const CommandSyntax *syntax, char **argv, CommandFunction *run,
                           const void *options)
{
    g_autoptr(GError) error = nullptr;
    g_auto(GStrv) operands = command_parse(syntax, argv, &error);
    int status = operands && run(options, &error) ? EX_OK : error_report(error);
    free_option_values(syntax->options);
    free_option_values(syntax->shared_options);
    return status;
}
