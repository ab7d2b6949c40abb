/* Tests the cleaning and binning of table columns. */
#include "tests/support/assertions.h"
#include "tests/support/imbalanced_dataset.h"
#include "trainer/tabular/columns.h"

#include <math.h>

static void
test_cleaning_detects_invalid_redundant_and_missing_columns([[maybe_unused]] void **state)
{
    static const ColumnState expected[] = {
        COLUMN_REDUNDANT, COLUMN_USABLE,  COLUMN_USABLE, COLUMN_USABLE,
        COLUMN_INVALID,   COLUMN_MISSING, COLUMN_USABLE,
    };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Dataset) dataset = dataset_new();
    for (guint row = 0; row < 200; row++) {
        float a = g_rand_int_range(random, 0, 9), b = g_rand_int_range(random, 0, 9);
        const float cells[] = {a + 2 * b + 1,     a + (row == 7),   a, b, 5,
                               row < 3 ? a : NAN, row % 3 ? 1 : NAN};
        dataset_add_example(dataset, &(Example){.input.dense = cells}, G_N_ELEMENTS(cells));
    }
    g_autofree ColumnState *states = columns_classify(dataset, G_N_ELEMENTS(expected));
    assert_memory_equal(states, expected, sizeof expected);
}

static void test_bin_edges_span_minimum_to_maximum([[maybe_unused]] void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Dataset) dataset = create_imbalanced_dataset(random);
    for (guint max_count = 2; max_count < 10; max_count++) {
        json_auto_t *bin_edges = columns_compute_bin_edges(dataset, 2, max_count);
        size_t count = json_array_size(bin_edges);
        assert_in_range(count, MIN(max_count - 1, 7), MIN(max_count, 7));
        assert_true(json_real_value(json_array_get(bin_edges, 0)) == 0);
        assert_true(json_real_value(json_array_get(bin_edges, count - 1)) == 6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_cleaning_detects_invalid_redundant_and_missing_columns),
        cmocka_unit_test(test_bin_edges_span_minimum_to_maximum),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
