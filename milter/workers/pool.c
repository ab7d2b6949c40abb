/* The worker pool: tracks idle workers, queues requests and runs scans with a timeout. */
#include "milter/workers/pool.h"

#include "base/system/channel.h"
#include "base/system/log.h"
#include "milter/workers/worker.h"
#include "policy/milter_reason_codes.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <unistd.h>

/* The CPU time after which a scan is slow. A worker takes about as long to start. */
constexpr gint64 TIME_SLICE = 50 * G_TIME_SPAN_MILLISECOND;
constexpr int SLICE_CHECK_MILLISECONDS = 10;

/*
 * Minimum CPU time of a scan in `slow_history`. It is lower than TIME_SLICE, since many scans that
 * end just within the slice also delay other mail.
 */
constexpr gint64 HISTORY_MIN_CPU_TIME = 5 * G_TIME_SPAN_MILLISECOND;

/* Time after the last slow scan until `new_scans` returns to FIFO order. */
constexpr gint64 REORDER_PERIOD = 2 * G_TIME_SPAN_SECOND;

/*
 * `new_scans` also stays in FIFO order until its oldest request has waited this long. Reordering a
 * queue that drains faster would only delay the requests that are overtaken.
 */
constexpr gint64 REORDER_MIN_WAIT = TIME_SLICE / 2;

typedef struct {
    GPid pid;
    clockid_t cpu_clock;
    int channel;
    bool is_spare;
    guint8 *shared_buffer;
    Policy *policy;
    guint link_blocks_version; /* The version that the worker has received. */
    guint8 response[sizeof(WorkerResponseHeader) + SCAN_SUMMARY_MAX_SIZE];
} Worker;

/* A scan request that is queued for a worker or assigned to one. */
typedef struct {
    ScanProfile profile; /* Must be first, so that a queue entry can be cast to its Request. */
    ScanJob *job;
    gint64 submit_time;
    bool runs_ocr;    /* The request needs a spare worker and a slow slot. */
    sem_t dispatched; /* Posted after send_request() has set the fields below. */
    Worker *worker;
    bool has_slow_slot; /* The request is counted in `slow_scan_count`. */
    gint64 start_cpu_time;
    bool is_sent;
    bool needs_ocr;  /* The worker's response is incomplete, because `runs_ocr` was not set. */
    int spool_errno; /* errno from opening the spool file, or 0. */
} Request;

/* The locks are POSIX ones because ThreadSanitizer cannot see GLib's. */
struct Pool {
    PoolCallbacks callbacks;
    pthread_mutex_t lock;
    Policy *policy;
    GQueue idle_workers;  /* Worker elements, most recently used first for cache locality. */
    guint worker_count;   /* Number of workers, both idle and busy. */
    ScanQueue new_scans;  /* Requests that are not known to be slow. */
    ScanQueue slow_scans; /* Requests whose job has `is_slow` set, except those in `ocr_scans`. */
    ScanQueue ocr_scans;  /* Requests that have `runs_ocr` set. */
    guint slow_scan_count;
    guint max_slow_scans;
    guint spare_count; /* Spare workers requested for the current generation. */
    SlowHistory slow_history;
    gint64 reorder_deadline;
    char *link_blocks;
    _Atomic guint link_blocks_version; /* Counts the changes of `link_blocks`. */
};

Pool *pool_new(PoolCallbacks callbacks)
{
    Pool *pool = g_new0(Pool, 1);
    pool->callbacks = callbacks;
    pthread_mutex_init(&pool->lock, nullptr);
    return pool;
}

/* Asks the supervisor to retire `worker`, and frees it. The caller holds `pool->lock`. */
static void remove_worker(Pool *pool, Worker *worker, RetireCause cause)
{
    pool->worker_count--;
    pool->callbacks.retire_worker(worker->pid, cause);
    close(worker->channel);
    if (worker->shared_buffer != MAP_FAILED)
        munmap(worker->shared_buffer, SPOOL_MEMORY_LIMIT);
    policy_unref(worker->policy);
    g_free(worker);
}

/* Removes idle workers that have exited or use an old policy. The caller holds `pool->lock`. */
static void prune_idle_workers(Pool *pool)
{
    for (guint remaining_count = pool->idle_workers.length; remaining_count > 0;
         remaining_count--) {
        Worker *worker = g_queue_pop_head(&pool->idle_workers);
        if (worker->policy != pool->policy || channel_wait_readable(worker->channel, 0))
            remove_worker(pool, worker, RETIRE_IDLE);
        else
            g_queue_push_tail(&pool->idle_workers, worker);
    }
}

