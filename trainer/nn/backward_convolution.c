/* Gradients of the layers in classifier/nn/convolution.h. */
#include "classifier/nn/convolution.h"
#include "classifier/nn/kernel.h"
#include "trainer/nn/backward_hybrid.h"

void backpropagate_gather(Graph *graph, const Tensor *out, [[maybe_unused]] Gradients *gradients)
{
    const guint *indices = out->saved;
    size_t columns = out->first->columns;
    float *gradient = backward_get_gradient(graph, out->first);
    for (size_t i = 0, count = tensor_get_size(out) / columns; i < count; i++)
        if (indices[i] != GATHER_PADDING)
            kernel_add_scaled(gradient + indices[i] * columns, out->gradient + i * columns, 1,
                              columns);
}

void backpropagate_reshape(Graph *graph, const Tensor *out, [[maybe_unused]] Gradients *gradients)
{
    kernel_add_scaled(backward_get_gradient(graph, out->first), out->gradient, 1,
                      tensor_get_size(out));
}

void backpropagate_mean_pooling(Graph *graph, const Tensor *out,
                                [[maybe_unused]] Gradients *gradients)
{
    const Sequences *sequences = out->saved;
    size_t columns = out->columns;
    float *gradient = backward_get_gradient(graph, out->first);
    for (guint i = 0; i < out->rows; i++) {
        guint start = sequences->starts[i], end = sequences->starts[i + 1];
        for (guint row = start; row < end; row++)
            kernel_add_scaled(gradient + row * columns, out->gradient + i * columns,
                              1.0F / (end - start), columns);
    }
}

/* The gradient of `maximum` is divided equally among the values that equal it. */
VECTORISED static void backpropagate_mean_and_max(float *restrict gradient, const float *values,
                                                  float maximum, const float *output_gradient,
                                                  size_t count)
{
    float tie_count = 0;
#pragma omp simd reduction(+ : tie_count)
    for (size_t i = 0; i < count; i++)
        tie_count += values[i] == maximum;
    float mean_gradient = output_gradient[0] / count, max_gradient = output_gradient[1] / tie_count;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        gradient[i] += mean_gradient + (values[i] == maximum) * max_gradient;
}

void backpropagate_channel_pooling(Graph *graph, const Tensor *out,
                                   [[maybe_unused]] Gradients *gradients)
{
    size_t columns = out->first->columns;
    float *gradient = backward_get_gradient(graph, out->first);
    for (size_t row = 0; row < out->rows; row++)
        backpropagate_mean_and_max(gradient + row * columns, out->first->values + row * columns,
                                   out->values[2 * row + 1], out->gradient + 2 * row, columns);
}

void backpropagate_row_scaling(Graph *graph, const Tensor *out,
                               [[maybe_unused]] Gradients *gradients)
{
    float *input_gradient = backward_get_gradient(graph, out->first);
    float *factor_gradient = backward_get_gradient(graph, out->second);
    for (size_t row = 0, offset = 0; row < out->rows; row++, offset += out->columns) {
        kernel_add_scaled(input_gradient + offset, out->gradient + offset, out->second->values[row],
                          out->columns);
        factor_gradient[row] += kernel_compute_dot_product(
            out->gradient + offset, out->first->values + offset, out->columns);
    }
}

void backpropagate_tanh(Graph *graph, const Tensor *out, [[maybe_unused]] Gradients *gradients)
{
    float *gradient = backward_get_gradient(graph, out->first);
    size_t size = tensor_get_size(out);
#pragma omp simd
    for (size_t i = 0; i < size; i++)
        gradient[i] += out->gradient[i] * (1 - out->values[i] * out->values[i]);
}
