/* Code common to all optimizers: the unit cube, the budget, and parallel evaluation. */
#include "trainer/search/search.h"

#include "base/parallel.h"
#include "trainer/search/checkpoint.h"
#include "trainer/util/choice.h"

#include <math.h>
#include <string.h>

constexpr int RANDOM_BATCH_SIZE = 64;
constexpr int TIMED_POPULATION_SIZE = 8;

static void run_random_search(Search *search)
{
    g_autofree double *points = search_create_initial_points(search, RANDOM_BATCH_SIZE);
    double costs[RANDOM_BATCH_SIZE];
    while (!search_is_finished(search)) {
        search_evaluate_points(search, points, RANDOM_BATCH_SIZE, costs);
        for (size_t i = 0; i < (size_t)RANDOM_BATCH_SIZE * search->dimensions; i++)
            // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): `dimensions` is constant
            points[i] = g_rand_double(search->random);
    }
}

// clang-format off
const Optimizer optimizers[] = {
    {"afsa", afsa_run},
    {"bbo", bbo_run},
    {"ffgwo", ffgwo_run},
    {"poa", poa_run},
    {"random", run_random_search},
    {"rkoa", rkoa_run},
    {"ssoa", ssoa_run},
    {0},
};
// clang-format on

static const char *get_optimizer_name(size_t index)
{
    return optimizers[index].name;
}

const Optimizer *optimizer_find(const char *name, GError **error)
{
    int index = choice_find_index("optimizer", name, get_optimizer_name, error);
    return index < 0 ? nullptr : &optimizers[index];
}

bool variable_is_integer(const Variable *variable)
{
    return variable->kind != VARIABLE_LINEAR && variable->kind != VARIABLE_LOGARITHMIC &&
           variable->kind != VARIABLE_FIXED;
}

static bool is_logarithmic(const Variable *variable)
{
    return variable->kind == VARIABLE_LOGARITHMIC || variable->kind == VARIABLE_LOGARITHMIC_INTEGER;
}

/* Maps `value` to the scale on which `variable` is sampled uniformly. */
static double value_to_scale(const Variable *variable, double value)
{
    return is_logarithmic(variable) ? log(value) : value;
}

/* Extends an integer's bounds by 0.5, so that its end values get full-width rounding intervals. */
static void compute_scaled_bounds(const Variable *variable, double *low, double *high)
{
    double margin = variable_is_integer(variable) ? 0.5 : 0;
    *low = value_to_scale(variable, variable->low - margin);
    *high = value_to_scale(variable, variable->high + margin);
}

static double value_from_unit(const Variable *variable, double unit)
{
    if (variable->kind == VARIABLE_FIXED_INTEGER || variable->kind == VARIABLE_FIXED)
        return variable->initial;
    double low, high;
    compute_scaled_bounds(variable, &low, &high);
    double value = low + unit * (high - low);
    value = is_logarithmic(variable) ? exp(value) : value;
    value = variable_is_integer(variable) ? round(value) : value;
    return CLAMP(value, variable->low, variable->high);
}

static double default_to_unit(const Variable *variable)
{
    double low, high;
    compute_scaled_bounds(variable, &low, &high);
    return high > low ? (value_to_scale(variable, variable->initial) - low) / (high - low) : 0;
}

json_t *variables_to_json(const Variable *variables, guint count, const double *values)
{
    json_t *object = json_object();
    for (guint i = 0; i < count; i++)
        json_object_set_new(object, variables[i].name,
                            variable_is_integer(&variables[i]) ? json_integer(llround(values[i]))
                                                               : json_real(values[i]));
    return object;
}

Search *search_run(const Optimizer *optimizer, const SearchProblem *problem, const char *path,
                   GError **error)
{
    g_autoptr(Checkpoint) checkpoint = path ? checkpoint_open(path, problem, error) : nullptr;
    if (path && !checkpoint)
        return nullptr;
    g_autoptr(Search) search = g_new(Search, 1);
    *search = (Search){.problem = problem,
                       .dimensions = problem->dimensions,
                       .random = g_rand_new_with_seed(problem->seed),
                       .checkpoint = checkpoint,
                       .values = g_array_new(false, false, sizeof(double)),
                       .costs = g_array_new(false, false, sizeof(double))};
    optimizer->run(search);
    search->checkpoint = nullptr;
    return !checkpoint || checkpoint_check_writes(checkpoint, error) ? g_steal_pointer(&search)
                                                                     : nullptr;
}

void search_free(Search *search)
{
    g_rand_free(search->random);
    g_array_unref(search->values);
    g_array_unref(search->costs);
    g_free(search);
}

static double *get_evaluation_values(const Search *search, size_t evaluation)
{
    return &g_array_index(search->values, double, evaluation * search->dimensions);
}

const double *search_get_best_values(const Search *search)
{
    return get_evaluation_values(search, search->best_index);
}

double search_get_best_cost(const Search *search)
{
    return g_array_index(search->costs, double, search->best_index);
}

json_t *search_to_json(const Search *search, const Optimizer *optimizer, const char *metric_name)
{
    const SearchProblem *problem = search->problem;
    json_t *costs = json_array();
    for (guint i = 0; i < search->costs->len; i++) {
        double cost = g_array_index(search->costs, double, i);
        json_array_append_new(costs, isfinite(cost) ? json_real(cost) : json_null());
    }
    json_t *best =
        variables_to_json(problem->variables, problem->dimensions, search_get_best_values(search));
    return json_pack("{s:s, s:i, s:I, s:s, s:i, s:O, s:o, s:o}", "optimizer", optimizer->name,
                     "budget", search->costs->len, "seed", (json_int_t)problem->seed, "cost",
                     metric_name, "best_evaluation", search->best_index + 1, "best_cost",
                     json_array_get(costs, search->best_index), "best", best, "costs", costs);
}