/* The caller holds `pool->lock` for this function and the next one. */
static bool has_free_slow_slot(const Pool *pool)
{
    return pool->slow_scan_count < pool->max_slow_scans;
}

static void request_spares_if_needed(Pool *pool)
{
    guint needed_count = pool->new_scans.profiles.length > 0 &&
                         (!has_free_slow_slot(pool) || pool->slow_scans.profiles.length > 0);
    if (pool->ocr_scans.profiles.length > 0)
        needed_count =
            MIN(pool->slow_scan_count + pool->ocr_scans.profiles.length, pool->max_slow_scans);
    if (needed_count > pool->spare_count)
        pool->callbacks.request_spare_workers(pool->spare_count = needed_count);
}

void pool_set_policy(Pool *pool, Policy *policy)
{
    pthread_mutex_lock(&pool->lock);
    g_autoptr(Policy) old_policy = pool->policy;
    pool->policy = policy;
    pool->max_slow_scans = generation_get_worker_count(policy_get_settings(policy));
    pool->spare_count = 0;
    prune_idle_workers(pool);
    request_spares_if_needed(pool);
    pthread_mutex_unlock(&pool->lock);
}

void pool_set_link_blocks(Pool *pool, const char *text)
{
    pthread_mutex_lock(&pool->lock);
    if (!g_str_equal(pool->link_blocks ? pool->link_blocks : "", text)) {
        g_free(pool->link_blocks);
        pool->link_blocks = g_strdup(text);
        pool->link_blocks_version++;
    }
    pthread_mutex_unlock(&pool->lock);
}

Policy *pool_ref_policy(Pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    Policy *policy = policy_ref(pool->policy);
    pthread_mutex_unlock(&pool->lock);
    return policy;
}

/* Returns the CPU time of `worker` in microseconds, or 0 once it has been reaped. */
static gint64 get_cpu_time(const Worker *worker)
{
    struct timespec cpu_time = {0};
    clock_gettime(worker->cpu_clock, &cpu_time);
    return cpu_time.tv_sec * G_USEC_PER_SEC + cpu_time.tv_nsec / 1000;
}

/* After a failure, the worker keeps its previous blocks, and the next request repeats the call. */
static void send_link_blocks(Pool *pool, Worker *worker)
{
    pthread_mutex_lock(&pool->lock);
    guint version = pool->link_blocks_version;
    const WorkerRequest packet = {.link_blocks_size = strlen(pool->link_blocks) + 1};
    int fd = channel_create_shared_memory("link blocks", pool->link_blocks, packet.link_blocks_size,
                                          nullptr);
    pthread_mutex_unlock(&pool->lock);
    if (fd >= 0 && channel_send(worker->channel, &packet, sizeof packet, fd))
        worker->link_blocks_version = version;
    channel_close(&fd);
}

static void send_request(Pool *pool, Worker *worker, Request *request)
{
    if (worker->link_blocks_version != pool->link_blocks_version)
        send_link_blocks(pool, worker);
    const ScanJob *job = request->job;
    size_t max_scan_size = policy_get_settings(worker->policy)->max_scan_size;
    size_t size = job->max_size ? MIN(job->max_size, max_scan_size) : max_scan_size;
    size_t packet_size = sizeof(WorkerRequest) + auth_evidence_get_size(job->evidence);
    g_autofree WorkerRequest *packet = g_malloc(packet_size);
    *packet = (WorkerRequest){MIN(size, job->message->size),
                              job->message->size,
                              job->scope,
                              job->exchange ? job->original_index + 1 : 0,
                              request->runs_ocr,
                              0};
    memcpy(packet + 1, job->evidence, packet_size - sizeof *packet);
    request->worker = worker;
    request->start_cpu_time = get_cpu_time(worker);
    int spool_fd = -1;
    if (job->exchange) {
        request->is_sent = channel_send(worker->channel, packet, packet_size, job->exchange->fd);
        return;
    }
    if (job->message->memory)
        memcpy(worker->shared_buffer, job->message->memory->data, job->message->size);
    else if ((spool_fd = spool_open_read_only(job->message)) < 0)
        request->spool_errno = errno;
    request->is_sent =
        !request->spool_errno && channel_send(worker->channel, packet, packet_size, spool_fd);
    channel_close(&spool_fd);
}

/* The caller holds `pool->lock` for this function and the next four. */
static void acquire_slow_slot(Pool *pool, Request *request)
{
    pool->slow_scan_count++;
    request->has_slow_slot = true;
}

