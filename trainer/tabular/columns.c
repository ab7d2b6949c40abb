/* Detects unusable columns of a feature table, and computes the bin edges of a column. */
#include "trainer/tabular/columns.h"

#include "trainer/tabular/rank_transform.h"

#include <math.h>

constexpr int MAX_COMPARED_ROWS = 16384;

constexpr double MIN_PRESENT_FRACTION = 0.05;
/* A smaller residual fraction of a column's variance is rounding error. */
constexpr double MIN_RESIDUAL_FRACTION = 1e-9;

const char *const column_state_names[COLUMN_STATE_COUNT] = {"sound", "invalid", "missing",
                                                            "redundant"};

static float get_cell(const Dataset *dataset, size_t row, guint column)
{
    return g_array_index(dataset->examples, Example, row).input.dense[column];
}

static ColumnState classify_column(const Dataset *dataset, guint column, float *min_value)
{
    guint row_count = dataset->examples->len, present_count = 0;
    float max_value = -INFINITY;
    *min_value = INFINITY;
    for (guint row = 0; row < row_count; row++) {
        float value = get_cell(dataset, row, column);
        present_count += !isnan(value);
        *min_value = value < *min_value ? value : *min_value;
        max_value = value > max_value ? value : max_value;
    }
    if (present_count < MIN_PRESENT_FRACTION * row_count)
        return COLUMN_MISSING;
    return present_count == row_count && max_value == *min_value ? COLUMN_INVALID : COLUMN_USABLE;
}

static double compute_dot_product(const double *first, const double *second, size_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < count; i++)
        sum += first[i] * second[i];
    return sum;
}

/*
 * Performs one Gram-Schmidt step: appends the normalised residual of `vector` to the orthonormal
 * `basis`. Returns false if the residual is negligible.
 */
static bool extend_basis(GPtrArray *basis, double *vector, size_t row_count)
{
    double initial_squared_norm = compute_dot_product(vector, vector, row_count);
    for (guint i = 0; i < basis->len; i++) {
        const double *basis_vector = basis->pdata[i];
        double projection = compute_dot_product(vector, basis_vector, row_count);
#pragma omp simd
        for (size_t row = 0; row < row_count; row++)
            vector[row] -= projection * basis_vector[row];
    }
    double residual_squared_norm = compute_dot_product(vector, vector, row_count);
    if (residual_squared_norm <= MIN_RESIDUAL_FRACTION * initial_squared_norm)
        return false;
    for (size_t row = 0; row < row_count; row++)
        vector[row] /= sqrt(residual_squared_norm);
    g_ptr_array_add(basis, g_memdup2(vector, row_count * sizeof *vector));
    return true;
}

/*
 * Fills `vector` with `row_count` evenly spaced values of `column`, minus their mean. A missing
 * value is imputed as `min_value` - 1.
 */
static void centre_column(const Dataset *dataset, guint column, float min_value, double *vector,
                          size_t row_count)
{
    double sum = 0;
    for (size_t i = 0; i < row_count; i++) {
        float value = get_cell(dataset, i * dataset->examples->len / row_count, column);
        sum += vector[i] = isnan(value) ? min_value - 1.0 : value;
    }
    for (size_t i = 0; i < row_count; i++)
        vector[i] -= sum / row_count;
}

ColumnState *columns_classify(const Dataset *dataset, guint width)
{
    size_t row_count = MIN(dataset->examples->len, MAX_COMPARED_ROWS);
    ColumnState *states = g_new(ColumnState, width);
    g_autoptr(GPtrArray) basis = g_ptr_array_new_with_free_func(g_free);
    g_autofree double *vector = g_new(double, row_count);
    for (guint column = width; column-- > 0;) {
        float min_value;
        if ((states[column] = classify_column(dataset, column, &min_value)) != COLUMN_USABLE)
            continue;
        centre_column(dataset, column, min_value, vector, row_count);
        /*
         * A basis of `row_count` - 1 vectors spans every centred column, so the test stops there.
         */
        if (basis->len + 1 < row_count && !extend_basis(basis, vector, row_count))
            states[column] = COLUMN_REDUNDANT;
    }
    return states;
}

Dataset *columns_select(const Dataset *dataset, const guint *columns, guint count)
{
    Dataset *selected = dataset_new();
    g_autofree float *dense = g_new(float, count);
    for (guint row = 0; row < dataset->examples->len; row++) {
        Example example = g_array_index(dataset->examples, Example, row);
        for (guint i = 0; i < count; i++)
            dense[i] = example.input.dense[columns[i]];
        example.input = (NetworkInput){.dense = dense};
        dataset_add_example(selected, &example, count);
    }
    return selected;
}

/*
 * The edges are at equal steps of cumulative weight, where a value's weight is the square root of
 * its count. Plain quantiles would put every edge at 0 in a column that is mostly 0.
 */
json_t *columns_compute_bin_edges(const Dataset *dataset, guint column, guint max_count)
{
    guint present_count = 0, distinct_count = 0;
    g_autofree float *values = g_new0(float, dataset->examples->len + 1);
    for (guint row = 0; row < dataset->examples->len; row++)
        if (!isnan(get_cell(dataset, row, column)))
            values[present_count++] = get_cell(dataset, row, column);
    rank_transform_sort_floats(values, present_count);

    /* cumulative_weights[i] is the total weight of the values below values[i]. */
    g_autofree double *cumulative_weights = g_new0(double, present_count + 2);
    for (guint start = 0, end = 1; end <= present_count; end++)
        if (end == present_count || values[end] != values[start]) {
            values[distinct_count] = values[start];
            cumulative_weights[distinct_count + 1] =
                cumulative_weights[distinct_count] + sqrt(end - start);
            distinct_count++;
            start = end;
        }
    json_t *bin_edges = json_pack("[f]", values[0]);
    for (guint i = 1; i < distinct_count; i++) {
        double step = cumulative_weights[distinct_count - 1] / (max_count - 1);
        bool crosses_step =
            floor(cumulative_weights[i] / step) > floor(cumulative_weights[i - 1] / step);
        if (distinct_count <= max_count || i + 1 == distinct_count ||
            (crosses_step && json_array_size(bin_edges) + 1 < max_count))
            json_array_append_new(bin_edges, json_real(values[i]));
    }
    return bin_edges;
}
