/* Workarounds for libmilter's thread pool, sockets and signal handling. */
#include "milter/protocol/libmilter_workarounds.h"

#include "base/error.h"
#include "base/system/log.h"
#include "milter/protocol/connection_limiter.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

constexpr int MAX_EVENT_COUNT = 256;
constexpr int MAX_WAKEUPS_PER_INTERVAL = 32;
constexpr gulong STARVATION_INTERVAL_MICROSECONDS = 5'000;
constexpr gulong ACCEPT_RETRY_MICROSECONDS = 20'000;

/* These descriptors are set before libmilter's threads start. */
static int mta_listener;
static atomic_int libmilter_listener = -1; /* Descriptor that libmilter passes to accept(). */
static int wakeup_counter;      /* An eventfd that counts the empty connections to create. */
static int input_epoll;         /* Level-triggered epoll set of the MTA's connections. */
static int quickack_epoll = -1; /* Edge-triggered epoll set of TCP connections, or -1. */

static bool add_to_epoll(int epoll, int fd, uint32_t events)
{
    return epoll_ctl(epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){events, {.fd = fd}}) == 0;
}

/* Counts the connections with unread input, except those whose MTA has disconnected. */
static int count_readable_connections(int timeout_milliseconds)
{
    struct epoll_event events[MAX_EVENT_COUNT];
    int event_count = epoll_wait(input_epoll, events, MAX_EVENT_COUNT, timeout_milliseconds);
    int readable_count = 0;
    for (int i = 0; i < event_count; i++)
        readable_count += events[i].events == EPOLLIN;
    return readable_count;
}

/*
 * Workaround 1: starvation in the thread pool.
 *
 * libmilter counts a signalled thread as idle until it wakes, so it may signal one thread for
 * several ready connections. All but the first then wait until some thread leaves its connection,
 * which can take a whole scan, or client_timeout if a client stalls. A new connection makes the
 * pool wake or start a thread, and a thread that finishes a connection takes a waiting one. So for
 * input that is unread at both ends of an interval, this thread has accept() return an empty
 * connection. An unnecessary one costs only a thread start.
 */
static gpointer prevent_starvation([[maybe_unused]] gpointer data)
{
    for (;;) {
        int initial_count = count_readable_connections(-1);
        g_usleep(STARVATION_INTERVAL_MICROSECONDS);
        int final_count = count_readable_connections(0);
        int starved_count = MIN(initial_count, final_count);
        if (starved_count > 0)
            eventfd_write(wakeup_counter, MIN(starved_count, MAX_WAKEUPS_PER_INTERVAL));
    }
    return nullptr;
}

/*
 * Returns a socket whose peer is closed. Connecting to `mta_listener` instead would fail once its
 * path is unlinked for shutdown or inaccessible to this user, and would wait in its backlog at the
 * connection limit.
 */
static int open_empty_connection(__SOCKADDR_ARG address, socklen_t *address_size)
{
    int sockets[2];
    if (getsockname(mta_listener, address, address_size) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
        errno = EAGAIN;
        return -1;
    }
    close(sockets[1]);
    return sockets[0];
}

/*
 * Workaround 2: delayed acknowledgements on TCP.
 *
 * Both MTAs leave Nagle's algorithm on, so each withholds a small packet until the previous one is
 * acknowledged, which the kernel delays by 40 ms if there is no reply. TCP_QUICKACK prevents that,
 * but must be set again after each packet, and libmilter does not expose the socket to callbacks.
 */
static gpointer send_quick_acks([[maybe_unused]] gpointer data)
{
    for (;;) {
        struct epoll_event events[MAX_EVENT_COUNT];
        int event_count = epoll_wait(quickack_epoll, events, MAX_EVENT_COUNT, -1);
        for (int i = 0; i < event_count; i++)
            setsockopt(events[i].data.fd, IPPROTO_TCP, TCP_QUICKACK, &(int){1}, sizeof(int));
    }
    return nullptr;
}

/*
 * Workaround 3: a busy loop without file descriptors.
 *
 * libmilter has no connection limit and retries a failed accept() immediately, so this sleeps
 * before it reports the failure. The connection stays in the backlog.
 */
