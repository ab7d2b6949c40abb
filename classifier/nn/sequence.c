/* Layers over sequences: the GRU, the LSTM and pooling. */
#include "classifier/nn/sequence.h"

#include "classifier/nn/blas.h"
#include "classifier/nn/kernel.h"

#include <string.h>

const Sequences *sequences_from_inputs(Graph *graph, const NetworkInput *inputs, guint count)
{
    size_t max_row_count = count;
    for (guint i = 0; i < count; i++)
        max_row_count += inputs[i].count;
    Sequences *sequences = graph_allocate(graph, sizeof *sequences);
    *sequences = (Sequences){count, graph_allocate(graph, (count + 1) * sizeof(guint)),
                             graph_allocate(graph, max_row_count * sizeof(NetworkInput))};
    guint row_count = 0;
    for (guint i = 0; i < count; i++) {
        sequences->starts[i] = row_count;
        NetworkInput input = inputs[i];
        for (guint entry_index = 0, start = 0; entry_index < input.count; entry_index++)
            if (input.entries[entry_index].value == 0) {
                sequences->steps[row_count++] =
                    (NetworkInput){.entries = input.entries + start, .count = entry_index - start};
                start = entry_index + 1;
            }
        if (row_count == sequences->starts[i])
            sequences->steps[row_count++] = (NetworkInput){0};
    }
    sequences->starts[count] = row_count;
    return sequences;
}

VECTORISED static void update_maxima(float *restrict maxima, const float *restrict values,
                                     size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        maxima[i] = values[i] > maxima[i] ? values[i] : maxima[i];
}

Tensor *layer_apply_max_pooling(Graph *graph, Tensor *steps, const Sequences *sequences)
{
    size_t columns = steps->columns;
    Tensor *out = graph_record_tensor(graph, (Tensor){.rows = sequences->count,
                                                      .columns = columns,
                                                      .layer = LAYER_MAX_POOLING,
                                                      .first = steps,
                                                      .saved = sequences});
    for (guint i = 0; i < sequences->count; i++) {
        float *maxima = out->values + i * columns;
        memcpy(maxima, steps->values + sequences->starts[i] * columns, columns * sizeof(float));
        for (guint row = sequences->starts[i] + 1; row < sequences->starts[i + 1]; row++)
            update_maxima(maxima, steps->values + row * columns, columns);
    }
    return out;
}

static guint get_sequence_length(const Sequences *sequences, guint index)
{
    return sequences->starts[index + 1] - sequences->starts[index];
}

static int compare_by_descending_length(const void *left, const void *right, void *sequences)
{
    return (int)get_sequence_length(sequences, *(const guint *)right) -
           (int)get_sequence_length(sequences, *(const guint *)left);
}

static UnrolledState *unroll_sequences(Graph *graph, const Sequences *sequences, bool is_reversed)
{
    guint *order = graph_allocate(graph, sequences->count * sizeof *order);
    for (guint i = 0; i < sequences->count; i++)
        order[i] = i;
    g_qsort_with_data(order, sequences->count, sizeof *order, compare_by_descending_length,
                      (void *)sequences);

    UnrolledState *unrolled = graph_allocate(graph, sizeof *unrolled);
    unrolled->time_step_count = get_sequence_length(sequences, order[0]);
    unrolled->starts = graph_allocate(graph, (unrolled->time_step_count + 1) * sizeof(guint));
    unrolled->rows = graph_allocate(graph, sequences_get_row_count(sequences) * sizeof(guint));
    guint packed_index = 0;
    for (guint time_step = 0; time_step < unrolled->time_step_count; time_step++) {
        unrolled->starts[time_step] = packed_index;
        for (guint i = 0;
             i < sequences->count && get_sequence_length(sequences, order[i]) > time_step; i++)
            unrolled->rows[packed_index++] = is_reversed
                                                 ? sequences->starts[order[i] + 1] - 1 - time_step
                                                 : sequences->starts[order[i]] + time_step;
    }
    unrolled->starts[unrolled->time_step_count] = packed_index;
    return unrolled;
}

