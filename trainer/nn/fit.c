/* The training loop for all networks: mini-batch gradient descent with Adam. */
#include "trainer/nn/fit.h"

#include "base/parallel.h"
#include "trainer/nn/adam.h"
#include "trainer/nn/backward.h"
#include "trainer/util/shuffle.h"

#include <math.h>

constexpr int MIN_STEPS = 300;
constexpr int PREDICTION_BATCH_SIZE = 256;

constexpr double TABLE_INIT_RANGE = 0.02;

/* The per-thread state for one shard of a batch. */
typedef struct {
    Graph *graph;
    GRand *random;
} Shard;

typedef struct {
    Network *network;
    FitLoss loss;
    gconstpointer data;
    const guint *batch; /* Indices of the current step's examples. */
    guint batch_size;
    float scale;
    guint shard_count;
    Shard *shards;
    Gradients **gradients; /* One set of gradients per shard. */
} FitState;

Dataset *dataset_new(void)
{
    Dataset *dataset = g_new(Dataset, 1);
    dataset->examples = g_array_new(false, false, sizeof(Example));
    dataset->allocations = g_ptr_array_new_with_free_func(g_free);
    return dataset;
}

void dataset_free(Dataset *dataset)
{
    g_array_unref(dataset->examples);
    g_ptr_array_unref(dataset->allocations);
    g_free(dataset);
}

static const void *copy_into_dataset(Dataset *dataset, const void *data, size_t size)
{
    void *copy = g_memdup2(data, size);
    if (copy)
        g_ptr_array_add(dataset->allocations, copy);
    return copy;
}

void dataset_add_example(Dataset *dataset, const Example *example, guint dense_count)
{
    Example copy = *example;
    copy.input.entries =
        copy_into_dataset(dataset, copy.input.entries, copy.input.count * sizeof(Entry));
    copy.input.dense = copy_into_dataset(dataset, copy.input.dense, dense_count * sizeof(float));
    g_array_append_val(dataset->examples, copy);
}

void fit_initialise_weights(Network *network, GRand *random)
{
    for (guint i = 0; i < network->parameters->len; i++) {
        Parameter *parameter = network->parameters->pdata[i];
        if (parameter->kind == PARAMETER_BIAS)
            continue;
        double range = parameter->kind == PARAMETER_TABLE
                           ? TABLE_INIT_RANGE
                           : sqrt(6.0 / (parameter->rows + parameter->columns));
        for (size_t offset = 0; offset < parameter_get_size(parameter); offset++)
            parameter->values[offset] = range * (g_rand_int(random) * 0x1p-31 - 1);
    }
}

static double sum_example_weights(const Dataset *dataset)
{
    double total = 0;
    for (guint i = 0; i < dataset->examples->len; i++)
        total += g_array_index(dataset->examples, Example, i).weight;
    return total;
}

static void run_shard(size_t shard_index, gpointer data)
{
    const FitState *fit = data;
    guint first = fit->batch_size * shard_index / fit->shard_count;
    guint count = fit->batch_size * (shard_index + 1) / fit->shard_count - first;
    gradients_clear(fit->gradients[shard_index]);
    if (count == 0)
        return;

    Graph *graph = fit->shards[shard_index].graph;
    graph_begin_pass(graph, fit->shards[shard_index].random);
    Tensor *last = fit->loss(fit->network, graph, (FitBatch){fit->batch + first, count, fit->scale},
                             fit->data);
    backward_run(graph, last, fit->gradients[shard_index]);
}

static void run_epochs(FitState *fit, guint count, const FitSettings *settings, GRand *random)
{
    g_autoptr(Adam) adam = adam_new(fit->network, settings->l2);
    guint steps_per_epoch = (count + settings->batch_size - 1) / settings->batch_size;
    guint step_count = MAX(settings->epochs * steps_per_epoch, MIN_STEPS);
    g_autofree guint *order = nullptr;
    for (guint step = 0; step < step_count; step++) {
        guint start = step % steps_per_epoch * settings->batch_size;
        if (start == 0) {
            g_free(order);
            order = shuffle_indices(count, random);
        }
        fit->batch = order + start;
        fit->batch_size = MIN(settings->batch_size, count - start);
        parallel_for(fit->shard_count, run_shard, fit);
        adam_update_parameters(adam, fit->gradients, fit->shard_count,
                               settings->rate * (step_count - step) / step_count);
        progress_advance(settings->progress, settings->work / step_count);
    }
}

