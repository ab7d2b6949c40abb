/* The main process: owns the signals and sockets, and restarts the protocol server and workers. */
#include "milter/process/supervisor.h"

#include "base/error.h"
#include "base/system/channel.h"
#include "base/system/log.h"
#include "milter/metrics/service_metrics.h"
#include "milter/process/child.h"
#include "milter/process/protocol_server.h"
#include "milter/process/service.h"
#include "milter/workers/worker.h"

#include <errno.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* Delay before a child is restarted, so that a crash loop does not saturate a CPU core. */
constexpr gint64 RESTART_DELAY = 100 * G_TIME_SPAN_MILLISECOND;
constexpr gint64 FEED_POLL_INTERVAL = G_TIME_SPAN_SECOND;

typedef struct {
    /* Its channel is passed to the protocol server once the worker is ready. */
    Child child;
    const Generation *generation; /* `nullptr` once the worker is being retired. */
    bool is_spare;
    bool skips_restart_delay;
} Worker;

typedef struct {
    const SettingsSource *source;
    Service *service;
    int signal_fd;
    int metrics_fd;
    ServiceMetrics *metrics;

    Generation *current; /* The generation in use; `nullptr` until a worker is ready. */
    Generation *pending; /* Replaces `current` when one of its workers is ready. */
    bool is_reload_requested;
    Child protocol_server;  /* `pid` is 0 when it is not running. */
    GArray *workers;        /* One Worker per unreaped worker process. */
    guint spare_count;      /* Spare workers that `current` runs. */
    gint64 next_start_time; /* End of the restart delay, or 0 if there is none. */
    gint64 next_feed_poll_time;

    gint64 stop_deadline; /* 0 until shutdown begins. */
    GError *failure;
} Supervisor;

static Worker *get_worker(const Supervisor *self, guint index)
{
    return &g_array_index(self->workers, Worker, index);
}

static Worker *find_worker(const Supervisor *self, GPid pid)
{
    for (guint i = 0; i < self->workers->len; i++)
        if (get_worker(self, i)->child.pid == pid)
            return get_worker(self, i);
    return nullptr;
}

/*
 * Detaches the workers of `generation`, and kills those that are not ready yet. The others may be
 * scanning, so the protocol server retires them.
 */
static void detach_workers(Supervisor *self, const Generation *generation)
{
    for (guint i = 0; i < self->workers->len; i++) {
        Worker *worker = get_worker(self, i);
        if (worker->generation != generation)
            continue;
        worker->generation = nullptr;
        if (worker->child.channel >= 0)
            child_kill(&worker->child);
    }
}

/* Sends `control` and `fd`. If that fails, kills the protocol server so that it restarts. */
static void send_to_protocol_server(Supervisor *self, ControlMessage control, int fd)
{
    if (!channel_send(self->protocol_server.channel, &control, sizeof control, fd))
        child_kill(&self->protocol_server);
}

static void send_generation(Supervisor *self)
{
    ControlMessage control = {.kind = CONTROL_GENERATION, .model = self->current->model};
    send_to_protocol_server(self, control, self->current->settings_fd);
}

[[nodiscard]] static bool start_protocol_server(Supervisor *self, GError **error)
{
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): `current` implies `service`
    const int fds[] = {self->service->listener, self->metrics_fd, self->service->metrics_listener};
    if (!child_start(&self->protocol_server, CHILD_PROTOCOL_SERVER, fds, fds[2] < 0 ? 2 : 3, error))
        return false;
    send_generation(self);
    return true;
}

/* Starts spare or regular workers until `generation` has `count` of that kind. */
[[nodiscard]] static bool start_workers_of_kind(Supervisor *self, const Generation *generation,
                                                bool is_spare, int count, GError **error)
{
    int missing_count = count;
    for (guint i = 0; i < self->workers->len; i++)
        missing_count -= get_worker(self, i)->generation == generation &&
                         get_worker(self, i)->is_spare == is_spare;

    for (; missing_count > 0; missing_count--) {
        const int fds[] = {generation->worker_settings_fd, generation->model_fd,
                           generation->denied_links_fd, generation->feeds_fd};
        Worker worker = {.generation = generation, .is_spare = is_spare};
        if (!child_start(&worker.child, is_spare ? CHILD_SPARE_WORKER : CHILD_WORKER, fds,
                         G_N_ELEMENTS(fds), error))
            return false;
        g_array_append_val(self->workers, worker);
    }
    return true;
}

