/* Tensors and the forward pass of each layer. */
#include "classifier/nn/graph.h"

#include "classifier/nn/blas.h"
#include "classifier/nn/kernel.h"

#include <string.h>

constexpr int ALIGNMENT = 64;
constexpr int MIN_BLOCK_SIZE = 64 * 1024;

struct Graph {
    /* Arena blocks of increasing size. Only the last is allocated from. */
    GPtrArray *blocks;
    size_t capacity;
    size_t used_size;
    GRand *random;
    Tensor *last;
};

Graph *graph_new(void)
{
    Graph *graph = g_new0(Graph, 1);
    graph->blocks = g_ptr_array_new_with_free_func(g_aligned_free);
    return graph;
}

void graph_free(Graph *graph)
{
    g_ptr_array_unref(graph->blocks);
    g_free(graph);
}

void graph_begin_pass(Graph *graph, GRand *random)
{
    if (graph->blocks->len > 1)
        g_ptr_array_remove_range(graph->blocks, 0, graph->blocks->len - 1);
    graph->used_size = 0;
    graph->random = random;
    graph->last = nullptr;
}

GRand *graph_get_random(const Graph *graph)
{
    return graph->random;
}

void *graph_allocate(Graph *graph, size_t size)
{
    size = (size / ALIGNMENT + 1) * ALIGNMENT;
    if (graph->used_size + size > graph->capacity) {
        graph->capacity = MAX(2 * graph->capacity + size, MIN_BLOCK_SIZE);
        graph->used_size = 0;
        g_ptr_array_add(graph->blocks, g_aligned_alloc(graph->capacity, 1, ALIGNMENT));
    }
    char *block = g_ptr_array_index(graph->blocks, graph->blocks->len - 1);
    graph->used_size += size;
    return block + graph->used_size - size;
}

Tensor *graph_record_tensor(Graph *graph, Tensor fields)
{
    Tensor *tensor = graph_allocate(graph, sizeof *tensor);
    *tensor = fields;
    tensor->values = graph_allocate(graph, tensor_get_size(tensor) * sizeof(float));
    tensor->previous = graph->last;
    return graph->last = tensor;
}

Tensor *graph_record_tensor_like(Graph *graph, Layer layer, Tensor *first, Tensor *second)
{
    return graph_record_tensor(graph, (Tensor){.rows = first->rows,
                                               .columns = first->columns,
                                               .layer = layer,
                                               .first = first,
                                               .second = second});
}

Tensor *layer_create_constant(Graph *graph, guint rows, guint columns)
{
    return graph_record_tensor(graph,
                               (Tensor){.rows = rows, .columns = columns, .layer = LAYER_CONSTANT});
}

Tensor *layer_create_input(Graph *graph, const NetworkInput *inputs, guint count, guint columns)
{
    Tensor *out = layer_create_constant(graph, count, columns);
    for (size_t row = 0; row < count; row++)
        memcpy(out->values + row * columns, inputs[row].dense, columns * sizeof(float));
    return out;
}

/* Returns 0 with probability `rate`, and otherwise 1 / (1 - rate), which preserves the mean. */
static float sample_dropout_mask(Graph *graph, float rate)
{
    return g_rand_int(graph->random) < rate * 0x1p32 ? 0 : 1 / (1 - rate);
}

static const NetworkInput *drop_entries(Graph *graph, const NetworkInput *inputs, guint count,
                                        float rate)
{
    NetworkInput *masked_inputs = graph_allocate(graph, count * sizeof *masked_inputs);
    for (guint row = 0; row < count; row++) {
        Entry *retained_entries =
            graph_allocate(graph, inputs[row].count * sizeof *retained_entries);
        masked_inputs[row] = (NetworkInput){.entries = retained_entries};
        for (guint i = 0; i < inputs[row].count; i++) {
            Entry entry = inputs[row].entries[i];
            entry.value *= sample_dropout_mask(graph, rate);
            if (entry.value != 0)
                retained_entries[masked_inputs[row].count++] = entry;
        }
    }
    return masked_inputs;
}