void fit_minimise_loss(Network *network, guint count, FitLoss loss, gconstpointer data,
                       const FitSettings *settings)
{
    g_return_if_fail(count > 0);
    g_autoptr(GRand) random = g_rand_new_with_seed(settings->seed);
    FitState fit = {
        .network = network,
        .loss = loss,
        .data = data,
        .scale = 1.0F / settings->batch_size,
        .shard_count = MAX(settings->shard_count, 1),
    };
    fit.shards = g_new(Shard, fit.shard_count);
    fit.gradients = g_new(Gradients *, fit.shard_count);
    for (guint i = 0; i < fit.shard_count; i++) {
        fit.shards[i] = (Shard){graph_new(), g_rand_new_with_seed(g_rand_int(random))};
        fit.gradients[i] = gradients_new(network);
    }
    run_epochs(&fit, count, settings, random);
    for (guint i = 0; i < fit.shard_count; i++) {
        graph_free(fit.shards[i].graph);
        g_rand_free(fit.shards[i].random);
        gradients_free(fit.gradients[i]);
    }
    g_free(fit.shards);
    g_free(fit.gradients);
}

typedef struct {
    const Example *examples;
    const FitClassifier *classifier;
} LabelledExamples;

static Tensor *compute_cross_entropy_loss(const Network *network, Graph *graph, FitBatch batch,
                                          gconstpointer data)
{
    const LabelledExamples *labelled = data;
    NetworkInput *inputs = graph_allocate(graph, batch.count * sizeof *inputs);
    for (guint i = 0; i < batch.count; i++)
        inputs[i] = labelled->examples[batch.indices[i]].input;
    const FitClassifier *classifier = labelled->classifier;
    Tensor *logits = classifier->forward(network, graph, inputs, batch.count, classifier->data);
    for (guint i = 0; i < batch.count; i++) {
        const Example *example = &labelled->examples[batch.indices[i]];
        backward_compute_cross_entropy(graph, logits, i, example->label,
                                       example->weight * batch.scale / classifier->weight_divisor);
    }
    return logits;
}

void fit_minimise_cross_entropy(Network *network, const Dataset *dataset,
                                const FitClassifier *classifier, const FitSettings *settings)
{
    LabelledExamples labelled = {(const Example *)dataset->examples->data, classifier};
    fit_minimise_loss(network, dataset->examples->len, compute_cross_entropy_loss, &labelled,
                      settings);
}

static Tensor *run_whole_network(const Network *network, Graph *graph, const NetworkInput *inputs,
                                 guint count, [[maybe_unused]] gconstpointer data)
{
    return network->architecture->forward(network, graph, inputs, count);
}

void fit_network(Network *network, const Dataset *dataset, const FitSettings *settings)
{
    FitClassifier classifier = {
        .forward = run_whole_network,
        .weight_divisor = sum_example_weights(dataset) / dataset->examples->len,
    };
    fit_minimise_cross_entropy(network, dataset, &classifier, settings);
}

typedef struct {
    const Network *network;
    const GArray *examples;
    Prediction *predictions;
    double *losses; /* One total loss per batch. */
} PredictionJob;

static void predict_batch(size_t batch_index, gpointer data)
{
    const PredictionJob *job = data;
    size_t first = batch_index * PREDICTION_BATCH_SIZE;
    guint count = MIN(PREDICTION_BATCH_SIZE, job->examples->len - first);
    const Example *examples = &g_array_index(job->examples, Example, first);
    NetworkInput inputs[PREDICTION_BATCH_SIZE];
    for (guint i = 0; i < count; i++)
        inputs[i] = examples[i].input;
    g_autoptr(Graph) graph = graph_new();
    Tensor logits = *network_predict(job->network, graph, inputs, count);
    for (guint i = 0; i < count; i++) {
        job->predictions[first + i] =
            (Prediction){examples[i].label, logits_to_class(&logits, i),
                         probability_from_log_odds(logits_to_log_odds(&logits, i))};
        job->losses[batch_index] += backward_compute_cross_entropy(
            graph, &logits, i, examples[i].label, examples[i].weight);
    }
}

GArray *fit_predict(const Network *network, const Dataset *dataset, double *loss)
{
    size_t batch_count =
        (dataset->examples->len + PREDICTION_BATCH_SIZE - 1) / PREDICTION_BATCH_SIZE;
    GArray *predictions = g_array_new(false, false, sizeof(Prediction));
    g_array_set_size(predictions, dataset->examples->len);
    g_autofree double *losses = g_new0(double, batch_count);
    PredictionJob job = {network, dataset->examples, (Prediction *)predictions->data, losses};
    parallel_for(batch_count, predict_batch, &job);
    double total = sum_example_weights(dataset);
    *loss = 0;
    for (size_t i = 0; i < batch_count; i++)
        *loss += losses[i] / total;
    return predictions;
}