[[nodiscard]] static bool start_workers(Supervisor *self, const Generation *generation,
                                        GError **error)
{
    return start_workers_of_kind(self, generation, false,
                                 generation_get_worker_count(generation->settings), error) &&
           (generation != self->current ||
            start_workers_of_kind(self, generation, true, self->spare_count, error));
}

/* Discards the pending generation, which fails the reload or, without `current`, the startup. */
static void reject_pending_generation(Supervisor *self, const char *cause)
{
    if (self->current) {
        log_event(LOG_ERR, "reload-failed", "%s; keeping the old settings and model", cause);
        service_metrics_count_reload(self->metrics, false);
    } else if (!self->failure) {
        error_set(&self->failure, EX_UNAVAILABLE, "%s", cause);
    }
    if (self->pending)
        detach_workers(self, self->pending);
    g_clear_pointer(&self->pending, generation_free);
}

static void commit_pending_generation(Supervisor *self)
{
    if (self->current) {
        detach_workers(self, self->current);
        generation_free(self->current);
        service_metrics_count_reload(self->metrics, true);
    }
    self->current = g_steal_pointer(&self->pending);
    self->spare_count = 0;
    g_autoptr(LinkSet) feeds = link_set_map(self->current->feeds_fd, nullptr);
    if (feeds)
        feed_metrics_set(service_metrics_get_feeds(self->metrics), link_set_get_sources(feeds));
    log_configure(self->current->settings->log_target, self->current->settings->log_format);
    if (self->protocol_server.pid)
        send_generation(self);
    malloc_trim(0);
}

static void begin_reload(Supervisor *self)
{
    g_autoptr(GError) error = nullptr;
    self->is_reload_requested = false;
    self->pending = generation_load(self->source, &error);
    if (!self->pending ||
        !service_check_reload(self->current->settings, self->pending->settings, &error))
        reject_pending_generation(self, error->message);
}

/* A changed feed starts a new generation, which does not apply any edit to the settings files. */
static void poll_feeds(Supervisor *self)
{
    if (g_get_monotonic_time() < self->next_feed_poll_time)
        return;
    self->next_feed_poll_time = g_get_monotonic_time() + FEED_POLL_INTERVAL;
    if (!generation_poll_feeds(self->current))
        return;
    g_autoptr(GError) error = nullptr;
    self->pending = generation_refresh_feeds(self->current, &error);
    if (!self->pending)
        reject_pending_generation(self, error->message);
}

static void start_missing_children(Supervisor *self)
{
    if (self->is_reload_requested && !self->pending && !self->stop_deadline)
        begin_reload(self);
    if (self->current && !self->pending && !self->stop_deadline)
        poll_feeds(self);
    if (g_get_monotonic_time() < self->next_start_time)
        return;
    self->next_start_time = 0;

    g_autoptr(GError) error = nullptr;
    if (self->pending && !start_workers(self, self->pending, &error)) {
        reject_pending_generation(self, error->message);
        g_clear_error(&error);
    }
    if (self->current && !((self->protocol_server.pid || start_protocol_server(self, &error)) &&
                           start_workers(self, self->current, &error))) {
        log_event(LOG_ERR, "start-failed", "%s", error->message);
        self->next_start_time = g_get_monotonic_time() + RESTART_DELAY;
    }
}

static void handle_worker_status(Supervisor *self, Worker *worker)
{
    char startup_status[512] = "";
    channel_receive(worker->child.channel, startup_status, sizeof startup_status - 1, nullptr);
    if (g_str_equal(startup_status, WORKER_READY)) {
        if (worker->generation == self->pending)
            commit_pending_generation(self);
        if (self->protocol_server.pid || start_protocol_server(self, nullptr))
            send_to_protocol_server(self,
                                    (ControlMessage){.kind = CONTROL_WORKER,
                                                     .pid = worker->child.pid,
                                                     .is_spare = worker->is_spare},
                                    worker->child.channel);
    } else if (*startup_status && worker->generation == self->pending) {
        reject_pending_generation(self, startup_status);
    } else if (*startup_status) {
        log_event(LOG_ERR, "start-failed", "%s", startup_status);
    }
    channel_close(&worker->child.channel);
}

