/* Finds five adjacent dark and light runs in a row, of which the centre one may be the longest. */
#pragma once

#include "features/image/gray_image.h"

constexpr int RUN_COUNT = 5;

typedef struct {
    int runs[RUN_COUNT]; /* Lengths in pixels, from left to right. */
    int centre_start;    /* The first column of the centre run. */
    int y;
} RunPattern;

typedef struct RowRuns RowRuns;

/* Starts a search of the rows of `image` whose index is a multiple of `row_stride`. */
RowRuns *row_runs_new(const GrayImage *image, int row_stride);

void row_runs_free(RowRuns *search);

/*
 * Stores the next pattern, in row-major order, or returns false. Every pattern whose centre run has
 * at least 3 pixels and is longer than each other run is found, and so may be some others.
 */
[[nodiscard]] bool row_runs_find_next(RowRuns *search, RunPattern *pattern);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(RowRuns, row_runs_free)
