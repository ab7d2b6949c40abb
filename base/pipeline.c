/* Processes a stream of items in several threads, and finishes them in input order. */
#include "base/pipeline.h"

#include "base/error.h"

constexpr int MAX_THREADS = 64;

/* These limits let the other threads continue while one thread processes a slow item. */
constexpr int MAX_ITEMS_PER_THREAD = 128;
constexpr int MAX_BYTES_PER_THREAD = 16 << 20;

/*
 * Above this many queued items per thread, the calling thread also processes items. A longer queue
 * would only allocate more memory.
 */
constexpr int MAX_QUEUED_PER_THREAD = 8;

typedef struct {
    gpointer item; /* A nullptr item is the sentinel that stops a worker thread. */
    size_t size;
    bool is_done; /* Protected by `Pipeline.mutex`. */
} Slot;

/*
 * The calling thread processes queued items too, which GThreadPool cannot do. With a pool and a
 * caller that only waits, `scan -j 2` had 16 times the context switches and used 7% more CPU time.
 */
struct Pipeline {
    PipelineSettings settings;
    GPtrArray *threads; /* Worker threads, excluding the calling thread. */
    gint started_thread_count;
    GAsyncQueue *work_queue; /* Slots that no thread has started to process. */
    GQueue unfinished;       /* Slots that have not been finished, oldest first. */
    size_t unfinished_bytes;
    GMutex mutex;
    GCond slot_done;
};

guint pipeline_resolve_thread_count(int requested_count, GError **error)
{
    if (requested_count < 0)
        return error_set(error, EX_USAGE, "-j: thread count %d is negative", requested_count);
    return MIN(requested_count ? (guint)requested_count : g_get_num_processors(), MAX_THREADS);
}

static void process_slot(Pipeline *pipeline, Slot *slot, guint thread_index)
{
    pipeline->settings.process_item(slot->item, thread_index, pipeline->settings.data);
    g_mutex_lock(&pipeline->mutex);
    slot->is_done = true;
    g_cond_signal(&pipeline->slot_done);
    g_mutex_unlock(&pipeline->mutex);
}

static gpointer run_thread(gpointer data)
{
    Pipeline *pipeline = data;
    guint thread_index = g_atomic_int_add(&pipeline->started_thread_count, 1) + 1;
    for (Slot *slot; (slot = g_async_queue_pop(pipeline->work_queue))->item;)
        process_slot(pipeline, slot, thread_index);
    return nullptr;
}

/* Processes one queued item in the calling thread. Returns false if the queue is empty. */
static bool process_queued_item(Pipeline *pipeline)
{
    Slot *slot = g_async_queue_try_pop(pipeline->work_queue);
    if (slot)
        process_slot(pipeline, slot, 0);
    return slot != nullptr;
}

Pipeline *pipeline_new(const PipelineSettings *settings)
{
    Pipeline *pipeline = g_new0(Pipeline, 1);
    pipeline->settings = *settings;
    pipeline->threads = g_ptr_array_new();
    pipeline->work_queue = g_async_queue_new();
    g_mutex_init(&pipeline->mutex);
    g_cond_init(&pipeline->slot_done);
    for (guint i = 1; i < settings->thread_count; i++)
        g_ptr_array_add(pipeline->threads, g_thread_new("pipeline", run_thread, pipeline));
    return pipeline;
}

static bool is_slot_done(Pipeline *pipeline, const Slot *slot, bool should_wait)
{
    g_mutex_lock(&pipeline->mutex);
    while (should_wait && !slot->is_done)
        g_cond_wait(&pipeline->slot_done, &pipeline->mutex);
    bool done = slot->is_done;
    g_mutex_unlock(&pipeline->mutex);
    return done;
}

/*
 * Finishes the oldest item. Returns false if there is none, or if it is not processed yet and
 * `should_wait` is false.
 */
static bool finish_oldest_item(Pipeline *pipeline, bool should_wait)
{
    Slot *slot = g_queue_peek_head(&pipeline->unfinished);
    if (!slot)
        return false;
    while (should_wait && !is_slot_done(pipeline, slot, false) && process_queued_item(pipeline))
        continue;
    if (!is_slot_done(pipeline, slot, should_wait))
        return false;

    pipeline->settings.finish_item(slot->item, pipeline->settings.data);
    pipeline->unfinished_bytes -= slot->size;
    g_free(g_queue_pop_head(&pipeline->unfinished));
    return true;
}

static bool is_full(const Pipeline *pipeline)
{
    size_t thread_count = pipeline->settings.thread_count;
    return pipeline->unfinished.length > thread_count * MAX_ITEMS_PER_THREAD ||
           pipeline->unfinished_bytes > thread_count * MAX_BYTES_PER_THREAD;
}

void pipeline_push(Pipeline *pipeline, gpointer item, size_t size)
{
    if (pipeline->threads->len == 0) {
        pipeline->settings.process_item(item, 0, pipeline->settings.data);
        pipeline->settings.finish_item(item, pipeline->settings.data);
        return;
    }
    Slot *slot = g_new(Slot, 1);
    *slot = (Slot){.item = item, .size = size};
    g_queue_push_tail(&pipeline->unfinished, slot);
    pipeline->unfinished_bytes += size;
    g_async_queue_push(pipeline->work_queue, slot);
    if (g_async_queue_length(pipeline->work_queue) >
        MAX_QUEUED_PER_THREAD * (int)pipeline->settings.thread_count)
        process_queued_item(pipeline);
    while (finish_oldest_item(pipeline, is_full(pipeline)))
        continue;
}

void pipeline_free(Pipeline *pipeline)
{
    while (finish_oldest_item(pipeline, true))
        continue;
    Slot sentinel = {0};
    for (guint i = 0; i < pipeline->threads->len; i++)
        g_async_queue_push(pipeline->work_queue, &sentinel);
    for (guint i = 0; i < pipeline->threads->len; i++)
        g_thread_join(pipeline->threads->pdata[i]);

    g_ptr_array_unref(pipeline->threads);
    g_async_queue_unref(pipeline->work_queue);
    g_mutex_clear(&pipeline->mutex);
    g_cond_clear(&pipeline->slot_done);
    g_free(pipeline);
}
