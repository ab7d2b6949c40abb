/* Reverse-mode gradients of the layers. */
#pragma once

#include "classifier/networks/network.h"

/* The sparse gradient of one parameter. It stores only the rows that a pass used. */
typedef struct {
    guint columns;
    /* Number of stored rows. */
    guint count;
    /* Indices of the stored rows, in order of first use. */
    guint32 *rows;
    /* For each parameter row, its index in `rows` plus 1, or 0 if absent. */
    guint32 *row_slots;
    /* A matrix of `count` x `columns`. */
    float *values;
    guint capacity;
} Gradient;

/* One Gradient per network parameter, indexed by Parameter.index. */
typedef struct {
    guint count;
    Gradient *by_parameter;
} Gradients;

Gradients *gradients_new(const Network *network);
void gradients_clear(Gradients *gradients);
void gradients_free(Gradients *gradients);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gradients, gradients_free)

/* Returns the gradient of `row`, or nullptr if the pass did not use that row. */
static inline float *gradient_find_row(const Gradient *gradient, guint row)
{
    guint32 slot = gradient->row_slots[row];
    return slot ? gradient->values + (size_t)(slot - 1) * gradient->columns : nullptr;
}

/*
 * Returns the dense gradient of `parameter`. The parameter must never be used sparsely, so that its
 * rows are stored in order.
 */
float *gradients_get_dense(Gradients *gradients, const Parameter *parameter);

/* Propagates out->gradient, adding to the gradients of the layer's inputs and parameter. */
typedef void LayerBackward(Graph *graph, const Tensor *out, Gradients *gradients);

/*
 * Returns the gradient of `tensor`, zeroed on first use. A loss function adds to the gradient of
 * the last tensor.
 */
float *backward_get_gradient(Graph *graph, Tensor *tensor);

/*
 * Back-propagates from `last` through all earlier tensors, and adds the parameter gradients to
 * `gradients`.
 */
void backward_run(Graph *graph, Tensor *last, Gradients *gradients);

/* Returns the weighted softmax cross-entropy of row `row` of `logits`, and adds its gradient. */
double backward_compute_cross_entropy(Graph *graph, Tensor *logits, guint row, guint label,
                                      float weight);

/* Returns half the weighted sum of squared errors against `targets`, and adds its gradient. */
double backward_compute_squared_error(Graph *graph, Tensor *tensor, const float *targets,
                                      float weight);
