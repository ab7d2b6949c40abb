/* Inner loops that BLAS lacks, as SIMD code that is selected at run time. */
#pragma once

#include "base/vectorised.h"
#include "features/vectors/vector.h"

#include <math.h>

/* Number of entries ahead whose table rows are prefetched. */
constexpr int KERNEL_PREFETCH_DISTANCE = 32;

/*
 * Returns e^x with a relative error of about 1e-7, as a power of 2 times a Taylor series. libm's
 * expf does not vectorise.
 */
static inline float kernel_compute_exp(float x)
{
    x = x < -60 ? -60 : x;
    x = x < 60 ? x : 60;
    int biased_exponent = (int)(x * (float)M_LOG2E + 127.5F);
    float residual = x - (biased_exponent - 127) * (float)M_LN2;
    float series = 1.0F / 24 + residual * (1.0F / 120 + residual * (1.0F / 720));
    series = 1 + residual * (1 + residual * (0.5F + residual * (1.0F / 6 + residual * series)));
    union {
        gint32 bits;
        float value;
    } power = {biased_exponent << 23};
    return series * power.value;
}

static inline float kernel_compute_sigmoid(float x)
{
    return 1 / (1 + kernel_compute_exp(-x));
}

static inline float kernel_compute_tanh(float x)
{
    return 2 * kernel_compute_sigmoid(2 * x) - 1;
}

/* Computes out += factor * values. */
void kernel_add_scaled(float *restrict out, const float *restrict values, float factor,
                       size_t count);

/*
 * Sums into `out`, which must be zeroed, the rows of `table` that the entries of `input` index,
 * each multiplied by its entry's value.
 */
void kernel_gather_rows(float *restrict out, const float *table, size_t columns,
                        const NetworkInput *input);

/* Like kernel_gather_rows(), for a quantised table with one scale per 2^shift rows. */
void kernel_gather_quantised_rows(float *restrict out, const gint8 *table, const float *scales,
                                  guint shift, size_t columns, const NetworkInput *input);

float kernel_compute_dot_product(const float *first, const float *second, size_t count);
float kernel_compute_quantised_dot_product(const float *first, const gint8 *second, size_t count);

/* Applies the sigmoid to `count` values. `out` may alias `values`. */
void kernel_apply_sigmoid(float *out, const float *values, size_t count);

/*
 * Converts one row of logits to probabilities, in double precision so that extreme scores remain
 * distinct.
 */
void kernel_apply_softmax(double *out, const float *logits, size_t count);
