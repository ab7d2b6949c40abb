/* Pre-trains a recurrent network's encoder as a stacked autoencoder, one layer at a time. */
#pragma once

#include "trainer/nn/fit.h"

/*
 * Trains each encoder layer to reconstruct the previous layer's output for the steps of `dataset`.
 * Returns the fraction of input variance that the last layer fails to reconstruct.
 */
double autoencoder_pretrain(const Network *network, const Dataset *dataset, guint32 seed);
