/* Verdicts, and the thresholds that select them. */
#pragma once

#include "classifier/model/model.h"

typedef enum {
    VERDICT_CLEAN,
    VERDICT_SUSPECT,
    VERDICT_PHISH,
    VERDICT_UNSCANNED,
} Verdict;

/* A message that exceeded a structural limit (`past_limit`) is at least suspect. */
Verdict verdict_from_score(double score, bool past_limit, Thresholds thresholds);

const char *verdict_get_name(Verdict verdict);

double threshold_to_log_odds(double threshold);
