/*
 * Shuts down connections that exceed a deadline, which slow clients cannot extend by sending data.
 */
#include "base/http/watchdog.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <time.h>

struct Watchdog {
    guint timeout_seconds;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t stop_condition;
    bool is_stopped;
    GQueue watches;
};

struct Watch {
    GList link;
    Watchdog *watchdog;
    int socket;
    _Atomic gint64 deadline;
};

static void *enforce_deadlines(void *data)
{
    Watchdog *watchdog = data;
    pthread_mutex_lock(&watchdog->lock);
    while (!watchdog->is_stopped) {
        gint64 now = g_get_monotonic_time();
        for (const GList *link = watchdog->watches.head; link; link = link->next) {
            Watch *watch = link->data;
            if (atomic_load(&watch->deadline) < now)
                shutdown(watch->socket, SHUT_RDWR);
        }
        struct timespec wake_time;
        clock_gettime(CLOCK_REALTIME, &wake_time);
        wake_time.tv_sec++;
        pthread_cond_timedwait(&watchdog->stop_condition, &watchdog->lock, &wake_time);
    }
    pthread_mutex_unlock(&watchdog->lock);
    return nullptr;
}

Watchdog *watchdog_new(guint timeout_seconds)
{
    Watchdog *watchdog = g_new(Watchdog, 1);
    *watchdog = (Watchdog){.timeout_seconds = timeout_seconds,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .stop_condition = PTHREAD_COND_INITIALIZER};
    if (pthread_create(&watchdog->thread, nullptr, enforce_deadlines, watchdog) != 0)
        g_error("cannot start the watchdog thread");
    return watchdog;
}

void watchdog_free(Watchdog *watchdog)
{
    pthread_mutex_lock(&watchdog->lock);
    watchdog->is_stopped = true;
    pthread_cond_signal(&watchdog->stop_condition);
    pthread_mutex_unlock(&watchdog->lock);
    pthread_join(watchdog->thread, nullptr);
    g_free(watchdog);
}

Watch *watchdog_add_watch(Watchdog *watchdog, int socket)
{
    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){.link.data = watch, .watchdog = watchdog, .socket = socket};
    watchdog_reset_deadline(watch);
    pthread_mutex_lock(&watchdog->lock);
    g_queue_push_tail_link(&watchdog->watches, &watch->link);
    pthread_mutex_unlock(&watchdog->lock);
    return watch;
}

void watchdog_reset_deadline(Watch *watch)
{
    atomic_store(&watch->deadline,
                 g_get_monotonic_time() + watch->watchdog->timeout_seconds * G_TIME_SPAN_SECOND);
}

void watchdog_clear_deadline(Watch *watch)
{
    atomic_store(&watch->deadline, G_MAXINT64);
}

void watchdog_remove_watch(Watch *watch)
{
    pthread_mutex_lock(&watch->watchdog->lock);
    g_queue_unlink(&watch->watchdog->watches, &watch->link);
    pthread_mutex_unlock(&watch->watchdog->lock);
    g_free(watch);
}
