/* The affine layer: a weight matrix and a bias vector. */
#pragma once

#include "classifier/networks/network.h"

typedef struct {
    const Parameter *weights;
    const Parameter *bias;
} Affine;

/* Declares the parameters "NAME.weights" and "NAME.bias", where NAME is `name`. */
Affine affine_declare(Network *network, guint input_count, guint output_count, const char *name);
Tensor *affine_apply(Graph *graph, Tensor *input, Affine affine);
