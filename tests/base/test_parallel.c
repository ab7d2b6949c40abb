/* Tests parallel_for. */
#include "base/parallel.h"
#include "tests/support/assertions.h"

constexpr int THREAD_COUNT = 3;
constexpr int LOOP_SIZE = 40;

static void count_visit(size_t index, gpointer row)
{
    ((int *)row)[index]++;
}

static void visit_row(size_t index, gpointer grid)
{
    parallel_for(LOOP_SIZE, count_visit, (int *)grid + index * LOOP_SIZE);
}

static void test_nested_loops_run_each_job_once([[maybe_unused]] void **state)
{
    int grid[LOOP_SIZE * LOOP_SIZE] = {0};
    parallel_set_thread_count(THREAD_COUNT);
    parallel_for(LOOP_SIZE, visit_row, grid);
    for (size_t i = 0; i < G_N_ELEMENTS(grid); i++)
        assert_int_equal(grid[i], 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_nested_loops_run_each_job_once),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