static void notify_ready(const Supervisor *self)
{
    LogLine *line = log_begin_line("ready");
    log_add_text(line, "socket", self->current->settings->socket);
    log_add_text(line, "model", self->current->model.id);
    log_end_line(line, LOG_NOTICE);
    service_notify(self->service, "READY=1");
}

/* A message must not delay other mail by RESTART_DELAY, so only RETIRE_IDLE applies the delay. */
static void retire_worker(Supervisor *self, GPid pid, RetireCause cause)
{
    Worker *worker = find_worker(self, pid);
    if (!worker) {
        if (cause != RETIRE_IDLE)
            self->next_start_time = 0;
        return;
    }
    worker->skips_restart_delay = cause != RETIRE_IDLE;
    if (cause == RETIRE_PREEMPTED)
        worker->generation = nullptr;
    child_kill(&worker->child);
}

static void handle_control_message(Supervisor *self)
{
    ControlMessage control;
    if (channel_receive(self->protocol_server.channel, &control, sizeof control, nullptr) !=
        sizeof control)
        channel_close(&self->protocol_server.channel);
    else if (control.kind == CONTROL_SERVING)
        notify_ready(self);
    else if (control.kind == CONTROL_RETIRE)
        retire_worker(self, control.pid, control.cause);
    else if (control.kind == CONTROL_SPARE)
        self->spare_count =
            MIN(control.spare_count, (guint)generation_get_worker_count(self->current->settings));
}

static void record_restart(Supervisor *self, bool is_worker, GPid pid, int status)
{
    g_autofree char *exit_description = child_describe_exit(status);
    log_event(LOG_WARNING, is_worker ? "worker-ended" : "front-ended", "process %d: %s", pid,
              exit_description);
    service_metrics_count_restart(self->metrics, is_worker);
    if (!self->next_start_time)
        self->next_start_time = g_get_monotonic_time() + RESTART_DELAY;
}

static void handle_protocol_server_exit(Supervisor *self, int status)
{
    if (!self->stop_deadline)
        record_restart(self, false, self->protocol_server.pid, status);
    channel_close(&self->protocol_server.channel);
    self->protocol_server.pid = 0;
    for (guint i = 0; i < self->workers->len; i++) {
        get_worker(self, i)->generation = nullptr;
        child_kill(&get_worker(self, i)->child);
    }
}

static void handle_worker_exit(Supervisor *self, Worker *entry, int status)
{
    Worker worker = *entry;
    g_array_remove_index_fast(self->workers, entry - get_worker(self, 0));
    channel_close(&worker.child.channel);
    if (!worker.generation || (self->stop_deadline && WIFEXITED(status)))
        return;
    /* An external SIGKILL does not indicate that the pending generation is invalid. */
    if (worker.generation == self->pending &&
        !(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)) {
        g_autofree char *exit_description = child_describe_exit(status);
        g_autofree char *cause =
            g_strconcat("a worker could not start: ", exit_description, nullptr);
        reject_pending_generation(self, cause);
    } else {
        record_restart(self, true, worker.child.pid, status);
        if (worker.skips_restart_delay)
            self->next_start_time = 0;
    }
}

static void reap_children(Supervisor *self)
{
    int status;
    GPid pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        Worker *worker = find_worker(self, pid);
        if (worker)
            handle_worker_exit(self, worker, status);
        else if (pid == self->protocol_server.pid)
            handle_protocol_server_exit(self, status);
    }
}

static void begin_shutdown(Supervisor *self)
{
    gint64 timeout_milliseconds = self->current ? self->current->settings->stop_timeout : 0;
    self->stop_deadline = g_get_monotonic_time() + timeout_milliseconds * G_TIME_SPAN_MILLISECOND;
    log_event(LOG_NOTICE, "stopping", "finishing the messages in flight");
    service_notify(self->service, "STOPPING=1");
    service_unlink_socket(self->service);
    send_to_protocol_server(self, (ControlMessage){.kind = CONTROL_STOP}, -1);
}

static void handle_signal(Supervisor *self)
{
    struct signalfd_siginfo signal;
    if (read(self->signal_fd, &signal, sizeof signal) != sizeof signal)
        return;
    if (signal.ssi_signo == SIGCHLD)
        reap_children(self);
    else if (signal.ssi_signo == SIGHUP)
        self->is_reload_requested = true;
    else if (!self->stop_deadline)
        begin_shutdown(self);
}

