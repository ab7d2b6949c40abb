/* phishweir-train calibrate: computes thresholds from local ham and a false positive budget. */
#include "base/error.h"
#include "base/escape.h"
#include "base/json_output.h"
#include "trainer/commands/commands.h"
#include "trainer/commands/replay_command.h"
#include "trainer/evaluation/calibration.h"
#include "trainer/metrics/statistics.h"

#include <math.h>

constexpr double DEFAULT_PHISH_BUDGET = 0.001;
constexpr double DEFAULT_SUSPECT_BUDGET = 0.01;
constexpr double MIN_BUDGET = 1e-9;

constexpr int MAX_LISTED_MESSAGES = 5;

typedef struct {
    /* The distinct readable ham messages, in descending order of score. */
    GPtrArray *ham;
    size_t excluded_count; /* Number of duplicate and unreadable ham messages. */
    GPtrArray *phish;
} CalibrationSample;

static void calibration_sample_clear(CalibrationSample *sample)
{
    g_ptr_array_unref(sample->ham);
    g_ptr_array_unref(sample->phish);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CalibrationSample, calibration_sample_clear)

static int compare_scores_descending(gconstpointer first, gconstpointer second)
{
    double left = (*(const ReplayResult *const *)first)->by_model[0].score;
    double right = (*(const ReplayResult *const *)second)->by_model[0].score;
    return (left < right) - (left > right);
}

/*
 * Splits `replayed` by label. Duplicates are not independent samples, so only the highest-scoring
 * copy of a ham message is kept.
 */
static CalibrationSample build_sample(const GArray *replayed)
{
    CalibrationSample sample = {.ham = g_ptr_array_new(), .phish = g_ptr_array_new()};
    g_autoptr(GPtrArray) ham = g_ptr_array_new();
    for (guint i = 0; i < replayed->len; i++) {
        ReplayResult *mail = &g_array_index(replayed, ReplayResult, i);
        g_ptr_array_add(mail->label == MAIL_LABEL_PHISH ? sample.phish : ham, mail);
    }
    g_ptr_array_sort(ham, compare_scores_descending);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < ham->len; i++) {
        ReplayResult *mail = ham->pdata[i];
        if (mail->by_model[0].verdict != VERDICT_UNSCANNED &&
            g_hash_table_add(seen, &mail->content_hash))
            g_ptr_array_add(sample.ham, mail);
    }
    sample.excluded_count = ham->len - sample.ham->len;
    return sample;
}

static size_t count_true_positives(const CalibrationSample *sample,
                                   const CalibratedThreshold *calibrated, Verdict verdict)
{
    size_t true_positives = 0;
    for (guint i = 0; i < sample->phish->len; i++)
        true_positives +=
            calibration_get_score(&((ReplayResult *)sample->phish->pdata[i])->by_model[0],
                                  verdict) >= calibrated->threshold;
    return true_positives;
}

static json_t *describe_threshold(const CalibrationSample *sample,
                                  const CalibratedThreshold *calibrated, Verdict verdict)
{
    json_t *recall = sample->phish->len
                         ? json_real((double)count_true_positives(sample, calibrated, verdict) /
                                     sample->phish->len)
                         : nullptr;
    return json_pack(
        "{sf sf sI sf sb sI so*}", "budget", calibrated->budget, "threshold", calibrated->threshold,
        "false_alarms", (json_int_t)calibrated->false_positives, "upper_bound",
        statistics_compute_upper_bound(calibrated->false_positives, sample->ham->len), "promised",
        calibrated->is_guaranteed, "least_sample",
        (json_int_t)statistics_compute_min_sample_size(calibrated->budget), "recall", recall);
}

static void print_json(const CalibrationSample *sample, const Calibration *calibration)
{
    json_auto_t *report =
        json_pack("{sI sI sf so so}", "messages", (json_int_t)sample->ham->len, "left_out",
                  (json_int_t)sample->excluded_count, "confidence", STATISTICS_CONFIDENCE,
                  "suspect", describe_threshold(sample, &calibration->suspect, VERDICT_SUSPECT),
                  "phish", describe_threshold(sample, &calibration->phish, VERDICT_PHISH));
    json_output_print_line(report);
}

static void print_threshold(const CalibrationSample *sample, const CalibratedThreshold *calibrated,
                            Verdict verdict)
{
    guint count = sample->ham->len;
    printf("\n%s_threshold = %.15g\n", verdict_get_name(verdict), calibrated->threshold);
    printf(
        "  False positives in the sample: %zu. With %g%% confidence, at most %.2g%% of such ham.\n",
        calibrated->false_positives, 100 * STATISTICS_CONFIDENCE,
        100 * statistics_compute_upper_bound(calibrated->false_positives, count));
    size_t min_sample_size = statistics_compute_min_sample_size(calibrated->budget);
    if (calibrated->is_guaranteed)
        printf("  That is within the budget of %g%%.\n", 100 * calibrated->budget);
    else if (count < min_sample_size)
        printf("  The sample is too small to promise %g%%: that takes at least %zu messages.\n"
               "  So the threshold was not lowered.\n",
               100 * calibrated->budget, min_sample_size);
    else
        printf("  No threshold can promise %g%%: too many of these messages score 1, or are\n"
               "  flagged by a fixed rule. Check them with `phishweir scan`.\n",
               100 * calibrated->budget);
    if (sample->phish->len > 0)
        printf("  It catches %zu of the %u phishing messages.\n",
               count_true_positives(sample, calibrated, verdict), sample->phish->len);
}

