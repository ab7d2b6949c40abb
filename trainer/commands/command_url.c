/* phishweir-train url: trains only a URL network. */
#include "base/error.h"
#include "trainer/commands/command_runner.h"
#include "trainer/commands/commands.h"
#include "trainer/corpus/lists.h"
#include "trainer/corpus/split.h"
#include "trainer/search/tuning.h"
#include "trainer/url/url_network.h"

#include <math.h>
#include <string.h>

typedef struct {
    TrainingOptions training;
    GStrv data_paths;
    GStrv lists;
    char *network;
    char *benign_label;
    char *classes;
    char *excluded_domains_path;
    char *selection_optimizer;
    int selection_budget;
    double selection_seconds;
    double error_weight;
    double test_fraction;
    gboolean no_refit;
} Options;

/* State shared by the stages of the command. */
typedef struct {
    Hyperparameters hyperparameters;
    Lists *lists;
    UrlRows *rows;
    Split split;
    UrlTask task;
    json_t *metadata;
} CommandState;

static void command_state_clear(CommandState *state)
{
    if (state->task.prepared)
        state->task.network->free_prepared(state->task.prepared);
    json_decref(state->metadata);
    split_clear(&state->split);
    g_clear_pointer(&state->rows, url_rows_free);
    g_clear_pointer(&state->lists, lists_free);
    hyperparameters_clear(&state->hyperparameters);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CommandState, command_state_clear)

[[nodiscard]] static bool configure_feature_selection(UrlTask *task, const Options *options,
                                                      GError **error)
{
    const UrlNetwork *network = task->network;
    bool has_limit = options->selection_budget || options->selection_seconds != 0;
    bool has_error_weight = options->error_weight != 0;
    if (!network->selection_optimizer)
        return !(options->selection_optimizer || has_limit || has_error_weight) ||
               error_set(error, EX_USAGE, "the network %s has no feature selection", network->name);
    if (options->selection_budget < 0 || !(options->selection_seconds >= 0))
        return error_set(error, EX_USAGE,
                         "--select-budget and --select-time must be at least 0 "
                         "(0 means the default), not %d and %g",
                         options->selection_budget, options->selection_seconds);
    if (!(options->error_weight >= 0 && options->error_weight <= 1))
        return error_set(error, EX_USAGE,
                         "--select-weight must be from 0 to 1 (0 means the default), not %g",
                         options->error_weight);
    task->selection = (SelectionSettings){
        .budget = has_limit ? (guint)options->selection_budget : network->selection_budget,
        .time_limit_seconds = options->selection_seconds,
        .error_weight = has_error_weight ? options->error_weight : network->selection_error_weight,
        .seed = options->training.seed,
        .checkpoint_path = options->training.checkpoint_path,
    };
    const char *name =
        options->selection_optimizer ? options->selection_optimizer : network->selection_optimizer;
    return g_ascii_strcasecmp(name, "none") == 0 ||
           (task->selection.optimizer = optimizer_find(name, error));
}

[[nodiscard]] static bool check_options(CommandState *state, const Options *options, GError **error)
{
    const UrlNetwork *network =
        url_network_find(options->network ? options->network : "ann", error);
    state->task = (UrlTask){.network = network, .seed = options->training.seed};
    if (!network)
        return false;
    if (!options->data_paths)
        return error_set(error, EX_USAGE, "--data must name a CSV file of URLs and labels");
    return training_options_apply(&options->training, error) &&
           configure_feature_selection(&state->task, options, error) &&
           hyperparameters_init(&state->hyperparameters, network->variables,
                                network->variable_count, &options->training, error);
}

[[nodiscard]] static bool read_rows(CommandState *state, const Options *options, GError **error)
{
    if (!(state->lists = lists_read((const char *const *)options->lists, error)) ||
        !(state->rows = url_rows_read_urls_or_table((const char *const *)options->data_paths,
                                                    options->benign_label, error)))
        return false;
    state->task.lists = &state->lists->table;
    state->task.rows = state->rows;
    if (state->rows->columns && !state->task.network->supports_tables)
        return error_set(error, EX_DATAERR, "%s is a table of features, and %s needs URLs",
                         options->data_paths[0], state->task.network->name);
    g_auto(GStrv) classes = options->classes ? g_strsplit(options->classes, ",", -1) : nullptr;
    return (!classes ||
            url_rows_filter_classes(state->rows, (const char *const *)classes, error)) &&
           (!options->excluded_domains_path ||
            url_rows_exclude_domains(state->rows, options->excluded_domains_path, error));
}

[[nodiscard]] static bool split_rows(CommandState *state, const Options *options, GError **error)
{
    guint row_count = state->rows->rows->len;
    g_autofree guint *labels = g_new(guint, row_count);
    for (guint i = 0; i < row_count; i++)
        labels[i] = url_rows_get_row(state->rows, i)->label;
    if (!split_init(&state->split, labels, row_count, options->test_fraction, state->task.seed,
                    error))
        return false;
    printf("%u %s, %u of them held out for the report\n", row_count,
           state->rows->columns ? "rows" : "URLs", state->split.test_count);
    return true;
}

[[nodiscard]] static bool run_preprocessing(CommandState *state, GError **error)
{
    UrlTask task = state->task;
    task.holdout_mask = state->split.test_mask;
    state->metadata = json_object();
    return !task.network->prepare ||
           (state->task.prepared = task.network->prepare(&task, state->hyperparameters.values,
                                                         state->metadata, error));
}

