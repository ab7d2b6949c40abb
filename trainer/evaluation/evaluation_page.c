/* Renders a ModelEvaluation as an HTML page. */
#include "base/html/chart.h"
#include "trainer/evaluation/evaluation.h"

#include <math.h>

/* The bins are narrower near 0 and 1, where most scores lie. */
static const double bin_starts[] = {0, 0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999};

/* Limit for false positives, and again for false negatives. */
constexpr int MAX_MISCLASSIFICATIONS = 15;
constexpr int SCORE_BIN_COUNT = G_N_ELEMENTS(bin_starts);

/* Transfers `text` to `strings`, which is freed after rendering, and returns `text`. */
static const char *retain_string(GPtrArray *strings, char *text)
{
    g_ptr_array_add(strings, text);
    return text;
}

static Tile build_tile(GPtrArray *strings, const char *label, Estimate estimate, Severity severity)
{
    return (Tile){label, retain_string(strings, estimate_format_value(estimate)),
                  retain_string(strings, estimate_format_interval(estimate)), severity};
}

static void add_summary_tiles(GString *page, const ModelEvaluation *evaluation, GPtrArray *strings)
{
    const VerdictCounts *phish = &evaluation->totals[MAIL_LABEL_PHISH];
    const VerdictCounts *ham = &evaluation->totals[MAIL_LABEL_HAM];
    Tile tiles[4];
    size_t count = 0;
    if (phish->message_count) {
        tiles[count++] = build_tile(strings, "Phishing caught", phish->phish, SEVERITY_SUCCESS);
        tiles[count++] = build_tile(strings, "Phishing flagged", phish->flagged, SEVERITY_SUCCESS);
    }
    if (ham->message_count) {
        tiles[count++] = build_tile(strings, "Ham called phish", ham->phish, SEVERITY_ERROR);
        tiles[count++] = build_tile(strings, "Ham flagged", ham->flagged, SEVERITY_WARNING);
    }
    html_writer_add_tiles(page, tiles, count);
}

typedef Point (*Projection)(Rank rank, Rank totals);

static Point rank_to_roc_point(Rank rank, Rank totals)
{
    return (Point){(double)rank.negatives / totals.negatives,
                   (double)rank.positives / totals.positives};
}

static Point rank_to_precision_point(Rank rank, Rank totals)
{
    size_t predicted_positives = rank.negatives + rank.positives;
    return (Point){(double)rank.positives / totals.positives,
                   predicted_positives ? (double)rank.positives / predicted_positives : 1};
}

static Rank compute_verdict_rank(const ModelEvaluation *evaluation, Verdict min_verdict)
{
    Rank rank = {0};
    for (Verdict verdict = min_verdict; verdict <= VERDICT_PHISH; verdict++) {
        rank.negatives += evaluation->totals[MAIL_LABEL_HAM].verdicts[verdict];
        rank.positives += evaluation->totals[MAIL_LABEL_PHISH].verdicts[verdict];
    }
    return rank;
}

static void add_curve(GString *page, const ModelEvaluation *evaluation, CurveChart chart,
                      Projection project)
{
    const GArray *ranking = evaluation->ranking;
    Rank totals = ranking_get_totals(ranking);
    g_autofree Point *points = g_new(Point, ranking->len + 1);
    points[0] = project((Rank){0}, totals);
    for (guint i = 0; i < ranking->len; i++)
        points[i + 1] = project(g_array_index(ranking, Rank, i), totals);
    const Marker markers[] = {
        {"phish", SEVERITY_ERROR, project(compute_verdict_rank(evaluation, VERDICT_PHISH), totals)},
        {"flagged", SEVERITY_WARNING,
         project(compute_verdict_rank(evaluation, VERDICT_SUSPECT), totals)},
    };
    chart.points = points;
    chart.point_count = ranking->len + 1;
    chart.markers = markers;
    chart.marker_count = G_N_ELEMENTS(markers);
    chart_draw_curve(page, &chart);
}