static void print_text(const CalibrationSample *sample, const Calibration *calibration)
{
    printf("Distinct ham messages: %u. Copies and unreadable files left out: %zu.\n",
           sample->ham->len, sample->excluded_count);
    print_threshold(sample, &calibration->suspect, VERDICT_SUSPECT);
    print_threshold(sample, &calibration->phish, VERDICT_PHISH);
    puts("\nThese score highest. If one is phishing, take it out and calibrate again.");
    for (guint i = 0; i < MIN(sample->ham->len, MAX_LISTED_MESSAGES); i++) {
        const ReplayResult *mail = sample->ham->pdata[i];
        g_autofree char *location = escape_line(mail->location);
        printf("  %.6f  %-20s %s\n", mail->by_model[0].score, mail->by_model[0].reason, location);
    }
}

[[nodiscard]] static bool save_calibrated_model(const ReplayTask *task,
                                                const CalibrationSample *sample,
                                                const Calibration *calibration, const char *path,
                                                GError **error)
{
    const CalibratedThreshold *suspect = &calibration->suspect;
    const CalibratedThreshold *phish = &calibration->phish;
    g_autofree char *note = g_strdup_printf(
        "calibrated on %u ham messages: %g%% flagged (%s), %g%% phish (%s)", sample->ham->len,
        100 * suspect->budget, suspect->is_guaranteed ? "promised" : "not promised",
        100 * phish->budget, phish->is_guaranteed ? "promised" : "not promised");
    const RecipientRule *rule = &task->settings->rule;
    if (!isnan(rule->suspect_threshold) || !isnan(rule->phish_threshold))
        fprintf(stderr, "%s: a threshold in the settings overrides the model's; remove it\n",
                g_get_prgname());
    return model_save_with_thresholds(
        task->models[0], (Thresholds){suspect->threshold, phish->threshold}, note, path, error);
}

/* Parses both budgets. The default suspect budget is at least the phish budget. */
[[nodiscard]] static bool parse_budgets(Calibration *calibration, const char *phish,
                                        const char *suspect, GError **error)
{
    calibration->phish.budget = DEFAULT_PHISH_BUDGET;
    if (!statistics_parse_fraction("--budget", phish, &calibration->phish.budget, error))
        return false;
    calibration->suspect.budget = fmax(DEFAULT_SUSPECT_BUDGET, calibration->phish.budget);
    if (!statistics_parse_fraction("--suspect-budget", suspect, &calibration->suspect.budget,
                                   error))
        return false;
    if (calibration->phish.budget < MIN_BUDGET)
        return error_set(error, EX_USAGE, "--budget: no sample can guarantee a rate of %s", phish);
    return calibration->suspect.budget >= calibration->phish.budget ||
           error_set(error, EX_USAGE,
                     "--suspect-budget includes the verdict phish, "
                     "so it cannot be below --budget (%g%%)",
                     100 * calibration->phish.budget);
}

[[nodiscard]] static bool calibrate_thresholds(const ReplayTask *task, Calibration *calibration,
                                               bool json, const char *output_path, GError **error)
{
    g_autoptr(GArray) replayed = replay_run(task, error);
    if (!replayed)
        return false;
    g_auto(CalibrationSample) sample = build_sample(replayed);
    if (sample.ham->len == 0)
        return error_set(error, EX_DATAERR, "no readable ham was found; specify it with --ham");

    g_autoptr(GArray) ham =
        g_array_sized_new(false, false, sizeof(Classification), sample.ham->len);
    for (guint i = 0; i < sample.ham->len; i++)
        g_array_append_val(ham, ((ReplayResult *)sample.ham->pdata[i])->by_model[0]);
    calibration_run(
        calibration, ham,
        rule_get_thresholds(&task->settings->rule, model_get_thresholds(task->models[0])));
    (json ? print_json : print_text)(&sample, calibration);
    return !output_path || save_calibrated_model(task, &sample, calibration, output_path, error);
}

int command_calibrate([[maybe_unused]] int argc, char **argv)
{
    g_auto(ReplayCommand) command = {0};
    g_autofree char *output_path = nullptr;
    g_autofree char *phish_budget = nullptr;
    g_autofree char *suspect_budget = nullptr;
    const GOptionEntry options[] = {
        MAIL_PATHS_OPTIONS(&command.paths),
        INVOCATION_MODEL_OPTION(&command.model_path),
        {"budget", 0, 0, G_OPTION_ARG_STRING, &phish_budget,
         "Maximum fraction of ham with the verdict phish (default: 0.1%)", "SHARE"},
        {"suspect-budget", 0, 0, G_OPTION_ARG_STRING, &suspect_budget,
         "Maximum fraction of ham with the verdict suspect or phish (default: 1%)", "SHARE"},
        {"output", 0, 0, G_OPTION_ARG_FILENAME, &output_path,
         "Write a copy of the model with the new thresholds", "MODEL"},
        REPLAY_COMMAND_OPTIONS(&command),
        {0},
    };
    const CommandSyntax syntax = {
        .summary = "Computes thresholds from local ham and a false positive budget.\n"
                   "Phishing messages, if given, are used only to report recall.",
        .options = options,
    };
    g_autoptr(GError) error = nullptr;
    Calibration calibration = {0};
    if (!replay_command_parse(&command, &syntax, argv, &error) ||
        !parse_budgets(&calibration, phish_budget, suspect_budget, &error) ||
        !replay_command_open_model(&command, &error) ||
        !calibrate_thresholds(&command.task, &calibration, command.json, output_path, &error))
        return error_report(error);
    return EX_OK;
}
