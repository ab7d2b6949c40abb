/* Pre-trains a recurrent network's encoder as a stacked autoencoder, one layer at a time. */
#include "trainer/pretraining/autoencoder.h"

#include "classifier/networks/recurrent.h"
#include "classifier/nn/kernel.h"
#include "trainer/nn/backward.h"
#include "trainer/pretraining/word_vectors.h"

#include <string.h>

constexpr int MAX_STEPS = 40000; /* Maximum number of steps sampled from the dataset. */
constexpr int EPOCHS = 3;
constexpr int BATCH_SIZE = 128;

constexpr double LEARNING_RATE = 0.02;

typedef struct {
    Affine encoder;
    Affine decoder;
    const Tensor *inputs;
    bool is_bounded; /* The inputs are sigmoid activations, not word vectors. */
} Autoencoder;

static Tensor *reconstruct_inputs(const Autoencoder *autoencoder, Graph *graph, Tensor *inputs)
{
    Tensor *code = layer_apply_sigmoid(graph, affine_apply(graph, inputs, autoencoder->encoder));
    Tensor *output = affine_apply(graph, code, autoencoder->decoder);
    return autoencoder->is_bounded ? layer_apply_sigmoid(graph, output) : output;
}

static Tensor *compute_reconstruction_loss([[maybe_unused]] const Network *network, Graph *graph,
                                           FitBatch batch, gconstpointer data)
{
    const Autoencoder *autoencoder = data;
    size_t columns = autoencoder->inputs->columns;
    Tensor *inputs = layer_create_constant(graph, batch.count, columns);
    for (guint i = 0; i < batch.count; i++)
        memcpy(inputs->values + i * columns,
               autoencoder->inputs->values + batch.indices[i] * columns, columns * sizeof(float));
    Tensor *output = reconstruct_inputs(autoencoder, graph, inputs);
    backward_compute_squared_error(graph, output, inputs->values, batch.scale);
    return output;
}

static double compute_unexplained_variance(const Tensor *inputs, const Tensor *outputs)
{
    g_autofree float *means = g_new0(float, inputs->columns);
    for (size_t row = 0; row < inputs->rows; row++)
        kernel_add_scaled(means, inputs->values + row * inputs->columns, 1.0F / inputs->rows,
                          inputs->columns);
    double squared_error = 0, variance = DBL_MIN;
    for (size_t offset = 0; offset < tensor_get_size(inputs); offset++) {
        squared_error += pow(outputs->values[offset] - inputs->values[offset], 2);
        variance += pow(inputs->values[offset] - means[offset % inputs->columns], 2);
    }
    return squared_error / variance;
}

static void copy_values(const Parameter *target, const Parameter *source)
{
    memcpy(target->values, source->values, parameter_get_size(target) * sizeof(float));
}

static double pretrain_layer(Affine layer, Graph *graph, Tensor *inputs, GRand *random)
{
    g_autoptr(Network) layer_network = network_new_empty();
    Autoencoder autoencoder = {.inputs = inputs, .is_bounded = inputs->layer == LAYER_SIGMOID};
    autoencoder.encoder =
        affine_declare(layer_network, inputs->columns, layer.weights->columns, "encoder");
    autoencoder.decoder =
        affine_declare(layer_network, layer.weights->columns, inputs->columns, "decoder");
    fit_initialise_weights(layer_network, random);
    fit_minimise_loss(layer_network, inputs->rows, compute_reconstruction_loss, &autoencoder,
                      &(FitSettings){.epochs = EPOCHS,
                                     .batch_size = BATCH_SIZE,
                                     .rate = LEARNING_RATE,
                                     .seed = g_rand_int(random)});
    copy_values(layer.weights, autoencoder.encoder.weights);
    copy_values(layer.bias, autoencoder.encoder.bias);
    return compute_unexplained_variance(inputs, reconstruct_inputs(&autoencoder, graph, inputs));
}

double autoencoder_pretrain(const Network *network, const Dataset *dataset, guint32 seed)
{
    const Recurrent *layout = network->layout;
    g_auto(Sentences) sentences = sentences_from_dataset(dataset, layout->table);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(Graph) graph = graph_new();
    Tensor *inputs = sentences_sample_vectors(&sentences, layout->table, graph, MAX_STEPS);
    double unexplained_variance = 0;
    for (guint i = 0; i < layout->depth; i++) {
        unexplained_variance = pretrain_layer(layout->encoder[i], graph, inputs, random);
        inputs = layer_apply_sigmoid(graph, affine_apply(graph, inputs, layout->encoder[i]));
    }
    return unexplained_variance;
}
