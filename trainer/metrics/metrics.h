/* Computes and prints classification metrics from predictions and labels. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdio.h>

/* The result for one example. Class 0 is the negative class: ham or benign. */
typedef struct {
    guint label;
    guint predicted;
    double score; /* A higher score means that a positive class is more likely. */
} Prediction;

constexpr int METRICS_RATE_COUNT = 3;

/* The false positive rates at which reports give recall. */
extern const double metrics_false_positive_rates[METRICS_RATE_COUNT];

/*
 * Returns the confusion matrix, accuracy, precision, recall, F-score and MCC as JSON. `classes` is
 * nullptr-terminated. With more than two classes, precision, recall and F-score are macro averages.
 */
json_t *metrics_describe(const Prediction *predictions, size_t count, const char *const *classes);

/*
 * Returns the result of metrics_describe() plus the recall at fixed false positive rates, and
 * prints it unless `out` is nullptr.
 */
json_t *metrics_build_report(FILE *out, const Prediction *predictions, size_t count,
                             const char *const *classes);

/* Prints a `report` from metrics_describe() or metrics_build_report(). */
void metrics_print(FILE *out, const json_t *report);
