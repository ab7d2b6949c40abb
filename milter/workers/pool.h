/*
 * The worker pool: tracks idle workers, queues requests and runs scans with a timeout.
 *
 * A scan that exceeds TIME_SLICE, or fails, is slow. At most `workers` slow scans run concurrently,
 * and a spare worker is started if they delay other mail. Any further scan that becomes slow while
 * others are queued is preempted, and restarts when a slow scan has finished.
 *
 * Only spare workers load the OCR engine, which is large and expensive to initialise. A scan that
 * needs OCR restarts as a slow scan on one of them, and up to `workers` are started on demand.
 */
#pragma once

#include "base/system/spool.h"
#include "milter/workers/generation.h"
#include "milter/workers/report_exchange.h"
#include "milter/workers/scan_queue.h"

#include <time.h>

/* A Pool is shared between threads and is never freed. */
typedef struct Pool Pool;

typedef enum {
    RETIRE_IDLE,       /* The worker exited while idle, or belongs to an old generation. */
    RETIRE_AFTER_SCAN, /* The worker crashed, timed out or exceeded MAX_GROWTH_KB. */
    RETIRE_PREEMPTED,
} RetireCause;

/* These callbacks may run on any thread. */
typedef struct {
    void (*retire_worker)(GPid worker, RetireCause cause);
    /* `total_count` increases with each call within a generation. */
    void (*request_spare_workers)(guint total_count);
    /* Returns whether the history could lower the score of the message with these `facts`. */
    bool (*may_get_credit)(const Policy *policy, const Envelope *envelope,
                           const MessageFacts *facts);
} PoolCallbacks;

typedef struct {
    const Spool *message;
    const AuthEvidence *evidence;
    const Envelope *envelope; /* nullptr if the history does not apply to the scan. */
    ScanProfile profile;
    MessageScope scope;
    size_t max_size;                /* 0 selects max_scan_size. */
    int timeout_milliseconds;       /* 0 selects scan_timeout. */
    struct timespec start_deadline; /* CLOCK_REALTIME deadline for acquiring a worker. */
    /* If it is set, the worker scans the original `original_index` of this report instead. */
    const ReportExchange *exchange;
    guint original_index;

    /* The remaining fields are set by pool_scan(). */
    bool is_slow;             /* Remains set, so that a retry is scheduled as slow. */
    bool is_in_history;       /* The job has already been added to the SlowHistory. */
    bool may_be_worker_fault; /* The worker crashed, or timed out with little CPU time. */
} ScanJob;

Pool *pool_new(PoolCallbacks callbacks);

/*
 * Takes ownership of `policy`. Workers added afterwards use it, and older workers are retired when
 * they become idle.
 */
void pool_set_policy(Pool *pool, Policy *policy);

/* Sets the text for feed_match_parse_blocks(), which each worker receives before its next scan. */
void pool_set_link_blocks(Pool *pool, const char *text);

/* Returns a new reference to the current policy. */
Policy *pool_ref_policy(Pool *pool);

/* Adds the worker `pid`, which has sent WORKER_READY, and takes ownership of `channel`. */
void pool_add_worker(Pool *pool, GPid pid, int channel, bool is_spare);

/*
 * Scans `job` and never returns `nullptr`: any failure yields an unscanned summary. Replaces
 * `*policy` with the worker's policy, so that the scan and the decision use the same generation.
 */
ScanSummary *pool_scan(Pool *pool, ScanJob *job, Policy **policy);
