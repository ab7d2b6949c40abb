/* Tests the classification metrics. */
#include "tests/support/assertions.h"
#include "trainer/metrics/metrics.h"

#include <math.h>

static double get_metric(const json_t *report, const char *key)
{
    return json_number_value(json_object_get(report, key));
}

static json_t *build_report(const guint *cells, const char *const *classes)
{
    guint class_count = g_strv_length((char **)classes);
    g_autoptr(GArray) predictions = g_array_new(false, false, sizeof(Prediction));
    for (guint cell = 0; cell < class_count * class_count; cell++)
        for (guint i = 0; i < cells[cell]; i++)
            g_array_append_vals(predictions,
                                &(Prediction){cell / class_count, cell % class_count, 0}, 1);
    return metrics_build_report(nullptr, (Prediction *)predictions->data, predictions->len,
                                classes);
}

static void test_binary_metrics_use_positive_class([[maybe_unused]] void **state)
{
    json_auto_t *report =
        build_report((guint[]){50, 10, 5, 35}, (const char *[]){"a", "b", nullptr});
    assert_near(get_metric(report, "accuracy"), 0.85);
    assert_near(get_metric(report, "precision"), 35.0 / 45);
    assert_near(get_metric(report, "recall"), 35.0 / 40);
    assert_near(get_metric(report, "f_score"), 70.0 / 85);
    assert_near(get_metric(report, "mcc"), (35 * 50 - 10 * 5) / sqrt(45.0 * 40 * 60 * 55));
}

static void test_multiclass_metrics_use_macro_averages([[maybe_unused]] void **state)
{
    json_auto_t *report = build_report((guint[]){4, 0, 0, 1, 1, 0, 0, 3, 1},
                                       (const char *[]){"a", "b", "c", nullptr});
    assert_near(get_metric(report, "recall"), (1 + 0.5 + 0.25) / 3);
    assert_near(get_metric(report, "precision"), (0.8 + 0.25 + 1) / 3);
    assert_near(get_metric(report, "mcc"), (60 - 32) / sqrt((100 - 42) * (100 - 36)));
}

static void test_metrics_are_finite_for_constant_predictions([[maybe_unused]] void **state)
{
    json_auto_t *report = build_report((guint[]){3, 0, 1, 0}, (const char *[]){"a", "b", nullptr});
    assert_near(get_metric(report, "accuracy"), 0.75);
    assert_true(json_is_real(json_object_get(report, "mcc")));
    assert_near(get_metric(report, "precision"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_binary_metrics_use_positive_class),
        cmocka_unit_test(test_multiclass_metrics_use_macro_averages),
        cmocka_unit_test(test_metrics_are_finite_for_constant_predictions),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