static double compute_validation_loss(const double *values, gpointer data)
{
    const UrlTask *task = data;
    g_autoptr(UrlModel) model = task->network->train(task, values);
    double loss;
    g_array_unref(url_task_evaluate(task, model, &loss));
    return loss;
}

[[nodiscard]] static bool tune_network(CommandState *state, const Options *options, GError **error)
{
    UrlTask tuning_task = state->task;
    tuning_task.holdout_mask = state->split.holdout_mask;
    tuning_task.test_mask = state->split.validation_mask;
    return hyperparameters_tune(&state->hyperparameters, &options->training,
                                compute_validation_loss, &tuning_task, "validation cross-entropy",
                                error);
}

static json_t *report_test_metrics(const UrlTask *task, const UrlModel *model)
{
    double loss;
    g_autoptr(GArray) predictions = url_task_evaluate(task, model, &loss);
    json_t *metrics = metrics_build_report(stdout, (const Prediction *)predictions->data,
                                           predictions->len, (const char *const *)model->classes);
    /* A misclassification counts against both the true class and the predicted class. */
    guint class_count = g_strv_length(model->classes);
    double error_rate = 1 - json_number_value(json_object_get(metrics, "accuracy"));
    if (class_count > 2)
        printf("Mean one-against-rest accuracy  %.2f%%\n",
               100 * (1 - 2 * error_rate / class_count));
    return metrics;
}

[[nodiscard]] static bool train_and_save_model(const CommandState *state, const Options *options,
                                               GError **error)
{
    bool refit = state->split.test_count && !options->no_refit;
    UrlTask full_task = state->task;
    full_task.progress = progress_new("training", refit ? 2 : 1);
    UrlTask holdout_task = full_task;
    holdout_task.holdout_mask = holdout_task.test_mask = state->split.test_mask;
    g_autoptr(UrlModel) tested_model =
        full_task.network->train(&holdout_task, state->hyperparameters.values);
    g_autoptr(UrlModel) refitted_model =
        refit ? full_task.network->train(&full_task, state->hyperparameters.values) : nullptr;
    progress_free(full_task.progress);

    g_autoptr(ModelWriter) writer = model_writer_new();
    json_t *network = hyperparameters_add_to_json(
        &state->hyperparameters,
        url_model_store(refitted_model ? refitted_model : tested_model, writer));
    json_object_update(network, state->metadata);
    if (state->split.test_count)
        json_object_set_new(network, "held_out", report_test_metrics(&holdout_task, tested_model));
    json_auto_t *description = describe_single_network("url", network);
    lists_store(state->lists, writer, description);
    return model_writer_save(writer, description, options->training.output, error);
}

[[nodiscard]] static bool run_command(const void *data, GError **error)
{
    const Options *options = data;
    g_auto(CommandState) state = {0};
    return check_options(&state, options, error) && read_rows(&state, options, error) &&
           split_rows(&state, options, error) && run_preprocessing(&state, error) &&
           tune_network(&state, options, error) && train_and_save_model(&state, options, error);
}

int command_train_url([[maybe_unused]] int argc, char **argv)
{
    Options options = {.test_fraction = SPLIT_DEFAULT_TEST_FRACTION};
    g_autofree GOptionEntry *shared_entries = training_options_init(&options.training);
    const GOptionEntry entries[] = {
        {"network", 0, 0, G_OPTION_ARG_STRING, &options.network, "The network architecture (ann)",
         "NAME"},
        {"data", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.data_paths,
         "A CSV file of labelled URLs or features; repeatable", "FILE"},
        {"lists", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.lists,
         "A reference list, or a directory of them; repeatable", "PATH"},
        {"benign", 0, 0, G_OPTION_ARG_FILENAME, &options.benign_label,
         "In a table of features, the label of benign rows", "LABEL"},
        {"classes", 0, 0, G_OPTION_ARG_FILENAME, &options.classes,
         "Use only the rows of these classes", "NAME,NAME..."},
        {"leave-out-sites", 0, 0, G_OPTION_ARG_FILENAME, &options.excluded_domains_path,
         "Exclude the URLs whose registrable domain is in this CSV file", "FILE"},
        {"select", 0, 0, G_OPTION_ARG_STRING, &options.selection_optimizer,
         "Select features with this optimizer, or none (default: the paper's)", "NAME"},
        {"select-budget", 0, 0, G_OPTION_ARG_INT, &options.selection_budget,
         "Maximum number of feature subsets to evaluate", "EVALUATIONS"},
        {"select-time", 0, 0, G_OPTION_ARG_DOUBLE, &options.selection_seconds,
         "Time limit of feature selection", "SECONDS"},
        {"select-weight", 0, 0, G_OPTION_ARG_DOUBLE, &options.error_weight,
         "Weight of a subset's error rate; its size has 1 minus this weight", "SHARE"},
        SPLIT_OPTION(&options.test_fraction),
        COMMAND_FLAG("no-refit", 0, &options.no_refit,
                     "Save the evaluated network instead of retraining on all rows"),
        {0},
    };
    const CommandSyntax syntax = {
        .summary = "Trains a URL network on labelled URLs, or on a table of their features.",
        .options = entries,
        .shared_options = shared_entries,
    };
    return command_runner_execute(&syntax, argv, run_command, &options);
}
