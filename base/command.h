/* Subcommand dispatch and command-line option parsing. */
#pragma once

#include <glib.h>

/* Expands to a flag's GOptionEntry. GLib writes a gboolean, so a `bool *` must not compile. */
#define COMMAND_FLAG(name, short_name, variable, help)                                             \
    {name, short_name, 0, G_OPTION_ARG_NONE, _Generic(variable, gboolean *: (variable)),           \
     help, nullptr}

typedef struct {
    const char *name;
    /* argv[0] is the subcommand's name. Returns the exit status. */
    int (*run)(int argc, char **argv);
    const char *summary;
} Command;

/*
 * Runs the subcommand that argv[1] names, or handles --help and --version. `commands` ends with an
 * entry whose name is nullptr. Returns the exit status, which is EX_IOERR if writing to standard
 * output failed.
 */
int command_dispatch(const char *program, const Command *commands, int argc, char **argv);

typedef struct {
    const char *summary;
    const char *operands; /* Operand synopsis for --help; nullptr forbids operands. */
    /* Options for paths and untrusted text must use G_OPTION_ARG_FILENAME. */
    const GOptionEntry *options;
    const GOptionEntry *shared_options; /* Options shared with other subcommands, or nullptr. */
} CommandSyntax;

/*
 * Parses a subcommand's options and handles --help. Returns the operands, or nullptr with `error`
 * set.
 */
[[nodiscard]] GStrv command_parse(const CommandSyntax *syntax, char **argv, GError **error);

/* Parses like command_parse(), using a `context` to which the caller has added options. */
[[nodiscard]] GStrv command_parse_with_context(GOptionContext *context, const CommandSyntax *syntax,
                                               char **argv, GError **error);

/* Prints a usage error for the running subcommand and returns EX_USAGE. */
int command_report_usage_error(const char *format, ...) G_GNUC_PRINTF(1, 2);
