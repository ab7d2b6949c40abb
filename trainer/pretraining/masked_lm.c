/* Pre-trains the encoder without labels, as a BERT-style masked language model. */
#include "trainer/pretraining/masked_lm.h"

#include "classifier/nn/attention.h"
#include "classifier/nn/convolution.h"
#include "trainer/nn/backward.h"
#include "trainer/util/argsort.h"
#include "trainer/util/shuffle.h"

#include <string.h>

/* The most frequent words, and a last class for all other words. */
constexpr int TARGET_CLASS_COUNT = 256;
constexpr int BATCH_SIZE = 64;
constexpr int HOLDOUT_DIVISOR = 50;
constexpr int MAX_HOLDOUT_SIZE = 2000;

constexpr double LEARNING_RATE = 0.004;
constexpr double WEIGHT_DECAY = 0.05;
constexpr double SELECTED_FRACTION = 0.15;
/* Fraction of the selected steps that are masked. */
constexpr double MASKED_FRACTION = 0.8;
/* Fraction replaced by a random step; the remainder is unchanged. */
constexpr double REPLACED_FRACTION = 0.1;

typedef struct {
    Encoder encoder;
    Affine decoder;
    const GArray *examples;
    const guint *order; /* Permutation of `examples`, with the holdout examples last. */
    guint8 *targets;    /* The target class for each word index. */
} MaskedLmTask;

static guint8 *assign_target_classes(const GArray *examples, guint sparse_inputs)
{
    g_autofree double *negated_counts = g_new0(double, sparse_inputs);
    for (guint i = 0; i < examples->len; i++) {
        const NetworkInput *input = &g_array_index(examples, Example, i).input;
        for (guint entry_index = 0; entry_index < input->count; entry_index++)
            negated_counts[input->entries[entry_index].index] -=
                entry_index == 0 || input->entries[entry_index - 1].value == 0;
    }
    g_autofree guint *order = argsort_ascending(negated_counts, sparse_inputs);
    guint8 *targets = g_new(guint8, sparse_inputs);
    for (guint rank = 0; rank < sparse_inputs; rank++)
        targets[order[rank]] = MIN(rank, TARGET_CLASS_COUNT - 1);
    return targets;
}

/* Overwrites `step` with `replacement`, and returns the target class of the original step. */
static guint replace_step(const MaskedLmTask *task, NetworkInput *step, NetworkInput replacement)
{
    guint target_class =
        step->count ? task->targets[step->entries[0].index] : TARGET_CLASS_COUNT - 1;
    *step = replacement;
    return target_class;
}

static NetworkInput sample_replacement(const Sequences *sequences, guint row, GRand *random)
{
    double uniform_sample = g_rand_double(random);
    if (uniform_sample < MASKED_FRACTION)
        return (NetworkInput){0};
    if (uniform_sample < MASKED_FRACTION + REPLACED_FRACTION)
        return sequences->steps[g_rand_int_range(random, 0, sequences_get_row_count(sequences))];
    return sequences->steps[row];
}

static Tensor *decode_steps(const MaskedLmTask *task, Graph *graph, const Sequences *sequences,
                            const guint *selected_rows, guint count)
{
    Tensor *steps = encoder_apply(&task->encoder, graph, sequences, 0);
    Tensor *selected_steps =
        layer_apply_normalisation(graph, layer_gather_rows(graph, steps, selected_rows, count, 1));
    return affine_apply(graph, selected_steps, task->decoder);
}

static Tensor *compute_masked_loss([[maybe_unused]] const Network *network, Graph *graph,
                                   FitBatch batch, gconstpointer data)
{
    const MaskedLmTask *task = data;
    NetworkInput *inputs = graph_allocate(graph, batch.count * sizeof *inputs);
    for (guint i = 0; i < batch.count; i++)
        inputs[i] = g_array_index(task->examples, Example, task->order[batch.indices[i]]).input;
    const Sequences *sequences = sequences_from_inputs(graph, inputs, batch.count);
    GRand *random = graph_get_random(graph);
    guint row_count = sequences_get_row_count(sequences),
          selected_count = MAX(SELECTED_FRACTION * row_count, 1);
    g_autofree guint *shuffled = shuffle_indices(row_count, random);
    guint *selected_rows = graph_allocate(graph, selected_count * sizeof *selected_rows);
    guint *target_classes = graph_allocate(graph, selected_count * sizeof *target_classes);
    for (guint i = 0; i < selected_count; i++) {
        selected_rows[i] = shuffled[i];
        target_classes[i] = replace_step(task, &sequences->steps[selected_rows[i]],
                                         sample_replacement(sequences, selected_rows[i], random));
    }
    Tensor *logits = decode_steps(task, graph, sequences, selected_rows, selected_count);
    for (guint i = 0; i < selected_count; i++)
        backward_compute_cross_entropy(graph, logits, i, target_classes[i], batch.scale);
    return logits;
}

