/* Pre-trains the encoder without labels, as a BERT-style masked language model. */
#pragma once

#include "classifier/networks/encoder.h"
#include "trainer/nn/fit.h"

typedef struct {
    /* The parameters "encoder.*", and the pre-training decoder. */
    Network *network;
    /* Accuracy on masked words of the holdout URLs. */
    double accuracy;
    /* Accuracy of predicting the most frequent class; 0 if the holdout set is empty. */
    double baseline_accuracy;
} MaskedLmResult;

typedef struct {
    guint sparse_inputs;
    guint width;
    guint depth;
    guint epochs;
    guint32 seed;
} MaskedLmSettings;

/*
 * Pre-trains an encoder on `dataset`. Its inputs are sequences, in which the first entry of a step
 * is the word's index.
 */
MaskedLmResult masked_lm_pretrain(const Dataset *dataset, const MaskedLmSettings *settings);

/* Initialises `network` randomly, with each encoder layer as the identity function. */
void masked_lm_initialise_encoder(Network *network, GRand *random);

/*
 * Copies each parameter of `from` to the parameter of `to` that has the same name, if any. The two
 * must have the same size.
 */
void masked_lm_transfer_parameters(const Network *from, Network *to);