/* Returns the most recently used idle worker, which is a spare one if `needs_spare`, or nullptr. */
static Worker *find_idle_worker(const Pool *pool, bool needs_spare)
{
    GList *link = pool->idle_workers.head;
    while (link && needs_spare && !((const Worker *)link->data)->is_spare)
        link = link->next;
    return link ? link->data : nullptr;
}

/* Returns the time for which the oldest request in `queue` has waited, or -1 if it is empty. */
static gint64 get_longest_wait(const ScanQueue *queue, gint64 now)
{
    const GList *oldest = queue->profiles.head;
    return oldest ? now - ((const Request *)oldest->data)->submit_time : -1;
}

/*
 * Returns the next request for an idle worker, or `nullptr`. A slow scan has priority only if
 * another worker remains for new scans.
 */
static Request *pop_next_request(Pool *pool)
{
    gint64 now = g_get_monotonic_time();
    ScanQueue *slow_queue = &pool->slow_scans;
    if (get_longest_wait(&pool->ocr_scans, now) > get_longest_wait(slow_queue, now) &&
        find_idle_worker(pool, true))
        slow_queue = &pool->ocr_scans;
    if (slow_queue->profiles.length > 0 && has_free_slow_slot(pool) &&
        (pool->new_scans.profiles.length == 0 || pool->worker_count > pool->slow_scan_count + 1)) {
        Request *request = (Request *)scan_queue_pop(slow_queue, &pool->slow_history);
        acquire_slow_slot(pool, request);
        return request;
    }
    bool should_reorder =
        now < pool->reorder_deadline && get_longest_wait(&pool->new_scans, now) >= REORDER_MIN_WAIT;
    return (Request *)scan_queue_pop(&pool->new_scans,
                                     should_reorder ? &pool->slow_history : nullptr);
}

/* Removes and returns an idle worker that can serve `request`, or returns `nullptr`. */
static Worker *take_idle_worker(Pool *pool, const Request *request)
{
    Worker *worker = find_idle_worker(pool, request->runs_ocr);
    g_queue_remove(&pool->idle_workers, worker);
    return worker;
}

/*
 * Assigns a queued request to an idle worker, if both exist, and releases `pool->lock`. This thread
 * sends the message, so that the worker need not wait for the request's thread to wake.
 */
static void dispatch_and_unlock(Pool *pool)
{
    Request *next = pool->idle_workers.length > 0 ? pop_next_request(pool) : nullptr;
    Worker *worker = next ? take_idle_worker(pool, next) : nullptr;
    request_spares_if_needed(pool);
    pthread_mutex_unlock(&pool->lock);
    if (next) {
        send_request(pool, worker, next);
        sem_post(&next->dispatched);
    }
}

static void release_worker(Pool *pool, Worker *worker, bool frees_slow_slot)
{
    pthread_mutex_lock(&pool->lock);
    pool->slow_scan_count -= frees_slow_slot;
    if (worker->policy != pool->policy)
        remove_worker(pool, worker, RETIRE_IDLE);
    else
        g_queue_push_head(&pool->idle_workers, worker);
    dispatch_and_unlock(pool);
}

static void retire_worker(Pool *pool, Worker *worker, bool frees_slow_slot, RetireCause cause)
{
    pthread_mutex_lock(&pool->lock);
    pool->slow_scan_count -= frees_slow_slot;
    remove_worker(pool, worker, cause);
    dispatch_and_unlock(pool);
}

/* Removes `request` from `queue`. Returns `false` if it has already been assigned a worker. */
[[nodiscard]] static bool cancel_request(Pool *pool, ScanQueue *queue, const Request *request)
{
    pthread_mutex_lock(&pool->lock);
    bool was_waiting = g_queue_remove(&queue->profiles, request);
    pthread_mutex_unlock(&pool->lock);
    return was_waiting;
}

/*
 * Waits for a worker and sends it the message. Returns `false` if `start_deadline` expires first.
 */