/* Measures the accuracy on the holdout URLs, with one step of each masked. */
static void measure_accuracy(const MaskedLmTask *task, guint first_holdout, GRand *random,
                             MaskedLmResult *result)
{
    g_autoptr(Graph) graph = graph_new();
    guint total_count = 0, correct_count = 0, majority_count = 0, counts[TARGET_CLASS_COUNT] = {0};
    for (guint i = first_holdout; i < task->examples->len; i++) {
        graph_begin_pass(graph, nullptr);
        const NetworkInput *input = &g_array_index(task->examples, Example, task->order[i]).input;
        const Sequences *sequences = sequences_from_inputs(graph, input, 1);
        guint masked_row = g_rand_int_range(random, 0, sequences_get_row_count(sequences));
        guint target_class = replace_step(task, &sequences->steps[masked_row], (NetworkInput){0});
        correct_count += logits_to_class(decode_steps(task, graph, sequences, &masked_row, 1), 0) ==
                         target_class;
        counts[target_class]++;
        majority_count = MAX(majority_count, counts[target_class]);
        total_count++;
    }
    result->accuracy = (double)correct_count / MAX(total_count, 1);
    result->baseline_accuracy = (double)majority_count / MAX(total_count, 1);
}

MaskedLmResult masked_lm_pretrain(const Dataset *dataset, const MaskedLmSettings *settings)
{
    guint count = dataset->examples->len;
    g_autoptr(GRand) random = g_rand_new_with_seed(settings->seed);
    g_autofree guint *order = shuffle_indices(count, random);
    g_autofree guint8 *targets = assign_target_classes(dataset->examples, settings->sparse_inputs);
    MaskedLmResult result = {.network = network_new_empty()};
    MaskedLmTask task = {.examples = dataset->examples, .order = order, .targets = targets};
    task.encoder =
        encoder_declare(result.network, settings->sparse_inputs, settings->width, settings->depth);
    task.decoder = affine_declare(result.network, settings->width, TARGET_CLASS_COUNT, "decoder");
    masked_lm_initialise_encoder(result.network, random);

    guint training_count = count - MIN(count / HOLDOUT_DIVISOR, MAX_HOLDOUT_SIZE);
    fit_minimise_loss(result.network, training_count, compute_masked_loss, &task,
                      &(FitSettings){.epochs = settings->epochs,
                                     .batch_size = BATCH_SIZE,
                                     .rate = LEARNING_RATE,
                                     .l2 = WEIGHT_DECAY,
                                     .seed = g_rand_int(random)});
    measure_accuracy(&task, training_count, random, &result);
    return result;
}

void masked_lm_initialise_encoder(Network *network, GRand *random)
{
    fit_initialise_weights(network, random);
    for (guint i = 0; i < network->parameters->len; i++) {
        const Parameter *parameter = network->parameters->pdata[i];
        if (g_str_has_prefix(parameter->name, "encoder.attended") ||
            g_str_has_prefix(parameter->name, "encoder.outer"))
            memset(parameter->values, 0, parameter_get_size(parameter) * sizeof(float));
    }
}

void masked_lm_transfer_parameters(const Network *from, Network *to)
{
    for (guint i = 0; i < from->parameters->len; i++)
        for (guint j = 0; j < to->parameters->len; j++) {
            const Parameter *source = from->parameters->pdata[i];
            const Parameter *target = to->parameters->pdata[j];
            if (g_str_equal(source->name, target->name))
                memcpy(target->values, source->values, parameter_get_size(target) * sizeof(float));
        }
}
