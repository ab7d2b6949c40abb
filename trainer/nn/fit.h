/* The training loop for all networks: mini-batch gradient descent with Adam. */
#pragma once

#include "classifier/networks/network.h"
#include "trainer/metrics/metrics.h"
#include "trainer/util/progress.h"

typedef struct {
    NetworkInput input;
    guint label;
    float weight;
} Example;

/* An array of examples, and the allocations that hold their inputs. */
typedef struct {
    GArray *examples;
    GPtrArray *allocations;
} Dataset;

Dataset *dataset_new(void);
void dataset_free(Dataset *dataset);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataset, dataset_free)

/* Adds a copy of `example`, whose dense vector has `dense_count` values. */
void dataset_add_example(Dataset *dataset, const Example *example, guint dense_count);

typedef struct {
    guint epochs; /* Increased for a small dataset, to reach a minimum step count. */
    guint batch_size;
    guint shard_count; /* Number of parallel shards per batch. The result depends on it. */
    double rate;       /* Initial learning rate, which decays linearly to zero. */
    double l2;         /* Decoupled weight decay coefficient. */
    guint32 seed;
    Progress *progress; /* Training advances it by `work` in total. */
    double work;
} FitSettings;

/* Initialises matrices with Glorot uniform values, and tables with small uniform values. */
void fit_initialise_weights(Network *network, GRand *random);

typedef struct {
    const guint *indices; /* Indices of the examples. */
    guint count;
    float scale; /* Factor for each example's loss. */
} FitBatch;

/*
 * Runs the forward pass on `graph`, whose pass has begun, adds the gradient of the loss
 * (trainer/nn/backward.h), and returns the last tensor. It is called from several threads.
 */
typedef Tensor *(*FitLoss)(const Network *network, Graph *graph, FitBatch batch,
                           gconstpointer data);

/* Minimises `loss` over `count` examples. A seed gives the same weights for any core count. */
void fit_minimise_loss(Network *network, guint count, FitLoss loss, gconstpointer data,
                       const FitSettings *settings);

/* The layers of a network that map inputs to class logits. */
typedef struct {
    /* Returns the logits of `count` inputs. It is called from several threads. */
    Tensor *(*forward)(const Network *network, Graph *graph, const NetworkInput *inputs,
                       guint count, gconstpointer data);
    gconstpointer data;
    float weight_divisor; /* Each example's weight is divided by it. */
} FitClassifier;

/* Minimises the weighted cross-entropy of `classifier` on `dataset` with fit_minimise_loss(). */
void fit_minimise_cross_entropy(Network *network, const Dataset *dataset,
                                const FitClassifier *classifier, const FitSettings *settings);

/* The same for the whole of `network`, with the example weights normalised to a mean of 1. */
void fit_network(Network *network, const Dataset *dataset, const FitSettings *settings);

/* Returns the prediction for each example, and sets `loss` to the mean weighted cross-entropy. */
GArray *fit_predict(const Network *network, const Dataset *dataset, double *loss);
