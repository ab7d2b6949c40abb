/* Reverse-mode gradients of the layers. */
#include "trainer/nn/backward.h"

#include "classifier/nn/blas.h"
#include "classifier/nn/kernel.h"
#include "trainer/nn/backward_hybrid.h"
#include "trainer/nn/backward_sequence.h"

#include <math.h>
#include <string.h>

Gradients *gradients_new(const Network *network)
{
    Gradients *gradients = g_new(Gradients, 1);
    gradients->count = network->parameters->len;
    gradients->by_parameter = g_new0(Gradient, gradients->count);
    for (guint i = 0; i < gradients->count; i++) {
        const Parameter *parameter = network->parameters->pdata[i];
        gradients->by_parameter[i].columns = parameter->columns;
        gradients->by_parameter[i].row_slots = g_new0(guint32, parameter->rows);
    }
    return gradients;
}

void gradients_clear(Gradients *gradients)
{
    for (guint i = 0; i < gradients->count; i++) {
        Gradient *gradient = &gradients->by_parameter[i];
        while (gradient->count)
            gradient->row_slots[gradient->rows[--gradient->count]] = 0;
    }
}

void gradients_free(Gradients *gradients)
{
    for (guint i = 0; i < gradients->count; i++) {
        g_free(gradients->by_parameter[i].rows);
        g_free(gradients->by_parameter[i].row_slots);
        g_free(gradients->by_parameter[i].values);
    }
    g_free(gradients->by_parameter);
    g_free(gradients);
}

static float *get_or_add_row(Gradient *gradient, guint row)
{
    if (gradient->row_slots[row])
        return gradient_find_row(gradient, row);
    if (gradient->count == gradient->capacity) {
        gradient->capacity = 2 * gradient->capacity + 16;
        gradient->rows = g_renew(guint32, gradient->rows, gradient->capacity);
        gradient->values =
            g_renew(float, gradient->values, (size_t)gradient->capacity * gradient->columns);
    }
    float *values = gradient->values + (size_t)gradient->count * gradient->columns;
    gradient->rows[gradient->count++] = row;
    gradient->row_slots[row] = gradient->count;
    return memset(values, 0, gradient->columns * sizeof(float));
}

float *gradients_get_dense(Gradients *gradients, const Parameter *parameter)
{
    Gradient *gradient = &gradients->by_parameter[parameter->index];
    for (guint row = gradient->count; row < parameter->rows; row++)
        get_or_add_row(gradient, row);
    return gradient->values;
}

float *backward_get_gradient(Graph *graph, Tensor *tensor)
{
    if (!tensor->gradient) {
        size_t size = tensor_get_size(tensor) * sizeof(float);
        tensor->gradient = memset(graph_allocate(graph, size), 0, size);
    }
    return tensor->gradient;
}

static void backpropagate_sparse([[maybe_unused]] Graph *graph, const Tensor *out,
                                 Gradients *gradients)
{
    Gradient *table = &gradients->by_parameter[out->parameter->index];
    const NetworkInput *inputs = out->saved;
    for (size_t row = 0; row < out->rows; row++)
        for (guint i = 0; i < inputs[row].count; i++) {
            Entry entry = inputs[row].entries[i];
            kernel_add_scaled(get_or_add_row(table, entry.index),
                              out->gradient + row * out->columns, entry.value, out->columns);
        }
}

static void backpropagate_dense(Graph *graph, const Tensor *out, Gradients *gradients)
{
    Tensor *input = out->first;
    blas_multiply(BLAS_FIRST_TRANSPOSED, (BlasShape){input->columns, out->rows, out->columns},
                  input->values, out->gradient, 1, gradients_get_dense(gradients, out->parameter));
    if (input->layer != LAYER_CONSTANT)
        blas_multiply(BLAS_SECOND_TRANSPOSED, (BlasShape){out->rows, out->columns, input->columns},
                      out->gradient, out->parameter->values, 1,
                      backward_get_gradient(graph, input));
}

static void backpropagate_identity(Graph *graph, const Tensor *out, Tensor *input)
{
    kernel_add_scaled(backward_get_gradient(graph, input), out->gradient, 1, tensor_get_size(out));
}

static void backpropagate_bias(Graph *graph, const Tensor *out, Gradients *gradients)
{
    float *bias = gradients_get_dense(gradients, out->parameter);
    for (size_t row = 0; row < out->rows; row++)
        kernel_add_scaled(bias, out->gradient + row * out->columns, 1, out->columns);
    backpropagate_identity(graph, out, out->first);
}

static void backpropagate_sum(Graph *graph, const Tensor *out,
                              [[maybe_unused]] Gradients *gradients)
{
    backpropagate_identity(graph, out, out->first);
    backpropagate_identity(graph, out, out->second);
}

