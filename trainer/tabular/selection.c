/* Selects features with any optimizer. A small proxy network evaluates each subset. */
#include "trainer/tabular/selection.h"

#include "classifier/networks/feedforward.h"
#include "trainer/util/shuffle.h"

#include <math.h>

/* Half of the sampled rows train the proxy network, and half test it. */
constexpr int MAX_ROWS = 12000;
constexpr int PROXY_WIDTH = 16;
constexpr int PROXY_BATCH_SIZE = 64;

constexpr double PROXY_LEARNING_RATE = 0.02;
#define OBJECTIVE_NAME "cost of error and size"

typedef struct {
    const GArray *examples;
    const guint *sampled_rows;
    guint row_count;
    guint width;
    guint class_count;
    const SelectionSettings *settings;
} SelectionContext;

/* Returns every second sampled row, starting at index `first`, with only the given `columns`. */
static Dataset *project_rows(const SelectionContext *context, guint first, const guint *columns,
                             guint column_count)
{
    Dataset *dataset = dataset_new();
    float *dense = g_new(float, (size_t)(context->row_count / 2 + 1) * column_count);
    g_ptr_array_add(dataset->allocations, dense);
    for (guint i = first; i < context->row_count; i += 2, dense += column_count) {
        Example example = g_array_index(context->examples, Example, context->sampled_rows[i]);
        for (guint column_index = 0; column_index < column_count; column_index++)
            dense[column_index] = example.input.dense[columns[column_index]];
        example.input = (NetworkInput){.dense = dense};
        g_array_append_val(dataset->examples, example);
    }
    return dataset;
}

static double compute_subset_cost(const double *values, gpointer data)
{
    const SelectionContext *context = data;
    g_autofree guint *columns = g_new(guint, context->width);
    guint column_count = 0;
    for (guint i = 0; i < context->width; i++)
        if (values[i] > 0)
            columns[column_count++] = i;
    if (column_count == 0)
        return INFINITY;

    g_autoptr(Network) proxy = network_new(feedforward_shape_to_json(&(FeedforwardShape){
        .dense_inputs = column_count, .hidden = {PROXY_WIDTH}, .classes = context->class_count}));
    g_autoptr(GRand) random = g_rand_new_with_seed(context->settings->seed);
    fit_initialise_weights(proxy, random);
    g_autoptr(Dataset) training_set = project_rows(context, 0, columns, column_count);
    fit_network(proxy, training_set,
                &(FitSettings){.batch_size = PROXY_BATCH_SIZE,
                               .rate = PROXY_LEARNING_RATE,
                               .seed = g_rand_int(random)});

    g_autoptr(Dataset) test_set = project_rows(context, 1, columns, column_count);
    double loss, error_count = 0;
    g_autoptr(GArray) predictions = fit_predict(proxy, test_set, &loss);
    for (guint i = 0; i < predictions->len; i++) {
        const Prediction *prediction = &g_array_index(predictions, Prediction, i);
        error_count += prediction->predicted != prediction->label;
    }
    double weight = context->settings->error_weight;
    return weight * error_count / predictions->len + (1 - weight) * column_count / context->width;
}

static json_t *report_selection(const Search *search, const Optimizer *optimizer,
                                const char *const *names)
{
    json_t *selected_names = json_array();
    for (guint i = 0; names[i]; i++)
        if (search_get_best_values(search)[i] > 0)
            json_array_append_new(selected_names, json_string(names[i]));
    search_print_summary(search, optimizer, OBJECTIVE_NAME);
    printf("kept %zu of %u features\n", json_array_size(selected_names), search->dimensions);
    json_t *record = search_to_json(search, optimizer, OBJECTIVE_NAME);
    json_object_del(record, "costs");
    json_object_set_new(record, "best", selected_names);
    return record;
}

/*
 * Returns true if the best cost is at least `min_gain` standard errors below the first, which is
 * that of the full feature set. The minimum of many noisy costs is biased downwards.
 */
static bool is_gain_significant(const Search *search, const SelectionContext *context)
{
    double baseline_cost = MIN(g_array_index(search->costs, double, 0), 1);
    double standard_error = sqrt(baseline_cost * (1 - baseline_cost) / (context->row_count / 2.0));
    return baseline_cost - search_get_best_cost(search) >=
           context->settings->min_gain * standard_error;
}

bool *selection_run(const Dataset *dataset, const char *const *names, guint class_count,
                    const SelectionSettings *settings, json_t **record, GError **error)
{
    guint width = g_strv_length((char **)names);
    g_autofree bool *feature_mask = g_new(bool, width);
    g_autofree Variable *variables = g_new(Variable, width);
    for (guint i = 0; i < width; i++) {
        feature_mask[i] = true;
        variables[i] = (Variable){names[i], VARIABLE_INTEGER, 0, 1, 1};
    }
    if (!settings->optimizer)
        return g_steal_pointer(&feature_mask);

    g_autoptr(GRand) random = g_rand_new_with_seed(settings->seed);
    g_autofree guint *sampled_rows = shuffle_indices(dataset->examples->len, random);
    SelectionContext context = {
        dataset->examples, sampled_rows, MIN(dataset->examples->len, MAX_ROWS), width,
        class_count,       settings};
    SearchProblem problem = {.name = "features",
                             .variables = variables,
                             .dimensions = width,
                             .objective = compute_subset_cost,
                             .data = &context,
                             .budget = settings->budget,
                             .seconds = settings->time_limit_seconds,
                             .seed = settings->seed,
                             .progress = progress_new("selecting features", 1)};
    g_autoptr(Search) search =
        search_run(settings->optimizer, &problem, settings->checkpoint_path, error);
    progress_free(problem.progress);
    if (!search)
        return nullptr;
    *record = report_selection(search, settings->optimizer, names);
    if (settings->min_gain > 0 && !is_gain_significant(search, &context)) {
        printf("that gain may be chance, so all features are used\n");
        json_object_set_new(*record, "used", json_false());
        return g_steal_pointer(&feature_mask);
    }
    for (guint i = 0; i < width; i++)
        feature_mask[i] = search_get_best_values(search)[i] > 0;
    return g_steal_pointer(&feature_mask);
}
