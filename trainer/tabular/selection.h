/* Selects features with any optimizer. A small proxy network evaluates each subset. */
#pragma once

#include "trainer/nn/fit.h"
#include "trainer/search/search.h"

typedef struct {
    const Optimizer *optimizer; /* If nullptr, every feature is kept. */
    guint budget;               /* Maximum number of evaluations, or 0 for no limit. */
    double time_limit_seconds;  /* Time limit, or 0 for no limit. */
    /* Cost = error_weight * error rate + (1 - error_weight) * fraction of features kept. */
    double error_weight;
    /*
     * Minimum cost reduction against the full feature set, in standard errors. Below it, every
     * feature is kept.
     */
    double min_gain;
    guint32 seed;
    const char *checkpoint_path; /* Path of the checkpoint file, or nullptr. */
} SelectionSettings;

/*
 * Returns a mask of the dense features to keep. `dataset` has one standardised, non-NaN feature for
 * each of the nullptr-terminated `names`. If a search runs, prints a summary and sets `record`.
 */
[[nodiscard]] bool *selection_run(const Dataset *dataset, const char *const *names,
                                  guint class_count, const SelectionSettings *settings,
                                  json_t **record, GError **error);