[[nodiscard]] static bool submit_request(Pool *pool, Request *request)
{
    const ScanJob *job = request->job;
    ScanQueue *queue = request->runs_ocr ? &pool->ocr_scans
                       : job->is_slow    ? &pool->slow_scans
                                         : &pool->new_scans;
    sem_init(&request->dispatched, 0, 0);
    pthread_mutex_lock(&pool->lock);
    Worker *idle_worker =
        !job->is_slow || has_free_slow_slot(pool) ? take_idle_worker(pool, request) : nullptr;
    if (!idle_worker)
        g_queue_push_tail(&queue->profiles, request);
    else if (job->is_slow)
        acquire_slow_slot(pool, request);
    request_spares_if_needed(pool);
    pthread_mutex_unlock(&pool->lock);
    if (idle_worker)
        send_request(pool, idle_worker, request);
    else if (TEMP_FAILURE_RETRY(sem_timedwait(&request->dispatched, &job->start_deadline)) != 0 &&
             !cancel_request(pool, queue, request))
        TEMP_FAILURE_RETRY(sem_wait(&request->dispatched));
    sem_destroy(&request->dispatched);
    return request->worker != nullptr;
}

void pool_add_worker(Pool *pool, GPid pid, int channel, bool is_spare)
{
    pthread_mutex_lock(&pool->lock);
    prune_idle_workers(pool);
    pool->worker_count++;
    pthread_mutex_unlock(&pool->lock);

    const size_t size = SPOOL_MEMORY_LIMIT;
    int buffer_fd = channel_create_shared_memory("window", nullptr, size, nullptr);
    Worker *worker = g_new(Worker, 1);
    worker->pid = pid;
    if (clock_getcpuclockid(pid, &worker->cpu_clock) != 0)
        worker->cpu_clock = CLOCK_MONOTONIC;
    worker->channel = channel;
    worker->is_spare = is_spare;
    worker->link_blocks_version = 0;
    worker->policy = pool_ref_policy(pool);
    worker->shared_buffer = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, buffer_fd, 0);
    if (worker->shared_buffer != MAP_FAILED && channel_send(channel, &size, sizeof size, buffer_fd))
        release_worker(pool, worker, false);
    else
        retire_worker(pool, worker, false, RETIRE_IDLE);
    channel_close(&buffer_fd);
}

static void add_to_slow_history(Pool *pool, ScanJob *job)
{
    if (job->is_in_history)
        return;
    job->is_in_history = true;
    pthread_mutex_lock(&pool->lock);
    slow_history_add(&pool->slow_history, &job->profile);
    pool->reorder_deadline = g_get_monotonic_time() + REORDER_PERIOD;
    pthread_mutex_unlock(&pool->lock);
}

/*
 * Marks a scan that exceeded TIME_SLICE as slow, and acquires a slow slot if one is free. Returns
 * `false` if the scan must be preempted.
 */
static bool try_continue_slow_scan(Pool *pool, Request *request)
{
    request->job->is_slow = true;
    pthread_mutex_lock(&pool->lock);
    if (has_free_slow_slot(pool))
        acquire_slow_slot(pool, request);
    request_spares_if_needed(pool);
    bool can_continue = request->has_slow_slot || pool->new_scans.profiles.length == 0;
    pthread_mutex_unlock(&pool->lock);
    return can_continue;
}

typedef enum {
    WAIT_RECEIVED, /* The worker responded or closed its channel. */
    WAIT_TIMED_OUT,
    WAIT_PREEMPTED,
} WaitResult;

/* For WAIT_RECEIVED, `*length` and errno are the result of channel_receive(). */
static WaitResult wait_for_response(Pool *pool, Request *request, int timeout_milliseconds,
                                    gssize *length)
{
    Worker *worker = request->worker;
    gint64 deadline = g_get_monotonic_time() + timeout_milliseconds * G_TIME_SPAN_MILLISECOND;
    for (int remaining = timeout_milliseconds; remaining > 0;
         remaining = (deadline - g_get_monotonic_time()) / G_TIME_SPAN_MILLISECOND) {
        int interval =
            request->has_slow_slot ? remaining : MIN(remaining, SLICE_CHECK_MILLISECONDS);
        if (channel_wait_readable(worker->channel, interval)) {
            *length = channel_receive(worker->channel, worker->response, sizeof worker->response,
                                      nullptr);
            return WAIT_RECEIVED;
        }
        gint64 cpu_time = get_cpu_time(worker) - request->start_cpu_time;
        if (cpu_time >= HISTORY_MIN_CPU_TIME)
            add_to_slow_history(pool, request->job);
        if (cpu_time >= TIME_SLICE && !request->has_slow_slot &&
            !try_continue_slow_scan(pool, request))
            return WAIT_PREEMPTED;
    }
    return WAIT_TIMED_OUT;
}

static ScanSummary *report_spool_failure(const char *cause)
{
    log_event(LOG_ERR, "spool-failed", "%s", cause);
    return scan_summary_new_unscanned(SCAN_FAILURE_OVERLOAD,
                                      milter_reason_codes[REASON_SPOOL_FAILED],
                                      "The message could not be spooled");
}

