/* A parallel loop over all cores. */
#include "base/parallel.h"

typedef struct {
    ParallelJob job;
    gpointer data;
    size_t count;
    size_t started_count;
    size_t finished_count;
} Loop;

static GMutex lock;
static GCond state_changed;
static GQueue pending_loops = G_QUEUE_INIT; /* Loops with unstarted jobs, outermost first. */
static guint requested_thread_count;
static guint running_thread_count = 1;

void parallel_set_thread_count(guint thread_count)
{
    requested_thread_count = thread_count;
}

static guint get_thread_count(void)
{
    return requested_thread_count ? requested_thread_count : g_get_num_processors();
}

/* Runs the next job of `loop`. The caller holds `lock`, which is released while the job runs. */
static void run_next_job(Loop *loop)
{
    size_t index = loop->started_count++;
    if (loop->started_count == loop->count)
        g_queue_remove(&pending_loops, loop);
    g_mutex_unlock(&lock);
    loop->job(index, loop->data);
    g_mutex_lock(&lock);
    if (++loop->finished_count == loop->count)
        g_cond_broadcast(&state_changed);
}

static gpointer run_worker_thread([[maybe_unused]] gpointer unused)
{
    g_mutex_lock(&lock);
    for (;;) {
        Loop *loop = g_queue_peek_head(&pending_loops);
        if (loop)
            run_next_job(loop);
        else
            g_cond_wait(&state_changed, &lock);
    }
    return nullptr;
}

void parallel_for(size_t count, ParallelJob job, gpointer data)
{
    if (count == 0)
        return;
    Loop loop = {.job = job, .data = data, .count = count};
    g_mutex_lock(&lock);
    if (running_thread_count == 1)
        for (guint thread_count = get_thread_count(); running_thread_count < thread_count;
             running_thread_count++)
            g_thread_unref(g_thread_new("parallel", run_worker_thread, nullptr));
    g_queue_push_tail(&pending_loops, &loop);
    g_cond_broadcast(&state_changed);
    while (loop.started_count < count)
        run_next_job(&loop);
    while (loop.finished_count < count)
        g_cond_wait(&state_changed, &lock);
    g_mutex_unlock(&lock);
}
