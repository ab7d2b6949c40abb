/* Scores URLs on their own, outside any message. */
#pragma once

#include "classifier/model/model.h"

typedef struct {
    const char *class_name; /* The most probable class. The model owns the string. */
    double score;           /* The probability of any class but benign. */
} UrlScore;

/* The class is "unscored" if `model` is nullptr or `prediction` has no log odds. */
UrlScore url_score_from_prediction(const UrlModel *model, UrlPrediction prediction);

/* Holds scratch space, so each thread needs its own. */
typedef struct UrlScorer UrlScorer;

/* Borrows `model`, for which model_has_url_network() must be true. */
UrlScorer *url_scorer_new(const Model *model);
void url_scorer_free(UrlScorer *scorer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UrlScorer, url_scorer_free)

/* Fills `count` scores. The strings in `urls` may hold any bytes, and need no scheme. */
void url_scorer_run(UrlScorer *scorer, const char *const *urls, size_t count, UrlScore *scores);
