/* phishweir-train text: trains only the deep belief network. */
#include "base/parallel.h"
#include "trainer/commands/command_runner.h"
#include "trainer/commands/commands.h"
#include "trainer/corpus/split.h"
#include "trainer/mail/dbn.h"
#include "trainer/search/tuning.h"

typedef struct {
    TrainingOptions training;
    MailPaths mail;
    double test_fraction;
    gboolean no_pretraining;
    gboolean linear;
} Options;

/*
 * Indexes into a TrainingPair. The SAVED network trains on all messages; the TESTED network holds
 * out the test rows for the report.
 */
enum {
    SAVED,
    TESTED
};

typedef struct {
    DbnTask tasks[2];
    DbnResult results[2];
    const double *values;
} TrainingPair;

static void train_pair_member(size_t index, gpointer data)
{
    TrainingPair *pair = data;
    pair->results[index] = dbn_train(&pair->tasks[index], pair->values);
}

[[nodiscard]] static bool train_and_save_model(DbnTask task, const Split *split,
                                               const Hyperparameters *hyperparameters,
                                               const char *path, GError **error)
{
    guint network_count = split->test_count ? 2 : 1;
    task.progress = progress_new("training", network_count);
    TrainingPair pair = {{task, task}, .values = hyperparameters->values};
    pair.tasks[TESTED].holdout_mask = pair.tasks[TESTED].test_mask = split->test_mask;
    parallel_for(network_count, train_pair_member, &pair);
    progress_free(task.progress);
    g_auto(DbnResult) saved_result = pair.results[SAVED];
    g_auto(DbnResult) tested_result = pair.results[TESTED];

    g_autoptr(ModelWriter) writer = model_writer_new();
    json_t *network =
        hyperparameters_add_to_json(hyperparameters, text_model_store(saved_result.model, writer));
    json_object_set_new(network, "pretrained", json_boolean(task.form == DBN_FULL));
    if (task.form == DBN_LINEAR)
        json_object_set_new(network, "network", json_string("linear"));
    if (tested_result.predictions)
        json_object_set_new(
            network, "held_out",
            metrics_build_report(stdout, (const Prediction *)tested_result.predictions->data,
                                 tested_result.predictions->len,
                                 (const char *[]){"ham", "phish", nullptr}));
    json_auto_t *description = describe_single_network("text", network);
    return model_writer_save(writer, description, path, error);
}

[[nodiscard]] static bool run_command(const void *data, GError **error)
{
    const Options *options = data;
    const TrainingOptions *training = &options->training;
    g_auto(Hyperparameters) hyperparameters = {0};
    if (!training_options_apply(training, error) ||
        !hyperparameters_init(&hyperparameters, dbn_variables, DBN_VARIABLE_COUNT, training, error))
        return false;
    g_autoptr(GArray) samples = mail_paths_read(&options->mail, error);
    g_autoptr(GArray) messages = samples ? training_message_parse_dataset(samples, error) : nullptr;
    if (!messages)
        return false;
    g_autofree guint *labels = g_new(guint, messages->len);
    for (guint i = 0; i < messages->len; i++)
        labels[i] = g_array_index(messages, TrainingMessage, i).is_phish;
    g_auto(Split) split = {0};
    if (!split_init(&split, labels, messages->len, options->test_fraction, training->seed, error))
        return false;
    printf("%u messages, %u of them held out for the report\n", messages->len, split.test_count);

    g_autoptr(Documents) documents = documents_new(messages, &TOKENISER_DEFAULTS);
    DbnTask task = {.documents = documents, .seed = training->seed};
    task.form = options->linear           ? DBN_LINEAR
                : options->no_pretraining ? DBN_WITHOUT_PRETRAINING
                                          : DBN_FULL;
    DbnTask tuning_task = task;
    tuning_task.holdout_mask = split.holdout_mask;
    tuning_task.test_mask = split.validation_mask;
    return hyperparameters_tune(&hyperparameters, training, dbn_compute_validation_loss,
                                &tuning_task, DBN_OBJECTIVE_NAME, error) &&
           train_and_save_model(task, &split, &hyperparameters, training->output, error);
}

int command_train_text([[maybe_unused]] int argc, char **argv)
{
    Options options = {.test_fraction = SPLIT_DEFAULT_TEST_FRACTION};
    g_autofree GOptionEntry *shared_entries = training_options_init(&options.training);
    const GOptionEntry entries[] = {
        MAIL_PATHS_OPTIONS(&options.mail),
        SPLIT_OPTION(&options.test_fraction),
        COMMAND_FLAG("no-pretraining", 0, &options.no_pretraining,
                     "Fine-tune from random weights, for comparison"),
        COMMAND_FLAG("linear", 0, &options.linear,
                     "Train a linear model on the same vectors, for comparison"),
        {0},
    };
    const CommandSyntax syntax = {
        .summary = "Trains the text network on labelled mail.",
        .options = entries,
        .shared_options = shared_entries,
    };
    return command_runner_execute(&syntax, argv, run_command, &options);
}
