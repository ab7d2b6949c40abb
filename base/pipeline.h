/* Processes a stream of items in several threads, and finishes them in input order. */
#pragma once

#include <glib.h>

typedef struct {
    guint thread_count; /* Number of threads, including the calling thread. */
    /* `thread` is less than `thread_count`, and is unique among concurrent calls. */
    void (*process_item)(gpointer item, guint thread, gpointer data);
    /* Runs in the calling thread, and takes ownership of `item`. */
    void (*finish_item)(gpointer item, gpointer data);
    gpointer data;
} PipelineSettings;

/*
 * Returns the thread count for `-j requested_count`, where 0 is one thread per core. Returns 0 and
 * sets `error` if `requested_count` is negative.
 */
[[nodiscard]] guint pipeline_resolve_thread_count(int requested_count, GError **error);

typedef struct Pipeline Pipeline;

Pipeline *pipeline_new(const PipelineSettings *settings);

/*
 * Queues `item`, which uses `size` bytes. Blocks while the unfinished items exceed the count or
 * size limit.
 */
void pipeline_push(Pipeline *pipeline, gpointer item, size_t size);

/* Finishes all remaining items, then frees `pipeline`. */
void pipeline_free(Pipeline *pipeline);
