/*
 * Computes thresholds from ham and a false positive budget, by the order statistic of
 * Neyman-Pearson classification: the lowest threshold at which the binomial upper bound is within
 * the budget.
 */
#pragma once

#include "trainer/evaluation/replay.h"

typedef struct {
    /* Maximum fraction of ham with this verdict or a more severe one. */
    double budget;
    double threshold;
    size_t false_positives; /* Number of false positives in the sample at `threshold`. */
    /* True if the upper confidence bound of the false positive rate is within `budget`. */
    bool is_guaranteed;
} CalibratedThreshold;

typedef struct {
    CalibratedThreshold suspect;
    CalibratedThreshold phish;
} Calibration;

/*
 * Computes both thresholds of `calibration`, whose budgets must be set. `ham` has the
 * Classification of each distinct message. If it is too small to guarantee a budget, that threshold
 * may rise above `current` but never falls below it.
 */
void calibration_run(Calibration *calibration, const GArray *ham, Thresholds current);

/*
 * Returns the score to compare with the threshold of `verdict`, or INFINITY if a fixed rule forces
 * that verdict.
 */
double calibration_get_score(const Classification *classification, Verdict verdict);
