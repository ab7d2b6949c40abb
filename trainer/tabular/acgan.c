/*
 * Over-samples with an auxiliary-classifier GAN. The generator maps noise and a class to a row; the
 * discriminator predicts whether a row is real, and its class. Both work on ranks with random
 * tie-breaking, so that counts and flags are continuous and decode to values that occur in the
 * data.
 */
#include "classifier/networks/affine.h"
#include "classifier/nn/convolution.h"
#include "trainer/nn/adam.h"
#include "trainer/tabular/rank_transform.h"
#include "trainer/tabular/resample.h"

#include <string.h>

constexpr int NOISE_WIDTH = 16;
constexpr int HIDDEN_WIDTH = 64;
constexpr int GAN_LAYER_COUNT = 3;
constexpr int BATCH_SIZE = 64;
constexpr int STEPS_PER_ROW = 2;
constexpr int MAX_STEPS = 2000;
constexpr int MAX_ROWS_PER_CLASS = 8192;

enum {
    FAKE,
    REAL
};

constexpr double GENERATOR_LEARNING_RATE = 0.001;
constexpr double DISCRIMINATOR_LEARNING_RATE = 0.003;

typedef struct {
    const ResamplingPlan *plan;
    GRand *random;
    /* The generator's parameters, followed at `discriminator_offset` by the discriminator's. */
    Network *network;
    guint discriminator_offset;
    Affine generator[GAN_LAYER_COUNT];
    /* The last layer outputs the logits of FAKE and REAL. */
    Affine discriminator[GAN_LAYER_COUNT];
    Affine classifier;
    Graph *graph;
    Dataset *real_rows; /* Rank-encoded real rows, grouped by class. */
    /* Index of the first row of each class in `real_rows`. */
    guint class_offsets[NETWORK_MAX_CLASSES + 1];
} Gan;

static void declare_layers(Network *network, Affine *layers, guint input_width, guint output_width)
{
    for (guint i = 0; i < GAN_LAYER_COUNT; i++)
        layers[i] = affine_declare(network, i ? HIDDEN_WIDTH : input_width,
                                   i + 1 < GAN_LAYER_COUNT ? HIDDEN_WIDTH : output_width, "gan");
}

static Tensor *apply_hidden_layers(Graph *graph, Tensor *layer, const Affine *layers)
{
    for (guint i = 0; i + 1 < GAN_LAYER_COUNT; i++)
        layer = layer_apply_relu(graph, affine_apply(graph, layer, layers[i]));
    return layer;
}

static Tensor *generate_batch(const Gan *gan, const guint labels[BATCH_SIZE])
{
    Tensor *input =
        layer_create_constant(gan->graph, BATCH_SIZE, NOISE_WIDTH + gan->plan->class_count);
    for (size_t row = 0; row < BATCH_SIZE; row++)
        for (guint i = 0; i < input->columns; i++)
            input->values[row * input->columns + i] = i < NOISE_WIDTH
                                                          ? g_rand_double_range(gan->random, -1, 1)
                                                          : i - NOISE_WIDTH == labels[row];
    Tensor *hidden = apply_hidden_layers(gan->graph, input, gan->generator);
    return layer_apply_tanh(gan->graph,
                            affine_apply(gan->graph, hidden, gan->generator[GAN_LAYER_COUNT - 1]));
}

/*
 * Runs the discriminator on `rows`, and adds the cross-entropy gradients for the targets `source`
 * (FAKE or REAL) and `labels`. Returns the class logits.
 */
static Tensor *run_discriminator(const Gan *gan, Tensor *rows, guint source,
                                 const guint labels[BATCH_SIZE])
{
    Tensor *hidden = apply_hidden_layers(gan->graph, rows, gan->discriminator);
    Tensor *source_logits =
        affine_apply(gan->graph, hidden, gan->discriminator[GAN_LAYER_COUNT - 1]);
    Tensor *class_logits = affine_apply(gan->graph, hidden, gan->classifier);
    for (guint row = 0; row < BATCH_SIZE; row++) {
        backward_compute_cross_entropy(gan->graph, source_logits, row, source, 1.0F / BATCH_SIZE);
        backward_compute_cross_entropy(gan->graph, class_logits, row, labels[row],
                                       1.0F / BATCH_SIZE);
    }
    return class_logits;
}

/* Samples a batch of real rows and sets `labels`. All non-empty classes are equally likely. */
static Tensor *sample_real_batch(const Gan *gan, guint labels[BATCH_SIZE])
{
    size_t width = gan->plan->width;
    Tensor *rows = layer_create_constant(gan->graph, BATCH_SIZE, width);
    for (size_t row = 0; row < BATCH_SIZE;) {
        guint label = labels[row] = g_rand_int_range(gan->random, 0, gan->plan->class_count);
        if (gan->class_offsets[label] == gan->class_offsets[label + 1])
            continue;
        guint sampled_index =
            g_rand_int_range(gan->random, gan->class_offsets[label], gan->class_offsets[label + 1]);
        memcpy(rows->values + row++ * width,
               g_array_index(gan->real_rows->examples, Example, sampled_index).input.dense,
               width * sizeof(float));
    }
    return rows;
}

