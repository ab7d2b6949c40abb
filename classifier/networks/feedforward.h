/* The feed-forward architecture: the unrolled DBN, the URL network, and linear models. */
#pragma once

#include "classifier/networks/network.h"

constexpr int FEEDFORWARD_MAX_DEPTH = 8;

extern const Architecture feedforward_architecture;

/* The Network.layout of this architecture. Layer `depth` is the softmax output layer. */
typedef struct {
    guint depth; /* Number of hidden layers; 0 for a linear model. */
    bool uses_sigmoid;
    float input_dropout;
    float dropout;
    /* The first layer's weights for sparse input, or nullptr if there is no sparse input. */
    const Parameter *table;
    /* weights[0] is for dense input, and is nullptr if there is no dense input. */
    const Parameter *weights[FEEDFORWARD_MAX_DEPTH + 1];
    const Parameter *biases[FEEDFORWARD_MAX_DEPTH + 1];
} Feedforward;

typedef struct {
    guint sparse_inputs;
    guint dense_inputs;
    guint hidden[FEEDFORWARD_MAX_DEPTH]; /* Hidden layer widths, terminated by 0. */
    guint classes;
    bool uses_sigmoid; /* If false, the activation is ReLU. */
    double input_dropout;
    double dropout;
} FeedforwardShape;

json_t *feedforward_shape_to_json(const FeedforwardShape *shape);

/*
 * Returns the contribution of each entry of the sparse `input` to the log odds of a two-class
 * network. The change from the empty input is divided by each entry's effect on the first layer.
 * The array is valid until the graph's next pass.
 */
float *feedforward_compute_contributions(const Network *network, Graph *graph,
                                         const NetworkInput *input);
