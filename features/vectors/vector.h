/* Sparse and dense input vectors of the networks. */
#pragma once

#include <glib.h>

typedef struct {
    guint32 index;
    float value;
} Entry;

/* One example: a sparse vector (an index may repeat), a dense one, or both. */
typedef struct {
    const Entry *entries;
    guint count;
    const float *dense;
} NetworkInput;

/* In a sequence, each step is a sparse vector of its own, and this entry follows it. */
#define STEP_END ((Entry){0, 0})

/* Grows an array of Entry by `count` and returns the first new one. */
static inline Entry *entries_grow(GArray *entries, size_t count)
{
    guint start = entries->len;
    g_array_set_size(entries, start + count);
    return &g_array_index(entries, Entry, start);
}

/*
 * Sets the `entries` pointer of each of `inputs` to its consecutive slice of `entries`. Each
 * input's `count` must be set.
 */
static inline void inputs_set_entry_pointers(NetworkInput *inputs, size_t count,
                                             const GArray *entries)
{
    for (size_t i = 0, start = 0; i < count; start += inputs[i++].count)
        inputs[i].entries = inputs[i].count ? &g_array_index(entries, Entry, start) : nullptr;
}
