/* phishweir-train compare: lists the verdicts that a new model changes, and detects regressions. */
#include "base/error.h"
#include "base/escape.h"
#include "base/json_output.h"
#include "trainer/commands/commands.h"
#include "trainer/commands/replay_command.h"
#include "trainer/evaluation/replay.h"
#include "trainer/metrics/statistics.h"

constexpr int EXIT_REGRESSION = 1;

enum {
    OLD_MODEL,
    NEW_MODEL
};

/* The counts of one kind of misclassification under both models. */
typedef struct {
    const char *name;
    MailLabel label;
    Verdict min_verdict; /* Ham is expected below this verdict, and phishing at or above it. */
    /* Whether any added misclassification is a regression, regardless of `fixed_count`. */
    bool is_strict;
    size_t message_count;
    size_t old_count;
    size_t added_count;
    size_t fixed_count;
    bool is_regression;
} MisclassificationCounts;

typedef struct {
    const ReplayTask *task;
    guint message_count;
    GPtrArray *changed; /* The ReplayResults whose verdicts differ. */
    MisclassificationCounts misclassifications[4];
    guint forgery_counts[FORGERY_CREDITED + 1]; /* Indexed by ForgeryOutcome. */
    bool has_labels;
    bool is_regression;
} Comparison;

static void count_misclassification(MisclassificationCounts *counts, const ReplayResult *mail)
{
    if (mail->label != counts->label)
        return;
    bool is_phish = mail->label == MAIL_LABEL_PHISH;
    bool is_old_wrong = replay_is_verdict_at_least(mail->by_model[OLD_MODEL].verdict,
                                                   counts->min_verdict) != is_phish;
    bool is_new_wrong = replay_is_verdict_at_least(mail->by_model[NEW_MODEL].verdict,
                                                   counts->min_verdict) != is_phish;
    counts->message_count++;
    counts->old_count += is_old_wrong;
    counts->added_count += is_new_wrong && !is_old_wrong;
    counts->fixed_count += is_old_wrong && !is_new_wrong;
}

static void compare_results(Comparison *comparison, const GArray *results, double tolerance)
{
    MisclassificationCounts *end =
        comparison->misclassifications + G_N_ELEMENTS(comparison->misclassifications);
    for (guint i = 0; i < results->len; i++) {
        ReplayResult *mail = &g_array_index(results, ReplayResult, i);
        if (mail->by_model[OLD_MODEL].verdict != mail->by_model[NEW_MODEL].verdict)
            g_ptr_array_add(comparison->changed, mail);
        comparison->has_labels |= mail->label != MAIL_LABEL_UNKNOWN;
        for (MisclassificationCounts *counts = comparison->misclassifications; counts < end;
             counts++)
            count_misclassification(counts, mail);
        for (ForgeryKind kind = 0; kind < FORGERY_KIND_COUNT; kind++)
            comparison->forgery_counts[mail->forgeries[kind]]++;
    }
    /*
     * Retraining or new thresholds may lower a text's verdict for every sender by design, but ham
     * feedback must not.
     */
    comparison->is_regression = comparison->forgery_counts[FORGERY_CREDITED] > 0;
    for (MisclassificationCounts *counts = comparison->misclassifications; counts < end; counts++) {
        double net_increase =
            (double)counts->added_count - (counts->is_strict ? 0 : counts->fixed_count);
        counts->is_regression =
            net_increase > (counts->is_strict ? 0 : tolerance * counts->message_count);
        comparison->is_regression |= counts->is_regression;
    }
}

static size_t compute_new_count(const MisclassificationCounts *counts)
{
    return counts->old_count + counts->added_count - counts->fixed_count;
}

static json_t *forgeries_to_json(const ReplayResult *mail)
{
    json_t *forgeries = json_array();
    for (ForgeryKind kind = 0; kind < FORGERY_KIND_COUNT; kind++)
        if (mail->forgeries[kind] >= FORGERY_LOWERED)
            json_array_append_new(forgeries,
                                  json_pack("{ss sb}", "kind", forgery_get_name(kind), "regression",
                                            mail->forgeries[kind] == FORGERY_CREDITED));
    return forgeries;
}

static void print_json(const Comparison *comparison)
{
    json_t *changes = json_array();
    for (guint i = 0; i < comparison->changed->len; i++) {
        const ReplayResult *mail = comparison->changed->pdata[i];
        json_t *change = replay_result_to_json(mail);
        json_object_set_new(change, "old", classification_to_json(&mail->by_model[OLD_MODEL]));
        json_object_set_new(change, "new", classification_to_json(&mail->by_model[NEW_MODEL]));
        json_object_set_new(change, "lowered_counterfeits", forgeries_to_json(mail));
        json_array_append_new(changes, change);
    }
    json_t *misclassifications = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(comparison->misclassifications); i++) {
        const MisclassificationCounts *counts = &comparison->misclassifications[i];
        json_array_append_new(
            misclassifications,
            json_pack("{ss sI sI sI sI sb}", "kind", counts->name, "messages",
                      (json_int_t)counts->message_count, "old", (json_int_t)counts->old_count,
                      "new", (json_int_t)compute_new_count(counts), "added",
                      (json_int_t)counts->added_count, "regression", counts->is_regression));
    }
    const Model *const *models = comparison->task->models;
    json_auto_t *report =
        json_pack("{ss ss sI so so sb}", "old", model_get_id(models[OLD_MODEL]), "new",
                  model_get_id(models[NEW_MODEL]), "messages",
                  (json_int_t)comparison->message_count, "changes", changes, "mistakes",
                  misclassifications, "regression", comparison->is_regression);
    json_output_print_line(report);
}

