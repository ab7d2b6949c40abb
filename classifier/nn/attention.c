/* Transformer layers: layer normalisation and multi-head self-attention. */
#include "classifier/nn/attention.h"

#include "classifier/nn/kernel.h"

#include <string.h>

constexpr float VARIANCE_EPSILON = 1e-3F;

VECTORISED static float normalise_row(float *restrict out, const float *restrict values,
                                      size_t count)
{
    float sum = 0, squared_sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    float mean = sum / count;
#pragma omp simd reduction(+ : squared_sum)
    for (size_t i = 0; i < count; i++)
        squared_sum += (values[i] - mean) * (values[i] - mean);
    float factor = 1 / sqrtf(squared_sum / count + VARIANCE_EPSILON);
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        out[i] = (values[i] - mean) * factor;
    return factor;
}

Tensor *layer_apply_normalisation(Graph *graph, Tensor *input)
{
    Tensor *out = graph_record_tensor_like(graph, LAYER_NORMALISE, input, nullptr);
    float *factors = graph_allocate(graph, out->rows * sizeof *factors);
    for (size_t row = 0, offset = 0; row < out->rows; row++, offset += out->columns)
        factors[row] = normalise_row(out->values + offset, input->values + offset, out->columns);
    out->saved = factors;
    return out;
}

void attention_visit_heads(const Tensor *out, AttentionVisitor *visit)
{
    const Attention *attention = out->saved;
    const guint *starts = attention->sequences->starts;
    size_t width = out->columns;
    float *weights = attention->weights;
    for (guint i = 0; i < attention->sequences->count; i++) {
        size_t length = starts[i + 1] - starts[i];
        for (size_t column = 0; column < width; column += ATTENTION_HEAD_WIDTH) {
            visit(out, &(AttentionHead){3 * width * starts[i] + column, width * starts[i] + column,
                                        width, length, weights});
            weights += length * length;
        }
    }
}

VECTORISED static void compute_attention_head(const Tensor *out, const AttentionHead *head)
{
    size_t length = head->length, stride = 3 * head->width;
    const float *queries = out->first->values + head->input_offset;
    const float *keys = queries + head->width;
    const float *values = keys + head->width;
    for (size_t query = 0; query < length; query++) {
        float *weights = head->weights + query * length;
        float max_score = -INFINITY;
        for (size_t key = 0; key < length; key++) {
            weights[key] =
                attention_compute_dot_product(queries + query * stride, keys + key * stride);
            max_score = MAX(max_score, weights[key]);
        }
        for (size_t key = 0; key < length; key++)
            weights[key] = ATTENTION_SCALE * (weights[key] - max_score);
    }
    /* Clamping the exponent at -20 avoids subnormal products, which are very slow. */
#pragma omp simd
    for (size_t i = 0; i < length * length; i++)
        head->weights[i] = kernel_compute_exp(MAX(head->weights[i], -20));
    for (size_t query = 0; query < length; query++) {
        float *weights = head->weights + query * length;
        float sum = 0, weighted_sum[ATTENTION_HEAD_WIDTH] = {0};
        for (size_t key = 0; key < length; key++)
            sum += weights[key];
        float inverse_sum = 1 / sum;
        for (size_t key = 0; key < length; key++) {
            weights[key] *= inverse_sum;
            attention_add_scaled(weighted_sum, values + key * stride, weights[key]);
        }
        memcpy(out->values + head->output_offset + query * head->width, weighted_sum,
               sizeof weighted_sum);
    }
}

Tensor *layer_apply_attention(Graph *graph, Tensor *projected, const Sequences *sequences)
{
    guint width = projected->columns / 3;
    size_t weight_count = 0;
    for (guint i = 0; i < sequences->count; i++) {
        size_t length = sequences->starts[i + 1] - sequences->starts[i];
        weight_count += length * length * (width / ATTENTION_HEAD_WIDTH);
    }
    Attention *attention = graph_allocate(graph, sizeof *attention);
    *attention = (Attention){sequences, graph_allocate(graph, weight_count * sizeof(float))};
    Tensor *out = graph_record_tensor(graph, (Tensor){.rows = projected->rows,
                                                      .columns = width,
                                                      .layer = LAYER_ATTENTION,
                                                      .first = projected,
                                                      .saved = attention});
    attention_visit_heads(out, compute_attention_head);
    return out;
}
