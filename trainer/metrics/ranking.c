/* Sorts predictions by score, and computes the threshold-independent metrics. */
#include "trainer/metrics/ranking.h"

#include <math.h>

/* This epsilon keeps 0.29 * 100 from being truncated to 28. */
constexpr double ROUNDING_EPSILON = 1e-9;

static Rank get_rank(const GArray *ranking, guint index)
{
    return g_array_index(ranking, Rank, index);
}

static Rank get_previous_rank(const GArray *ranking, guint index)
{
    return index > 0 ? get_rank(ranking, index - 1) : (Rank){INFINITY, 0, 0};
}

static int compare_scores_descending(gconstpointer first, gconstpointer second)
{
    double left = ((const Rank *)first)->score;
    double right = ((const Rank *)second)->score;
    return (left < right) - (left > right);
}

GArray *ranking_new(const Prediction *predictions, size_t count)
{
    GArray *ranking = g_array_sized_new(false, false, sizeof(Rank), count);
    for (const Prediction *prediction = predictions; prediction < predictions + count;
         prediction++) {
        Rank rank = {isnan(prediction->score) ? -INFINITY : prediction->score,
                     prediction->label == 0, prediction->label != 0};
        g_array_append_val(ranking, rank);
    }
    g_array_sort(ranking, compare_scores_descending);

    Rank sum = {0};
    guint distinct_count = 0;
    for (guint i = 0; i < ranking->len; i++) {
        Rank rank = get_rank(ranking, i);
        distinct_count += i == 0 || rank.score != sum.score;
        sum = (Rank){rank.score, sum.negatives + rank.negatives, sum.positives + rank.positives};
        g_array_index(ranking, Rank, distinct_count - 1) = sum;
    }
    return g_array_set_size(ranking, distinct_count);
}

Rank ranking_get_totals(const GArray *ranking)
{
    return get_previous_rank(ranking, ranking->len);
}

size_t ranking_count_allowed_false_positives(const GArray *ranking, double rate)
{
    return (size_t)(rate * ranking_get_totals(ranking).negatives + ROUNDING_EPSILON);
}

static guint find_cutoff_index(const GArray *ranking, size_t max_false_positives)
{
    guint index = 0;
    while (index < ranking->len && get_rank(ranking, index).negatives <= max_false_positives)
        index++;
    return index;
}

double ranking_find_cutoff(const GArray *ranking, size_t max_false_positives)
{
    guint index = find_cutoff_index(ranking, max_false_positives);
    return index < ranking->len ? get_rank(ranking, index).score : -INFINITY;
}

double ranking_compute_recall(const GArray *ranking, double rate)
{
    Rank above_cutoff = get_previous_rank(
        ranking, find_cutoff_index(ranking, ranking_count_allowed_false_positives(ranking, rate)));
    return above_cutoff.positives / fmax(ranking_get_totals(ranking).positives, 1);
}

double ranking_compute_roc_area(const GArray *ranking)
{
    double area = 0;
    for (guint i = 0; i < ranking->len; i++) {
        Rank rank = get_rank(ranking, i);
        Rank previous = get_previous_rank(ranking, i);
        area += (double)(rank.negatives - previous.negatives) *
                (rank.positives + previous.positives) / 2;
    }
    Rank totals = ranking_get_totals(ranking);
    return area / fmax((double)totals.negatives * totals.positives, 1);
}

double ranking_compute_average_precision(const GArray *ranking)
{
    double sum = 0;
    for (guint i = 0; i < ranking->len; i++) {
        Rank rank = get_rank(ranking, i);
        size_t new_positives = rank.positives - get_previous_rank(ranking, i).positives;
        if (new_positives > 0)
            sum += (double)new_positives * rank.positives / (rank.positives + rank.negatives);
    }
    return sum / fmax(ranking_get_totals(ranking).positives, 1);
}

/*
 * Samples `count` indexes below `count` with replacement. Entry i of the result is the number of
 * sampled indexes below i.
 */
static size_t *sample_cumulative_counts(size_t count, GRand *random)
{
    size_t *cumulative_counts = g_new0(size_t, count + 1);
    for (size_t i = 0; i < count; i++)
        cumulative_counts[1 + g_rand_int_range(random, 0, (gint32)count)]++;
    for (size_t i = 0; i < count; i++)
        cumulative_counts[i + 1] += cumulative_counts[i];
    return cumulative_counts;
}

GArray *ranking_resample(const GArray *ranking, GRand *random)
{
    g_autofree size_t *negatives =
        sample_cumulative_counts(ranking_get_totals(ranking).negatives, random);
    g_autofree size_t *positives =
        sample_cumulative_counts(ranking_get_totals(ranking).positives, random);
    GArray *sample = g_array_sized_new(false, false, sizeof(Rank), ranking->len);
    for (guint i = 0; i < ranking->len; i++) {
        Rank rank = get_rank(ranking, i);
        Rank resampled = {rank.score, negatives[rank.negatives], positives[rank.positives]};
        g_array_append_val(sample, resampled);
    }
    return sample;
}
