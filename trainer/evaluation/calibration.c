/* Computes thresholds from ham and a false positive budget. */
#include "trainer/evaluation/calibration.h"

#include "trainer/metrics/ranking.h"
#include "trainer/metrics/statistics.h"

#include <math.h>

/* A message that is more likely ham than phishing is never rejected, whatever the budget. */
constexpr double MIN_PHISH_THRESHOLD = 0.5;
constexpr double MIN_SUSPECT_THRESHOLD = 0.01;

/*
 * A fixed rule raises a score to just above the suspect threshold. That score must stay below the
 * phish threshold, so the thresholds' odds differ by at least this ratio.
 */
constexpr double MIN_ODDS_RATIO = 1.05;

constexpr int SIGNIFICANT_DIGITS = 3;
constexpr int MAX_DECIMALS = 14;

/* Returns a value just above `score`, with few enough digits to write in a settings file. */
static double round_up_score(double score)
{
    if (score <= 0 || score >= 1)
        return score >= 1;
    double decimals = floor(-log10(fmin(score, 1 - score))) + SIGNIFICANT_DIGITS;
    double scale = pow(10, fmin(decimals, MAX_DECIMALS));
    double scaled_ceiling = floor(score * scale) + 1;
    return (scaled_ceiling + (scaled_ceiling / scale <= score)) / scale;
}

double calibration_get_score(const Classification *classification, Verdict verdict)
{
    return verdict == VERDICT_SUSPECT && classification->is_always_flagged ? INFINITY
                                                                           : classification->score;
}

static double find_threshold(const GArray *ham, Verdict verdict, double budget, double current)
{
    g_autofree Prediction *predictions = g_new0(Prediction, ham->len);
    size_t unavoidable_count = 0;
    for (guint i = 0; i < ham->len; i++) {
        predictions[i].score =
            calibration_get_score(&g_array_index(ham, Classification, i), verdict);
        unavoidable_count += predictions[i].score >= 1;
    }
    g_autoptr(GArray) ranking = ranking_new(predictions, ham->len);
    gssize max_false_positives = statistics_find_max_count(budget, ham->len);
    if (max_false_positives >= (gssize)unavoidable_count)
        return round_up_score(ranking_find_cutoff(ranking, max_false_positives));
    /*
     * No threshold prevents the unavoidable false positives, so they are not charged to `budget`.
     */
    return fmax(current, round_up_score(ranking_find_cutoff(
                             ranking, unavoidable_count +
                                          ranking_count_allowed_false_positives(ranking, budget))));
}

static void evaluate_threshold(CalibratedThreshold *calibrated, const GArray *ham, Verdict verdict)
{
    calibrated->false_positives = 0;
    for (guint i = 0; i < ham->len; i++)
        calibrated->false_positives += calibration_get_score(&g_array_index(ham, Classification, i),
                                                             verdict) >= calibrated->threshold;
    calibrated->is_guaranteed = (gssize)calibrated->false_positives <=
                                statistics_find_max_count(calibrated->budget, ham->len);
}

void calibration_run(Calibration *calibration, const GArray *ham, Thresholds current)
{
    CalibratedThreshold *suspect = &calibration->suspect;
    CalibratedThreshold *phish = &calibration->phish;
    suspect->threshold =
        fmax(find_threshold(ham, VERDICT_SUSPECT, suspect->budget, current.suspect),
             MIN_SUSPECT_THRESHOLD);
    phish->threshold =
        fmax(find_threshold(ham, VERDICT_PHISH, phish->budget, current.phish), MIN_PHISH_THRESHOLD);

    double min_phish_threshold = MIN_ODDS_RATIO * suspect->threshold;
    min_phish_threshold /= min_phish_threshold + 1 - suspect->threshold;
    if (phish->threshold <= min_phish_threshold)
        phish->threshold = round_up_score(min_phish_threshold);
    evaluate_threshold(suspect, ham, VERDICT_SUSPECT);
    evaluate_threshold(phish, ham, VERDICT_PHISH);
}
