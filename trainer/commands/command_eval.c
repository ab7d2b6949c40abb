/* phishweir-train eval: evaluates a model on labelled mail. */
#include "base/error.h"
#include "base/escape.h"
#include "base/json_output.h"
#include "trainer/commands/commands.h"
#include "trainer/commands/replay_command.h"
#include "trainer/evaluation/evaluation.h"

static const char *const class_names[] = {"ham", "phish", nullptr};

/* JSON output. */

static json_t *describe_estimate(Estimate estimate)
{
    return json_pack("{sf sf sf}", "value", estimate.value, "low", estimate.low, "high",
                     estimate.high);
}

static json_t *describe_verdict_counts(const VerdictCounts *counts)
{
    json_t *verdicts = json_object();
    for (Verdict verdict = VERDICT_CLEAN; verdict <= VERDICT_UNSCANNED; verdict++)
        json_object_set_new(verdicts, verdict_get_name(verdict),
                            json_integer((json_int_t)counts->verdicts[verdict]));
    return json_pack("{ss ss* sI so so so}", "label", mail_label_get_name(counts->label), "source",
                     counts->source, "messages", (json_int_t)counts->message_count, "verdicts",
                     verdicts, "phish", describe_estimate(counts->phish), "flagged",
                     describe_estimate(counts->flagged));
}

static json_t *describe_ranking(const ModelEvaluation *evaluation)
{
    json_t *recall_at = json_array();
    for (size_t i = 0; i < METRICS_RATE_COUNT; i++) {
        double rate = metrics_false_positive_rates[i];
        json_array_append_new(
            recall_at, json_pack("{sf so sb}", "false_alarms", rate, "recall",
                                 describe_estimate(evaluation->metrics.recall_at[i]), "enough_ham",
                                 evaluation_can_resolve_rate(evaluation, rate)));
    }
    return json_pack("{so so so}", "roc_area", describe_estimate(evaluation->metrics.roc_area),
                     "average_precision", describe_estimate(evaluation->metrics.average_precision),
                     "recall_at", recall_at);
}

static json_t *describe_misclassifications(const GPtrArray *misclassifications)
{
    json_t *list = json_array();
    for (guint i = 0; i < misclassifications->len; i++) {
        const ReplayResult *mail = misclassifications->pdata[i];
        json_t *entry = replay_result_to_json(mail);
        json_object_update_new(entry, classification_to_json(&mail->by_model[0]));
        json_array_append_new(list, entry);
    }
    return list;
}

static json_t *describe_confusion_matrix(const ModelEvaluation *evaluation)
{
    return metrics_describe((const Prediction *)evaluation->predictions->data,
                            evaluation->predictions->len, class_names);
}

static void print_json(const ModelEvaluation *evaluation, bool list_misclassifications)
{
    json_t *sources = json_array();
    for (guint i = 0; i < evaluation->sources->len; i++)
        json_array_append_new(sources, describe_verdict_counts(
                                           &g_array_index(evaluation->sources, VerdictCounts, i)));
    json_auto_t *report = json_pack(
        "{ss s{sf sf} so so so* so* so so*}", "model", evaluation->model_id, "thresholds",
        "suspect", evaluation->thresholds.suspect, "phish", evaluation->thresholds.phish, "ham",
        describe_verdict_counts(&evaluation->totals[MAIL_LABEL_HAM]), "phish",
        describe_verdict_counts(&evaluation->totals[MAIL_LABEL_PHISH]), "confusion",
        evaluation->ranking ? describe_confusion_matrix(evaluation) : nullptr, "ranking",
        evaluation->ranking ? describe_ranking(evaluation) : nullptr, "sources", sources,
        "mistakes",
        list_misclassifications ? describe_misclassifications(evaluation->misclassifications)
                                : nullptr);
    json_output_print_line(report);
}

/* Text output. */

static void print_estimate(Estimate estimate)
{
    printf("  %6.2f%% (%6.2f - %6.2f)", 100 * estimate.value, 100 * estimate.low,
           100 * estimate.high);
}

static void print_verdict_counts(const VerdictCounts *counts)
{
    g_autofree char *source = escape_line(counts->source ? counts->source : "(all)");
    printf("%-5s %8zu", mail_label_get_name(counts->label), counts->message_count);
    print_estimate(counts->phish);
    print_estimate(counts->flagged);
    printf("  %s", source);
    if (counts->verdicts[VERDICT_UNSCANNED])
        printf(" (%zu unscanned)", counts->verdicts[VERDICT_UNSCANNED]);
    putchar('\n');
}

