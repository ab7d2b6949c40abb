/*
 * Schedules the scans that are waiting for a worker.
 *
 * The order is FIFO until slow scans occur. Then the scan least similar to the recent slow scans
 * has priority, so that a burst of slow messages delays other mail by only a few scans. The caller
 * serialises all calls.
 */
#pragma once

#include <glib.h>

constexpr guint SLOW_HISTORY_LENGTH = 8;

/* One pop in this many returns the oldest scan regardless of similarity, to prevent starvation. */
constexpr int SCAN_QUEUE_FIFO_INTERVAL = 32;

/* The attributes of a message that are available before parsing. */
typedef struct {
    guint client_hash;
    guint sender_hash;
    size_t size;
} ScanProfile;

/* A ring buffer of the most recent slow scans. It must be zero-initialised. */
typedef struct {
    ScanProfile profiles[SLOW_HISTORY_LENGTH];
    guint64 count;
} SlowHistory;

/* A queue of scans. It must be zero-initialised. */
typedef struct {
    GQueue profiles; /* ScanProfile pointers, oldest first. */
    guint pop_count;
} ScanQueue;

void slow_history_add(SlowHistory *history, const ScanProfile *profile);

/*
 * Removes and returns the next entry (the oldest if `history` is `nullptr`), or `nullptr` if
 * `queue` is empty.
 */
ScanProfile *scan_queue_pop(ScanQueue *queue, const SlowHistory *history);
