/* Reports progress and the estimated remaining time on standard error. */
#include "trainer/util/progress.h"

#include <stdio.h>
#include <unistd.h>

/* Seconds between updates. On a terminal the line is redrawn; otherwise a new line is printed. */
constexpr double TERMINAL_INTERVAL = 0.25;
constexpr double LOG_INITIAL_INTERVAL = 1.0;
constexpr double LOG_INTERVAL = 15.0;

#define CLEAR_LINE "\r\033[K"

struct Progress {
    GMutex mutex;
    char *title;
    GTimer *timer;
    bool is_terminal;
    double total;
    double completed;
    double next_update;
};

Progress *progress_new(const char *title, double total)
{
    Progress *progress = g_new0(Progress, 1);
    g_mutex_init(&progress->mutex);
    progress->title = g_strdup(title);
    progress->timer = g_timer_new();
    progress->is_terminal = isatty(STDERR_FILENO);
    progress->total = total;
    progress->next_update = progress->is_terminal ? 0 : LOG_INITIAL_INTERVAL;
    return progress;
}

static char *format_duration(double seconds)
{
    if (seconds < 9.95)
        return g_strdup_printf("%.1f s", seconds);
    long rounded_seconds = (long)(MIN(seconds, G_MAXINT) + 0.5);
    if (rounded_seconds < 60)
        return g_strdup_printf("%ld s", rounded_seconds);
    if (rounded_seconds < 3600)
        return g_strdup_printf("%ld min %02ld s", rounded_seconds / 60, rounded_seconds % 60);
    return g_strdup_printf("%ld h %02ld min", rounded_seconds / 3600, rounded_seconds / 60 % 60);
}

void progress_advance(Progress *progress, double amount)
{
    if (!progress)
        return;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress->mutex);
    progress->completed += amount;
    double elapsed = g_timer_elapsed(progress->timer, nullptr);
    if (elapsed < progress->next_update || progress->completed <= 0 || progress->total <= 0)
        return;
    progress->next_update = elapsed + (progress->is_terminal ? TERMINAL_INTERVAL : LOG_INTERVAL);

    double fraction = MIN(progress->completed / progress->total, 1);
    g_autofree char *remaining_time = format_duration(elapsed / fraction - elapsed);
    fprintf(stderr, "%s%s: %.0f%%, %s left%s", progress->is_terminal ? CLEAR_LINE : "",
            progress->title, 100 * fraction, remaining_time, progress->is_terminal ? "" : "\n");
}

void progress_free(Progress *progress)
{
    if (!progress)
        return;
    g_autofree char *elapsed_time = format_duration(g_timer_elapsed(progress->timer, nullptr));
    fprintf(stderr, "%s%s: done in %s\n", progress->is_terminal ? CLEAR_LINE : "", progress->title,
            elapsed_time);
    g_timer_destroy(progress->timer);
    g_mutex_clear(&progress->mutex);
    g_free(progress->title);
    g_free(progress);
}
