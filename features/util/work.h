/*
 * A deterministic budget of CPU work, so that every program gives a message the same verdict. One
 * unit is about a nanosecond on the machine of docs/measurements.md; bench/reading.py checks the
 * costs.
 */
#pragma once

#include "features/util/bytes.h"

constexpr gint64 WORK_MILLISECOND = 1000000;
/* Number of input bytes between clock reads in work_poll_deadline(). */
constexpr size_t WORK_POLL_INTERVAL_BYTES = (size_t)256 * 1024;

typedef struct {
    gint64 used;
    gint64 limit;
    bool is_exceeded;      /* Some input was skipped for lack of budget. */
    gint64 required_limit; /* The `limit` that the last failed work_reserve() needed. */
    gint64 deadline;       /* Thread CPU time in nanoseconds, or 0 for no deadline. */
    size_t unpolled_bytes;
    size_t sliced_bytes; /* Total size passed to work_reserve_slices(). */
} WorkBudget;

static inline gint64 work_get_remaining(const WorkBudget *work)
{
    return MAX(work->limit - work->used, 0);
}

/* Adds the `cost` of work that is already done. */
static inline void work_charge(WorkBudget *work, size_t cost)
{
    work->used += (gint64)cost;
}

/* Adds the `cost` of pending work. Returns false, with no charge, if it would exceed `limit`. */
[[nodiscard]] static inline bool work_reserve(WorkBudget *work, size_t cost)
{
    if (work->used + (gint64)cost > work->limit) {
        work->is_exceeded = true;
        work->required_limit = work->used + (gint64)cost;
        return false;
    }
    work_charge(work, cost);
    return true;
}

/* As work_reserve(), but never charges. */
[[nodiscard]] static inline bool work_has_capacity(WorkBudget *work, size_t cost)
{
    bool has_capacity = work_reserve(work, cost);
    work->used -= has_capacity ? (gint64)cost : 0;
    return has_capacity;
}

/* The state that work_end_scope() restores. */
typedef struct {
    gint64 limit;
    bool is_exceeded;
} WorkScope;

/* Allows at most `max_work` more units until work_end_scope(). */
WorkScope work_begin_scope(WorkBudget *work, gint64 max_work);

/* Returns whether input was skipped within the scope. */
bool work_end_scope(WorkBudget *work, WorkScope outer);

/* Returns the cost of processing `bytes`. The cost must be additive over slices. */
typedef size_t WorkCostFunction(Bytes bytes);

typedef struct {
    Bytes head;
    Bytes tail; /* Starts at a multiple of 4 bytes. Empty unless `is_truncated`. */
    bool is_truncated;
} WorkSlices;

/*
 * Reserves the cost of all `bytes` as `head`, if it is at most half of the remaining budget and
 * there are at most `max_size` bytes. Otherwise reserves a slice at each end, since padding
 * precedes or follows the content that it hides.
 */
WorkSlices work_reserve_slices(WorkBudget *work, Bytes bytes, WorkCostFunction *get_cost,
                               size_t max_size);

/* Sets `deadline` to the CPU time at which `max_work` units, including `used`, will have run. */
void work_set_deadline(WorkBudget *work, gint64 max_work);

/*
 * Bounds the CPU time of libraries whose cost is not predictable from the input size. Call it with
 * each `input_size` passed to such a library. After `deadline`, it exhausts the budget and returns
 * false.
 */
bool work_poll_deadline(WorkBudget *work, size_t input_size);
