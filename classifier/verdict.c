/* Verdicts, and the thresholds that select them. */
#include "classifier/verdict.h"

#include <math.h>

Verdict verdict_from_score(double score, bool past_limit, Thresholds thresholds)
{
    if (score >= thresholds.phish)
        return VERDICT_PHISH;
    return score >= thresholds.suspect || past_limit ? VERDICT_SUSPECT : VERDICT_CLEAN;
}

const char *verdict_get_name(Verdict verdict)
{
    static const char *const names[] = {"clean", "suspect", "phish", "unscanned"};
    return names[verdict];
}

double threshold_to_log_odds(double threshold)
{
    return log(threshold) - log1p(-fmin(threshold, 1 - 1e-12));
}
