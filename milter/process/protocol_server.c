/* The protocol server process: runs libmilter, serves metrics and handles control messages. */
#include "milter/process/protocol_server.h"

#include "base/http/http.h"
#include "base/system/channel.h"
#include "base/system/heap.h"
#include "base/system/log.h"
#include "milter/protocol/connection_limiter.h"
#include "milter/protocol/mail_auth.h"
#include "milter/protocol/mail_campaign.h"
#include "milter/protocol/protocol.h"
#include "milter/protocol/storage.h"

#include <sysexits.h>
#include <unistd.h>

constexpr int DRAIN_CHECK_MILLISECONDS = 20;
constexpr int MAX_ARENA_COUNT = 2;

constexpr size_t METRICS_MAX_BODY_BYTES = 8192;
constexpr guint METRICS_TIMEOUT_SECONDS = 5;

static Pool *pool;
static ServiceMetrics *metrics;

/* libmilter's threads cannot be joined, so the process ends without running exit handlers. */
[[noreturn]] static void exit_with_error(const char *cause)
{
    log_event(LOG_ERR, "front-failed", "%s", cause);
    _exit(EX_SOFTWARE);
}

static void send_to_supervisor(ControlMessage control)
{
    channel_send(PROTOCOL_SERVER_CHANNEL_FD, &control, sizeof control, -1);
}

static void retire_worker(GPid worker, RetireCause cause)
{
    send_to_supervisor((ControlMessage){.kind = CONTROL_RETIRE, .pid = worker, .cause = cause});
}

static void request_spare_workers(guint total_count)
{
    send_to_supervisor((ControlMessage){.kind = CONTROL_SPARE, .spare_count = total_count});
}

static gpointer serve_mail([[maybe_unused]] gpointer unused)
{
    GError *error = nullptr;
    protocol_serve(PROTOCOL_SERVER_LISTENER_FD, pool, metrics, &error);
    exit_with_error(error->message);
}

/* Responds with the metrics page, regardless of the request's method and path. */
static bool handle_metrics_request([[maybe_unused]] const HttpRequest *request,
                                   HttpResponse *response, [[maybe_unused]] gpointer data)
{
    static const char *const headers[] = {"Connection", "close", nullptr};
    g_autoptr(Policy) policy = pool_ref_policy(pool);
    response->content_type = SERVICE_METRICS_CONTENT_TYPE;
    response->headers = headers;
    service_metrics_print_page(response->body, metrics, policy_get_model_metadata(policy));
    return true;
}

/* The server runs until the process exits. Mail is filtered even if it cannot start. */
static void start_metrics_server(void)
{
    const HttpService service = {
        .nonblocking_handler = handle_metrics_request,
        .max_body_size = METRICS_MAX_BODY_BYTES,
        .timeout_seconds = METRICS_TIMEOUT_SECONDS,
    };
    g_autoptr(GError) error = nullptr;
    if (!http_start_server(PROTOCOL_SERVER_METRICS_LISTENER_FD, &service, &error))
        log_event(LOG_ERR, "metrics-failed", "metrics_listen: %s", error->message);
}

static void apply_generation(const ModelMetadata *model, int settings_fd)
{
    GError *error = nullptr;
    Settings *settings = generation_read_settings(settings_fd, &error);
    if (!settings)
        exit_with_error(error->message);
    close(settings_fd);
    log_configure(settings->log_target, settings->log_format);
    connection_limiter_configure(settings);
    storage_start(settings, service_metrics_get_store_metrics(metrics));
    mail_campaign_start(settings, pool);
    mail_history_configure(settings, service_metrics_get_history_counters(metrics));
    mail_auth_configure_resolver(settings, service_metrics_get_dns_counters(metrics));
    pool_set_policy(pool, policy_new(settings, model));
    send_to_supervisor((ControlMessage){.kind = CONTROL_SERVING});
}

/* Waits for one control message and handles it. Returns `false` if it is CONTROL_STOP. */
static bool handle_control_message(void)
{
    ControlMessage control;
    int fd;
    if (channel_receive(PROTOCOL_SERVER_CHANNEL_FD, &control, sizeof control, &fd) !=
        sizeof control)
        exit_with_error("cannot read a control message from the supervisor");
    if (control.kind == CONTROL_GENERATION)
        apply_generation(&control.model, fd);
    else if (control.kind == CONTROL_WORKER)
        pool_add_worker(pool, control.pid, fd, control.is_spare);
    return control.kind != CONTROL_STOP;
}

static void start_threads(void)
{
    g_autoptr(Policy) policy = pool_ref_policy(pool);
    g_thread_unref(g_thread_new("libmilter", serve_mail, nullptr));
    if (policy_get_settings(policy)->metrics_listen)
        start_metrics_server();
}

void protocol_server_run(void)
{
    GError *error = nullptr;
    heap_configure((HeapOptions){.max_arena_count = MAX_ARENA_COUNT});
    pool = pool_new(
        (PoolCallbacks){retire_worker, request_spare_workers, mail_history_is_sender_established});
    metrics = service_metrics_map(PROTOCOL_SERVER_METRICS_FD, &error);
    if (!metrics)
        exit_with_error(error->message);
    handle_control_message();
    start_threads();
    while (handle_control_message())
        continue;

    /* Messages in flight may still need new workers. The supervisor enforces stop_timeout. */
    connection_limiter_close();
    while (!connection_limiter_is_drained())
        if (channel_wait_readable(PROTOCOL_SERVER_CHANNEL_FD, DRAIN_CHECK_MILLISECONDS))
            handle_control_message();
    mail_history_stop();
    storage_stop();
    _exit(EX_OK);
}
