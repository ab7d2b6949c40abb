/* Finds a row of a constant table by its name, ignoring ASCII case. */
#pragma once

#include "features/util/bytes.h"

constexpr int NAME_INDEX_SLOTS = 1024;

typedef struct {
    const void *rows; /* Each row starts with a pointer to its lower-case name. */
    size_t row_size;
    guint8 row_count;
    gsize is_built;
    guint8 slots[NAME_INDEX_SLOTS];
    guint8 name_sizes[G_MAXUINT8]; /* Length of each row's name. */
    guint64 name_prefixes[G_MAXUINT8];
} NameIndex;

#define NAME_INDEX(table)                                                                          \
    {.rows = (table), .row_size = sizeof(table)[0], .row_count = G_N_ELEMENTS(table)}

/* Returns the index of the row called `name`, or -1. The first call builds `index`. Thread-safe. */
int name_index_find(NameIndex *index, Bytes name);