static int get_poll_timeout_ms(const Supervisor *self)
{
    if (self->stop_deadline || self->next_start_time)
        return RESTART_DELAY / G_TIME_SPAN_MILLISECOND / 2;
    bool has_feeds = self->current && *self->current->feed_version;
    return has_feeds ? FEED_POLL_INTERVAL / G_TIME_SPAN_MILLISECOND : -1;
}

/* Handles one event, since any event may change the set of children, or returns on a timeout. */
static void wait_for_event(Supervisor *self)
{
    guint worker_count = self->workers->len;
    g_autofree struct pollfd *fds = g_new(struct pollfd, worker_count + 2);
    for (guint i = 0; i < worker_count; i++)
        fds[i] = (struct pollfd){get_worker(self, i)->child.channel, POLLIN, 0};
    fds[worker_count] = (struct pollfd){self->protocol_server.channel, POLLIN, 0};
    fds[worker_count + 1] = (struct pollfd){self->signal_fd, POLLIN, 0};

    if (poll(fds, worker_count + 2, get_poll_timeout_ms(self)) <= 0)
        return;
    guint ready_index = 0;
    // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): poll() reported at least one event
    while (!fds[ready_index].revents)
        ready_index++;
    if (ready_index < worker_count)
        handle_worker_status(self, get_worker(self, ready_index));
    else if (ready_index == worker_count)
        handle_control_message(self);
    else
        handle_signal(self);
}

static bool is_finished(const Supervisor *self)
{
    return self->failure || (self->stop_deadline && (!self->protocol_server.pid ||
                                                     g_get_monotonic_time() > self->stop_deadline));
}

/*
 * Blocks the handled signals and returns a signalfd, or -1. The children inherit the mask, so only
 * the supervisor handles a signal that is sent to every process.
 */
[[nodiscard]] static int open_signal_fd(GError **error)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    signal(SIGCHLD, SIG_DFL);
    int fd = signalfd(-1, &signals, SFD_CLOEXEC);
    if (fd < 0)
        error_set(error, EX_OSERR, "cannot create a signalfd: %s", g_strerror(errno));
    return fd;
}

[[nodiscard]] static bool init_supervisor(Supervisor *self, GError **error)
{
    return (self->signal_fd = open_signal_fd(error)) >= 0 &&
           (self->pending = generation_load(self->source, error)) &&
           (self->metrics_fd = service_metrics_create_shared_memory(error)) >= 0 &&
           (self->metrics = service_metrics_map(self->metrics_fd, error)) &&
           (self->service = service_open(self->pending->settings, error));
}

static void clear_supervisor(Supervisor *self)
{
    child_kill(&self->protocol_server);
    for (guint i = 0; i < self->workers->len; i++)
        child_kill(&get_worker(self, i)->child);
    if (self->protocol_server.pid)
        waitpid(self->protocol_server.pid, nullptr, 0);
    for (guint i = 0; i < self->workers->len; i++)
        waitpid(get_worker(self, i)->child.pid, nullptr, 0);
    g_array_unref(self->workers);
    g_clear_pointer(&self->service, service_close);
    g_clear_pointer(&self->current, generation_free);
    g_clear_pointer(&self->pending, generation_free);
    channel_close(&self->signal_fd);
    channel_close(&self->metrics_fd);
}

bool supervisor_run(const SettingsSource *source, GError **error)
{
    Supervisor self = {
        .source = source,
        .signal_fd = -1,
        .metrics_fd = -1,
        .protocol_server.channel = -1,
        .workers = g_array_new(false, false, sizeof(Worker)),
    };
    if (init_supervisor(&self, &self.failure)) {
        log_configure(self.pending->settings->log_target, self.pending->settings->log_format);
        if (geteuid() == 0)
            log_event(LOG_WARNING, "root", "running as root; set \"user\" to drop privileges");
    }
    while (!is_finished(&self)) {
        start_missing_children(&self);
        if (!self.failure)
            wait_for_event(&self);
    }
    clear_supervisor(&self);
    if (self.failure)
        g_propagate_error(error, self.failure);
    return !self.failure;
}
