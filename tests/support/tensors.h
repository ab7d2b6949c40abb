/* Creates and compares tensors in the tests of layers. */
#pragma once

#include "classifier/nn/graph.h"
#include "tests/support/assertions.h"

constexpr float TOLERANCE = 1e-5F;

/* Asserts that `tensor` has `count` values, each within TOLERANCE of `expected`. */
void assert_values(const Tensor *tensor, const float *expected, size_t count);

Tensor *create_constant(Graph *graph, guint rows, guint columns, const float *values);