/* The reset gate is applied after the matrix product, so one product serves all three gates. */
VECTORISED static void run_gru_step(const UnrolledState *unrolled, size_t packed_index,
                                    size_t units, const float *restrict gate_inputs,
                                    float *restrict state)
{
    const float *restrict previous_state = unrolled->previous_states + packed_index * units;
    const float *restrict products = unrolled->products + packed_index * units * GRU_GATES;
    float *restrict gates = unrolled->gates + packed_index * units * GRU_GATES;
#pragma omp simd
    for (size_t i = 0; i < 2 * units; i++)
        gates[i] = kernel_compute_sigmoid(gate_inputs[i] + products[i]);
#pragma omp simd
    for (size_t i = 0; i < units; i++) {
        float candidate =
            kernel_compute_tanh(gate_inputs[2 * units + i] + gates[i] * products[2 * units + i]);
        gates[2 * units + i] = candidate;
        state[i] = candidate + gates[units + i] * (previous_state[i] - candidate);
    }
}

VECTORISED static void run_lstm_step(const UnrolledState *unrolled, size_t packed_index,
                                     size_t units, const float *restrict gate_inputs,
                                     float *restrict state, float *restrict cell)
{
    const float *restrict previous_cell = unrolled->previous_cells + packed_index * units;
    const float *restrict products = unrolled->products + packed_index * units * LSTM_GATES;
    float *restrict gates = unrolled->gates + packed_index * units * LSTM_GATES;
#pragma omp simd
    for (size_t i = 0; i < 3 * units; i++)
        gates[i] = kernel_compute_sigmoid(gate_inputs[i] + products[i]);
#pragma omp simd
    for (size_t i = 0; i < units; i++) {
        float candidate = kernel_compute_tanh(gate_inputs[3 * units + i] + products[3 * units + i]);
        gates[3 * units + i] = candidate;
        cell[i] = gates[units + i] * previous_cell[i] + gates[i] * candidate;
        state[i] = gates[2 * units + i] * kernel_compute_tanh(cell[i]);
    }
}

static void run_time_step(const Tensor *out, const UnrolledState *unrolled, guint time_step,
                          float *cell)
{
    size_t units = out->columns;
    size_t width = out->first->columns;
    size_t start = unrolled->starts[time_step];
    size_t end = unrolled->starts[time_step + 1];
    size_t continuing_count =
        time_step + 1 < unrolled->time_step_count ? unrolled->starts[time_step + 2] - end : 0;
    blas_multiply(BLAS_PLAIN, (BlasShape){end - start, units, width},
                  unrolled->previous_states + start * units, out->parameter->values, 0,
                  unrolled->products + start * width);
    for (size_t i = 0; i < end - start; i++) {
        const float *gate_inputs = out->first->values + unrolled->rows[start + i] * width;
        float *state = out->values + unrolled->rows[start + i] * units;
        if (out->layer == LAYER_GRU)
            run_gru_step(unrolled, start + i, units, gate_inputs, state);
        else
            run_lstm_step(unrolled, start + i, units, gate_inputs, state,
                          i < continuing_count ? unrolled->previous_cells + (end + i) * units
                                               : cell);
        if (i < continuing_count)
            memcpy(unrolled->previous_states + (end + i) * units, state, units * sizeof(float));
    }
}

Tensor *layer_apply_recurrence(Graph *graph, Layer cell, Tensor *gate_inputs,
                               const Parameter *weights, const Sequences *sequences,
                               bool is_reversed)
{
    UnrolledState *unrolled = unroll_sequences(graph, sequences, is_reversed);
    Tensor *out = graph_record_tensor(graph, (Tensor){.rows = gate_inputs->rows,
                                                      .columns = weights->rows,
                                                      .layer = cell,
                                                      .first = gate_inputs,
                                                      .parameter = weights,
                                                      .saved = unrolled});
    size_t row_size = out->columns * sizeof(float);
    unrolled->previous_states =
        memset(graph_allocate(graph, out->rows * row_size), 0, sequences->count * row_size);
    unrolled->previous_cells =
        memset(graph_allocate(graph, out->rows * row_size), 0, sequences->count * row_size);
    unrolled->products = graph_allocate(graph, tensor_get_size(gate_inputs) * sizeof(float));
    unrolled->gates = graph_allocate(graph, tensor_get_size(gate_inputs) * sizeof(float));
    float *last_cell = graph_allocate(graph, row_size);
    for (guint time_step = 0; time_step < unrolled->time_step_count; time_step++)
        run_time_step(out, unrolled, time_step, last_cell);
    return out;
}
