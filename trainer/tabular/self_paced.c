/*
 * Implements the under-sampling of the self-paced ensemble. Each round adds a small network to an
 * ensemble, bins the rows by the ensemble's error on them (hardness), and samples again. A bin's
 * weight is 1 / (mean hardness + pace), where pace grows from 0 without bound: early samples have
 * mostly low-hardness rows, and the last takes equally many rows from each bin.
 */
#include "classifier/networks/feedforward.h"
#include "classifier/nn/kernel.h"
#include "trainer/tabular/rank_transform.h"
#include "trainer/tabular/resample.h"

#include <math.h>

constexpr int ROUND_COUNT = 5;
constexpr int BIN_COUNT = 10;
constexpr int CLASSIFIER_WIDTH = 32;
constexpr int BATCH_SIZE = 64;

constexpr double CLASSIFIER_LEARNING_RATE = 0.01;

static Network *train_base_classifier(const Dataset *ranked, const bool *sample_mask,
                                      const ResamplingPlan *plan, GRand *random)
{
    g_autoptr(Dataset) sample = dataset_new();
    for (guint i = 0; i < ranked->examples->len; i++)
        if (sample_mask[i])
            g_array_append_val(sample->examples, g_array_index(ranked->examples, Example, i));
    Network *classifier = network_new(feedforward_shape_to_json(&(FeedforwardShape){
        .dense_inputs = plan->width, .hidden = {CLASSIFIER_WIDTH}, .classes = plan->class_count}));
    fit_initialise_weights(classifier, random);
    fit_network(classifier, sample,
                &(FitSettings){.epochs = 1,
                               .batch_size = BATCH_SIZE,
                               .rate = CLASSIFIER_LEARNING_RATE,
                               .seed = g_rand_int(random)});
    return classifier;
}

/* Hardness is the absolute error of the ensemble's mean probability for the true class. */
static void update_hardness(const Network *classifier, guint ensemble_size, const Dataset *ranked,
                            double *hardness)
{
    g_autoptr(Graph) graph = graph_new();
    for (guint i = 0; i < ranked->examples->len; i++) {
        const Example *example = &g_array_index(ranked->examples, Example, i);
        double probabilities[NETWORK_MAX_CLASSES];
        kernel_apply_softmax(probabilities,
                             network_predict(classifier, graph, &example->input, 1)->values,
                             classifier->classes);
        hardness[i] += (1 - probabilities[example->label] - hardness[i]) / ensemble_size;
    }
}

static guint compute_bin_index(double hardness)
{
    return MIN((guint)(hardness * BIN_COUNT), BIN_COUNT - 1);
}

/*
 * Distributes `target_count` over `quotas` in proportion to `bin_weights`. No quota exceeds its
 * entry in `bin_sizes`.
 */
static void allocate_quotas(const guint *bin_sizes, const double *bin_weights, guint target_count,
                            guint *quotas)
{
    for (; target_count; target_count--) {
        guint next_bin = BIN_COUNT;
        for (guint bin = 0; bin < BIN_COUNT; bin++)
            if (quotas[bin] < bin_sizes[bin] &&
                (next_bin == BIN_COUNT || (quotas[bin] + 1) / bin_weights[bin] <
                                              (quotas[next_bin] + 1) / bin_weights[next_bin]))
                next_bin = bin;
        if (next_bin < BIN_COUNT)
            quotas[next_bin]++;
    }
}

static void sample_class_rows(const GArray *class_rows, const double *hardness, double pace,
                              guint target_count, bool *sample_mask)
{
    guint bin_sizes[BIN_COUNT] = {0}, quotas[BIN_COUNT] = {0};
    double hardness_sums[BIN_COUNT] = {0}, bin_weights[BIN_COUNT];
    for (guint i = 0; i < class_rows->len; i++) {
        double value = hardness[g_array_index(class_rows, guint, i)];
        bin_sizes[compute_bin_index(value)]++;
        hardness_sums[compute_bin_index(value)] += value;
    }
    for (guint bin = 0; bin < BIN_COUNT; bin++)
        bin_weights[bin] = 1 / (hardness_sums[bin] / MAX(bin_sizes[bin], 1) + pace + G_MINFLOAT);
    allocate_quotas(bin_sizes, bin_weights, target_count, quotas);
    for (guint i = 0; i < class_rows->len; i++) {
        guint row = g_array_index(class_rows, guint, i);
        guint *remaining_quota = &quotas[compute_bin_index(hardness[row])];
        sample_mask[row] = *remaining_quota > 0;
        *remaining_quota -= sample_mask[row];
    }
}

void self_paced_undersample(Dataset *dataset, const ResamplingPlan *plan, GRand *random)
{
    guint row_count = dataset->examples->len;
    g_autoptr(Dataset) ranked = rank_transform_encode_dataset(dataset, plan->width);
    g_autofree double *hardness = g_new0(double, row_count);
    g_autofree bool *sample_mask = g_new0(bool, row_count);
    /* In round 0 all rows are in one bin, so the first sample is uniformly random. */
    for (guint round = 0; round <= ROUND_COUNT; round++) {
        if (round > 0) {
            g_autoptr(Network) classifier =
                train_base_classifier(ranked, sample_mask, plan, random);
            update_hardness(classifier, round, ranked, hardness);
        }
        double pace = tan(G_PI_2 * (MAX(round, 1) - 1) / (ROUND_COUNT - 1));
        for (guint label = 0; label < plan->class_count; label++) {
            g_autoptr(GArray) class_rows = resampling_shuffle_class_rows(dataset, label, random);
            sample_class_rows(class_rows, hardness, fabs(pace),
                              MIN(class_rows->len, plan->target_counts[label]), sample_mask);
        }
    }
    Example *examples = (Example *)dataset->examples->data;
    guint kept_count = 0;
    for (guint i = 0; i < row_count; i++)
        if (sample_mask[i])
            examples[kept_count++] = examples[i];
    g_array_set_size(dataset->examples, kept_count);
}
