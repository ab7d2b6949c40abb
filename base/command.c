/* Subcommand dispatch and command-line option parsing. */
#include "config.h"

#include "base/command.h"

#include "base/error.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>

#define HELP_HINT "; see `%s --help`"

static void print_commands(FILE *out, const char *program, const Command *commands)
{
    fprintf(out, "Usage: %s COMMAND [OPTION...]\n\nCommands:\n", program);
    for (const Command *command = commands; command->name; command++)
        fprintf(out, "  %-12s%s\n", command->name, command->summary);
    fprintf(out, "\n`%s COMMAND --help` lists a command's options.\n", program);
}

static int run_command(const char *program, const Command *commands, int argc, char **argv)
{
    if (argc < 2) {
        print_commands(stderr, program, commands);
        return EX_USAGE;
    }
    if (g_strv_contains((const char *[]){"--help", "-h", "help", nullptr}, argv[1])) {
        print_commands(stdout, program, commands);
        return EX_OK;
    }
    if (g_str_equal(argv[1], "--version")) {
        printf("%s %s\n", program, PACKAGE_VERSION);
        return EX_OK;
    }
    for (const Command *command = commands; command->name; command++) {
        if (g_str_equal(command->name, argv[1])) {
            g_autofree char *name = g_strjoin(" ", program, command->name, nullptr);
            g_set_prgname(name);
            return command->run(argc - 1, argv + 1);
        }
    }
    return command_report_usage_error("unknown command `%s`", argv[1]);
}

int command_dispatch(const char *program, const Command *commands, int argc, char **argv)
{
    /* GLib prints --help in the locale's charset. Numbers and sorting stay as in "C". */
    setlocale(LC_CTYPE, "");
    g_set_prgname(program);

    int status = run_command(program, commands, argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    g_autoptr(GError) error = nullptr;
    error_set(&error, EX_IOERR, "standard output: %s", g_strerror(errno));
    return error_report(error);
}

/* Returns a copy of `argv` with `-j2` split into `-j 2`, the only form that GLib parses. */
static GStrv split_numeric_options(char **argv)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    bool in_options = true;
    for (; *argv; argv++) {
        const char *argument = *argv;
        in_options = in_options && !g_str_equal(argument, "--");
        if (in_options && argument[0] == '-' && g_ascii_isalpha(argument[1]) &&
            g_ascii_isdigit(argument[2])) {
            g_strv_builder_add(builder, (char[]){'-', argument[1], '\0'});
            argument += 2;
        }
        g_strv_builder_add(builder, argument);
    }
    return g_strv_builder_end(builder);
}

GStrv command_parse(const CommandSyntax *syntax, char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(nullptr);
    return command_parse_with_context(context, syntax, argv, error);
}

GStrv command_parse_with_context(GOptionContext *context, const CommandSyntax *syntax, char **argv,
                                 GError **error)
{
    g_auto(GStrv) operands = nullptr;
    const GOptionEntry operand_entries[] = {
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &operands, nullptr,
         syntax->operands},
        {0},
    };
    g_option_context_set_summary(context, syntax->summary);
    g_option_context_add_main_entries(context, operand_entries, nullptr);
    if (syntax->options)
        g_option_context_add_main_entries(context, syntax->options, nullptr);
    if (syntax->shared_options)
        g_option_context_add_main_entries(context, syntax->shared_options, nullptr);

    g_auto(GStrv) arguments = split_numeric_options(argv);
    g_autoptr(GError) cause = nullptr;
    if (!g_option_context_parse_strv(context, &arguments, &cause)) {
        error_set(error, EX_USAGE, "%s" HELP_HINT, cause->message, g_get_prgname());
        return nullptr;
    }
    if (operands && !syntax->operands) {
        error_set(error, EX_USAGE, "unexpected operand `%s`" HELP_HINT, operands[0],
                  g_get_prgname());
        return nullptr;
    }
    return operands ? g_steal_pointer(&operands) : g_new0(char *, 1);
}

int command_report_usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autoptr(GError) error = nullptr;
    error_set(&error, EX_USAGE, "%s" HELP_HINT, cause, g_get_prgname());
    return error_report(error);
}
