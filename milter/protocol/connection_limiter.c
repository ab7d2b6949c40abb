/* Limits the number of MTA connections, and counts the messages in flight. */
#include "milter/protocol/connection_limiter.h"

#include "base/plugin.h"
#include "milter/workers/generation.h"

#include <stdatomic.h>
#include <sys/resource.h>

/* Descriptors for the standard streams, the log, the supervisor, libmilter and transient files. */
constexpr int BASE_FD_COUNT = 18;
/* The quarantine, journal, history, link blocks and metrics each connect to the store. */
constexpr int STORE_FD_COUNT = 16;
/* An eventfd, and a UDP and a TCP socket for each of three name servers. */
constexpr int DNS_FD_COUNT = 7;
/* Two descriptors for each I/O thread of the metrics server, and eight clients. */
constexpr int METRICS_FD_COUNT = 24;

/* An open connection may be about to start a message, or still be sending its last response. */
constexpr gint64 DRAIN_IDLE_TIMEOUT = 2 * G_TIME_SPAN_SECOND;

static atomic_int max_connection_count;
static atomic_int connection_count;
static atomic_int message_count;
static atomic_bool is_closed;
static _Atomic gint64 last_activity_time;

/* Returns the number of descriptors that the process needs apart from MTA connections. */
static int count_reserved_fds(const Settings *settings)
{
    size_t plugin_count;
    plugin_get_pinned(&plugin_count);
    /* There may be as many spare workers, and two generations overlap during a reload. */
    int worker_channel_count = 4 * generation_get_worker_count(settings);
    return BASE_FD_COUNT + (int)plugin_count + worker_channel_count + STORE_FD_COUNT +
           DNS_FD_COUNT + (settings->metrics_listen ? METRICS_FD_COUNT : 0);
}

void connection_limiter_configure(const Settings *settings)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    /* Each connection may need a spool file too. */
    int available_fd_count = (int)MIN(limit.rlim_cur, G_MAXINT) - count_reserved_fds(settings);
    max_connection_count = MAX(1, available_fd_count / 2);
}

bool connection_limiter_is_full(void)
{
    return connection_count >= max_connection_count;
}

bool connection_limiter_is_closed(void)
{
    return is_closed;
}

void connection_limiter_add_connection(void)
{
    connection_count++;
}

void connection_limiter_remove_connection(void)
{
    connection_count--;
}

void connection_limiter_begin_message(void)
{
    message_count++;
}

void connection_limiter_end_message(void)
{
    last_activity_time = g_get_monotonic_time();
    message_count--;
}

void connection_limiter_close(void)
{
    last_activity_time = g_get_monotonic_time();
    is_closed = true;
}

bool connection_limiter_is_drained(void)
{
    return message_count == 0 && (connection_count <= 0 ||
                                  g_get_monotonic_time() - last_activity_time > DRAIN_IDLE_TIMEOUT);
}
