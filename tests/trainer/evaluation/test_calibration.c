/* Tests the calibration of thresholds to a false positive budget. */
#include "tests/support/assertions.h"
#include "trainer/evaluation/calibration.h"

static const Thresholds default_thresholds = {0.8, 0.95};

/* Returns `count` ham classifications with scores uniform in [0, max_score). */
static GArray *generate_ham(GRand *random, guint count, double max_score)
{
    GArray *ham = g_array_new(false, false, sizeof(Classification));
    while (ham->len < count)
        g_array_append_vals(ham, &(Classification){.score = max_score * g_rand_double(random)}, 1);
    return ham;
}

static Calibration calibrate_thresholds(const GArray *ham)
{
    Calibration calibration = {.suspect.budget = 0.05, .phish.budget = 0.01};
    calibration_run(&calibration, ham, default_thresholds);
    return calibration;
}

/* With uniform scores, the true false positive rate is 1 minus the threshold. */
static void test_calibration_meets_budget_at_confidence_level([[maybe_unused]] void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    guint violation_count = 0;
    double false_positive_rate_sum = 0;
    for (int round = 0; round < 400; round++) {
        g_autoptr(GArray) ham = generate_ham(random, 700, 1);
        Calibration calibration = calibrate_thresholds(ham);
        assert_true(calibration.suspect.is_guaranteed);
        assert_true(calibration.phish.is_guaranteed);
        violation_count += 1 - calibration.phish.threshold > 0.01;
        false_positive_rate_sum += 1 - calibration.suspect.threshold;
    }
    assert_in_range(violation_count, 1, 20);
    assert_true(false_positive_rate_sum / 400 > 0.03);
}

static void
test_calibration_does_not_lower_thresholds_for_small_sample([[maybe_unused]] void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    g_autoptr(GArray) ham = generate_ham(random, 50, 0.1);
    Calibration calibration = calibrate_thresholds(ham);
    assert_false(calibration.suspect.is_guaranteed);
    assert_false(calibration.phish.is_guaranteed);
    assert_near(calibration.suspect.threshold, default_thresholds.suspect);
    assert_near(calibration.phish.threshold, default_thresholds.phish);

    g_array_index(ham, Classification, 0).score = 0.99;
    assert_true(calibrate_thresholds(ham).phish.threshold > 0.99);
}

static void test_calibration_clamps_phish_threshold_to_minimum([[maybe_unused]] void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    g_autoptr(GArray) ham = generate_ham(random, 1000, 0.001);
    assert_near(calibrate_thresholds(ham).phish.threshold, 0.5);
}

static void test_calibration_counts_unavoidable_false_positives([[maybe_unused]] void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(GArray) ham = generate_ham(random, 1000, 0.5);
    for (guint i = 0; i < 100; i++)
        g_array_index(ham, Classification, i).is_always_flagged = true;
    Calibration calibration = calibrate_thresholds(ham);
    assert_false(calibration.suspect.is_guaranteed);
    assert_int_equal(calibration.suspect.false_positives, 100);
    assert_true(calibration.phish.is_guaranteed);
    assert_true(calibration.suspect.threshold < calibration.phish.threshold);
    assert_true(calibration.phish.threshold < 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_calibration_meets_budget_at_confidence_level),
        cmocka_unit_test(test_calibration_does_not_lower_thresholds_for_small_sample),
        cmocka_unit_test(test_calibration_clamps_phish_threshold_to_minimum),
        cmocka_unit_test(test_calibration_counts_unavoidable_false_positives),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
