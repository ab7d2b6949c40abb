/* The recurrent architecture: embeddings, a stacked encoder, a GRU or a Bi-LSTM, and a softmax. */
#pragma once

#include "classifier/networks/affine.h"

constexpr int RECURRENT_MAX_ENCODER_LAYERS = 3;

extern const Architecture recurrent_architecture;

typedef struct {
    guint sparse_inputs;
    guint embedding;
    guint
        encoder[RECURRENT_MAX_ENCODER_LAYERS]; /* Widths of the sigmoid layers, terminated by 0. */
    bool is_bilstm;                            /* If false, the cell is a unidirectional GRU. */
    guint units;
    guint classes;
    double input_dropout;
    double dropout;
} RecurrentShape;

json_t *recurrent_shape_to_json(const RecurrentShape *shape);

/* The Network.layout of this architecture. */
typedef struct {
    bool is_bilstm;
    float input_dropout;
    float dropout;
    const Parameter *table;
    guint depth;
    Affine encoder[RECURRENT_MAX_ENCODER_LAYERS];
    Affine input_projections[2]; /* Index 0 is the forward direction, and 1 the backward. */
    const Parameter *recurrent_weights[2];
    Affine output;
} Recurrent;
