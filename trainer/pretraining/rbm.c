/* Greedy layer-wise pre-training of a deep belief network by contrastive divergence (CD-1). */
#include "trainer/pretraining/rbm.h"

#include "classifier/networks/feedforward.h"
#include "classifier/nn/blas.h"
#include "classifier/nn/kernel.h"
#include "trainer/util/shuffle.h"

#include <math.h>
#include <string.h>

constexpr int BATCH_SIZE = 64;
/* In examples. Reconstruction is dense, and more examples improve it little. */
constexpr int MAX_EPOCH_SIZE = 8192;

/* The parameters of the energy in equation 1: weights w, visible biases b1, hidden biases b2. */
typedef struct {
    guint visible_count;
    guint hidden_count;
    float *weights;
    float *visible_bias;
    float *hidden_bias;
} Rbm;

/* Returns the input activations of layer `level`, as dense rows. */
static float *compute_visible_units(const Network *network, guint level, Graph *graph,
                                    const NetworkInput *inputs, guint count)
{
    const Feedforward *layout = network->layout;
    if (level == 0) {
        Tensor *rows = layer_create_constant(graph, count, network->sparse_inputs);
        memset(rows->values, 0, tensor_get_size(rows) * sizeof(float));
        for (size_t row = 0; row < count; row++)
            for (guint i = 0; i < inputs[row].count; i++)
                rows->values[row * rows->columns + inputs[row].entries[i].index] +=
                    inputs[row].entries[i].value;
        return rows->values;
    }
    Tensor *layer = layer_apply_sparse(graph, inputs, count, layout->table, 0);
    for (guint i = 0; i < level; i++) {
        if (i > 0)
            layer = layer_apply_dense(graph, layer, layout->weights[i]);
        layer = layer_apply_sigmoid(graph, layer_add_bias(graph, layer, layout->biases[i]));
    }
    return layer->values;
}

/* Converts the weighted sums in `rows` to P(unit = 1 | the other layer), in place. */
static void activate_units(float *rows, guint count, const float *bias, guint width)
{
    for (size_t row = 0; row < count; row++)
        kernel_add_scaled(rows + row * width, bias, 1, width);
    kernel_apply_sigmoid(rows, rows, (size_t)count * width);
}

static float *compute_hidden_probabilities(const Rbm *rbm, Graph *graph, const float *visible,
                                           guint count)
{
    float *hidden = layer_create_constant(graph, count, rbm->hidden_count)->values;
    blas_multiply(BLAS_PLAIN, (BlasShape){count, rbm->visible_count, rbm->hidden_count}, visible,
                  rbm->weights, 0, hidden);
    activate_units(hidden, count, rbm->hidden_bias, rbm->hidden_count);
    return hidden;
}

static float *reconstruct_visible_units(const Rbm *rbm, Graph *graph, const float *hidden,
                                        guint count, GRand *random)
{
    Tensor *states = layer_create_constant(graph, count, rbm->hidden_count);
    for (size_t i = 0; i < tensor_get_size(states); i++)
        states->values[i] = g_rand_int(random) * 0x1p-32 < hidden[i];
    float *visible = layer_create_constant(graph, count, rbm->visible_count)->values;
    blas_multiply(BLAS_SECOND_TRANSPOSED, (BlasShape){count, rbm->hidden_count, rbm->visible_count},
                  states->values, rbm->weights, 0, visible);
    activate_units(visible, count, rbm->visible_bias, rbm->visible_count);
    return visible;
}

/*
 * Adds `step` times the statistics <v h>, <v> and <h> of one phase to the parameters. Overwrites
 * `hidden`.
 */
static void add_phase_statistics(const Rbm *rbm, const float *visible, float *hidden, guint count,
                                 float step)
{
    for (size_t i = 0; i < (size_t)count * rbm->hidden_count; i++)
        hidden[i] *= step;
    blas_multiply(BLAS_FIRST_TRANSPOSED, (BlasShape){rbm->visible_count, count, rbm->hidden_count},
                  visible, hidden, 1, rbm->weights);
    for (size_t row = 0; row < count; row++) {
        kernel_add_scaled(rbm->visible_bias, visible + row * rbm->visible_count, step,
                          rbm->visible_count);
        kernel_add_scaled(rbm->hidden_bias, hidden + row * rbm->hidden_count, 1, rbm->hidden_count);
    }
}

