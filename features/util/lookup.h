/* A hash table from 64-bit keys to 32-bit values that is read directly from a mapped file. */
#pragma once

#include <glib.h>

/* An open-addressing slot. The key is split in two so that the slot packs into 12 bytes. */
typedef struct {
    guint32 key_high;
    guint32 key_low;
    guint32 value; /* 0 marks an empty slot. */
} LookupSlot;

typedef struct {
    const LookupSlot *slots;
    size_t count;
} LookupTable;

/* Returns the value stored for `key`, or 0. Terminates even if the table is corrupt. */
guint32 lookup_find(const LookupTable *lookup, guint64 key);

/* Prefetches the slots that lookup_find() will read for `key`, so that cache misses overlap. */
void lookup_prefetch(const LookupTable *lookup, guint64 key);

/* Returns the slot array for `count` distinct `keys` and their nonzero `values`. */
GBytes *lookup_build(const guint64 *keys, const guint32 *values, size_t count);

LookupTable lookup_from_bytes(GBytes *slots);
