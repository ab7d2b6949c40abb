/* Greedy layer-wise pre-training of a deep belief network by contrastive divergence. */
#pragma once

#include "trainer/nn/fit.h"

typedef struct {
    guint epochs;
    double rate;
    guint32 seed;
    Progress *progress; /* Pre-training advances it by `work` in total. */
    double work;
} RbmSettings;

/*
 * Trains each hidden layer of a sigmoid feed-forward network with sparse input as a restricted
 * Boltzmann machine (RBM) on the activations of the previous layer. Labels are not used. Returns
 * the first RBM's mean squared reconstruction error over its last epoch.
 */
double rbm_pretrain(Network *network, const Dataset *dataset, const RbmSettings *settings);
