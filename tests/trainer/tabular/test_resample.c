/* Tests the balancing of classes by self-paced sampling and the ACGAN. */
#include "tests/support/assertions.h"
#include "tests/support/imbalanced_dataset.h"
#include "trainer/tabular/resample.h"

#include <math.h>

static void test_self_paced_sampling_retains_hard_examples([[maybe_unused]] void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Dataset) dataset = create_imbalanced_dataset(random);
    guint hard_count = 0, retained_hard_count = 0;
    for (guint row = 0; row < MAJORITY_COUNT; row++)
        hard_count += get_example(dataset, row)->input.dense[0] > 0.9;
    ResamplingPlan plan = resampling_compute_plan(dataset, WIDTH, 2);
    self_paced_undersample(dataset, &plan, random);
    ResamplingPlan resampled_plan = resampling_compute_plan(dataset, WIDTH, 2);
    assert_int_equal(resampled_plan.row_counts[0], (MAJORITY_COUNT + MINORITY_COUNT) / 2);
    assert_int_equal(resampled_plan.row_counts[1], MINORITY_COUNT);
    for (guint row = 0; row < resampled_plan.row_counts[0]; row++)
        retained_hard_count += get_example(dataset, row)->input.dense[0] > 0.9;
    /* A random sample would keep a fraction of 0.56. */
    assert_true(retained_hard_count > 0.85 * hard_count);
}

static void test_acgan_oversamples_minority_class_distribution([[maybe_unused]] void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Dataset) dataset = create_imbalanced_dataset(random);
    ResamplingPlan plan = resampling_compute_plan(dataset, WIDTH, 2);
    acgan_oversample(dataset, &plan, random);
    guint generated_count = dataset->examples->len - MAJORITY_COUNT - MINORITY_COUNT,
          in_range_count = 0, missing_count = 0;
    assert_int_equal(generated_count, (MAJORITY_COUNT - MINORITY_COUNT) / 2);
    for (guint row = MAJORITY_COUNT + MINORITY_COUNT; row < dataset->examples->len; row++) {
        const float *cells = get_example(dataset, row)->input.dense;
        assert_int_equal(get_example(dataset, row)->label, 1);
        if (cells[1] != 0)
            assert_true(cells[1] == 1);
        in_range_count += cells[0] > 0.8;
        missing_count += !!isnan(cells[2]);
    }
    /* In the original dataset, the fraction is 0.28. */
    assert_true(in_range_count > 0.85 * generated_count);
    assert_in_range(missing_count, generated_count / 10, generated_count * 9 / 10);
}

static void test_resampling_skips_balanced_classes([[maybe_unused]] void **state)
{
    g_autoptr(Dataset) dataset = dataset_new();
    for (guint row = 0; row < 101; row++)
        dataset_add_example(dataset, &(Example){.label = row % 2}, 0);
    ResamplingPlan plan = resampling_compute_plan(dataset, 0, 3);
    assert_false(resampling_is_needed(&plan));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_self_paced_sampling_retains_hard_examples),
        cmocka_unit_test(test_acgan_oversamples_minority_class_distribution),
        cmocka_unit_test(test_resampling_skips_balanced_classes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
