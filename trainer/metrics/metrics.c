/* Computes and prints classification metrics from predictions and labels. */
#include "trainer/metrics/metrics.h"

#include "trainer/metrics/ranking.h"

#include <math.h>

const double metrics_false_positive_rates[METRICS_RATE_COUNT] = {0.001, 0.01, 0.05};

constexpr int MIN_COLUMN_WIDTH = 9;

typedef struct {
    guint class_count;
    size_t total;
    size_t *cells; /* Row-major, with one row per true class. */
} ConfusionMatrix;

typedef struct {
    double precision;
    double recall;
    double f_score;
} ClassMetrics;

static double divide_or_zero(double numerator, double denominator)
{
    return denominator > 0 ? numerator / denominator : 0;
}

static size_t get_cell(const ConfusionMatrix *confusion, guint actual, guint predicted)
{
    return confusion->cells[actual * confusion->class_count + predicted];
}

static double count_actual_examples(const ConfusionMatrix *confusion, guint label)
{
    size_t sum = 0;
    for (guint other_label = 0; other_label < confusion->class_count; other_label++)
        sum += get_cell(confusion, label, other_label);
    return sum;
}

static double count_predicted_examples(const ConfusionMatrix *confusion, guint label)
{
    size_t sum = 0;
    for (guint other_label = 0; other_label < confusion->class_count; other_label++)
        sum += get_cell(confusion, other_label, label);
    return sum;
}

static double count_correct_predictions(const ConfusionMatrix *confusion)
{
    size_t sum = 0;
    for (guint label = 0; label < confusion->class_count; label++)
        sum += get_cell(confusion, label, label);
    return sum;
}

static ClassMetrics compute_class_metrics(const ConfusionMatrix *confusion, guint label)
{
    double true_positives = get_cell(confusion, label, label);
    double actual_count = count_actual_examples(confusion, label);
    double predicted_count = count_predicted_examples(confusion, label);
    return (ClassMetrics){divide_or_zero(true_positives, predicted_count),
                          divide_or_zero(true_positives, actual_count),
                          divide_or_zero(2 * true_positives, actual_count + predicted_count)};
}

/*
 * Returns the metrics of the positive class or, with more than two classes, the macro average over
 * the classes that occur.
 */
static ClassMetrics compute_overall_metrics(const ConfusionMatrix *confusion)
{
    if (confusion->class_count == 2)
        return compute_class_metrics(confusion, 1);

    ClassMetrics sum = {0};
    guint present_class_count = 0;
    for (guint label = 0; label < confusion->class_count; label++) {
        ClassMetrics metrics = compute_class_metrics(confusion, label);
        sum.precision += metrics.precision;
        sum.recall += metrics.recall;
        sum.f_score += metrics.f_score;
        present_class_count +=
            count_actual_examples(confusion, label) + count_predicted_examples(confusion, label) >
            0;
    }
    return (ClassMetrics){divide_or_zero(sum.precision, present_class_count),
                          divide_or_zero(sum.recall, present_class_count),
                          divide_or_zero(sum.f_score, present_class_count)};
}

/* Returns the Matthews correlation coefficient, in Gorodkin's multiclass form. */
static double compute_matthews_correlation(const ConfusionMatrix *confusion)
{
    double total = confusion->total;
    double covariance = count_correct_predictions(confusion) * total;
    double true_variance = total * total;
    double predicted_variance = total * total;
    for (guint label = 0; label < confusion->class_count; label++) {
        double actual_count = count_actual_examples(confusion, label);
        double predicted_count = count_predicted_examples(confusion, label);
        covariance -= actual_count * predicted_count;
        true_variance -= actual_count * actual_count;
        predicted_variance -= predicted_count * predicted_count;
    }
    return divide_or_zero(covariance, sqrt(true_variance * predicted_variance));
}

