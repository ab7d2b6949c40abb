/* Scopes, input slices and the deadline of a work budget. */
#include "features/util/work.h"

#include "base/sanitizer.h"

#include <time.h>

constexpr int CHUNK_BYTES = 4096;
constexpr int MIN_SLICE_BYTES = 2 * CHUNK_BYTES;
/*
 * The cost of this many bytes is estimated, not measured: measuring would slow down typical
 * messages, and the worst case is about 50 ms.
 */
constexpr int UNMEASURED_BYTES = 256 * 1024;
constexpr int TYPICAL_BYTE_COST = 4;
/* A sanitizer slows every scan, which must not change its result. */
constexpr int DEADLINE_SCALE = IS_SANITIZED_BUILD ? 4 : 1;

WorkScope work_begin_scope(WorkBudget *work, gint64 max_work)
{
    WorkScope outer = {work->limit, work->is_exceeded};
    work->limit = MIN(work->limit, work->used + max_work);
    work->is_exceeded = false;
    return outer;
}

bool work_end_scope(WorkBudget *work, WorkScope outer)
{
    bool is_exceeded = work->is_exceeded;
    work->limit = outer.limit;
    work->is_exceeded |= outer.is_exceeded;
    return is_exceeded;
}

/* Returns the size of the longest run of chunks, from one end, that costs at most `max_cost`. */
static size_t measure_slice(Bytes bytes, bool from_end, WorkCostFunction *get_cost, size_t max_cost,
                            size_t *cost)
{
    size_t size = 0;
    for (*cost = 0; size < bytes.size;) {
        size_t length = MIN(CHUNK_BYTES, bytes.size - size);
        size_t offset = from_end ? bytes.size - size - length : size;
        size_t chunk_cost = get_cost((Bytes){bytes.data + offset, length});
        if (*cost + chunk_cost > max_cost)
            break;
        *cost += chunk_cost;
        size += length;
    }
    return size;
}

WorkSlices work_reserve_slices(WorkBudget *work, Bytes bytes, WorkCostFunction *get_cost,
                               size_t max_size)
{
    size_t max_cost = (size_t)work_get_remaining(work) / 2;
    size_t cost = TYPICAL_BYTE_COST * bytes.size;
    work->sliced_bytes += bytes.size;
    if (bytes.size <= MAX(max_size, 2 * MIN_SLICE_BYTES) &&
        ((work->sliced_bytes <= UNMEASURED_BYTES && cost <= max_cost) ||
         measure_slice(bytes, false, get_cost, max_cost, &cost) == bytes.size)) {
        work_charge(work, cost);
        return (WorkSlices){bytes, bytes_skip(bytes, bytes.size), false};
    }
    work->is_exceeded = true;
    size_t max_slice = MIN(bytes.size / 2, MAX(max_size / 16, MIN_SLICE_BYTES));
    Bytes head = bytes_get_prefix(bytes, max_slice & ~(size_t)3);
    head.size = measure_slice(head, false, get_cost, max_cost / 8, &cost);
    work_charge(work, cost);
    Bytes tail = bytes_skip(bytes, bytes.size - max_slice);
    size_t tail_size = measure_slice(tail, true, get_cost, max_cost / 8, &cost);
    work_charge(work, cost);
    return (WorkSlices){head, bytes_skip(bytes, (bytes.size - tail_size + 3) & ~(size_t)3), true};
}

static gint64 get_thread_time(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000 * WORK_MILLISECOND + now.tv_nsec;
}

void work_set_deadline(WorkBudget *work, gint64 max_work)
{
    work->deadline = get_thread_time() + DEADLINE_SCALE * (max_work - work->used);
}

bool work_poll_deadline(WorkBudget *work, size_t input_size)
{
    if (!work->deadline || (work->unpolled_bytes += input_size) < WORK_POLL_INTERVAL_BYTES)
        return true;
    if (get_thread_time() < work->deadline) {
        work->unpolled_bytes = 0;
        return true;
    }
    work->used = G_MAXINT64 / 2;
    return false;
}
