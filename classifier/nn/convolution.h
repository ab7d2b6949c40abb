/* Layers that rearrange, pool and scale rows: the parts of convolutions and of CBAM. */
#pragma once

#include "classifier/nn/sequence.h"

constexpr guint GATHER_PADDING = G_MAXUINT;

/*
 * Concatenates the input rows indices[i * group_size] to indices[(i + 1) * group_size - 1] into
 * output row i, with zeros for GATHER_PADDING. `indices` must remain valid during the pass.
 */
Tensor *layer_gather_rows(Graph *graph, Tensor *input, const guint *indices, guint row_count,
                          guint group_size);

/*
 * Concatenates each step with the `radius` steps on either side. A dense layer on the result is a
 * convolution.
 */
Tensor *layer_extract_windows(Graph *graph, Tensor *steps, const Sequences *sequences,
                              guint radius);

/* Copies each example's row of `input` to every step of that example. */
Tensor *layer_broadcast_rows(Graph *graph, Tensor *input, const Sequences *sequences);

/* Returns the values of `input` in rows of `columns` columns. */
Tensor *layer_reshape(Graph *graph, Tensor *input, guint columns);

/* Returns one row per example, which is the mean of its steps. */
Tensor *layer_apply_mean_pooling(Graph *graph, Tensor *steps, const Sequences *sequences);

/* Returns two columns: the mean and the maximum of each row of `input`. */
Tensor *layer_pool_channels(Graph *graph, Tensor *input);

/* Multiplies each row of `input` by its value in `factors`, which has one column. */
Tensor *layer_scale_rows(Graph *graph, Tensor *input, Tensor *factors);

Tensor *layer_apply_tanh(Graph *graph, Tensor *input);

/* Allocates `count` sequences of `length` uninitialised steps each. */
Sequences *sequences_allocate_uniform(Graph *graph, guint count, guint length);
