/* Computes confidence intervals and bounds for rates, and parses rate options. */
#include "trainer/metrics/statistics.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

constexpr double SIGNIFICANCE_LEVEL = 1 - STATISTICS_CONFIDENCE;

constexpr int BISECTION_STEPS = 50;

/* Returns the binomial cumulative distribution function at `count`, for 0 < `rate` < 1. */
static double compute_binomial_cdf(size_t count, size_t total, double rate)
{
    double log_odds = log(rate) - log1p(-rate);
    double log_term = total * log1p(-rate);
    double sum = exp(log_term);
    for (size_t event_count = 1; event_count <= count; event_count++) {
        log_term += log((double)(total - event_count + 1) / event_count) + log_odds;
        sum += exp(log_term);
    }
    return sum;
}

/* Returns the rate at which at most `count` events in `total` trials have probability `alpha`. */
static double solve_upper_bound(size_t count, size_t total, double alpha)
{
    double low = 0;
    double high = 1;
    for (int i = 0; count < total && i < BISECTION_STEPS; i++) {
        double middle = (low + high) / 2;
        *(compute_binomial_cdf(count, total, middle) > alpha ? &low : &high) = middle;
    }
    return high;
}

Estimate statistics_estimate_proportion(size_t count, size_t total)
{
    return (Estimate){count / fmax(total, 1),
                      1 - solve_upper_bound(total - count, total, SIGNIFICANCE_LEVEL / 2),
                      solve_upper_bound(count, total, SIGNIFICANCE_LEVEL / 2)};
}

double statistics_compute_upper_bound(size_t count, size_t total)
{
    return solve_upper_bound(count, total, SIGNIFICANCE_LEVEL);
}

gssize statistics_find_max_count(double rate, size_t total)
{
    gssize low = -1;
    gssize high = (gssize)total;
    while (high - low > 1) {
        gssize middle = (low + high) / 2;
        *(compute_binomial_cdf(middle, total, rate) <= SIGNIFICANCE_LEVEL ? &low : &high) = middle;
    }
    return low;
}

size_t statistics_compute_min_sample_size(double rate)
{
    return (size_t)ceil(log(SIGNIFICANCE_LEVEL) / log1p(-rate));
}

static int compare_doubles(const void *first, const void *second)
{
    double left = *(const double *)first;
    double right = *(const double *)second;
    return (left > right) - (left < right);
}

Estimate statistics_estimate_from_replicates(double value, double *replicates, size_t count)
{
    qsort(replicates, count, sizeof *replicates, compare_doubles);
    size_t tail_count = (size_t)(count * SIGNIFICANCE_LEVEL / 2);
    return (Estimate){value, fmin(replicates[tail_count], value),
                      fmax(replicates[count - 1 - tail_count], value)};
}

bool statistics_parse_fraction(const char *option, const char *text, double *fraction,
                               GError **error)
{
    if (!text)
        return true;
    char *end = nullptr;
    double value = g_ascii_strtod(text, &end);
    bool has_number = end > text;
    end += strspn(end, " ");
    if (*end == '/') {
        value /= g_ascii_strtod(end + 1, &end);
    } else if (*end == '%') {
        value /= 100;
        end++;
    }
    if (!has_number || *end || !(value >= 0 && value < 1))
        return error_set(error, EX_USAGE,
                         "%s takes a rate below 100%%, such as 0.1%%, 0.001 or 1/1000, not `%s`",
                         option, text);
    *fraction = value;
    return true;
}
