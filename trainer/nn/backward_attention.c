/* Gradients of the layers in classifier/nn/attention.h. */
#include "classifier/nn/attention.h"
#include "classifier/nn/kernel.h"
#include "trainer/nn/backward_hybrid.h"

VECTORISED static void backpropagate_normalised_row(float *restrict gradient,
                                                    const float *output_gradient,
                                                    const float *normalised, float factor,
                                                    size_t count)
{
    float sum = 0, projection = 0;
#pragma omp simd reduction(+ : sum, projection)
    for (size_t i = 0; i < count; i++) {
        sum += output_gradient[i];
        projection += output_gradient[i] * normalised[i];
    }
    sum /= count;
    projection /= count;
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        gradient[i] += factor * (output_gradient[i] - sum - normalised[i] * projection);
}

void backpropagate_normalisation(Graph *graph, const Tensor *out,
                                 [[maybe_unused]] Gradients *gradients)
{
    const float *factors = out->saved;
    float *gradient = backward_get_gradient(graph, out->first);
    for (size_t row = 0, offset = 0; row < out->rows; row++, offset += out->columns)
        backpropagate_normalised_row(gradient + offset, out->gradient + offset,
                                     out->values + offset, factors[row], out->columns);
}

/* With g as the output gradient, a score's gradient is weight * (g . value - g . output). */
VECTORISED static void backpropagate_attention_head(const Tensor *out, const AttentionHead *head)
{
    const float *projected = out->first->values;
    float *gradient = out->first->gradient;
    size_t stride = 3 * head->width;
    for (size_t row = 0; row < head->length; row++) {
        size_t query = head->input_offset + row * stride;
        const float *output_gradient = out->gradient + head->output_offset + row * head->width;
        float mean = attention_compute_dot_product(
            output_gradient, out->values + head->output_offset + row * head->width);
        float query_gradient[ATTENTION_HEAD_WIDTH] = {0};
        for (size_t key_row = 0; key_row < head->length; key_row++) {
            size_t key = head->input_offset + key_row * stride + head->width;
            size_t value = key + head->width;
            float weight = head->weights[row * head->length + key_row];
            float score_gradient =
                ATTENTION_SCALE * weight *
                (attention_compute_dot_product(output_gradient, projected + value) - mean);
            attention_add_scaled(query_gradient, projected + key, score_gradient);
            attention_add_scaled(gradient + key, projected + query, score_gradient);
            attention_add_scaled(gradient + value, output_gradient, weight);
        }
        attention_add_scaled(gradient + query, query_gradient, 1);
    }
}

void backpropagate_attention(Graph *graph, const Tensor *out, [[maybe_unused]] Gradients *gradients)
{
    backward_get_gradient(graph, out->first);
    attention_visit_heads(out, backpropagate_attention_head);
}