Tensor *layer_apply_sparse(Graph *graph, const NetworkInput *inputs, guint count,
                           const Parameter *table, float dropout)
{
    if (graph->random && dropout > 0)
        inputs = drop_entries(graph, inputs, count, dropout);
    Tensor *out = graph_record_tensor(graph, (Tensor){.rows = count,
                                                      .columns = table->columns,
                                                      .layer = LAYER_SPARSE,
                                                      .parameter = table,
                                                      .saved = inputs});
    memset(out->values, 0, tensor_get_size(out) * sizeof(float));
    /* The kernels prefetch only within an input, so this loop prefetches for the next input. */
    for (size_t row = 0; row < count; row++) {
        for (guint i = 0; table->bytes && row + 1 < count &&
                          i < MIN(inputs[row + 1].count, KERNEL_PREFETCH_DISTANCE);
             i++)
            __builtin_prefetch(table->bytes +
                               (size_t)inputs[row + 1].entries[i].index * table->columns);
        float *sum = out->values + row * out->columns;
        if (table->values)
            kernel_gather_rows(sum, table->values, table->columns, &inputs[row]);
        else
            kernel_gather_quantised_rows(sum, table->bytes, table->scales,
                                         parameter_get_scale_shift(table), table->columns,
                                         &inputs[row]);
    }
    return out;
}

Tensor *layer_apply_dense(Graph *graph, Tensor *input, const Parameter *weights)
{
    Tensor *out = graph_record_tensor(graph, (Tensor){.rows = input->rows,
                                                      .columns = weights->columns,
                                                      .layer = LAYER_DENSE,
                                                      .first = input,
                                                      .parameter = weights});
    blas_multiply(BLAS_PLAIN, (BlasShape){input->rows, input->columns, out->columns}, input->values,
                  weights->values, 0, out->values);
    return out;
}

Tensor *layer_add_bias(Graph *graph, Tensor *input, const Parameter *bias)
{
    Tensor *out = graph_record_tensor_like(graph, LAYER_BIAS, input, nullptr);
    out->parameter = bias;
    memcpy(out->values, input->values, tensor_get_size(out) * sizeof(float));
    for (size_t row = 0; row < out->rows; row++)
        kernel_add_scaled(out->values + row * out->columns, bias->values, 1, out->columns);
    return out;
}

Tensor *layer_concatenate(Graph *graph, Tensor *first, Tensor *second)
{
    Tensor *out = graph_record_tensor(graph, (Tensor){.rows = first->rows,
                                                      .columns = first->columns + second->columns,
                                                      .layer = LAYER_CONCATENATE,
                                                      .first = first,
                                                      .second = second});
    for (size_t row = 0; row < out->rows; row++) {
        float *output_row = out->values + row * out->columns;
        memcpy(output_row, first->values + row * first->columns, first->columns * sizeof(float));
        memcpy(output_row + first->columns, second->values + row * second->columns,
               second->columns * sizeof(float));
    }
    return out;
}

Tensor *layer_add(Graph *graph, Tensor *first, Tensor *second)
{
    Tensor *out = graph_record_tensor_like(graph, LAYER_ADD, first, second);
    memcpy(out->values, first->values, tensor_get_size(out) * sizeof(float));
    kernel_add_scaled(out->values, second->values, 1, tensor_get_size(out));
    return out;
}

Tensor *layer_multiply(Graph *graph, Tensor *first, Tensor *second)
{
    Tensor *out = graph_record_tensor_like(graph, LAYER_MULTIPLY, first, second);
    size_t size = tensor_get_size(out);
#pragma omp simd
    for (size_t i = 0; i < size; i++)
        out->values[i] = first->values[i] * second->values[i];
    return out;
}

Tensor *layer_apply_sigmoid(Graph *graph, Tensor *input)
{
    Tensor *out = graph_record_tensor_like(graph, LAYER_SIGMOID, input, nullptr);
    kernel_apply_sigmoid(out->values, input->values, tensor_get_size(out));
    return out;
}

Tensor *layer_apply_relu(Graph *graph, Tensor *input)
{
    Tensor *out = graph_record_tensor_like(graph, LAYER_RELU, input, nullptr);
    size_t size = tensor_get_size(out);
#pragma omp simd
    for (size_t i = 0; i < size; i++)
        out->values[i] = input->values[i] > 0 ? input->values[i] : 0;
    return out;
}

Tensor *layer_apply_dropout(Graph *graph, Tensor *input, float rate)
{
    if (!graph->random || rate <= 0)
        return input;
    Tensor *mask = layer_create_constant(graph, input->rows, input->columns);
    for (size_t i = 0; i < tensor_get_size(mask); i++)
        mask->values[i] = sample_dropout_mask(graph, rate);
    return layer_multiply(graph, input, mask);
}
