/* Trains the ANN paper's system: lexical features or a table, selection, and four layers. */
#include "classifier/networks/feedforward.h"
#include "trainer/url/url_network.h"

constexpr int HASH_BITS = 18;
constexpr int BATCH_SIZE = 100;
constexpr int SHARD_COUNT = 2;
/* Epoch multiplier without n-grams, which dominate the training time and converge quickly. */
constexpr int DENSE_EPOCH_MULTIPLIER = 10;

enum {
    NGRAMS,
    LAYERS,
    FIRST_WIDTH,
    UPPER_WIDTH,
    EPOCHS,
    LEARNING_RATE,
    L2,
    INPUT_DROPOUT,
    DROPOUT
};

static const Variable variables[] = {
    [NGRAMS] = {"grams", VARIABLE_FIXED_INTEGER, 0, 1, 1},
    [LAYERS] = {"layers", VARIABLE_INTEGER, 2, 5, 4},
    [FIRST_WIDTH] = {"first_width", VARIABLE_LOGARITHMIC_INTEGER, 8, 128, 32},
    [UPPER_WIDTH] = {"upper_width", VARIABLE_LOGARITHMIC_INTEGER, 8, 128, 64},
    [EPOCHS] = {"epochs", VARIABLE_LOGARITHMIC_INTEGER, 1, 50, 5},
    [LEARNING_RATE] = {"rate", VARIABLE_LOGARITHMIC, 0.0003, 0.03, 0.004},
    [L2] = {"l2", VARIABLE_LOGARITHMIC, 0.001, 1, 0.05},
    [INPUT_DROPOUT] = {"input_dropout", VARIABLE_LINEAR, 0, 0.8, 0.5},
    [DROPOUT] = {"dropout", VARIABLE_LINEAR, 0, 0.5, 0},
};

[[nodiscard]] static gpointer select_features(const UrlTask *task,
                                              [[maybe_unused]] const double *values,
                                              json_t *metadata, GError **error)
{
    g_autoptr(UrlModel) model = url_task_create_model(task, &url_lexical_reader, 0);
    g_autoptr(Dataset) dataset = url_task_build_standardised_set(task, model, nullptr);
    json_t *record = nullptr;
    bool *feature_mask = selection_run(
        dataset, model->columns ? (const char *const *)model->columns : url_lexical_names,
        g_strv_length(model->classes), &task->selection, &record, error);
    if (record)
        json_object_set_new(metadata, "selection", record);
    return feature_mask;
}

static UrlModel *train_model(const UrlTask *task, const double *values)
{
    UrlModel *model =
        url_task_create_model(task, &url_lexical_reader, values[NGRAMS] > 0 ? HASH_BITS : 0);
    g_autoptr(Dataset) dataset = url_task_build_standardised_set(task, model, task->prepared);
    FeedforwardShape shape = {.sparse_inputs = url_model_get_sparse_width(model),
                              .dense_inputs = url_model_get_dense_width(model),
                              .classes = g_strv_length(model->classes),
                              .input_dropout = values[INPUT_DROPOUT],
                              .dropout = values[DROPOUT]};
    for (guint i = 0; i + 1 < values[LAYERS]; i++)
        shape.hidden[i] = values[i ? UPPER_WIDTH : FIRST_WIDTH];
    model->network = network_new(feedforward_shape_to_json(&shape));
    g_autoptr(GRand) random = g_rand_new_with_seed(task->seed);
    fit_initialise_weights(model->network, random);
    fit_network(
        model->network, dataset,
        &(FitSettings){.epochs = values[EPOCHS] * (model->bits ? 1 : DENSE_EPOCH_MULTIPLIER),
                       .batch_size = BATCH_SIZE,
                       .shard_count = model->bits ? SHARD_COUNT : 1,
                       .rate = values[LEARNING_RATE],
                       .l2 = values[L2],
                       .seed = g_rand_int(random),
                       .progress = task->progress,
                       .work = 1});
    return model;
}

const UrlNetwork url_ann_network = {
    .name = "ann",
    .variables = variables,
    .variable_count = G_N_ELEMENTS(variables),
    .supports_tables = true,
    .selection_optimizer = "ffgwo",
    .selection_budget = 1000,
    /* The paper's 0.9 loses accuracy in exchange for fewer features. */
    .selection_error_weight = 0.99,
    .prepare = select_features,
    .free_prepared = g_free,
    .train = train_model,
};
