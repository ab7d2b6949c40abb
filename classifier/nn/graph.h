/*
 * Tensors and layers. Each layer is evaluated eagerly and recorded in the graph, which the trainer
 * traverses in reverse to compute gradients (trainer/nn/backward.c). A tensor has one row per
 * example.
 */
#pragma once

#include "features/vectors/vector.h"

typedef enum {
    PARAMETER_MATRIX, /* A matrix of inputs x outputs. */
    PARAMETER_TABLE,  /* A matrix for sparse input, read and trained by row. */
    PARAMETER_BIAS,   /* A single row. */
} ParameterKind;

typedef struct {
    char *name;
    ParameterKind kind;
    guint index; /* Index in Network.parameters. */
    guint rows;
    guint columns;
    /* nullptr for a quantised table from a model file, which has `bytes` and `scales` instead. */
    float *values;
    /* Quantised weights: a row is its bytes times its scale. */
    const gint8 *bytes;
    const float *scales;
} Parameter;

static inline size_t parameter_get_size(const Parameter *parameter)
{
    return (size_t)parameter->rows * parameter->columns;
}

/*
 * Returns log2 of the number of rows per scale. The rows of a narrow table share scales, because
 * one scale per row would cancel the saving from quantisation.
 */
static inline guint parameter_get_scale_shift(const Parameter *table)
{
    return table->columns < 16 ? 5 : 0;
}

static inline size_t parameter_get_scale_index(const Parameter *table, size_t row)
{
    return row >> parameter_get_scale_shift(table);
}

static inline float parameter_get_scale(const Parameter *table, size_t row)
{
    return table->scales[parameter_get_scale_index(table, row)];
}

/*
 * Each layer type except LAYER_CONSTANT has a backward function in trainer/nn/backward.c.
 * tests/trainer/nn/test_backward.c fails if none of its cases covers a type.
 */
typedef enum {
    LAYER_CONSTANT,
    LAYER_SPARSE,
    LAYER_DENSE,
    LAYER_BIAS,
    LAYER_ADD,
    LAYER_MULTIPLY,
    LAYER_SIGMOID,
    LAYER_RELU,
    LAYER_CONCATENATE,
    LAYER_MAX_POOLING,
    LAYER_GRU,
    LAYER_LSTM,
    LAYER_ATTENTION,
    LAYER_NORMALISE,
    LAYER_CIRCUIT,
    LAYER_MEAN_POOLING,
    LAYER_GATHER,
    LAYER_RESHAPE,
    LAYER_SCALE,
    LAYER_CHANNEL_POOLING,
    LAYER_TANH,
    LAYER_COUNT,
} Layer;

typedef struct Tensor Tensor;
struct Tensor {
    guint rows;
    guint columns;
    float *values;
    float *gradient; /* Allocated by the trainer's backward pass. */
    Layer layer;
    Tensor *first;
    Tensor *second;
    const Parameter *parameter;
    const void *saved; /* Layer-specific state for the backward pass. */
    Tensor *previous;  /* The preceding tensor in order of computation. */
};

static inline size_t tensor_get_size(const Tensor *tensor)
{
    return (size_t)tensor->rows * tensor->columns;
}

/* Owns the tensors of one pass, and reuses their memory in the next. It is not thread-safe. */
typedef struct Graph Graph;

Graph *graph_new(void);
void graph_free(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

/* Starts a pass. `random` generates the dropout masks for training; nullptr disables dropout. */
void graph_begin_pass(Graph *graph, GRand *random);
GRand *graph_get_random(const Graph *graph);

/* Returns `size` bytes of uninitialised memory that are valid until the next pass. */
void *graph_allocate(Graph *graph, size_t size);

/* Appends a tensor with the given `fields` to the pass. The calling layer fills its values. */
Tensor *graph_record_tensor(Graph *graph, Tensor fields);

/* Like graph_record_tensor(), with the dimensions of `first`. */
Tensor *graph_record_tensor_like(Graph *graph, Layer layer, Tensor *first, Tensor *second);

/* Returns a constant tensor whose values the caller fills. */
Tensor *layer_create_constant(Graph *graph, guint rows, guint columns);

/* Returns a constant tensor that holds the dense vectors of `inputs`. */
Tensor *layer_create_input(Graph *graph, const NetworkInput *inputs, guint count, guint columns);

/*
 * Multiplies the sparse vectors of `inputs` by `table`. In training, each entry is dropped with
 * probability `dropout`.
 */
Tensor *layer_apply_sparse(Graph *graph, const NetworkInput *inputs, guint count,
                           const Parameter *table, float dropout);

Tensor *layer_apply_dense(Graph *graph, Tensor *input, const Parameter *weights);
Tensor *layer_add_bias(Graph *graph, Tensor *input, const Parameter *bias);

/* Concatenates the columns of `first` and `second`. */
Tensor *layer_concatenate(Graph *graph, Tensor *first, Tensor *second);

/* These layers operate element-wise. */
Tensor *layer_add(Graph *graph, Tensor *first, Tensor *second);
Tensor *layer_multiply(Graph *graph, Tensor *first, Tensor *second);
Tensor *layer_apply_sigmoid(Graph *graph, Tensor *input);
Tensor *layer_apply_relu(Graph *graph, Tensor *input);
Tensor *layer_apply_dropout(Graph *graph, Tensor *input, float rate);
