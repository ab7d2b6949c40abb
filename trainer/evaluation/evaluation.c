/* Computes the metrics of one model on labelled mail, with confidence intervals. */
#include "trainer/evaluation/evaluation.h"

#include "base/parallel.h"

#include <math.h>

constexpr int REPLICATE_COUNT = 1000;

static void count_verdict(VerdictCounts *counts, const ReplayResult *mail)
{
    counts->message_count++;
    counts->verdicts[mail->by_model[0].verdict]++;
}

static void estimate_proportions(VerdictCounts *counts)
{
    size_t phish = counts->verdicts[VERDICT_PHISH];
    counts->phish = statistics_estimate_proportion(phish, counts->message_count);
    counts->flagged = statistics_estimate_proportion(phish + counts->verdicts[VERDICT_SUSPECT],
                                                     counts->message_count);
}

static int compare_by_source(gconstpointer first, gconstpointer second)
{
    const ReplayResult *left = *(const ReplayResult *const *)first;
    const ReplayResult *right = *(const ReplayResult *const *)second;
    if (left->label != right->label)
        return (int)left->label - (int)right->label;
    return strcmp(left->source, right->source);
}

static int compare_misclassifications(gconstpointer first, gconstpointer second)
{
    const ReplayResult *left = *(const ReplayResult *const *)first;
    const ReplayResult *right = *(const ReplayResult *const *)second;
    if (left->label != right->label)
        return (int)left->label - (int)right->label;
    int ascending_order = (left->by_model[0].score > right->by_model[0].score) -
                          (left->by_model[0].score < right->by_model[0].score);
    return left->label == MAIL_LABEL_HAM ? -ascending_order : ascending_order;
}

static GArray *count_verdicts_by_source(const GArray *replayed)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(replayed->len);
    for (guint i = 0; i < replayed->len; i++)
        g_ptr_array_add(sorted, &g_array_index(replayed, ReplayResult, i));
    g_ptr_array_sort(sorted, compare_by_source);

    GArray *sources = g_array_new(false, false, sizeof(VerdictCounts));
    for (guint first = 0, i = 0; first < sorted->len; first = i) {
        const ReplayResult *mail = sorted->pdata[first];
        VerdictCounts counts = {.label = mail->label, .source = mail->source};
        for (; i < sorted->len && compare_by_source(&sorted->pdata[first], &sorted->pdata[i]) == 0;
             i++)
            count_verdict(&counts, sorted->pdata[i]);
        estimate_proportions(&counts);
        g_array_append_val(sources, counts);
    }
    return sources;
}

typedef struct {
    const GArray *ranking;
    double roc_area[REPLICATE_COUNT];
    double average_precision[REPLICATE_COUNT];
    double recall_at[METRICS_RATE_COUNT][REPLICATE_COUNT];
} Bootstrap;

static void run_bootstrap_replicate(size_t index, gpointer data)
{
    Bootstrap *bootstrap = data;
    g_autoptr(GRand) random = g_rand_new_with_seed(index);
    g_autoptr(GArray) sample = ranking_resample(bootstrap->ranking, random);
    bootstrap->roc_area[index] = ranking_compute_roc_area(sample);
    bootstrap->average_precision[index] = ranking_compute_average_precision(sample);
    for (size_t i = 0; i < METRICS_RATE_COUNT; i++)
        bootstrap->recall_at[i][index] =
            ranking_compute_recall(sample, metrics_false_positive_rates[i]);
}

/*
 * Returns the recall at `rate` with the union of the exact and bootstrap intervals. Without false
 * negatives, the bootstrap interval alone would have zero width.
 */
static Estimate estimate_recall(const GArray *ranking, double rate, double *replicates)
{
    double recall = ranking_compute_recall(ranking, rate);
    size_t positives = ranking_get_totals(ranking).positives;
    Estimate exact = statistics_estimate_proportion(lround(recall * positives), positives);
    Estimate resampled = statistics_estimate_from_replicates(recall, replicates, REPLICATE_COUNT);
    return (Estimate){recall, fmin(exact.low, resampled.low), fmax(exact.high, resampled.high)};
}

