/* Transforms dense features to their ranks within each column, so all columns have one scale. */
#pragma once

#include "trainer/nn/fit.h"

typedef struct RankTransform RankTransform;

/* Computes the quantiles of the `width` dense features of `dataset`. NaN (missing) ranks lowest. */
RankTransform *rank_transform_new(const Dataset *dataset, guint width);
void rank_transform_free(RankTransform *transform);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RankTransform, rank_transform_free)

/*
 * Encodes `values` as ranks in [-1, 1]. Ties are broken with `tie_breaker`, or get their mean rank
 * if it is nullptr.
 */
void rank_transform_encode(const RankTransform *transform, const float *values, GRand *tie_breaker,
                           float *out);

/* Inverts rank_transform_encode(). Every decoded value occurs in the original dataset. */
void rank_transform_decode(const RankTransform *transform, const float *encoded, float *values);

/* Returns a copy of `dataset` with its dense features encoded by their ranks in it. */
Dataset *rank_transform_encode_dataset(const Dataset *dataset, guint width);

/* Sorts `values` in ascending order. No value may be NaN. */
void rank_transform_sort_floats(float *values, size_t count);
