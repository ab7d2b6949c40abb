/* Transforms dense features to their ranks within each column, so all columns have one scale. */
#include "trainer/tabular/rank_transform.h"

#include <math.h>

constexpr int QUANTILE_COUNT = 1024;

struct RankTransform {
    guint width;
    float quantiles[][QUANTILE_COUNT];
};

static int compare_floats(const void *left, const void *right)
{
    float a = *(const float *)left, b = *(const float *)right;
    return (a > b) - (a < b);
}

void rank_transform_sort_floats(float *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_floats);
}

static float nan_to_negative_infinity(float value)
{
    return isnan(value) ? -INFINITY : value;
}

RankTransform *rank_transform_new(const Dataset *dataset, guint width)
{
    RankTransform *transform = g_malloc(sizeof *transform + width * sizeof transform->quantiles[0]);
    transform->width = width;
    for (size_t i = 0; i < QUANTILE_COUNT; i++) {
        size_t row = i * dataset->examples->len / QUANTILE_COUNT;
        for (guint column = 0; column < width; column++)
            transform->quantiles[column][i] = nan_to_negative_infinity(
                g_array_index(dataset->examples, Example, row).input.dense[column]);
    }
    for (guint column = 0; column < width; column++)
        rank_transform_sort_floats(transform->quantiles[column], QUANTILE_COUNT);
    return transform;
}

void rank_transform_free(RankTransform *transform)
{
    g_free(transform);
}

void rank_transform_encode(const RankTransform *transform, const float *values, GRand *tie_breaker,
                           float *out)
{
    for (guint column = 0; column < transform->width; column++) {
        const float *quantiles = transform->quantiles[column];
        float value = nan_to_negative_infinity(values[column]);
        guint lower_bound = 0, upper_bound = 0;
        for (guint step = QUANTILE_COUNT / 2; step; step /= 2) {
            lower_bound += step * (quantiles[lower_bound + step - 1] < value);
            upper_bound += step * (quantiles[upper_bound + step - 1] <= value);
        }
        lower_bound += quantiles[lower_bound] < value;
        upper_bound += quantiles[upper_bound] <= value;
        float rank = lower_bound +
                     (upper_bound - lower_bound) * (tie_breaker ? g_rand_double(tie_breaker) : 0.5);
        out[column] = 2 * rank / QUANTILE_COUNT - 1;
    }
}

void rank_transform_decode(const RankTransform *transform, const float *encoded, float *values)
{
    for (guint column = 0; column < transform->width; column++) {
        float rank =
            fminf(fmaxf((encoded[column] + 1) / 2 * QUANTILE_COUNT, 0), QUANTILE_COUNT - 1);
        float value = transform->quantiles[column][(guint)rank];
        values[column] = value == -INFINITY ? NAN : value;
    }
}

Dataset *rank_transform_encode_dataset(const Dataset *dataset, guint width)
{
    g_autoptr(RankTransform) transform = rank_transform_new(dataset, width);
    g_autofree float *encoded = g_new(float, width);
    Dataset *ranked = dataset_new();
    for (guint i = 0; i < dataset->examples->len; i++) {
        Example example = g_array_index(dataset->examples, Example, i);
        rank_transform_encode(transform, example.input.dense, nullptr, encoded);
        example.input = (NetworkInput){.dense = encoded};
        dataset_add_example(ranked, &example, width);
    }
    return ranked;
}
