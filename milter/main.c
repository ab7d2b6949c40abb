/* Entry point of phishweir-milter: parses the command line and selects the process role. */
#include "config.h"

#include "base/command.h"
#include "base/error.h"
#include "base/plugin.h"
#include "base/system/account.h"
#include "milter/process/child.h"
#include "milter/process/protocol_server.h"
#include "milter/process/supervisor.h"
#include "milter/workers/worker.h"
#include "settings/check.h"

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>

#define PROGRAM "phishweir-milter"

[[nodiscard]] static bool check_settings(const SettingsSource *source, bool should_print,
                                         GError **error)
{
    g_autoptr(Generation) generation = generation_load(source, error);
    if (!generation || !account_drop_root(generation->settings->user, error) ||
        !settings_check_system(generation->settings, error))
        return false;
    g_autofree char *dump = settings_dump(generation->settings);
    fputs(should_print ? dump : "The settings, lists and model are in order.\n", stdout);
    return true;
}

[[nodiscard]] static bool run_command_line(int argc, char **argv, GError **error)
{
    gboolean is_test_mode = false, should_print = false, should_print_version = false;
    const GOptionEntry entries[] = {
        COMMAND_FLAG("test", 't', &is_test_mode, "Check the settings and model, and exit"),
        COMMAND_FLAG("print", 'p', &should_print, "Like --test, and print every setting"),
        COMMAND_FLAG("version", 'V', &should_print_version, "Print the version and exit"),
        {0},
    };
    g_auto(SettingsSource) source = {0};
    g_autoptr(GOptionContext) context = g_option_context_new(nullptr);
    g_option_context_set_summary(context, "A phishing filter for Postfix and Sendmail. It stays in "
                                          "the foreground, and reloads on SIGHUP.");
    g_option_context_set_description(context, "The settings are described in phishweir.conf(5).");
    settings_add_options(context, &source);
    g_option_context_add_main_entries(context, entries, nullptr);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;
    if (argc > 1)
        return error_set(error, EX_USAGE, "unexpected argument \"%s\"; try --help", argv[1]);
    if (should_print_version)
        return puts(PROGRAM " " PACKAGE_VERSION) >= 0;
    /* The plugin files may be inaccessible once root is dropped, or replaced by an upgrade. */
    plugin_pin_all();
    return is_test_mode || should_print ? check_settings(&source, should_print, error)
                                        : supervisor_run(&source, error);
}

int main(int argc, char **argv)
{
    g_set_prgname(PROGRAM);
    /* A closed log pipe or a file size limit must return an error, not terminate the process. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    bool is_spare_worker = argc >= 2 && g_str_equal(argv[1], CHILD_SPARE_WORKER);
    if (is_spare_worker || (argc >= 2 && g_str_equal(argv[1], CHILD_WORKER))) {
        prctl(PR_SET_NAME, "phishweir-scan");
        child_inherit_plugins(argv + 2);
        worker_run(is_spare_worker);
    }
    if (argc >= 2 && g_str_equal(argv[1], CHILD_PROTOCOL_SERVER)) {
        prctl(PR_SET_NAME, "phishweir-front");
        child_inherit_plugins(argv + 2);
        protocol_server_run();
    }
    g_autoptr(GError) error = nullptr;
    return run_command_line(argc, argv, &error) || !error ? EX_OK : error_report(error);
}
