/* Tests every optimizer against random search, for its budget limits, and for resumption. */
#include "base/parallel.h"
#include "tests/support/files.h"
#include "trainer/search/search.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

constexpr int DIMENSIONS = 8;
constexpr int BIT_COUNT = 40;
constexpr int BUDGET = 1500;
constexpr int SEED_COUNT = 5;
constexpr int THREAD_COUNT = 2;
constexpr int SLEEP_MICROSECONDS = 2000;

/* Shifts the minimum away from the centre and the diagonal, to which some optimizers are biased. */
static double shift_coordinate(const double *values, guint i)
{
    return values[i] - 2 * sin(3 * i + 1);
}

static double evaluate_sphere(const double *values, gpointer call_count)
{
    if (call_count)
        g_atomic_int_inc((int *)call_count);
    double sum = 0;
    for (guint i = 0; i < DIMENSIONS; i++)
        sum += pow(shift_coordinate(values, i), 2);
    return sum;
}

static double evaluate_rosenbrock(const double *values, [[maybe_unused]] gpointer data)
{
    double sum = 0;
    for (guint i = 0; i + 1 < DIMENSIONS; i++)
        sum +=
            100 * pow(shift_coordinate(values, i + 1) + 1 - pow(shift_coordinate(values, i) + 1, 2),
                      2) +
            pow(shift_coordinate(values, i), 2);
    return sum;
}

static double evaluate_rastrigin(const double *values, [[maybe_unused]] gpointer data)
{
    double sum = evaluate_sphere(values, nullptr);
    for (guint i = 0; i < DIMENSIONS; i++)
        sum += 10 - 10 * cos(2 * G_PI * shift_coordinate(values, i));
    return sum;
}

static double evaluate_ackley(const double *values, [[maybe_unused]] gpointer data)
{
    double mean_cosine = 0;
    for (guint i = 0; i < DIMENSIONS; i++)
        mean_cosine += cos(2 * G_PI * shift_coordinate(values, i)) / DIMENSIONS;
    return 20 + G_E - 20 * exp(-0.2 * sqrt(evaluate_sphere(values, nullptr) / DIMENSIONS)) -
           exp(mean_cosine);
}

/* Returns the Hamming distance to a fixed bit pattern (OneMax), which models feature selection. */
static double evaluate_onemax(const double *values, [[maybe_unused]] gpointer data)
{
    double sum = 0;
    for (guint i = 0; i < BIT_COUNT; i++)
        sum += values[i] != (i % 3 == 0);
    return sum;
}

static SearchProblem create_problem(Objective objective, guint budget, guint32 seed)
{
    static Variable variables[2][BIT_COUNT];
    for (guint i = 0; i < BIT_COUNT; i++) {
        variables[0][i] = (Variable){"x", VARIABLE_LINEAR, -5.12, 5.12, 4};
        variables[1][i] = (Variable){"bit", VARIABLE_INTEGER, 0, 1, 1};
    }
    bool is_binary = objective == evaluate_onemax;
    return (SearchProblem){.name = "test",
                           .variables = variables[is_binary],
                           .dimensions = is_binary ? BIT_COUNT : DIMENSIONS,
                           .objective = objective,
                           .budget = budget,
                           .seed = seed};
}

static double compute_mean_best_cost(const Optimizer *optimizer, Objective objective)
{
    double sum = 0;
    for (guint seed = 1; seed <= SEED_COUNT; seed++) {
        SearchProblem problem = create_problem(objective, BUDGET, seed);
        g_autoptr(Search) search = search_run(optimizer, &problem, nullptr, nullptr);
        sum += search_get_best_cost(search);
    }
    return sum / SEED_COUNT;
}

static void test_optimizers_outperform_random_search([[maybe_unused]] void **state)
{
    static const struct {
        const char *name;
        Objective objective;
    } functions[] = {{"sphere", evaluate_sphere},
                     {"rosenbrock", evaluate_rosenbrock},
                     {"rastrigin", evaluate_rastrigin},
                     {"ackley", evaluate_ackley},
                     {"onemax", evaluate_onemax}};
    const Optimizer *random_search = optimizer_find("random", nullptr);
    guint failure_count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        double baseline_cost = compute_mean_best_cost(random_search, functions[i].objective);
        print_message("%-10s random %.3g", functions[i].name, baseline_cost);
        for (const Optimizer *optimizer = optimizers; optimizer->name; optimizer++) {
            if (optimizer == random_search)
                continue;
            double cost = compute_mean_best_cost(optimizer, functions[i].objective);
            print_message(", %s %.3g", optimizer->name, cost);
            failure_count += !(cost < 0.9 * baseline_cost);
        }
        print_message("\n");
    }
    assert_int_equal(failure_count, 0);
}