static void print_change(const ReplayResult *mail)
{
    g_autofree char *location = escape_line(mail->location);
    printf("%-10s %-9s %.4f -> %-9s %.4f  %-20s %s\n", mail_label_get_name(mail->label),
           verdict_get_name(mail->by_model[OLD_MODEL].verdict), mail->by_model[OLD_MODEL].score,
           verdict_get_name(mail->by_model[NEW_MODEL].verdict), mail->by_model[NEW_MODEL].score,
           mail->by_model[NEW_MODEL].reason, location);
    for (ForgeryKind kind = 0; kind < FORGERY_KIND_COUNT; kind++)
        if (mail->forgeries[kind] == FORGERY_CREDITED)
            printf("%-10s ham feedback also lowers its %s forgery\n", "", forgery_get_name(kind));
}

static void print_forgery_counts(const guint *counts)
{
    guint lowered_count = counts[FORGERY_LOWERED] + counts[FORGERY_CREDITED];
    guint total = counts[FORGERY_NOT_LOWERED] + lowered_count;
    if (total > 0)
        printf("\nOf %u forgeries of the improved ham, %u get a lower verdict, %u through ham "
               "feedback%s.\n",
               total, lowered_count, counts[FORGERY_CREDITED],
               counts[FORGERY_CREDITED] ? ": a regression" : "");
}

static void print_text(const Comparison *comparison)
{
    const Model *const *models = comparison->task->models;
    printf("From model %s to %s, %u of %u verdicts change.\n", model_get_id(models[OLD_MODEL]),
           model_get_id(models[NEW_MODEL]), comparison->changed->len, comparison->message_count);
    for (guint i = 0; i < comparison->changed->len; i++)
        print_change(comparison->changed->pdata[i]);
    if (!comparison->has_labels) {
        puts("\nNo mail is labelled, so no change counts as a regression; see --ham and --phish.");
        return;
    }
    printf("\n%-26s %8s %7s %7s %7s\n", "Mistake", "Of", "Old", "New", "Added");
    for (size_t i = 0; i < G_N_ELEMENTS(comparison->misclassifications); i++) {
        const MisclassificationCounts *counts = &comparison->misclassifications[i];
        if (counts->message_count > 0)
            printf("%-26s %8zu %7zu %7zu %7zu%s\n", counts->name, counts->message_count,
                   counts->old_count, compute_new_count(counts), counts->added_count,
                   counts->is_regression ? "  regression" : "");
    }
    print_forgery_counts(comparison->forgery_counts);
    puts(comparison->is_regression ? "\nThe new model is a regression." : "\nNo regression.");
}

static int run_comparison(const ReplayTask *task, double tolerance, bool use_json)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(GArray) results = replay_run(task, &error);
    if (!results)
        return error_report(error);
    g_autoptr(GPtrArray) changed = g_ptr_array_new();
    Comparison comparison = {
        .task = task,
        .message_count = results->len,
        .changed = changed,
        .misclassifications =
            {
                {.name = "ham called phish", MAIL_LABEL_HAM, VERDICT_PHISH, .is_strict = true},
                {.name = "ham flagged", MAIL_LABEL_HAM, VERDICT_SUSPECT},
                {.name = "phishing not called phish", MAIL_LABEL_PHISH, VERDICT_PHISH},
                {.name = "phishing not flagged", MAIL_LABEL_PHISH, VERDICT_SUSPECT},
            },
    };
    compare_results(&comparison, results, tolerance);
    (use_json ? print_json : print_text)(&comparison);
    return comparison.is_regression ? EXIT_REGRESSION : EX_OK;
}

int command_compare([[maybe_unused]] int argc, char **argv)
{
    g_auto(ReplayCommand) command = {0};
    g_autofree char *new_path = nullptr;
    g_autofree char *tolerance_text = nullptr;
    const GOptionEntry options[] = {
        {"old", 0, 0, G_OPTION_ARG_FILENAME, &command.model_path,
         "The current model (default: from the settings)", "MODEL"},
        {"new", 0, 0, G_OPTION_ARG_FILENAME, &new_path, "The candidate model", "MODEL"},
        MAIL_PATHS_OPTIONS(&command.paths),
        {"tolerance", 0, 0, G_OPTION_ARG_STRING, &tolerance_text,
         "Allowed increase in missed phishing or flagged ham, per label (default: 0)", "SHARE"},
        REPLAY_COMMAND_OPTIONS(&command),
        {0},
    };
    const CommandSyntax syntax = {
        .summary = "Replays saved mail under two models, lists the verdicts that change, and\n"
                   "exits with 1 on a regression. Each PATH is unlabelled mail.",
        .operands = "[PATH...]",
        .options = options,
    };
    g_autoptr(GError) error = nullptr;
    double tolerance = 0;
    if (!replay_command_parse(&command, &syntax, argv, &error) ||
        !statistics_parse_fraction("--tolerance", tolerance_text, &tolerance, &error))
        return error_report(error);
    if (!new_path)
        return command_report_usage_error("option --new is required");
    g_autoptr(Model) new_model =
        replay_command_open_model(&command, &error) ? model_open(new_path, &error) : nullptr;
    if (!new_model)
        return error_report(error);
    command.task.models[NEW_MODEL] = new_model;
    return run_comparison(&command.task, tolerance, command.json);
}