void search_print_summary(const Search *search, const Optimizer *optimizer, const char *metric_name)
{
    printf("%s: %s %.5f at evaluation %u of %u (%.5f at the start)\n", optimizer->name, metric_name,
           search_get_best_cost(search), search->best_index + 1, search->costs->len,
           g_array_index(search->costs, double, 0));
}

bool search_is_finished(const Search *search)
{
    return search_get_budget_fraction(search) >= 1;
}

double search_get_budget_fraction(const Search *search)
{
    const SearchProblem *problem = search->problem;
    double evaluation_fraction = problem->budget ? (double)search->costs->len / problem->budget : 0;
    return CLAMP(problem->seconds > 0 ? search->elapsed / problem->seconds : 0, evaluation_fraction,
                 1);
}

guint search_get_population_size(const Search *search, guint default_size)
{
    guint budget = search->problem->budget;
    guint size = budget ? 2 * lround(0.6 * sqrt(budget)) : TIMED_POPULATION_SIZE;
    return CLAMP(size, 4, default_size);
}

double *search_create_initial_points(Search *search, guint count)
{
    size_t size = (size_t)count * search->dimensions;
    double *points = g_new(double, size);
    for (size_t i = 0; i < size; i++)
        points[i] = i < search->dimensions ? default_to_unit(&search->problem->variables[i])
                                           : g_rand_double(search->random);
    return points;
}

typedef struct {
    const Search *search;
    gint64 start_time;
    double *values;
    SearchEvaluation *results; /* `elapsed` is NaN for a skipped evaluation. */
} EvaluationBatch;

static double get_elapsed_seconds(const EvaluationBatch *batch)
{
    return batch->search->elapsed + (g_get_monotonic_time() - batch->start_time) / 1e6;
}

static void evaluate_point(size_t index, gpointer data)
{
    const EvaluationBatch *batch = data;
    const Search *search = batch->search;
    const SearchProblem *problem = search->problem;
    const double *values = batch->values + index * search->dimensions;
    SearchEvaluation *result = &batch->results[index];
    if (!search->checkpoint || !checkpoint_find_evaluation(search->checkpoint, values, result)) {
        bool is_timed_out = problem->seconds > 0 && get_elapsed_seconds(batch) >= problem->seconds;
        if (is_timed_out && search->costs->len + index > 0) {
            *result = (SearchEvaluation){INFINITY, NAN};
            return;
        }
        double cost = problem->objective(values, problem->data);
        *result = (SearchEvaluation){isfinite(cost) ? cost : INFINITY, get_elapsed_seconds(batch)};
        if (search->checkpoint)
            checkpoint_add_evaluation(search->checkpoint, values, *result);
    }
    if (problem->seconds <= 0)
        progress_advance(problem->progress, 1.0 / problem->budget);
}

static void record_evaluation(Search *search, const double *values, SearchEvaluation result)
{
    if (isnan(result.elapsed)) {
        search->elapsed = fmax(search->elapsed, search->problem->seconds);
        return;
    }
    search->elapsed = fmax(search->elapsed, result.elapsed);
    g_array_append_vals(search->values, values, search->dimensions);
    g_array_append_val(search->costs, result.cost);
    if (result.cost < search_get_best_cost(search))
        search->best_index = search->costs->len - 1;
}

void search_evaluate_points(Search *search, double *points, guint count, double *costs)
{
    const SearchProblem *problem = search->problem;
    size_t dimensions = search->dimensions;
    double budget_fraction = search_get_budget_fraction(search);
    guint remaining_budget = problem->budget ? problem->budget - search->costs->len : count;
    guint evaluation_count = budget_fraction < 1 ? MIN(count, remaining_budget) : 0;
    g_autofree double *values = g_new(double, count *dimensions);
    g_autofree SearchEvaluation *results = g_new(SearchEvaluation, count);
    for (size_t i = 0; i < count * dimensions; i++) {
        points[i] = fmin(fmax(points[i], 0), 1);
        values[i] = value_from_unit(&problem->variables[i % dimensions], points[i]);
    }
    parallel_for(evaluation_count, evaluate_point,
                 &(EvaluationBatch){search, g_get_monotonic_time(), values, results});
    for (guint i = 0; i < count; i++) {
        costs[i] = i < evaluation_count ? results[i].cost : INFINITY;
        if (i < evaluation_count)
            record_evaluation(search, values + i * dimensions, results[i]);
    }
    if (problem->seconds > 0)
        progress_advance(problem->progress, search_get_budget_fraction(search) - budget_fraction);
}

void search_select_greedily(Search *search, double *points, double *costs, double *trials,
                            guint count)
{
    size_t dimensions = search->dimensions;
    g_autofree double *trial_costs = g_new(double, count);
    search_evaluate_points(search, trials, count, trial_costs);
    for (size_t i = 0; i < count; i++)
        if (trial_costs[i] <= costs[i]) {
            memcpy(points + i * dimensions, trials + i * dimensions, dimensions * sizeof *points);
            costs[i] = trial_costs[i];
        }
}

double search_compute_distance(const Search *search, const double *point, const double *other)
{
    double sum = 0;
    for (guint i = 0; i < search->dimensions; i++)
        sum += (point[i] - other[i]) * (point[i] - other[i]);
    return sqrt(sum);
}
