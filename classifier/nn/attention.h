/* Transformer layers: layer normalisation and multi-head self-attention. */
#pragma once

#include "classifier/nn/sequence.h"

constexpr int ATTENTION_HEAD_WIDTH = 8;

constexpr float ATTENTION_SCALE = 0.35355339F; /* 1 / sqrt(ATTENTION_HEAD_WIDTH) */

/* Normalises each row to mean 0 and variance 1, and saves each row's scale factor. */
Tensor *layer_apply_normalisation(Graph *graph, Tensor *input);

/*
 * Applies multi-head self-attention within each sequence. A row of `projected` holds a step's
 * queries, then its keys, then its values, each a multiple of ATTENTION_HEAD_WIDTH wide.
 */
Tensor *layer_apply_attention(Graph *graph, Tensor *projected, const Sequences *sequences);

/* The state that the attention layer saves for the backward pass. */
typedef struct {
    const Sequences *sequences;
    float *weights; /* Indexed by sequence, head, query and key. */
} Attention;

/* One head of one sequence. Its queries start at `input_offset`, in rows of 3 * `width`. */
typedef struct {
    size_t input_offset;
    size_t output_offset; /* Offset in the layer's output, whose rows have `width` columns. */
    size_t width;
    size_t length;
    float *weights;
} AttentionHead;

typedef void AttentionVisitor(const Tensor *out, const AttentionHead *head);

void attention_visit_heads(const Tensor *out, AttentionVisitor *visit);

static inline float attention_compute_dot_product(const float *first, const float *second)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum) simdlen(4)
    for (size_t i = 0; i < ATTENTION_HEAD_WIDTH; i++)
        sum += first[i] * second[i];
    return sum;
}

static inline void attention_add_scaled(float *restrict out, const float *restrict values,
                                        float factor)
{
#pragma omp simd
    for (size_t i = 0; i < ATTENTION_HEAD_WIDTH; i++)
        out[i] += factor * values[i];
}
