/* Gradients of the layers in classifier/nn/sequence.h: back-propagation through time. */
#include "trainer/nn/backward_sequence.h"

#include "classifier/nn/blas.h"
#include "classifier/nn/kernel.h"
#include "classifier/nn/sequence.h"

#include <string.h>

/* Smaller gradients are flushed to 0, because subnormal numbers are slow. */
constexpr float MIN_GRADIENT = 1e-20F;

/* Transfers each column's `remaining` gradient to `gradient` where the value is the maximum. */
VECTORISED static void route_gradient_to_maxima(float *restrict gradient, float *restrict remaining,
                                                const float *values, const float *maxima,
                                                size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float transferred = remaining[i] * (values[i] == maxima[i]);
        gradient[i] += transferred;
        remaining[i] -= transferred;
    }
}

void backpropagate_max_pooling(Graph *graph, const Tensor *out,
                               [[maybe_unused]] Gradients *gradients)
{
    const Sequences *sequences = out->saved;
    size_t columns = out->columns;
    float *gradient = backward_get_gradient(graph, out->first);
    float *remaining = graph_allocate(graph, columns * sizeof(float));
    for (guint i = 0; i < out->rows; i++) {
        memcpy(remaining, out->gradient + i * columns, columns * sizeof(float));
        for (guint row = sequences->starts[i]; row < sequences->starts[i + 1]; row++)
            route_gradient_to_maxima(gradient + row * columns, remaining,
                                     out->first->values + row * columns, out->values + i * columns,
                                     columns);
    }
}

static inline float flush_small_gradient(float value)
{
    return fabsf(value) > MIN_GRADIENT ? value : 0;
}

/* The gradients of one time step of one sequence. */
typedef struct {
    const float *output;
    float *state;       /* On entry from the next step; on return for the previous step. */
    float *cell;        /* The LSTM cell's gradient, passed in the same way as `state`. */
    float *gate_inputs; /* The step adds to this gradient. */
    float *products;    /* The step overwrites this gradient. */
} StepGradients;

VECTORISED static void backpropagate_gru_step(const UnrolledState *unrolled, size_t packed_index,
                                              size_t units, StepGradients step_gradients)
{
    const float *previous_state = unrolled->previous_states + packed_index * units;
    const float *products = unrolled->products + packed_index * units * GRU_GATES;
    const float *gates = unrolled->gates + packed_index * units * GRU_GATES;
#pragma omp simd
    for (size_t i = 0; i < units; i++) {
        float reset = gates[i];
        float update = gates[units + i];
        float candidate = gates[2 * units + i];
        float state = flush_small_gradient(step_gradients.output[i] + step_gradients.state[i]);
        float candidate_gradient = state * (1 - update) * (1 - candidate * candidate);
        float update_gradient = state * (previous_state[i] - candidate) * update * (1 - update);
        float reset_gradient = candidate_gradient * products[2 * units + i] * reset * (1 - reset);
        step_gradients.gate_inputs[i] += step_gradients.products[i] = reset_gradient;
        step_gradients.gate_inputs[units + i] += step_gradients.products[units + i] =
            update_gradient;
        step_gradients.gate_inputs[2 * units + i] += candidate_gradient;
        step_gradients.products[2 * units + i] = candidate_gradient * reset;
        step_gradients.state[i] = state * update;
    }
}

VECTORISED static void backpropagate_lstm_step(const UnrolledState *unrolled, size_t packed_index,
                                               size_t units, StepGradients step_gradients)
{
    const float *previous_cell = unrolled->previous_cells + packed_index * units;
    const float *gates = unrolled->gates + packed_index * units * LSTM_GATES;
#pragma omp simd
    for (size_t i = 0; i < units; i++) {
        float input = gates[i];
        float forget = gates[units + i];
        float output = gates[2 * units + i];
        float candidate = gates[3 * units + i];
        float cell_activation = kernel_compute_tanh(forget * previous_cell[i] + input * candidate);
        float state = flush_small_gradient(step_gradients.output[i] + step_gradients.state[i]);
        float cell = flush_small_gradient(step_gradients.cell[i] +
                                          state * output * (1 - cell_activation * cell_activation));
        step_gradients.products[i] = cell * candidate * input * (1 - input);
        step_gradients.products[units + i] = cell * previous_cell[i] * forget * (1 - forget);
        step_gradients.products[2 * units + i] = state * cell_activation * output * (1 - output);
        step_gradients.products[3 * units + i] = cell * input * (1 - candidate * candidate);
        step_gradients.cell[i] = cell * forget;
        step_gradients.state[i] = 0;
    }
    kernel_add_scaled(step_gradients.gate_inputs, step_gradients.products, 1, LSTM_GATES * units);
}

void backpropagate_recurrence(Graph *graph, const Tensor *out, Gradients *gradients)
{
    const UnrolledState *unrolled = out->saved;
    size_t units = out->columns;
    size_t width = out->first->columns;
    size_t state_size = unrolled->starts[1] * units * sizeof(float);
    float *states = memset(graph_allocate(graph, state_size), 0, state_size);
    float *cells = memset(graph_allocate(graph, state_size), 0, state_size);
    float *gate_input_gradients = backward_get_gradient(graph, out->first);
    float *products = graph_allocate(graph, tensor_get_size(out->first) * sizeof(float));
    for (guint time_step = unrolled->time_step_count; time_step-- > 0;) {
        size_t start = unrolled->starts[time_step];
        size_t count = unrolled->starts[time_step + 1] - start;
        for (size_t i = 0; i < count; i++) {
            size_t row = unrolled->rows[start + i];
            StepGradients step_gradients = {out->gradient + row * units, states + i * units,
                                            cells + i * units, gate_input_gradients + row * width,
                                            products + (start + i) * width};
            if (out->layer == LAYER_GRU)
                backpropagate_gru_step(unrolled, start + i, units, step_gradients);
            else
                backpropagate_lstm_step(unrolled, start + i, units, step_gradients);
        }
        if (time_step > 0)
            blas_multiply(BLAS_SECOND_TRANSPOSED, (BlasShape){count, width, units},
                          products + start * width, out->parameter->values, 1, states);
    }
    blas_multiply(BLAS_FIRST_TRANSPOSED, (BlasShape){units, out->rows, width},
                  unrolled->previous_states, products, 1,
                  gradients_get_dense(gradients, out->parameter));
}
