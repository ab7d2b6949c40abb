/* Computes the metrics of one model on labelled mail, with confidence intervals. */
#pragma once

#include "trainer/evaluation/replay.h"
#include "trainer/metrics/ranking.h"
#include "trainer/metrics/statistics.h"

/* Verdict counts for the messages of one label, from one source or from all sources. */
typedef struct {
    MailLabel label;
    const char *source; /* It is nullptr for the total over all sources. */
    size_t message_count;
    size_t verdicts[VERDICT_UNSCANNED + 1];
    Estimate phish;
    Estimate flagged; /* Fraction with the verdict suspect or phish. */
} VerdictCounts;

/* Threshold-independent metrics, with bootstrap confidence intervals. */
typedef struct {
    Estimate roc_area;
    Estimate average_precision;
    Estimate recall_at[METRICS_RATE_COUNT];
} RankingMetrics;

typedef struct {
    const char *model_id;
    Thresholds thresholds;
    VerdictCounts totals[MAIL_LABEL_PHISH + 1];
    /* Array of VerdictCounts, sorted by label (ham first) and then by source. */
    GArray *sources;
    /* Array of Prediction. Only the verdict `phish` is a positive prediction. */
    GArray *predictions;
    GArray *ranking; /* It is nullptr unless both labels occur. */
    RankingMetrics metrics;
    /*
     * Pointers into `replayed`: false positives by descending score, then false negatives by
     * ascending score.
     */
    GPtrArray *misclassifications;
} ModelEvaluation;

/*
 * Evaluates `replayed`, which it borrows and which must be fully labelled. The intervals are
 * deterministic.
 */
ModelEvaluation *evaluation_new(const GArray *replayed, const Model *model,
                                const Settings *settings);
void evaluation_free(ModelEvaluation *evaluation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModelEvaluation, evaluation_free)

/* Returns false if there is too little ham for `rate` to allow one false positive. */
bool evaluation_can_resolve_rate(const ModelEvaluation *evaluation, double rate);

/* These format `estimate` as "91.23%" and as "90.12% to 92.21%". */
char *estimate_format_value(Estimate estimate);
char *estimate_format_interval(Estimate estimate);

/* Returns `evaluation` as a self-contained HTML page. */
char *evaluation_render_html(const ModelEvaluation *evaluation);