static bool is_ocr_needed(const Pool *pool, const Request *request, OcrNeed need,
                          const ScanSummary *summary)
{
    const Envelope *envelope = request->job->envelope;
    if (need != OCR_NEEDED_FOR_CREDIT)
        return need == OCR_NEEDED;
    return envelope && summary->facts &&
           pool->callbacks.may_get_credit(request->worker->policy, envelope, summary->facts);
}

/*
 * Returns the scan's summary, or `nullptr` if the scan was preempted or needs OCR, or the worker
 * exited before it received the request. Sets `*is_reusable` if the worker can scan another
 * message, and otherwise `*cause`.
 */
static ScanSummary *receive_summary(Pool *pool, Request *request, bool *is_reusable,
                                    RetireCause *cause)
{
    Worker *worker = request->worker;
    ScanJob *job = request->job;
    if (request->spool_errno) {
        *is_reusable = true;
        return report_spool_failure(g_strerror(request->spool_errno));
    }
    *cause = RETIRE_IDLE;
    if (!request->is_sent)
        return nullptr;

    int timeout = job->timeout_milliseconds ? job->timeout_milliseconds
                                            : policy_get_settings(worker->policy)->scan_timeout;
    gssize length = 0;
    WaitResult result = wait_for_response(pool, request, timeout, &length);
    *cause = result == WAIT_PREEMPTED ? RETIRE_PREEMPTED : RETIRE_AFTER_SCAN;
    if (result == WAIT_PREEMPTED)
        return nullptr;
    if (result == WAIT_TIMED_OUT) {
        gint64 cpu_time = get_cpu_time(worker) - request->start_cpu_time;
        job->may_be_worker_fault = cpu_time < timeout * G_TIME_SPAN_MILLISECOND / 10;
        return scan_summary_new_unscanned(SCAN_FAILURE_ERROR,
                                          milter_reason_codes[REASON_SCAN_TIMEOUT],
                                          "The scan passed its deadline");
    }

    if (length < 0 && errno == ECONNRESET)
        return nullptr;
    const WorkerResponseHeader *header = (const WorkerResponseHeader *)worker->response;
    ScanSummary *summary = length > (gssize)sizeof *header
                               ? scan_summary_unpack(header + 1, length - sizeof *header)
                               : nullptr;
    if (!summary) {
        job->may_be_worker_fault = true;
        return scan_summary_new_unscanned(SCAN_FAILURE_ERROR,
                                          milter_reason_codes[REASON_SCAN_CRASH],
                                          "The scanner died or ran out of memory");
    }
    *is_reusable = !header->needs_restart;
    request->needs_ocr =
        !request->runs_ocr && is_ocr_needed(pool, request, header->ocr_need, summary);
    if (request->needs_ocr)
        g_clear_pointer(&summary, scan_summary_free);
    return summary;
}

ScanSummary *pool_scan(Pool *pool, ScanJob *job, Policy **policy)
{
    job->may_be_worker_fault = false;
    if (job->message->error)
        return report_spool_failure(job->message->error->message);

    ScanSummary *summary = nullptr;
    for (bool runs_ocr = false; !summary;) {
        Request request = {.profile = job->profile,
                           .job = job,
                           .submit_time = g_get_monotonic_time(),
                           .runs_ocr = runs_ocr};
        if (g_get_real_time() / G_USEC_PER_SEC > job->start_deadline.tv_sec ||
            !submit_request(pool, &request))
            return scan_summary_new_unscanned(SCAN_FAILURE_OVERLOAD,
                                              milter_reason_codes[REASON_SCAN_BUSY],
                                              "No scanner became free in time");
        policy_unref(*policy);
        *policy = policy_ref(request.worker->policy);
        bool is_reusable = false;
        RetireCause cause = RETIRE_IDLE;
        summary = receive_summary(pool, &request, &is_reusable, &cause);
        if (is_reusable)
            release_worker(pool, request.worker, request.has_slow_slot);
        else
            retire_worker(pool, request.worker, request.has_slow_slot, cause);
        if (request.needs_ocr) {
            runs_ocr = job->is_slow = true;
            add_to_slow_history(pool, job);
        }
    }
    if (!summary->has_score && summary->failure == SCAN_FAILURE_ERROR) {
        job->is_slow = true;
        add_to_slow_history(pool, job);
    }
    return summary;
}