static void print_counts_heading(void)
{
    printf("\n%-5s %8s  %-25s  %-25s  %s\n", "Label", "Messages", "Verdict phish",
           "Flagged: suspect or phish", "Source");
}

static void print_ranking(const ModelEvaluation *evaluation)
{
    printf("\n%-31s", "Area under ROC");
    print_estimate(evaluation->metrics.roc_area);
    printf("\n%-31s", "Average precision");
    print_estimate(evaluation->metrics.average_precision);
    for (size_t i = 0; i < METRICS_RATE_COUNT; i++) {
        double rate = metrics_false_positive_rates[i];
        printf("\nRecall at %4g%% false positives", 100 * rate);
        print_estimate(evaluation->metrics.recall_at[i]);
        if (!evaluation_can_resolve_rate(evaluation, rate))
            printf("  too little ham: this rate needs %.0f", 1 / rate);
    }
    putchar('\n');
}

static void print_misclassifications(const GPtrArray *misclassifications)
{
    printf("\nFlagged ham and unflagged phishing: %u\n", misclassifications->len);
    for (guint i = 0; i < misclassifications->len; i++) {
        const ReplayResult *mail = misclassifications->pdata[i];
        g_autofree char *location = escape_line(mail->location);
        printf("%-5s %-9s %.4f  %-20s %s\n", mail_label_get_name(mail->label),
               verdict_get_name(mail->by_model[0].verdict), mail->by_model[0].score,
               mail->by_model[0].reason, location);
    }
}

static void print_text(const ModelEvaluation *evaluation, bool list_misclassifications)
{
    printf("Model %s: suspect from %g, phish from %g. In brackets: %g%% intervals.\n",
           evaluation->model_id, evaluation->thresholds.suspect, evaluation->thresholds.phish,
           100 * STATISTICS_CONFIDENCE);
    print_counts_heading();
    guint label_count = 0;
    for (MailLabel label = MAIL_LABEL_HAM; label <= MAIL_LABEL_PHISH; label++) {
        if (evaluation->totals[label].message_count > 0) {
            print_verdict_counts(&evaluation->totals[label]);
            label_count++;
        }
    }
    if (evaluation->ranking) {
        print_ranking(evaluation);
        puts("\nWith the verdict phish as the prediction:");
        json_auto_t *confusion = describe_confusion_matrix(evaluation);
        metrics_print(stdout, confusion);
    }
    if (evaluation->sources->len > label_count) {
        print_counts_heading();
        for (guint i = 0; i < evaluation->sources->len; i++)
            print_verdict_counts(&g_array_index(evaluation->sources, VerdictCounts, i));
    }
    if (list_misclassifications)
        print_misclassifications(evaluation->misclassifications);
}

int command_eval([[maybe_unused]] int argc, char **argv)
{
    g_auto(ReplayCommand) command = {0};
    gboolean list_misclassifications = false;
    g_autofree char *page_path = nullptr;
    const GOptionEntry options[] = {
        MAIL_PATHS_OPTIONS(&command.paths),
        INVOCATION_MODEL_OPTION(&command.model_path),
        {"html", 0, 0, G_OPTION_ARG_FILENAME, &page_path,
         "Also write an HTML page with ROC and precision-recall curves", "FILE"},
        COMMAND_FLAG("mistakes", 0, &list_misclassifications,
                     "List the false positives and false negatives"),
        REPLAY_COMMAND_OPTIONS(&command),
        {0},
    };
    const CommandSyntax syntax = {
        .summary = "Evaluates a model on labelled mail that it was not trained on.",
        .options = options,
    };
    g_autoptr(GError) error = nullptr;
    if (!replay_command_parse(&command, &syntax, argv, &error) ||
        !replay_command_open_model(&command, &error))
        return error_report(error);
    g_autoptr(GArray) replayed = replay_run(&command.task, &error);
    if (!replayed)
        return error_report(error);

    g_autoptr(ModelEvaluation) evaluation =
        evaluation_new(replayed, command.model, command.task.settings);
    (command.json ? print_json : print_text)(evaluation, list_misclassifications);
    g_autofree char *page = page_path ? evaluation_render_html(evaluation) : nullptr;
    if (page && !g_file_set_contents(page_path, page, -1, &error))
        return error_report(error);
    return EX_OK;
}