static void test_optimizers_start_at_defaults_and_use_exact_budget([[maybe_unused]] void **state)
{
    for (const Optimizer *optimizer = optimizers; optimizer->name; optimizer++)
        for (guint budget = 1; budget < 100; budget += 7) {
            int call_count = 0;
            SearchProblem problem = create_problem(evaluate_sphere, budget, budget);
            problem.data = &call_count;
            g_autoptr(Search) search = search_run(optimizer, &problem, nullptr, nullptr);
            assert_int_equal(call_count, budget);
            assert_float_equal(g_array_index(search->values, double, 0), 4, 1e-6);
            for (guint i = 0; i < search->values->len; i++)
                assert_true(fabs(g_array_index(search->values, double, i)) <= 5.12);
        }
}

static double evaluate_after_sleep(const double *values, gpointer call_count)
{
    g_usleep(SLEEP_MICROSECONDS);
    return evaluate_sphere(values, call_count);
}

/*
 * Each evaluation sleeps, so a thread can start only `max_calls_per_thread` of them before the time
 * limit. A slow machine starts fewer. A budget of 0 is unlimited.
 */
static void test_optimizers_stop_at_time_limit([[maybe_unused]] void **state)
{
    constexpr int max_calls_per_thread = 5;
    const guint budgets[] = {200, 0};
    for (const Optimizer *optimizer = optimizers; optimizer->name; optimizer++)
        for (size_t i = 0; i < G_N_ELEMENTS(budgets); i++) {
            int call_count = 0;
            SearchProblem problem = create_problem(evaluate_after_sleep, budgets[i], 1);
            problem.data = &call_count;
            problem.seconds = (max_calls_per_thread - 0.5) * SLEEP_MICROSECONDS / G_USEC_PER_SEC;
            g_autoptr(Search) search = search_run(optimizer, &problem, nullptr, nullptr);
            assert_in_range(call_count, 1, THREAD_COUNT * max_calls_per_thread);
            assert_in_range(search->costs->len, 1, call_count);
            assert_true(search_is_finished(search));
        }
}

static void test_optimizers_use_exact_budget_before_time_limit([[maybe_unused]] void **state)
{
    for (const Optimizer *optimizer = optimizers; optimizer->name; optimizer++) {
        SearchProblem problem = create_problem(evaluate_sphere, 50, 1);
        problem.seconds = 1e6;
        g_autoptr(Search) search = search_run(optimizer, &problem, nullptr, nullptr);
        assert_int_equal(search->costs->len, 50);
    }
}

static void test_optimizers_resume_from_truncated_checkpoint([[maybe_unused]] void **state)
{
    const char *path = "checkpoint";
    for (const Optimizer *optimizer = optimizers; optimizer->name; optimizer++) {
        int call_count = 0;
        SearchProblem problem = create_problem(evaluate_sphere, 100, 1);
        problem.data = &call_count;
        g_unlink(path);
        g_autoptr(Search) uninterrupted = search_run(optimizer, &problem, path, nullptr);
        g_autofree char *text = nullptr;
        assert_true(g_file_get_contents(path, &text, nullptr, nullptr));
        assert_true(g_file_set_contents(path, text, strlen(text) * 2 / 3, nullptr));

        call_count = 0;
        g_autoptr(Search) resumed = search_run(optimizer, &problem, path, nullptr);
        assert_in_range(call_count, 2, 40);
        assert_memory_equal(resumed->costs->data, uninterrupted->costs->data, 100 * sizeof(double));
        call_count = 0;
        search_free(search_run(optimizer, &problem, path, nullptr));
        assert_int_equal(call_count, 1);
    }
}

static void test_search_rejects_mismatched_or_invalid_checkpoint([[maybe_unused]] void **state)
{
    const char *path = "checkpoint";
    SearchProblem problem = create_problem(evaluate_sphere, 10, 1);
    search_free(search_run(optimizers, &problem, path, nullptr));
    g_autoptr(GError) error = nullptr;
    SearchProblem other = create_problem(evaluate_rastrigin, 10, 1);
    assert_null(search_run(optimizers, &other, path, &error));
    assert_non_null(strstr(error->message, "different data"));

    assert_true(g_file_set_contents(path, "url,label\n", -1, nullptr));
    assert_null(search_run(optimizers, &problem, path, nullptr));
    g_autofree char *text = nullptr;
    assert_true(g_file_get_contents(path, &text, nullptr, nullptr));
    assert_string_equal(text, "url,label\n");
}

int main(void)
{
    parallel_set_thread_count(THREAD_COUNT);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_optimizers_outperform_random_search),
        cmocka_unit_test(test_optimizers_start_at_defaults_and_use_exact_budget),
        cmocka_unit_test(test_optimizers_stop_at_time_limit),
        cmocka_unit_test(test_optimizers_use_exact_budget_before_time_limit),
        IN_SCRATCH(test_optimizers_resume_from_truncated_checkpoint),
        IN_SCRATCH(test_search_rejects_mismatched_or_invalid_checkpoint),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
