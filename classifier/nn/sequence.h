/* Layers over sequences. Their tensors have a row for each step of each example, in order. */
#pragma once

#include "classifier/nn/graph.h"

/* A batch of sequences, which is valid until the graph's next pass. */
typedef struct {
    guint count;         /* Number of examples. */
    guint *starts;       /* The first row of each example, followed by the total row count. */
    NetworkInput *steps; /* One input per row, for layer_apply_sparse(). */
} Sequences;

/* Splits `inputs` into steps at each STEP_END. An input without steps gets one empty step. */
const Sequences *sequences_from_inputs(Graph *graph, const NetworkInput *inputs, guint count);

static inline guint sequences_get_row_count(const Sequences *sequences)
{
    return sequences->starts[sequences->count];
}

/* Returns one row per example, which holds the maximum of each column over its steps. */
Tensor *layer_apply_max_pooling(Graph *graph, Tensor *steps, const Sequences *sequences);

constexpr int GRU_GATES = 3;  /* The reset, update and candidate gates. */
constexpr int LSTM_GATES = 4; /* The input, forget, output and candidate gates. */

/*
 * Returns the hidden state after each step. `cell` is LAYER_GRU or LAYER_LSTM. `gate_inputs` is the
 * input's contribution to each gate, including the bias. `weights` (units x gates * units) give the
 * previous hidden state's contribution.
 */
Tensor *layer_apply_recurrence(Graph *graph, Layer cell, Tensor *gate_inputs,
                               const Parameter *weights, const Sequences *sequences,
                               bool is_reversed);

/*
 * The state that a recurrent layer saves for the backward pass. Its arrays are packed by time step
 * and then by descending sequence length, so that each time step needs one matrix product.
 */
typedef struct {
    guint time_step_count;
    guint *starts;          /* The first packed index of each time step, followed by the total. */
    guint *rows;            /* The tensor row for each packed index. */
    float *previous_states; /* The previous hidden state for each packed index. */
    float *previous_cells;  /* The previous LSTM cell state for each packed index. */
    float *products;        /* The product of `previous_states` and the recurrent weights. */
    float *gates;           /* Gate values after activation. */
} UnrolledState;
