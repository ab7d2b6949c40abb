/* A small BERT-style encoder: word and position embeddings, and transformer layers. */
#pragma once

#include "classifier/networks/affine.h"
#include "classifier/nn/sequence.h"

constexpr int ENCODER_MAX_DEPTH = 4;
constexpr int ENCODER_MAX_POSITIONS = 40; /* Later steps use the last position embedding. */

typedef struct {
    Affine projection; /* Projects to queries, keys and values. */
    Affine attention_output;
    Affine inner;
    Affine outer;
} EncoderLayer;

typedef struct {
    guint depth; /* Number of layers. With 0, the output is the word embedding. */
    const Parameter *word_embeddings;
    const Parameter *position_embeddings; /* Position embeddings, followed by the mask embedding. */
    EncoderLayer layers[ENCODER_MAX_DEPTH];
} Encoder;

/* Declares the parameters "encoder.*". `width` must be a multiple of ATTENTION_HEAD_WIDTH. */
Encoder encoder_declare(Network *network, guint sparse_inputs, guint width, guint depth);

/* Returns one row per step. A step without entries is treated as masked. */
Tensor *encoder_apply(const Encoder *encoder, Graph *graph, const Sequences *sequences,
                      float input_dropout);