static int defer_connection(void)
{
    static gint64 next_warning_time;
    if (g_get_monotonic_time() >= next_warning_time) {
        log_event(LOG_WARNING, "full", "out of file descriptors: new connections wait");
        next_warning_time = g_get_monotonic_time() + G_TIME_SPAN_MINUTE;
    }
    g_usleep(ACCEPT_RETRY_MICROSECONDS);
    errno = EAGAIN;
    return -1;
}

static int accept_mta_connection(__SOCKADDR_ARG address, socklen_t *address_size)
{
    if (connection_limiter_is_full())
        return defer_connection();
    int fd = accept4(mta_listener, address, address_size, SOCK_CLOEXEC);
    if (fd < 0)
        return errno == EMFILE || errno == ENFILE ? defer_connection() : -1;
    if (connection_limiter_is_closed()) {
        close(fd);
        errno = ECONNABORTED;
        return -1;
    }
    /* Closing `fd` removes it from both sets. */
    add_to_epoll(input_epoll, fd, EPOLLIN | EPOLLRDHUP);
    /* With EPOLLOUT, a packet is reported even if libmilter has already read it. */
    if (quickack_epoll >= 0)
        add_to_epoll(quickack_epoll, fd, EPOLLIN | EPOLLOUT | EPOLLET);
    return fd;
}

/* Implements workarounds 1 to 3. Other callers get the C library's behaviour. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int accept(int listener, __SOCKADDR_ARG address, socklen_t *address_size)
{
    if (listener != libmilter_listener)
        return accept4(listener, address, address_size, 0);
    bool needs_wakeup = eventfd_read(wakeup_counter, &(eventfd_t){0}) == 0;
    int fd = needs_wakeup ? open_empty_connection(address, address_size)
                          : accept_mta_connection(address, address_size);
    if (fd >= 0)
        connection_limiter_add_connection();
    return fd;
}

/*
 * Workaround 4: exit on a signal.
 *
 * libmilter drops its messages on SIGHUP, SIGINT or SIGTERM, which a terminal or pkill sends to
 * every process of the service. The supervisor handles them, so here they are never delivered.
 */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int sigwait([[maybe_unused]] const sigset_t *signals, [[maybe_unused]] int *signal_number)
{
    for (;;)
        pause();
}

/* Replaces `listener` by an epoll instance that is readable whenever accept() has a result. */
[[nodiscard]] static bool replace_listener(int listener)
{
    mta_listener = fcntl(listener, F_DUPFD_CLOEXEC, 0);
    wakeup_counter = eventfd(0, EFD_SEMAPHORE | EFD_NONBLOCK | EFD_CLOEXEC);
    int epoll = epoll_create1(EPOLL_CLOEXEC);
    if (mta_listener < 0 || wakeup_counter < 0 || epoll < 0 ||
        !add_to_epoll(epoll, mta_listener, EPOLLIN) ||
        !add_to_epoll(epoll, wakeup_counter, EPOLLIN) || dup3(epoll, listener, O_CLOEXEC) < 0)
        return false;
    close(epoll);
    libmilter_listener = listener;
    return true;
}

bool libmilter_install_workarounds(int listener, GError **error)
{
    int family = AF_UNIX;
    getsockopt(listener, SOL_SOCKET, SO_DOMAIN, &family, &(socklen_t){sizeof family});
    bool is_tcp = family != AF_UNIX;
    input_epoll = epoll_create1(EPOLL_CLOEXEC);
    if (is_tcp)
        quickack_epoll = epoll_create1(EPOLL_CLOEXEC);
    if (input_epoll < 0 || (is_tcp && quickack_epoll < 0) || !replace_listener(listener))
        return error_set(error, EX_OSERR, "cannot monitor the MTA's connections: %s",
                         g_strerror(errno));
    g_thread_unref(g_thread_new("pool-monitor", prevent_starvation, nullptr));
    if (is_tcp)
        g_thread_unref(g_thread_new("quickack", send_quick_acks, nullptr));
    return true;
}