static RankingMetrics compute_ranking_metrics(const GArray *ranking)
{
    g_autofree Bootstrap *bootstrap = g_new(Bootstrap, 1);
    bootstrap->ranking = ranking;
    parallel_for(REPLICATE_COUNT, run_bootstrap_replicate, bootstrap);

    RankingMetrics metrics = {
        .roc_area = statistics_estimate_from_replicates(ranking_compute_roc_area(ranking),
                                                        bootstrap->roc_area, REPLICATE_COUNT),
        .average_precision =
            statistics_estimate_from_replicates(ranking_compute_average_precision(ranking),
                                                bootstrap->average_precision, REPLICATE_COUNT),
    };
    for (size_t i = 0; i < METRICS_RATE_COUNT; i++)
        metrics.recall_at[i] =
            estimate_recall(ranking, metrics_false_positive_rates[i], bootstrap->recall_at[i]);
    return metrics;
}

ModelEvaluation *evaluation_new(const GArray *replayed, const Model *model,
                                const Settings *settings)
{
    ModelEvaluation *evaluation = g_new(ModelEvaluation, 1);
    *evaluation = (ModelEvaluation){
        .model_id = model_get_id(model),
        .thresholds = rule_get_thresholds(&settings->rule, model_get_thresholds(model)),
        .totals = {{.label = MAIL_LABEL_HAM}, {.label = MAIL_LABEL_PHISH}},
        .sources = count_verdicts_by_source(replayed),
        .predictions = g_array_new(false, false, sizeof(Prediction)),
        .misclassifications = g_ptr_array_new(),
    };
    for (guint i = 0; i < replayed->len; i++) {
        ReplayResult *mail = &g_array_index(replayed, ReplayResult, i);
        const Classification *classification = &mail->by_model[0];
        count_verdict(&evaluation->totals[mail->label], mail);
        Prediction prediction = {mail->label, classification->verdict == VERDICT_PHISH,
                                 classification->score};
        g_array_append_val(evaluation->predictions, prediction);
        if (replay_is_verdict_at_least(classification->verdict, VERDICT_SUSPECT) !=
            (mail->label == MAIL_LABEL_PHISH))
            g_ptr_array_add(evaluation->misclassifications, mail);
    }
    g_ptr_array_sort(evaluation->misclassifications, compare_misclassifications);
    estimate_proportions(&evaluation->totals[MAIL_LABEL_HAM]);
    estimate_proportions(&evaluation->totals[MAIL_LABEL_PHISH]);

    if (evaluation->totals[MAIL_LABEL_HAM].message_count &&
        evaluation->totals[MAIL_LABEL_PHISH].message_count) {
        evaluation->ranking =
            ranking_new((Prediction *)evaluation->predictions->data, replayed->len);
        evaluation->metrics = compute_ranking_metrics(evaluation->ranking);
    }
    return evaluation;
}

void evaluation_free(ModelEvaluation *evaluation)
{
    g_array_unref(evaluation->sources);
    g_array_unref(evaluation->predictions);
    g_clear_pointer(&evaluation->ranking, g_array_unref);
    g_ptr_array_unref(evaluation->misclassifications);
    g_free(evaluation);
}

bool evaluation_can_resolve_rate(const ModelEvaluation *evaluation, double rate)
{
    return ranking_count_allowed_false_positives(evaluation->ranking, rate) > 0;
}

char *estimate_format_value(Estimate estimate)
{
    return g_strdup_printf("%.2f%%", 100 * estimate.value);
}

char *estimate_format_interval(Estimate estimate)
{
    return g_strdup_printf("%.2f%% to %.2f%%", 100 * estimate.low, 100 * estimate.high);
}
