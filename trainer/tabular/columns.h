/* Detects unusable columns of a feature table, and computes the bin edges of a column. */
#pragma once

#include "trainer/nn/fit.h"

typedef enum {
    COLUMN_USABLE,
    /* Constant in all rows, such as a count of "?" in host names. */
    COLUMN_INVALID,
    COLUMN_MISSING, /* Present in under 5% of the rows. */
    /* A constant plus a linear combination of the usable columns to its right. */
    COLUMN_REDUNDANT,
    COLUMN_STATE_COUNT,
} ColumnState;

extern const char *const column_state_names[COLUMN_STATE_COUNT];

/* Returns the state of each of the `width` dense features of `dataset`. NaN is a missing value. */
ColumnState *columns_classify(const Dataset *dataset, guint width);

/* Returns a copy of `dataset` with only the `count` dense features indexed by `columns`. */
Dataset *columns_select(const Dataset *dataset, const guint *columns, guint count);

/*
 * Returns a JSON array of 1 to `max_count` ascending values of `column`, including its minimum and
 * maximum.
 */
json_t *columns_compute_bin_edges(const Dataset *dataset, guint column, guint max_count);
