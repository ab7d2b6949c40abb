/* The convolutional block attention module (CBAM), over sequences. */
#pragma once

#include "classifier/networks/affine.h"
#include "classifier/nn/sequence.h"

typedef struct {
    Affine squeeze;
    Affine expand;
    Affine spatial;
} Cbam;

/* Declares the parameters "cbam.*" in `network`. */
Cbam cbam_declare(Network *network, guint channels);

/* Scales each channel of an example, and then each of its steps, by a factor from 0 to 1. */
Tensor *cbam_apply(const Cbam *cbam, Graph *graph, Tensor *steps, const Sequences *sequences);
