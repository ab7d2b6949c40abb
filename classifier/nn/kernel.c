/* Inner loops that BLAS lacks, as SIMD code that is selected at run time. */
#include "classifier/nn/kernel.h"

#include <string.h>

VECTORISED void kernel_add_scaled(float *restrict out, const float *restrict values, float factor,
                                  size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        out[i] += factor * values[i];
}

static inline size_t get_prefetch_row(const NetworkInput *input, guint entry_index)
{
    return input->entries[MIN(entry_index + KERNEL_PREFETCH_DISTANCE, input->count - 1)].index;
}

[[gnu::always_inline]] static inline void gather_rows(float *restrict out, const float *table,
                                                      size_t columns, const NetworkInput *input)
{
    for (guint entry_index = 0; entry_index < input->count; entry_index++) {
        __builtin_prefetch(table + get_prefetch_row(input, entry_index) * columns);
        const float *row = table + input->entries[entry_index].index * columns;
        float factor = input->entries[entry_index].value;
#pragma omp simd
        for (size_t i = 0; i < columns; i++)
            out[i] += factor * row[i];
    }
}

VECTORISED void kernel_gather_rows(float *restrict out, const float *table, size_t columns,
                                   const NetworkInput *input)
{
    /* A linear network has 2 columns; a constant width keeps its sums in a register. */
    if (columns == 2)
        gather_rows(out, table, 2, input);
    else
        gather_rows(out, table, columns, input);
}

constexpr int LANES = 8;
constexpr int MAX_STRIPS = 5;

typedef float FloatVector __attribute__((vector_size(LANES * sizeof(float))));

typedef gint32 IntVector __attribute__((vector_size(LANES * sizeof(gint32))));

typedef struct {
    const gint8 *bytes;
    const float *scales;
    guint shift;
    size_t columns;
} QuantisedTable;

/*
 * Sums `strip_count` strips of LANES columns from `first` on, in registers. A strip that would
 * extend past the end of the row is shifted back, and recomputes some sums of the previous strip.
 */
[[gnu::always_inline]] static inline void gather_strips(float *restrict out, QuantisedTable table,
                                                        size_t first, size_t strip_count,
                                                        const NetworkInput *input)
{
    size_t starts[MAX_STRIPS];
    FloatVector sums[MAX_STRIPS] = {0};
    for (size_t strip = 0; strip < strip_count; strip++)
        starts[strip] = MIN(first + strip * LANES, table.columns - LANES);
    for (guint entry_index = 0; entry_index < input->count; entry_index++) {
        const gint8 *prefetch_row =
            table.bytes + get_prefetch_row(input, entry_index) * table.columns;
        __builtin_prefetch(prefetch_row + starts[0]);
        __builtin_prefetch(prefetch_row + starts[strip_count - 1] + LANES - 1);
        Entry entry = input->entries[entry_index];
        const gint8 *row = table.bytes + entry.index * table.columns;
        float factor = entry.value * table.scales[entry.index >> table.shift];
#pragma GCC unroll 8
        for (size_t strip = 0; strip < strip_count; strip++) {
            const gint8 *b = row + starts[strip];
            IntVector integers = {b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7]};
            sums[strip] += factor * __builtin_convertvector(integers, FloatVector);
        }
    }
    for (size_t strip = 0; strip < strip_count; strip++)
        memcpy(out + starts[strip], &sums[strip], sizeof sums[strip]);
}

VECTORISED void kernel_gather_quantised_rows(float *restrict out, const gint8 *table,
                                             const float *scales, guint shift, size_t columns,
                                             const NetworkInput *input)
{
    QuantisedTable quantised_table = {table, scales, shift, columns};
    if (columns < LANES) {
        for (guint entry_index = 0; entry_index < input->count; entry_index++) {
            Entry entry = input->entries[entry_index];
            float factor = entry.value * scales[entry.index >> shift];
            for (size_t i = 0; i < columns; i++)
                out[i] += factor * table[entry.index * columns + i];
        }
    } else if (columns == LANES) {
        gather_strips(out, quantised_table, 0, 1, input);
    } else {
        for (size_t first = 0; first < columns; first += MAX_STRIPS * LANES)
            gather_strips(out, quantised_table, first, MAX_STRIPS, input);
    }
}

VECTORISED float kernel_compute_dot_product(const float *first, const float *second, size_t count)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += first[i] * second[i];
    return sum;
}

VECTORISED float kernel_compute_quantised_dot_product(const float *first, const gint8 *second,
                                                      size_t count)
{
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += first[i] * second[i];
    return sum;
}

VECTORISED void kernel_apply_sigmoid(float *out, const float *values, size_t count)
{
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        out[i] = kernel_compute_sigmoid(values[i]);
}

void kernel_apply_softmax(double *out, const float *logits, size_t count)
{
    float max_logit = logits[0];
    for (size_t i = 1; i < count; i++)
        max_logit = MAX(max_logit, logits[i]);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += out[i] = exp((double)logits[i] - max_logit);
    for (size_t i = 0; i < count; i++)
        out[i] /= sum;
}
