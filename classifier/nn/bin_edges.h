/* Encodes a feature table's row as a sequence: one step per column, interpolated between edges. */
#pragma once

#include "classifier/nn/sequence.h"

#include <jansson.h>

constexpr int BIN_EDGES_MAX_COUNT = 64;

/* The ascending bin edges of one column. Each edge has an embedding, as does a missing value. */
typedef struct {
    guint column;
    guint
        first_embedding; /* Index of the missing value's embedding. Those of the edges follow it. */
    guint count;
    float values[BIN_EDGES_MAX_COUNT];
} BinEdges;

/*
 * Reads an array of bin edges for each of `width` columns; an unused column has an empty array.
 * `bin_edges` must have capacity for `width` elements. Returns the number of used columns, or 0
 * with `error` set if an array is invalid or no column is used.
 */
[[nodiscard]] guint bin_edges_read(const json_t *columns, guint width, BinEdges *bin_edges,
                                   GError **error);

/*
 * Encodes each value as a linear interpolation of the embeddings of the two adjacent edges. A value
 * outside the range is clamped to the first or last edge. In training, each value is encoded as
 * missing with probability `dropout`.
 */
const Sequences *bin_edges_encode_rows(const BinEdges *bin_edges, guint used_column_count,
                                       Graph *graph, const NetworkInput *inputs, guint count,
                                       float dropout);
