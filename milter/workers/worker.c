/* The scan worker process: loads the model, enters the sandbox and serves requests. */
#include "milter/workers/worker.h"

#include "base/system/channel.h"
#include "base/system/heap.h"
#include "base/system/spool.h"
#include "features/blocklist/feed_match.h"
#include "features/mime/file_formats.h"
#include "features/mime/message_parser.h"
#include "features/ocr/ocr.h"
#include "features/report/forwarded.h"
#include "features/report/link_scope.h"
#include "history/service/scope.h"
#include "milter/workers/generation.h"
#include "milter/workers/report_exchange.h"
#include "milter/workers/sandbox.h"
#include "policy/policy.h"

#include <math.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

constexpr unsigned START_TIMEOUT_SECONDS = 60;

/* A fixed threshold keeps malloc from retaining the memory of the largest message. */
constexpr int MMAP_THRESHOLD_BYTES = 1 << 20;

/*
 * GMime caches every charset name that it parses, and the heap stays large after a large message.
 */
constexpr long MAX_GROWTH_KB = 64 * 1024;

static const char warm_up_message[] = "From: a@example.com\r\nSubject: Hello\r\n\r\n"
                                      "The minutes are at https://example.org/minutes\r\n";

typedef struct {
    Policy *policy;
    Scanner *scanner;
    long initial_resident_kb;
} Worker;

/* The state of the current request. */
static bool allows_ocr;
static OcrNeed ocr_need;

