/* Gradients of the layers in classifier/nn/attention.h, circuit.h and convolution.h. */
#pragma once

#include "trainer/nn/backward.h"

void backpropagate_attention(Graph *graph, const Tensor *out, Gradients *gradients);
void backpropagate_normalisation(Graph *graph, const Tensor *out, Gradients *gradients);

void backpropagate_circuit(Graph *graph, const Tensor *out, Gradients *gradients);

void backpropagate_mean_pooling(Graph *graph, const Tensor *out, Gradients *gradients);
void backpropagate_gather(Graph *graph, const Tensor *out, Gradients *gradients);
void backpropagate_reshape(Graph *graph, const Tensor *out, Gradients *gradients);
void backpropagate_row_scaling(Graph *graph, const Tensor *out, Gradients *gradients);
void backpropagate_channel_pooling(Graph *graph, const Tensor *out, Gradients *gradients);
void backpropagate_tanh(Graph *graph, const Tensor *out, Gradients *gradients);
