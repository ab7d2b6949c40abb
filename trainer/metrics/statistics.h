/* Computes confidence intervals and bounds for rates, and parses rate options. */
#pragma once

#include <glib.h>

/* Confidence level of every interval and bound. */
constexpr double STATISTICS_CONFIDENCE = 0.95;

/* A point estimate and its confidence interval. */
typedef struct {
    double value;
    double low;
    double high;
} Estimate;

/* Returns `count` / `total` with its exact two-sided Clopper-Pearson interval. */
Estimate statistics_estimate_proportion(size_t count, size_t total);

/*
 * Returns the one-sided upper confidence bound of a rate, given `count` events in `total` trials.
 */
double statistics_compute_upper_bound(size_t count, size_t total);

/*
 * Returns the maximum event count in `total` trials whose upper bound is at most `rate`, or -1 if
 * even a count of 0 exceeds it.
 */
gssize statistics_find_max_count(double rate, size_t total);

/* Returns the minimum `total` for which statistics_find_max_count() is not -1. */
size_t statistics_compute_min_sample_size(double rate);

/* Returns `value` with the percentile interval of its bootstrap `replicates`, which it sorts. */
Estimate statistics_estimate_from_replicates(double value, double *replicates, size_t count);

/*
 * Parses `text`, the value of `option`, in the form 0.1%, 0.001 or 1/1000. If `text` is nullptr,
 * `fraction` is unchanged.
 */
[[nodiscard]] bool statistics_parse_fraction(const char *option, const char *text, double *fraction,
                                             GError **error);
