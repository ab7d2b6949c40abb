/* The shallow hybrid quantum-classical convolutional network, described in docs/networks.md. */
#pragma once

#include "classifier/networks/network.h"

constexpr int SHQCNN_MAX_WIDTH = 128; /* Applies to embeddings, filters and hidden layers. */
constexpr int SHQCNN_MAX_PATCHES = 32;
constexpr int SHQCNN_MAX_CIRCUIT_DEPTH = 8;
constexpr int SHQCNN_MAX_KERNEL_SIZE = 7;

extern const Architecture shqcnn_architecture;

typedef struct {
    /* Size of the URL vocabulary; 0 for a feature table. */
    int sparse_inputs;
    /* A feature table's bin edges (classifier/nn/bin_edges.h), as a borrowed reference. */
    json_t *bin_edges;
    int dense_inputs;
    int classes;
    int width; /* Width of a step; a multiple of ATTENTION_HEAD_WIDTH. */
    int encoder_layers;
    int cbam;
    int circuit; /* If 0, a dense layer of the same dimensions replaces the circuit. */
    int qubits;
    int circuit_depth;
    int patches; /* Number of patches. The circuit runs once per patch. */
    int filters;
    int kernel;
    int hidden;
    double input_dropout;
    double dropout;
    /* For a feature table: the classifier reads every step, instead of their mean and maximum. */
    bool flatten;
} ShqcnnShape;

json_t *shqcnn_shape_to_json(const ShqcnnShape *shape);

/* The two stages of the forward pass, which map inputs to features and features to logits. */
Tensor *shqcnn_extract_features(const Network *network, Graph *graph, const NetworkInput *inputs,
                                guint count);
Tensor *shqcnn_classify(const Network *network, Graph *graph, Tensor *features);
