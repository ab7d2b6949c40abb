/* Sorts predictions by score, and computes the threshold-independent metrics. */
#pragma once

#include "trainer/metrics/metrics.h"

/* A score, and the numbers of negative and positive examples with that score or a higher one. */
typedef struct {
    double score;
    size_t negatives;
    size_t positives;
} Rank;

/* Returns an array of Rank in descending order of score. Every class except 0 is positive. */
GArray *ranking_new(const Prediction *predictions, size_t count);

/* Returns the last Rank, which counts all examples. */
Rank ranking_get_totals(const GArray *ranking);

/* Returns the number of false positives that the false positive rate `rate` allows. */
size_t ranking_count_allowed_false_positives(const GArray *ranking, double rate);

/* Returns the lowest score that at most `max_false_positives` negatives exceed, or -INFINITY. */
double ranking_find_cutoff(const GArray *ranking, size_t max_false_positives);

/* Returns the fraction of positives above the cutoff for the false positive rate `rate`. */
double ranking_compute_recall(const GArray *ranking, double rate);

/* Returns the area under the ROC curve. A tied pair counts as 0.5. */
double ranking_compute_roc_area(const GArray *ranking);

/* Returns the area under the precision-recall curve, integrated as a step function. */
double ranking_compute_average_precision(const GArray *ranking);

/*
 * Returns a stratified bootstrap sample: each class is sampled with replacement to its original
 * size.
 */
GArray *ranking_resample(const GArray *ranking, GRand *random);
