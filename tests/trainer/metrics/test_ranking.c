/* Tests recall at a cutoff and the area under the ROC curve. */
#include "tests/support/assertions.h"
#include "trainer/metrics/ranking.h"

static void test_recall_excludes_positives_tied_with_cutoff([[maybe_unused]] void **state)
{
    const Prediction predictions[] = {
        {1, 0, 0.9}, {0, 0, 0.7}, {1, 0, 0.7}, {1, 0, 0.5}, {0, 0, 0.1}};
    g_autoptr(GArray) ranking = ranking_new(predictions, 5);
    assert_near(ranking_find_cutoff(ranking, 0), 0.7);
    assert_near(ranking_compute_recall(ranking, 0.49), 1.0 / 3);
    assert_near(ranking_compute_recall(ranking, 0.5), 1);
    assert_near(ranking_compute_average_precision(ranking), (1 + 2.0 / 3 + 3.0 / 4) / 3);
}

static void test_roc_area_equals_fraction_of_concordant_pairs([[maybe_unused]] void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    Prediction predictions[60];
    for (int round = 0; round < 50; round++) {
        for (guint i = 0; i < 60; i++)
            predictions[i] = (Prediction){i < 20, 0, g_rand_int_range(random, 0, 8) + (i < 20)};
        double concordant_pairs = 0;
        for (guint positive = 0; positive < 20; positive++)
            for (guint negative = 20; negative < 60; negative++)
                concordant_pairs +=
                    (predictions[positive].score > predictions[negative].score) +
                    0.5 * (predictions[positive].score == predictions[negative].score);
        g_autoptr(GArray) ranking = ranking_new(predictions, 60);
        assert_near(ranking_compute_roc_area(ranking), concordant_pairs / (20 * 40));

        g_autoptr(GArray) sample = ranking_resample(ranking, random);
        assert_int_equal(ranking_get_totals(sample).positives, 20);
        assert_int_equal(ranking_get_totals(sample).negatives, 40);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_recall_excludes_positives_tied_with_cutoff),
        cmocka_unit_test(test_roc_area_equals_fraction_of_concordant_pairs),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
