/* The first step of the score stage: runs the networks and computes all signals. */
#pragma once

#include "classifier/extract.h"
#include "features/auth/lookup_result.h"

typedef struct {
    const FeatureSet *features;
    Signals signals;
    /* The URL network's output for each link. Both arrays are zero if there is no such network. */
    float *link_log_odds;
    guint *link_classes;
    float provisional_feedback; /* See AdaptationScore. */
    double margin;              /* Log odds that are subtracted from the score. See text_parts.h. */
} Inference;

/* `features` must have been extracted for `ensemble`, and the result borrows them. */
Inference *inference_run(const Ensemble *ensemble, Graph *graph, const FeatureSet *features,
                         const LookupResult *lookup);

/* As inference_run() for one of `part_features`, with the link and feedback scores of `whole`. */
Inference *inference_run_part(const Ensemble *ensemble, Graph *graph, const FeatureSet *features,
                              const LookupResult *lookup, const Inference *whole);

void inference_free(Inference *inference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Inference, inference_free)
