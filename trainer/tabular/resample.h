/*
 * Balances the classes of training rows with a self-paced ensemble (SPE) and an ACGAN. The rows
 * have dense features, which may be NaN. Validation and test rows must not be resampled.
 */
#pragma once

#include "trainer/nn/fit.h"

typedef struct {
    guint width; /* Number of dense features. */
    guint class_count;
    guint row_counts[NETWORK_MAX_CLASSES];
    /*
     * Target row count of each class: the mean class size, or its own size if that is near the
     * mean.
     */
    guint target_counts[NETWORK_MAX_CLASSES];
} ResamplingPlan;

ResamplingPlan resampling_compute_plan(const Dataset *dataset, guint width, guint class_count);

/* Returns true if `plan` changes the size of any class. */
bool resampling_is_needed(const ResamplingPlan *plan);

/* Removes rows from the classes above their target counts by self-paced under-sampling. */
void self_paced_undersample(Dataset *dataset, const ResamplingPlan *plan, GRand *random);

/*
 * Trains an auxiliary-classifier GAN and appends synthetic rows to the classes below their target
 * counts.
 */
void acgan_oversample(Dataset *dataset, const ResamplingPlan *plan, GRand *random);

/* Returns the indexes of the rows of class `label`, in random order. */
GArray *resampling_shuffle_class_rows(const Dataset *dataset, guint label, GRand *random);
