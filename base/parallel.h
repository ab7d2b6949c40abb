/* A parallel loop over all cores. */
#pragma once

#include <glib.h>

typedef void (*ParallelJob)(size_t index, gpointer data);

/* Sets the thread count; the default, 0, is one thread per core. Call it before the first loop. */
void parallel_set_thread_count(guint thread_count);

/*
 * Calls `job` for each index in 0..count-1, in any order, and returns when all calls have finished.
 * Idle threads also run the jobs of nested loops. Results are independent of the thread count if
 * each job writes only the data for its own index.
 */
void parallel_for(size_t count, ParallelJob job, gpointer data);
