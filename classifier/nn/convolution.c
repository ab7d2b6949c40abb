/* Layers that rearrange, pool and scale rows: the parts of convolutions and of CBAM. */
#include "classifier/nn/convolution.h"

#include "classifier/nn/kernel.h"

#include <string.h>

static Tensor *record_zero_tensor(Graph *graph, Tensor fields)
{
    Tensor *out = graph_record_tensor(graph, fields);
    memset(out->values, 0, tensor_get_size(out) * sizeof(float));
    return out;
}

Tensor *layer_gather_rows(Graph *graph, Tensor *input, const guint *indices, guint row_count,
                          guint group_size)
{
    size_t columns = input->columns;
    Tensor *out = record_zero_tensor(graph, (Tensor){.rows = row_count,
                                                     .columns = group_size * columns,
                                                     .layer = LAYER_GATHER,
                                                     .first = input,
                                                     .saved = indices});
    for (size_t i = 0; i < (size_t)row_count * group_size; i++)
        if (indices[i] != GATHER_PADDING)
            memcpy(out->values + i * columns, input->values + indices[i] * columns,
                   columns * sizeof(float));
    return out;
}

Tensor *layer_extract_windows(Graph *graph, Tensor *steps, const Sequences *sequences, guint radius)
{
    guint window_size = 2 * radius + 1;
    guint *indices = graph_allocate(graph, (size_t)steps->rows * window_size * sizeof *indices);
    guint *next_index = indices;
    for (guint i = 0; i < sequences->count; i++) {
        guint start = sequences->starts[i], end = sequences->starts[i + 1];
        for (guint row = start; row < end; row++)
            for (guint padded_row = row; padded_row < row + window_size; padded_row++)
                *next_index++ = padded_row >= start + radius && padded_row < end + radius
                                    ? padded_row - radius
                                    : GATHER_PADDING;
    }
    return layer_gather_rows(graph, steps, indices, steps->rows, window_size);
}

Tensor *layer_broadcast_rows(Graph *graph, Tensor *input, const Sequences *sequences)
{
    guint *indices = graph_allocate(graph, sequences_get_row_count(sequences) * sizeof *indices);
    for (guint i = 0; i < sequences->count; i++)
        for (guint row = sequences->starts[i]; row < sequences->starts[i + 1]; row++)
            indices[row] = i;
    return layer_gather_rows(graph, input, indices, sequences_get_row_count(sequences), 1);
}

Tensor *layer_reshape(Graph *graph, Tensor *input, guint columns)
{
    Tensor *out = graph_record_tensor(graph, (Tensor){.rows = tensor_get_size(input) / columns,
                                                      .columns = columns,
                                                      .layer = LAYER_RESHAPE,
                                                      .first = input});
    memcpy(out->values, input->values, tensor_get_size(out) * sizeof(float));
    return out;
}

Tensor *layer_apply_mean_pooling(Graph *graph, Tensor *steps, const Sequences *sequences)
{
    size_t columns = steps->columns;
    Tensor *out = record_zero_tensor(graph, (Tensor){.rows = sequences->count,
                                                     .columns = columns,
                                                     .layer = LAYER_MEAN_POOLING,
                                                     .first = steps,
                                                     .saved = sequences});
    for (guint i = 0; i < sequences->count; i++) {
        guint start = sequences->starts[i], end = sequences->starts[i + 1];
        for (guint row = start; row < end; row++)
            kernel_add_scaled(out->values + i * columns, steps->values + row * columns,
                              1.0F / (end - start), columns);
    }
    return out;
}

VECTORISED static void compute_mean_and_max(float *restrict out, const float *restrict values,
                                            size_t count)
{
    float sum = 0, maximum = values[0];
#pragma omp simd reduction(+ : sum) reduction(max : maximum)
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
        maximum = values[i] > maximum ? values[i] : maximum;
    }
    out[0] = sum / count;
    out[1] = maximum;
}

Tensor *layer_pool_channels(Graph *graph, Tensor *input)
{
    Tensor *out = graph_record_tensor(graph, (Tensor){.rows = input->rows,
                                                      .columns = 2,
                                                      .layer = LAYER_CHANNEL_POOLING,
                                                      .first = input});
    for (size_t row = 0; row < out->rows; row++)
        compute_mean_and_max(out->values + 2 * row, input->values + row * input->columns,
                             input->columns);
    return out;
}

Tensor *layer_scale_rows(Graph *graph, Tensor *input, Tensor *factors)
{
    Tensor *out = graph_record_tensor_like(graph, LAYER_SCALE, input, factors);
    memset(out->values, 0, tensor_get_size(out) * sizeof(float));
    for (size_t row = 0, offset = 0; row < out->rows; row++, offset += out->columns)
        kernel_add_scaled(out->values + offset, input->values + offset, factors->values[row],
                          out->columns);
    return out;
}

Tensor *layer_apply_tanh(Graph *graph, Tensor *input)
{
    Tensor *out = graph_record_tensor_like(graph, LAYER_TANH, input, nullptr);
    size_t size = tensor_get_size(out);
#pragma omp simd
    for (size_t i = 0; i < size; i++)
        out->values[i] = kernel_compute_tanh(input->values[i]);
    return out;
}

Sequences *sequences_allocate_uniform(Graph *graph, guint count, guint length)
{
    Sequences *sequences = graph_allocate(graph, sizeof *sequences);
    *sequences = (Sequences){count, graph_allocate(graph, (count + 1) * sizeof(guint)),
                             graph_allocate(graph, (size_t)count * length * sizeof(NetworkInput))};
    for (guint i = 0; i <= count; i++)
        sequences->starts[i] = i * length;
    return sequences;
}