VECTORISED static float compute_squared_distance(const float *first, const float *second,
                                                 size_t count)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += (first[i] - second[i]) * (first[i] - second[i]);
    return sum;
}

/* Runs one step of CD-1, and returns the squared reconstruction error. */
static double run_contrastive_divergence_step(const Rbm *rbm, Graph *graph, const float *data,
                                              guint count, double rate, GRand *random)
{
    float *data_hidden = compute_hidden_probabilities(rbm, graph, data, count);
    float *model = reconstruct_visible_units(rbm, graph, data_hidden, count, random);
    float *model_hidden = compute_hidden_probabilities(rbm, graph, model, count);
    add_phase_statistics(rbm, data, data_hidden, count, rate / count);
    add_phase_statistics(rbm, model, model_hidden, count, -rate / count);
    return compute_squared_distance(data, model, (size_t)count * rbm->visible_count);
}

/*
 * Sets each visible bias to the log odds of its unit's mean, as Hinton's guide advises. Otherwise
 * the weights would learn only the means.
 */
static void initialise_visible_biases(const Rbm *rbm, const GArray *examples)
{
    for (guint i = 0; i < examples->len; i++) {
        const NetworkInput *input = &g_array_index(examples, Example, i).input;
        for (guint entry_index = 0; entry_index < input->count; entry_index++)
            rbm->visible_bias[input->entries[entry_index].index] +=
                input->entries[entry_index].value;
    }
    for (guint unit = 0; unit < rbm->visible_count; unit++) {
        double mean = CLAMP(rbm->visible_bias[unit] / examples->len, 1e-6, 1 - 1e-6);
        rbm->visible_bias[unit] = log(mean / (1 - mean));
    }
}

static double train_layer(Network *network, guint level, const GArray *examples,
                          const RbmSettings *settings, GRand *random)
{
    const Feedforward *layout = network->layout;
    const Parameter *weights = level ? layout->weights[level] : layout->table;
    g_autofree float *visible_bias = g_new0(float, weights->rows);
    Rbm rbm = {weights->rows, weights->columns, weights->values, visible_bias,
               layout->biases[level]->values};
    if (level == 0)
        initialise_visible_biases(&rbm, examples);

    g_autoptr(Graph) graph = graph_new();
    guint epoch_size = MIN(examples->len, MAX_EPOCH_SIZE);
    double error = 0;
    for (guint epoch = 0; epoch < settings->epochs; epoch++) {
        g_autofree guint *order = shuffle_indices(examples->len, random);
        error = 0;
        for (guint start = 0; start < epoch_size; start += BATCH_SIZE) {
            guint count = MIN(BATCH_SIZE, epoch_size - start);
            NetworkInput inputs[BATCH_SIZE];
            for (guint i = 0; i < count; i++)
                inputs[i] = g_array_index(examples, Example, order[start + i]).input;
            graph_begin_pass(graph, nullptr);
            const float *data = compute_visible_units(network, level, graph, inputs, count);
            error +=
                run_contrastive_divergence_step(&rbm, graph, data, count, settings->rate, random) /
                epoch_size;
            /* The first RBM dominates the run time, so only it advances the progress. */
            if (level == 0)
                progress_advance(settings->progress,
                                 settings->work * count / epoch_size / settings->epochs);
        }
    }
    return error;
}

double rbm_pretrain(Network *network, const Dataset *dataset, const RbmSettings *settings)
{
    const Feedforward *layout = network->layout;
    g_autoptr(GRand) random = g_rand_new_with_seed(settings->seed);
    double error = train_layer(network, 0, dataset->examples, settings, random);
    for (guint level = 1; level < layout->depth; level++)
        train_layer(network, level, dataset->examples, settings, random);
    return error;
}
