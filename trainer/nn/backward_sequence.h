/* Gradients of the layers in classifier/nn/sequence.h. */
#pragma once

#include "trainer/nn/backward.h"

void backpropagate_max_pooling(Graph *graph, const Tensor *out, Gradients *gradients);
void backpropagate_recurrence(Graph *graph, const Tensor *out, Gradients *gradients);