static void backpropagate_concatenation(Graph *graph, const Tensor *out,
                                        [[maybe_unused]] Gradients *gradients)
{
    float *first = backward_get_gradient(graph, out->first);
    float *second = backward_get_gradient(graph, out->second);
    size_t first_columns = out->first->columns;
    size_t second_columns = out->second->columns;
    for (size_t row = 0; row < out->rows; row++) {
        kernel_add_scaled(first + row * first_columns, out->gradient + row * out->columns, 1,
                          first_columns);
        kernel_add_scaled(second + row * second_columns,
                          out->gradient + row * out->columns + first_columns, 1, second_columns);
    }
}

static void backpropagate_factor(Graph *graph, const Tensor *out, Tensor *factor,
                                 const Tensor *other)
{
    if (factor->layer == LAYER_CONSTANT)
        return;
    float *gradient = backward_get_gradient(graph, factor);
    size_t size = tensor_get_size(out);
#pragma omp simd
    for (size_t i = 0; i < size; i++)
        gradient[i] += out->gradient[i] * other->values[i];
}

static void backpropagate_product(Graph *graph, const Tensor *out,
                                  [[maybe_unused]] Gradients *gradients)
{
    backpropagate_factor(graph, out, out->first, out->second);
    backpropagate_factor(graph, out, out->second, out->first);
}

static void backpropagate_sigmoid(Graph *graph, const Tensor *out,
                                  [[maybe_unused]] Gradients *gradients)
{
    float *gradient = backward_get_gradient(graph, out->first);
    size_t size = tensor_get_size(out);
#pragma omp simd
    for (size_t i = 0; i < size; i++)
        gradient[i] += out->gradient[i] * out->values[i] * (1 - out->values[i]);
}

static void backpropagate_relu(Graph *graph, const Tensor *out,
                               [[maybe_unused]] Gradients *gradients)
{
    float *gradient = backward_get_gradient(graph, out->first);
    size_t size = tensor_get_size(out);
#pragma omp simd
    for (size_t i = 0; i < size; i++)
        gradient[i] += out->gradient[i] * (out->values[i] > 0);
}

// clang-format off
static LayerBackward *const backward_functions[LAYER_COUNT] = {
    [LAYER_SPARSE] = backpropagate_sparse,
    [LAYER_DENSE] = backpropagate_dense,
    [LAYER_BIAS] = backpropagate_bias,
    [LAYER_ADD] = backpropagate_sum,
    [LAYER_MULTIPLY] = backpropagate_product,
    [LAYER_SIGMOID] = backpropagate_sigmoid,
    [LAYER_RELU] = backpropagate_relu,
    [LAYER_CONCATENATE] = backpropagate_concatenation,
    [LAYER_MAX_POOLING] = backpropagate_max_pooling,
    [LAYER_GRU] = backpropagate_recurrence,
    [LAYER_LSTM] = backpropagate_recurrence,
    [LAYER_ATTENTION] = backpropagate_attention,
    [LAYER_NORMALISE] = backpropagate_normalisation,
    [LAYER_CIRCUIT] = backpropagate_circuit,
    [LAYER_MEAN_POOLING] = backpropagate_mean_pooling,
    [LAYER_GATHER] = backpropagate_gather,
    [LAYER_RESHAPE] = backpropagate_reshape,
    [LAYER_SCALE] = backpropagate_row_scaling,
    [LAYER_CHANNEL_POOLING] = backpropagate_channel_pooling,
    [LAYER_TANH] = backpropagate_tanh,
};
// clang-format on

void backward_run(Graph *graph, Tensor *last, Gradients *gradients)
{
    for (const Tensor *tensor = last; tensor; tensor = tensor->previous)
        if (tensor->gradient && tensor->layer != LAYER_CONSTANT)
            backward_functions[tensor->layer](graph, tensor, gradients);
}

double backward_compute_squared_error(Graph *graph, Tensor *tensor, const float *targets,
                                      float weight)
{
    float *gradient = backward_get_gradient(graph, tensor);
    double sum = 0;
    for (size_t i = 0; i < tensor_get_size(tensor); i++) {
        float error = tensor->values[i] - targets[i];
        gradient[i] += weight * error;
        sum += (double)error * error;
    }
    return weight * sum / 2;
}

double backward_compute_cross_entropy(Graph *graph, Tensor *logits, guint row, guint label,
                                      float weight)
{
    size_t start = (size_t)row * logits->columns;
    double *probabilities = graph_allocate(graph, logits->columns * sizeof *probabilities);
    kernel_apply_softmax(probabilities, logits->values + start, logits->columns);
    float *gradient = backward_get_gradient(graph, logits) + start;
    for (guint i = 0; i < logits->columns; i++) {
        /* A tiny error is flushed to 0, because it would produce slow subnormal numbers. */
        double error = probabilities[i] - (i == label);
        gradient[i] += fabs(error) > 1e-9 ? weight * error : 0;
    }
    return -weight * log(fmax(probabilities[label], 1e-30));
}