static void add_curves(GString *page, const ModelEvaluation *evaluation)
{
    /*
     * The left edge of the logarithmic axis represents zero false positives, so `min_rate` is below
     * the rate of one false positive.
     */
    double min_rate = pow(10, -ceil(log10(evaluation->totals[MAIL_LABEL_HAM].message_count + 1)));
    html_writer_begin_card(page, CARD_HALF, "ROC curve", "What each threshold catches and costs.");
    add_curve(page, evaluation,
              (CurveChart){.x = {"Share of ham above the threshold", min_rate, 1, true},
                           .y = {"Recall", 0, 1, false}},
              rank_to_roc_point);
    html_writer_end_card(page);

    html_writer_begin_card(page, CARD_HALF, "Precision and recall",
                           "Precision depends on this sample's share of phishing.");
    add_curve(page, evaluation,
              (CurveChart){.x = {"Recall", 0, 1, false}, .y = {"Precision", 0, 1, false}},
              rank_to_precision_point);
    html_writer_end_card(page);
}

static void add_ranking_table(GString *page, const ModelEvaluation *evaluation, GPtrArray *strings)
{
    static const Column columns[] = {{"Figure", false}, {"Value", true}, {"Interval", true}, {0}};
    const RankingMetrics *metrics = &evaluation->metrics;
    Tile rows[METRICS_RATE_COUNT + 2];
    for (size_t i = 0; i < METRICS_RATE_COUNT; i++) {
        double rate = metrics_false_positive_rates[i];
        char *name = g_strdup_printf("Recall at %g%% false positives", 100 * rate);
        rows[i] =
            build_tile(strings, retain_string(strings, name), metrics->recall_at[i], SEVERITY_INFO);
        if (!evaluation_can_resolve_rate(evaluation, rate))
            rows[i].note = "too little ham";
    }
    rows[METRICS_RATE_COUNT] =
        build_tile(strings, "Area under ROC", metrics->roc_area, SEVERITY_INFO);
    rows[METRICS_RATE_COUNT + 1] =
        build_tile(strings, "Average precision", metrics->average_precision, SEVERITY_INFO);

    html_writer_begin_card(page, CARD_HALF, "At any threshold", "Intervals are by bootstrap.");
    html_writer_begin_table(page, columns);
    for (const Tile *row = rows; row < rows + G_N_ELEMENTS(rows); row++)
        html_writer_add_table_row(page, columns,
                                  (const char *[]){row->label, row->value, row->note});
    html_writer_end_table(page);
    html_writer_end_card(page);
}

static void add_score_histogram(GString *page, const GArray *predictions, GPtrArray *strings)
{
    guint64 counts[MAIL_LABEL_PHISH + 1][SCORE_BIN_COUNT] = {0};
    for (guint i = 0; i < predictions->len; i++) {
        const Prediction *prediction = &g_array_index(predictions, Prediction, i);
        size_t bin = SCORE_BIN_COUNT - 1;
        while (bin > 0 && prediction->score < bin_starts[bin])
            bin--;
        counts[prediction->label][bin]++;
    }
    const char *labels[SCORE_BIN_COUNT];
    for (size_t i = 0; i < SCORE_BIN_COUNT; i++)
        labels[i] = retain_string(strings, g_strdup_printf("%g", bin_starts[i]));
    const Series series[] = {{"ham", SEVERITY_SUCCESS, counts[MAIL_LABEL_HAM]},
                             {"phishing", SEVERITY_ERROR, counts[MAIL_LABEL_PHISH]}};
    html_writer_begin_card(page, CARD_HALF, "Scores", nullptr);
    chart_draw_columns(
        page, &(ColumnChart){"Scores from", labels, SCORE_BIN_COUNT, series, G_N_ELEMENTS(series)});
    html_writer_end_card(page);
}