static json_t *describe_classes(const ConfusionMatrix *confusion, const char *const *classes)
{
    json_t *list = json_array();
    for (guint label = 0; label < confusion->class_count; label++) {
        json_t *row = json_array();
        for (guint other_label = 0; other_label < confusion->class_count; other_label++)
            json_array_append_new(
                row, json_integer((json_int_t)get_cell(confusion, label, other_label)));
        ClassMetrics metrics = compute_class_metrics(confusion, label);
        json_array_append_new(list,
                              json_pack("{ss so sf sf sf}", "class", classes[label], "predicted",
                                        row, "precision", metrics.precision, "recall",
                                        metrics.recall, "f_score", metrics.f_score));
    }
    return list;
}

json_t *metrics_describe(const Prediction *predictions, size_t count, const char *const *classes)
{
    guint class_count = g_strv_length((char **)classes);
    g_autofree size_t *cells = g_new0(size_t, (size_t)class_count *class_count);
    for (size_t i = 0; i < count; i++)
        cells[predictions[i].label * class_count + predictions[i].predicted]++;
    ConfusionMatrix confusion = {class_count, count, cells};

    ClassMetrics overall = compute_overall_metrics(&confusion);
    return json_pack("{sI sf sf sf sf sf so}", "count", (json_int_t)count, "accuracy",
                     divide_or_zero(count_correct_predictions(&confusion), count), "precision",
                     overall.precision, "recall", overall.recall, "f_score", overall.f_score, "mcc",
                     compute_matthews_correlation(&confusion), "classes",
                     describe_classes(&confusion, classes));
}

static double get_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static const char *get_class_name(const json_t *row)
{
    return json_string_value(json_object_get(row, "class"));
}

static void print_confusion_matrix(FILE *out, const json_t *rows, double count)
{
    size_t label = 0;
    const json_t *row = nullptr;
    int width = MIN_COLUMN_WIDTH;
    json_array_foreach (rows, label, row)
        width = MAX(width, (int)strlen(get_class_name(row)));

    fprintf(out, "Confusion matrix of %.0f (rows: true class; columns: predicted)\n  %*s", count,
            width, "");
    json_array_foreach (rows, label, row)
        fprintf(out, " %*s", width, get_class_name(row));
    json_array_foreach (rows, label, row) {
        fprintf(out, "\n  %-*s", width, get_class_name(row));
        size_t other_label = 0;
        const json_t *predicted = nullptr;
        json_array_foreach (json_object_get(row, "predicted"), other_label, predicted)
            fprintf(out, " %*.0f", width, json_number_value(predicted));
    }
    fputc('\n', out);
}

void metrics_print(FILE *out, const json_t *report)
{
    const json_t *rows = json_object_get(report, "classes");
    print_confusion_matrix(out, rows, get_number(report, "count"));
    const char *suffix = json_array_size(rows) > 2 ? "  (macro average)" : "";
    fprintf(out, "Accuracy   %6.2f%%\n", 100 * get_number(report, "accuracy"));
    fprintf(out, "Precision  %6.2f%%%s\n", 100 * get_number(report, "precision"), suffix);
    fprintf(out, "Recall     %6.2f%%%s\n", 100 * get_number(report, "recall"), suffix);
    fprintf(out, "F-score    %6.2f%%%s\n", 100 * get_number(report, "f_score"), suffix);
    fprintf(out, "MCC        %7.4f\n", get_number(report, "mcc"));

    size_t i = 0;
    const json_t *point = nullptr;
    json_array_foreach (json_object_get(report, "recall_at"), i, point)
        fprintf(out, "Recall at %3g%% false positives  %6.2f%%\n",
                100 * get_number(point, "false_alarms"), 100 * get_number(point, "recall"));
}

json_t *metrics_build_report(FILE *out, const Prediction *predictions, size_t count,
                             const char *const *classes)
{
    json_t *recall_at = json_array();
    g_autoptr(GArray) ranking = ranking_new(predictions, count);
    for (size_t i = 0; i < METRICS_RATE_COUNT; i++) {
        double rate = metrics_false_positive_rates[i];
        json_array_append_new(recall_at, json_pack("{sf sf}", "false_alarms", rate, "recall",
                                                   ranking_compute_recall(ranking, rate)));
    }
    json_t *report = metrics_describe(predictions, count, classes);
    json_object_set_new(report, "recall_at", recall_at);
    if (out)
        metrics_print(out, report);
    return report;
}
