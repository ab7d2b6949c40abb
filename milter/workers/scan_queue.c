/* Schedules the scans that are waiting for a worker. */
#include "milter/workers/scan_queue.h"

void slow_history_add(SlowHistory *history, const ScanProfile *profile)
{
    history->profiles[history->count++ % SLOW_HISTORY_LENGTH] = *profile;
}

/* Counts the fields of `profile` that match each `history` entry. Sizes match within 12.5%. */
static guint compute_similarity(const SlowHistory *history, const ScanProfile *profile)
{
    guint similarity = 0;
    for (guint i = 0; i < MIN(history->count, SLOW_HISTORY_LENGTH); i++) {
        const ScanProfile *slow = &history->profiles[i];
        size_t larger = MAX(slow->size, profile->size);
        similarity += (slow->client_hash == profile->client_hash) +
                      (slow->sender_hash == profile->sender_hash) +
                      (larger - MIN(slow->size, profile->size) <= larger / 8);
    }
    return similarity;
}

/* Returns the least similar entry; on a tie, the newest if `prefers_newest`, else the oldest. */
static GList *find_least_similar(const ScanQueue *queue, const SlowHistory *history,
                                 bool prefers_newest)
{
    GList *best = nullptr;
    guint min_similarity = G_MAXUINT;
    for (GList *link = prefers_newest ? queue->profiles.tail : queue->profiles.head;
         link && min_similarity > 0; link = prefers_newest ? link->prev : link->next) {
        guint similarity = compute_similarity(history, link->data);
        if (similarity < min_similarity) {
            min_similarity = similarity;
            best = link;
        }
    }
    return best;
}

ScanProfile *scan_queue_pop(ScanQueue *queue, const SlowHistory *history)
{
    if (!history || queue->profiles.length == 0 ||
        ++queue->pop_count % SCAN_QUEUE_FIFO_INTERVAL == 0)
        return g_queue_pop_head(&queue->profiles);
    /*
     * Tie-breaking alternates, so that a message queued after many identical profiles is not
     * delayed.
     */
    GList *link = find_least_similar(queue, history, queue->pop_count % 2);
    ScanProfile *profile = link->data;
    g_queue_delete_link(&queue->profiles, link);
    return profile;
}