static void add_source_table(GString *page, const ModelEvaluation *evaluation, MailLabel label,
                             GPtrArray *strings)
{
    static const Column columns[] = {
        {"Source", false}, {"Messages", true}, {"Phish", true},     {"Interval", true},
        {"Flagged", true}, {"Interval", true}, {"Unscanned", true}, {0}};
    if (evaluation->totals[label].message_count == 0)
        return;
    html_writer_begin_card(
        page, CARD_WIDE, label == MAIL_LABEL_HAM ? "Ham by source" : "Phishing by source", nullptr);
    html_writer_begin_table(page, columns);
    for (guint i = 0; i < evaluation->sources->len; i++) {
        const VerdictCounts *counts = &g_array_index(evaluation->sources, VerdictCounts, i);
        if (counts->label != label)
            continue;
        Tile phish = build_tile(strings, nullptr, counts->phish, SEVERITY_INFO);
        Tile flagged = build_tile(strings, nullptr, counts->flagged, SEVERITY_INFO);
        g_autofree char *messages = html_writer_format_count(counts->message_count);
        g_autofree char *unscanned = html_writer_format_count(counts->verdicts[VERDICT_UNSCANNED]);
        html_writer_add_table_row(page, columns,
                                  (const char *[]){counts->source, messages, phish.value,
                                                   phish.note, flagged.value, flagged.note,
                                                   unscanned});
    }
    html_writer_end_table(page);
    html_writer_end_card(page);
}

static void add_misclassification_table(GString *page, const GPtrArray *misclassifications,
                                        MailLabel label)
{
    static const Column columns[] = {{"Message", false}, {"Reason", false}, {"Score", true}, {0}};
    guint row_count = 0;
    for (guint i = 0; i < misclassifications->len && row_count < MAX_MISCLASSIFICATIONS; i++) {
        const ReplayResult *mail = misclassifications->pdata[i];
        if (mail->label != label)
            continue;
        if (row_count++ == 0) {
            html_writer_begin_card(page, CARD_WIDE,
                                   label == MAIL_LABEL_HAM ? "The worst false positives"
                                                           : "The worst misses",
                                   "Check their labels first.");
            html_writer_begin_table(page, columns);
        }
        g_autofree char *score = g_strdup_printf("%.4f", mail->by_model[0].score);
        html_writer_add_table_row(
            page, columns, (const char *[]){mail->location, mail->by_model[0].reason, score});
    }
    if (row_count > 0) {
        html_writer_end_table(page);
        html_writer_end_card(page);
    }
}

char *evaluation_render_html(const ModelEvaluation *evaluation)
{
    g_autoptr(GPtrArray) strings = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *subtitle = g_strdup_printf(
        "Model %s on %s phishing and %s ham messages. Caught means the verdict phish, from a score "
        "of %g; flagged adds suspect, from %g. Intervals have %g%% confidence.",
        evaluation->model_id,
        retain_string(strings,
                      html_writer_format_count(evaluation->totals[MAIL_LABEL_PHISH].message_count)),
        retain_string(strings,
                      html_writer_format_count(evaluation->totals[MAIL_LABEL_HAM].message_count)),
        evaluation->thresholds.phish, evaluation->thresholds.suspect, 100 * STATISTICS_CONFIDENCE);
    GString *page = html_writer_begin_page("Phishweir evaluation", subtitle);
    add_summary_tiles(page, evaluation, strings);
    if (evaluation->ranking) {
        add_curves(page, evaluation);
        add_ranking_table(page, evaluation, strings);
    }
    add_score_histogram(page, evaluation->predictions, strings);
    add_source_table(page, evaluation, MAIL_LABEL_PHISH, strings);
    add_source_table(page, evaluation, MAIL_LABEL_HAM, strings);
    add_misclassification_table(page, evaluation->misclassifications, MAIL_LABEL_HAM);
    add_misclassification_table(page, evaluation->misclassifications, MAIL_LABEL_PHISH);
    return html_writer_end_page(page);
}