static long get_peak_resident_kb(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static bool request_ocr_permission(const MessageFacts *conclusive_facts,
                                   [[maybe_unused]] void *data)
{
    if (!allows_ocr)
        ocr_need = conclusive_facts ? OCR_NEEDED_FOR_CREDIT : OCR_NEEDED;
    return allows_ocr;
}

/*
 * Checks that a spare worker will be able to load the OCR plugin, so that a broken installation
 * fails at start-up. A child process loads it, since its libraries cannot be unloaded.
 */
[[nodiscard]] static bool check_ocr_plugin(GError **error)
{
    pid_t child = fork();
    if (child == 0)
        _exit(ocr_load_plugin(nullptr) ? EX_OK : EX_UNAVAILABLE);
    int status = -1;
    if (child > 0)
        waitpid(child, &status, 0);
    /* After a failure, loading it here gives the cause. */
    return status == 0 || ocr_load_plugin(error);
}

/* Loads the settings and model for the lifetime of the process, and enters the sandbox. */
[[nodiscard]] static bool init_worker(Worker *worker, bool is_spare, GError **error)
{
    Settings *settings = generation_read_settings(WORKER_SETTINGS_FD, error);
    LocalConfig *local_config = settings ? settings_create_local_config(settings, error) : nullptr;
    Model *model = local_config ? model_open_fd(WORKER_MODEL_FD, "model", error) : nullptr;
    LinkSet *denied_links = model ? link_set_map(WORKER_DENIED_LINKS_FD, error) : nullptr;
    LinkSet *feeds = denied_links ? link_set_map(WORKER_FEEDS_FD, error) : nullptr;
    if (!feeds || !file_formats_load_decoders(error) ||
        !(is_spare ? ocr_load_plugin(error) : check_ocr_plugin(error)))
        return false;
    close(WORKER_SETTINGS_FD);
    close(WORKER_MODEL_FD);
    close(WORKER_DENIED_LINKS_FD);
    close(WORKER_FEEDS_FD);
    message_init();
    worker->policy = policy_new(settings, &(ModelMetadata){0});
    policy_set_denied_links(worker->policy, denied_links);
    worker->scanner = scanner_new(model, local_config);
    worker->scanner->feeds = feeds;
    worker->scanner->facts_scope = history_get_facts_scope(settings);
    worker->scanner->conclusive_score =
        settings_get_conclusive_score(settings, model_get_thresholds(model));
    worker->scanner->request_ocr_permission = request_ocr_permission;

    /* A warm-up scan allocates the libraries' lazy buffers before the memory limit applies. */
    scan_result_free(scanner_scan(worker->scanner, (const guint8 *)warm_up_message,
                                  strlen(warm_up_message), MESSAGE_SCOPE_ALL, false));
    worker->initial_resident_kb = get_peak_resident_kb();
    return sandbox_enter(settings->worker_memory + settings->max_scan_size, error);
}

/* Maps `size` bytes of `fd` read-only and closes `fd`. Exits the process on failure. */
static guint8 *map_and_close_fd(int fd, size_t size)
{
    guint8 *data = mmap(nullptr, size, PROT_READ, MAP_SHARED, fd, 0);
    if (data == MAP_FAILED)
        _exit(EX_OSERR);
    close(fd);
    return data;
}

/*
 * Verifies the whole message, even if only a prefix is scanned. The file is unmapped before the
 * scan, so that it takes none of the scan's address space.
 */
static AuthCheck *check_message_file(const AuthEvidence *evidence, int fd, size_t size)
{
    char *data =
        evidence->is_checked ? mmap(nullptr, size, PROT_READ, MAP_SHARED, fd, 0) : MAP_FAILED;
    if (data == MAP_FAILED)
        return auth_check_new(evidence, (Bytes){});
    AuthCheck *check = auth_check_new(evidence, (Bytes){data, size});
    munmap(data, size);
    return check;
}

[[nodiscard]] static bool send_summary(const Worker *worker, const ScanResult *result)
{
    g_autoptr(GByteArray) packet =
        g_bytes_unref_to_array(policy_pack_summary(worker->policy, result));
    WorkerResponseHeader header = {
        .needs_restart = get_peak_resident_kb() - worker->initial_resident_kb > MAX_GROWTH_KB,
        .ocr_need = ocr_need};
    g_byte_array_prepend(packet, (const guint8 *)&header, sizeof header);
    return channel_send(WORKER_CHANNEL_FD, packet->data, packet->len, -1);
}

[[nodiscard]] static bool handle_request(const Worker *worker, const guint8 *data,
                                         WorkerRequest request, const AuthCheck *check)
{
    g_autoptr(ScanResult) result =
        scanner_scan_with_check(worker->scanner, data, request.size, request.scope, false, check);
    return send_summary(worker, result);
}

/* Extracts and scans one original of the report in `fd`. A missing original is scanned as empty. */
[[nodiscard]] static bool handle_report_request(const Worker *worker, WorkerRequest request, int fd)
{
    g_autoptr(ReportExchange) exchange = report_exchange_map(fd, request.message_size);
    if (!exchange)
        return false;
    g_autoptr(GPtrArray) originals =
        forwarded_extract_originals(report_exchange_get_report(exchange));
    Bytes original = {"", 0};
    if (request.original_number <= originals->len)
        original.data =
            g_bytes_get_data(originals->pdata[request.original_number - 1], &original.size);
    /* The links in the images of a reported message may be blocked, whatever its score. */
    Scanner scanner = *worker->scanner;
    scanner.conclusive_score = INFINITY;
    g_autoptr(ScanResult) result = scanner_scan(&scanner, (const guint8 *)original.data,
                                                original.size, MESSAGE_SCOPE_ALL, false);
    g_autofree char *patterns =
        result->message ? link_scope_list_patterns(result->message, scanner.local_config,
                                                   model_get_ensemble(scanner.model)->lists)
                        : g_strdup("");
    report_exchange_write_response(
        exchange, (ReportResponse){originals->len, original, bytes_from_string(patterns)});
    return send_summary(worker, result);
}

static void replace_link_blocks(Scanner *scanner, int fd, size_t size)
{
    guint8 *text = map_and_close_fd(fd, size);
    g_clear_pointer(&scanner->link_blocks, g_hash_table_unref);
    scanner->link_blocks = feed_match_parse_blocks((const char *)text);
    munmap(text, size);
}

static void serve_requests(const Worker *worker)
{
    size_t size;
    int fd;
    if (channel_receive(WORKER_CHANNEL_FD, &size, sizeof size, &fd) != sizeof size)
        return;
    const guint8 *shared_buffer = map_and_close_fd(fd, size);

    const size_t max_packet_size = sizeof(WorkerRequest) + AUTH_EVIDENCE_MAX_SIZE;
    g_autofree WorkerRequest *request = g_malloc(max_packet_size);
    const AuthEvidence *evidence = (const AuthEvidence *)(request + 1);
    while (channel_wait_readable(WORKER_CHANNEL_FD, -1) &&
           channel_receive(WORKER_CHANNEL_FD, request, max_packet_size, &fd) > 0) {
        if (request->link_blocks_size) {
            replace_link_blocks(worker->scanner, fd, request->link_blocks_size);
            continue;
        }
        allows_ocr = request->allows_ocr;
        ocr_need = OCR_NOT_NEEDED;
        if (request->original_number) {
            if (!handle_report_request(worker, *request, fd))
                return;
            continue;
        }
        g_autoptr(AuthCheck) check =
            fd >= 0 ? check_message_file(evidence, fd, request->message_size)
                    : auth_check_new(evidence,
                                     (Bytes){(const char *)shared_buffer, request->message_size});
        guint8 *file_data = fd >= 0 ? map_and_close_fd(fd, request->size) : nullptr;
        if (!handle_request(worker, file_data ? file_data : shared_buffer, *request, check))
            return;
        if (file_data)
            munmap(file_data, request->size);
    }
}

void worker_run(bool is_spare)
{
    Worker worker = {0};
    GError *error = nullptr;
    heap_configure((HeapOptions){.mmap_threshold = MMAP_THRESHOLD_BYTES});
    alarm(START_TIMEOUT_SECONDS);
    bool is_started = init_worker(&worker, is_spare, &error);
    const char *startup_status = is_started ? WORKER_READY : error->message;
    alarm(0);
    if (channel_send(WORKER_CHANNEL_FD, startup_status, strlen(startup_status), -1) && is_started)
        serve_requests(&worker);
    /* Exit handlers would make system calls that the sandbox denies. */
    _exit(is_started ? EX_OK : EX_UNAVAILABLE);
}