static void train_gan(const Gan *gan)
{
    g_autoptr(Gradients) gradients = gradients_new(gan->network);
    Gradients discriminator_gradients = {gradients->count - gan->discriminator_offset,
                                         gradients->by_parameter + gan->discriminator_offset};
    g_autoptr(Adam) generator_optimizer = adam_new(gan->network, 0);
    g_autoptr(Adam) discriminator_optimizer = adam_new(gan->network, 0);
    guint step_count = MIN(STEPS_PER_ROW * gan->real_rows->examples->len, MAX_STEPS);
    for (guint step = 0; step < step_count; step++) {
        double decay_factor = 1 - (double)step / step_count;
        guint labels[BATCH_SIZE];
        graph_begin_pass(gan->graph, nullptr);
        run_discriminator(gan, sample_real_batch(gan, labels), REAL, labels);
        Tensor *generated = generate_batch(gan, labels);
        /* This stops the gradient before the generator. */
        generated->layer = LAYER_CONSTANT;
        backward_run(gan->graph, run_discriminator(gan, generated, FAKE, labels), gradients);
        adam_update_parameters(discriminator_optimizer, &gradients, 1,
                               DISCRIMINATOR_LEARNING_RATE * decay_factor);
        gradients_clear(gradients);

        graph_begin_pass(gan->graph, nullptr);
        backward_run(gan->graph, run_discriminator(gan, generate_batch(gan, labels), REAL, labels),
                     gradients);
        gradients_clear(&discriminator_gradients);
        adam_update_parameters(generator_optimizer, &gradients, 1,
                               GENERATOR_LEARNING_RATE * decay_factor);
        gradients_clear(gradients);
    }
}

static void encode_real_rows(Gan *gan, const Dataset *dataset, const RankTransform *transform)
{
    g_autofree float *encoded = g_new(float, gan->plan->width);
    for (guint label = 0; label < gan->plan->class_count; label++) {
        g_autoptr(GArray) class_rows = resampling_shuffle_class_rows(dataset, label, gan->random);
        for (guint i = 0; i < MIN(class_rows->len, MAX_ROWS_PER_CLASS); i++) {
            guint row = g_array_index(class_rows, guint, i);
            rank_transform_encode(transform,
                                  g_array_index(dataset->examples, Example, row).input.dense,
                                  gan->random, encoded);
            dataset_add_example(gan->real_rows, &(Example){{.dense = encoded}, label, 1},
                                gan->plan->width);
        }
        gan->class_offsets[label + 1] = gan->real_rows->examples->len;
    }
}

static void append_synthetic_rows(const Gan *gan, const RankTransform *transform, guint label,
                                  Dataset *dataset)
{
    size_t width = gan->plan->width;
    g_autofree float *values = g_new(float, width);
    guint labels[BATCH_SIZE];
    for (guint row = 0; row < BATCH_SIZE; row++)
        labels[row] = label;
    for (guint count = gan->plan->row_counts[label]; count < gan->plan->target_counts[label];) {
        graph_begin_pass(gan->graph, nullptr);
        const Tensor *generated = generate_batch(gan, labels);
        for (size_t row = 0; row < BATCH_SIZE && count < gan->plan->target_counts[label];
             row++, count++) {
            rank_transform_decode(transform, generated->values + row * width, values);
            dataset_add_example(dataset, &(Example){{.dense = values}, label, 1}, width);
        }
    }
}

void acgan_oversample(Dataset *dataset, const ResamplingPlan *plan, GRand *random)
{
    g_autoptr(Network) network = network_new_empty();
    g_autoptr(Graph) graph = graph_new();
    g_autoptr(Dataset) real_rows = dataset_new();
    Gan gan = {
        .plan = plan, .random = random, .network = network, .graph = graph, .real_rows = real_rows};
    declare_layers(network, gan.generator, NOISE_WIDTH + plan->class_count, plan->width);
    gan.discriminator_offset = network->parameters->len;
    declare_layers(network, gan.discriminator, plan->width, 2);
    gan.classifier = affine_declare(network, HIDDEN_WIDTH, plan->class_count, "gan");
    fit_initialise_weights(network, random);

    g_autoptr(RankTransform) transform = rank_transform_new(dataset, plan->width);
    encode_real_rows(&gan, dataset, transform);
    train_gan(&gan);
    for (guint label = 0; label < plan->class_count; label++)
        append_synthetic_rows(&gan, transform, label, dataset);
}
