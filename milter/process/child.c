/* Starts and kills the supervisor's children, which execute this program in another role. */
#include "milter/process/child.h"

#include "base/plugin.h"
#include "base/sanitizer.h"
#include "base/system/channel.h"

#include <signal.h>
#include <sys/wait.h>

constexpr int FIRST_FD = 3;
constexpr int MAX_FD_COUNT = 5;
constexpr int FIRST_PLUGIN_FD = FIRST_FD + MAX_FD_COUNT;

bool child_start(Child *child, const char *role, const int *fds, size_t fd_count, GError **error)
{
    g_assert(fd_count < MAX_FD_COUNT);
    int channel_fds[2];
    if (!channel_open(channel_fds, error))
        return false;
    size_t plugin_count;
    const PinnedPlugin *plugins = plugin_get_pinned(&plugin_count);
    g_autofree int *sources = g_new(int, MAX_FD_COUNT + plugin_count);
    g_autofree int *targets = g_new(int, MAX_FD_COUNT + plugin_count);
    size_t passed_count = 0;
    for (; passed_count <= fd_count; passed_count++) {
        sources[passed_count] = passed_count == 0 ? channel_fds[1] : fds[passed_count - 1];
        targets[passed_count] = FIRST_FD + (int)passed_count;
    }

    /* /proc/self/exe refers to the running binary even after an upgrade replaces the file. */
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "/proc/self/exe", g_get_prgname(), role, nullptr);
    for (size_t i = 0; i < plugin_count; i++, passed_count++) {
        g_strv_builder_add(builder, plugins[i].name);
        sources[passed_count] = plugins[i].fd;
        targets[passed_count] = FIRST_PLUGIN_FD + (int)i;
    }
    g_auto(GStrv) arguments = g_strv_builder_end(builder);

    GSpawnFlags flags =
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_STDOUT_TO_DEV_NULL;
    /*
     * Parser warnings quote the message, and a compromised worker could forge log lines. Standard
     * error stays open for a sanitizer's reports.
     */
    if (!g_str_equal(role, CHILD_PROTOCOL_SERVER) && !IS_SANITIZED_BUILD)
        flags |= G_SPAWN_STDERR_TO_DEV_NULL;
    bool is_started = g_spawn_async_with_pipes_and_fds(
        nullptr, (const char *const *)arguments, nullptr, flags, nullptr, nullptr, -1, -1, -1,
        sources, targets, passed_count, &child->pid, nullptr, nullptr, nullptr, error);
    channel_close(&channel_fds[1]);
    if (!is_started)
        channel_close(&channel_fds[0]);
    child->channel = channel_fds[0];
    return is_started;
}

void child_inherit_plugins(char *const *names)
{
    for (int i = 0; names[i]; i++)
        plugin_pin(names[i], FIRST_PLUGIN_FD + i);
}

void child_kill(Child *child)
{
    if (child->pid > 0)
        kill(child->pid, SIGKILL);
    channel_close(&child->channel);
}

char *child_describe_exit(int status)
{
    if (WIFSIGNALED(status))
        return g_strdup_printf("signal %d (%s)", WTERMSIG(status), g_strsignal(WTERMSIG(status)));
    return g_strdup_printf("exit status %d", WEXITSTATUS(status));
}
