/* Trains the OptSHQCNN paper's system, stage by stage. docs/networks.md describes them. */
#include "base/error.h"
#include "classifier/networks/shqcnn.h"
#include "classifier/nn/attention.h"
#include "classifier/nn/bin_edges.h"
#include "classifier/nn/qubits.h"
#include "features/vectors/url_columns.h"
#include "trainer/pretraining/masked_lm.h"
#include "trainer/tabular/columns.h"
#include "trainer/tabular/rank_transform.h"
#include "trainer/tabular/resample.h"
#include "trainer/url/url_network.h"

#include <math.h>
#include <string.h>

constexpr int HASH_BITS = 18;
constexpr int MAX_HEADS = SHQCNN_MAX_WIDTH / ATTENTION_HEAD_WIDTH;
constexpr int URL_HIDDEN_WIDTH = 64;
constexpr int TABLE_HIDDEN_WIDTH = 128;
/* A table's steps are concatenated instead of pooled, so narrow steps lose no information. */
constexpr int TABLE_STEP_WIDTH = ATTENTION_HEAD_WIDTH;
/* These apply while the hyperparameter `patches` is 0. */
constexpr int URL_PATCHES = 8;
constexpr int TABLE_PATCHES = 16;
constexpr int MIN_BIN_EDGES = 8;
constexpr int ROWS_PER_BIN_EDGE = 750; /* Narrower bins would let the network overfit. */
/* A small table gets extra epochs, up to about this many optimizer steps. */
constexpr int TABLE_STEPS = 18000;
constexpr int MAX_TABLE_EPOCHS = 50;
constexpr int HEAD_EPOCHS = 1;
constexpr int EXTRACTION_BATCH_SIZE = 256;

constexpr double URL_INPUT_DROPOUT = 0.6;
constexpr double TABLE_INPUT_DROPOUT = 0.1;
constexpr double URL_L2 = 0.05;
constexpr double TABLE_L2 = 0.5;
constexpr int MIN_SELECTION_GAIN = 2;
constexpr double HEAD_LEARNING_RATE_FACTOR = 0.25;

enum {
    CLEANING,
    UNDERSAMPLING,
    GAN,
    ENCODER_LAYERS,
    PRETRAINING,
    CBAM,
    CIRCUIT,
    HEADS,
    QUBITS,
    CIRCUIT_DEPTH,
    PATCHES,
    EPOCHS,
    OFFLINE_PERCENT,
    FILTERS,
    KERNEL_RADIUS,
    BATCH_SIZE_LOG2,
    DROPOUT,
    LEARNING_RATE
};

/*
 * The stage switches and sizes are not tuned. A search covers the last five hyperparameters, which
 * are the paper's search space.
 */
static const Variable variables[] = {
    [CLEANING] = {"cleaning", VARIABLE_FIXED_INTEGER, 0, 1, 1},
    [UNDERSAMPLING] = {"undersampling", VARIABLE_FIXED_INTEGER, 0, 1, 1},
    [GAN] = {"gan", VARIABLE_FIXED_INTEGER, 0, 1, 1},
    [ENCODER_LAYERS] = {"encoder_layers", VARIABLE_FIXED_INTEGER, 0, ENCODER_MAX_DEPTH, 1},
    [PRETRAINING] = {"pretraining", VARIABLE_FIXED_INTEGER, 0, 100, 1},
    [CBAM] = {"cbam", VARIABLE_FIXED_INTEGER, 0, 1, 1},
    [CIRCUIT] = {"circuit", VARIABLE_FIXED_INTEGER, 0, 1, 1},
    [HEADS] = {"heads", VARIABLE_FIXED_INTEGER, 1, MAX_HEADS, 4},
    [QUBITS] = {"qubits", VARIABLE_FIXED_INTEGER, 2, QUBITS_MAX_COUNT, 4},
    [CIRCUIT_DEPTH] = {"circuit_depth", VARIABLE_FIXED_INTEGER, 1, SHQCNN_MAX_CIRCUIT_DEPTH, 2},
    [PATCHES] = {"patches", VARIABLE_FIXED_INTEGER, 0, SHQCNN_MAX_PATCHES, 0},
    [EPOCHS] = {"epochs", VARIABLE_FIXED_INTEGER, 1, 200, 6},
    [OFFLINE_PERCENT] = {"offline_percent", VARIABLE_FIXED_INTEGER, 0, 100, 10},
    [FILTERS] = {"filters", VARIABLE_LOGARITHMIC_INTEGER, 16, 128, 16},
    [KERNEL_RADIUS] = {"kernel_reach", VARIABLE_INTEGER, 1, 3, 1},
    [BATCH_SIZE_LOG2] = {"batch_power", VARIABLE_INTEGER, 4, 6, 6},
    [DROPOUT] = {"dropout", VARIABLE_LINEAR, 0.1, 0.5, 0.1},
    [LEARNING_RATE] = {"rate", VARIABLE_LOGARITHMIC, 0.0001, 0.01, 0.003},
};

typedef struct {
    bool *feature_mask; /* Marks the dense features to use. */
    Network *encoder;   /* The pre-trained encoder, or nullptr. */
} Preprocessing;

static void preprocessing_free(gpointer data)
{
    Preprocessing *preprocessing = data;
    g_clear_pointer(&preprocessing->encoder, network_free);
    g_free(preprocessing->feature_mask);
    g_free(preprocessing);
}

static GArray *mask_to_columns(const bool *feature_mask, guint width)
{
    GArray *columns = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < width; i++)
        if (feature_mask[i])
            g_array_append_val(columns, i);
    return columns;
}

static const char **get_column_names(const GArray *columns, GStrv all_names)
{
    const char **names = g_new0(const char *, columns->len + 1);
    for (guint i = 0; i < columns->len; i++)
        names[i] = all_names[g_array_index(columns, guint, i)];
    return names;
}

static void drop_unusable_columns(const Dataset *dataset, GStrv names, bool *feature_mask,
                                  json_t *metadata)
{
    guint width = g_strv_length(names);
    g_autofree ColumnState *states = columns_classify(dataset, width);
    json_t *dropped = json_object();
    printf("columns left out:");
    for (ColumnState state = COLUMN_USABLE + 1; state < COLUMN_STATE_COUNT; state++) {
        json_t *list = json_array();
        for (guint i = 0; i < width; i++)
            if (states[i] == state) {
                json_array_append_new(list, json_string(names[i]));
                feature_mask[i] = false;
            }
        printf(" %zu %s%c", json_array_size(list), column_state_names[state],
               state + 1 < COLUMN_STATE_COUNT ? ',' : '\n');
        json_object_set_new(dropped, column_state_names[state], list);
    }
    json_object_set_new(metadata, "cleaning", dropped);
}

[[nodiscard]] static bool select_features(const UrlTask *task, const Dataset *dataset, GStrv names,
                                          bool *feature_mask, json_t *metadata, GError **error)
{
    g_autoptr(GArray) columns = mask_to_columns(feature_mask, g_strv_length(names));
    if (columns->len == 0)
        return error_set(error, EX_DATAERR,
                         "the table has no usable column: each is constant or nearly empty");
    if (!task->selection.optimizer)
        return true;
    g_autofree const char **candidate_names = get_column_names(columns, names);
    g_autoptr(Dataset) candidates =
        columns_select(dataset, (const guint *)columns->data, columns->len);
    g_autoptr(Dataset) ranked = rank_transform_encode_dataset(candidates, columns->len);
    /*
     * A table's columns are its only input, so dropping any requires a significant gain. A URL
     * model also has the URL's tokens.
     */
    SelectionSettings settings = task->selection;
    settings.min_gain = task->rows->columns ? MIN_SELECTION_GAIN : 0;
    json_t *record = nullptr;
    g_autofree bool *selected_mask = selection_run(
        ranked, candidate_names, task->rows->classes->len - 1, &settings, &record, error);
    if (!selected_mask)
        return false;
    for (guint i = 0; i < columns->len; i++)
        feature_mask[g_array_index(columns, guint, i)] = selected_mask[i];
    json_object_set_new(metadata, "selection", record);
    return true;
}

static Network *pretrain_encoder(const UrlTask *task, const Dataset *dataset, const double *values,
                                 json_t *metadata)
{
    MaskedLmResult result = masked_lm_pretrain(
        dataset, &(MaskedLmSettings){1 << HASH_BITS, values[HEADS] * ATTENTION_HEAD_WIDTH,
                                     values[ENCODER_LAYERS], values[PRETRAINING], task->seed});
    if (result.baseline_accuracy == 0)
        return result.network;
    printf("the encoder names %.1f%% of masked words; the commonest answer names %.1f%%\n",
           100 * result.accuracy, 100 * result.baseline_accuracy);
    json_object_set_new(metadata, "masked_words",
                        json_pack("{s:f, s:f}", "accuracy", result.accuracy, "commonest_answer",
                                  result.baseline_accuracy));
    return result.network;
}

[[nodiscard]] static gpointer preprocess_dataset(const UrlTask *task, const double *values,
                                                 json_t *metadata, GError **error)
{
    g_autoptr(UrlModel) model = url_task_create_model(task, &url_hybrid_reader, HASH_BITS);
    g_autoptr(Dataset) dataset = url_task_build_training_set(task, model);
    GStrv names = model->columns ? model->columns : (GStrv)url_lexical_names;
    g_autofree bool *feature_mask = g_new(bool, url_model_get_dense_width(model));
    for (guint i = 0; names[i]; i++)
        feature_mask[i] = true;
    if (model->columns && values[CLEANING] > 0)
        drop_unusable_columns(dataset, names, feature_mask, metadata);
    if (!select_features(task, dataset, names, feature_mask, metadata, error))
        return nullptr;
    Preprocessing *preprocessing = g_new(Preprocessing, 1);
    *preprocessing = (Preprocessing){g_steal_pointer(&feature_mask), nullptr};
    if (!model->columns && values[ENCODER_LAYERS] > 0 && values[PRETRAINING] > 0)
        preprocessing->encoder = pretrain_encoder(task, dataset, values, metadata);
    return preprocessing;
}

static Network *build_network(const UrlModel *model, json_t *bin_edges, const double *values,
                              GRand *random)
{
    int default_patches = bin_edges ? TABLE_PATCHES : URL_PATCHES;
    Network *network = network_new(shqcnn_shape_to_json(&(ShqcnnShape){
        .sparse_inputs = url_model_get_sparse_width(model),
        .bin_edges = bin_edges,
        .dense_inputs = bin_edges ? json_array_size(bin_edges) : url_model_get_dense_width(model),
        .classes = g_strv_length(model->classes),
        .width = bin_edges ? TABLE_STEP_WIDTH : values[HEADS] * ATTENTION_HEAD_WIDTH,
        .encoder_layers = bin_edges ? 0 : values[ENCODER_LAYERS],
        .cbam = values[CBAM],
        .circuit = values[CIRCUIT],
        .qubits = values[QUBITS],
        .circuit_depth = values[CIRCUIT_DEPTH],
        .patches = values[PATCHES] > 0 ? values[PATCHES] : default_patches,
        .filters = values[FILTERS],
        .kernel = 2 * values[KERNEL_RADIUS] + 1,
        .hidden = bin_edges ? TABLE_HIDDEN_WIDTH : URL_HIDDEN_WIDTH,
        .input_dropout = bin_edges ? TABLE_INPUT_DROPOUT : URL_INPUT_DROPOUT,
        .dropout = values[DROPOUT],
        .flatten = bin_edges != nullptr,
    }));
    masked_lm_initialise_encoder(network, random);
    return network;
}

static FitSettings build_fit_settings(const UrlTask *task, const double *values, GRand *random)
{
    return (FitSettings){.epochs = values[EPOCHS],
                         .batch_size = 1U << (guint)values[BATCH_SIZE_LOG2],
                         .rate = values[LEARNING_RATE],
                         .l2 = task->rows->columns ? TABLE_L2 : URL_L2,
                         .seed = g_rand_int(random),
                         .progress = task->progress,
                         .work = 1};
}

static bool needs_balancing(const Dataset *dataset, guint class_count, const double *values)
{
    ResamplingPlan plan = resampling_compute_plan(dataset, 0, class_count);
    return (values[UNDERSAMPLING] > 0 || values[GAN] > 0) && resampling_is_needed(&plan);
}

/*
 * Over-samples and then under-samples `dataset`. The GAN trains on all rows, and adds rows only to
 * classes that are not under-sampled.
 */
static void balance_classes(Dataset *dataset, guint width, guint class_count, const double *values,
                            GRand *random)
{
    ResamplingPlan plan = resampling_compute_plan(dataset, width, class_count);
    if (values[GAN] > 0)
        acgan_oversample(dataset, &plan, random);
    if (values[UNDERSAMPLING] > 0)
        self_paced_undersample(dataset, &plan, random);
}

/*
 * Appends copies of a random `fraction` of the rows, with NaN in the columns that need a network
 * lookup and cannot be computed from the URL.
 */
static void add_offline_rows(Dataset *dataset, const char *const *names, double fraction,
                             GRand *random)
{
    guint width = g_strv_length((GStrv)names);
    g_autofree UrlColumn *columns = url_columns_find(names);
    g_autofree float *dense = g_new(float, width);
    for (guint row = 0, row_count = columns ? dataset->examples->len : 0; row < row_count; row++) {
        if (g_rand_double(random) >= fraction)
            continue;
        Example example = g_array_index(dataset->examples, Example, row);
        for (guint i = 0; i < width; i++)
            dense[i] = columns[i].measure == URL_COLUMN_UNKNOWN ? NAN : example.input.dense[i];
        example.input.dense = dense;
        dataset_add_example(dataset, &example, width);
    }
}

/*
 * Trains on the selected columns only. The saved network has the same weights and ignores the other
 * columns.
 */
static void train_on_table(const UrlTask *task, UrlModel *model, const double *values,
                           GRand *random)
{
    const Preprocessing *preprocessing = task->prepared;
    g_autoptr(GArray) columns =
        mask_to_columns(preprocessing->feature_mask, url_model_get_dense_width(model));
    g_autoptr(Dataset) full_dataset = url_task_build_training_set(task, model);
    g_autoptr(Dataset) dataset =
        columns_select(full_dataset, (const guint *)columns->data, columns->len);
    g_autofree const char **names = get_column_names(columns, model->columns);
    guint max_edge_count =
        CLAMP(full_dataset->examples->len / ROWS_PER_BIN_EDGE, MIN_BIN_EDGES, BIN_EDGES_MAX_COUNT);
    json_auto_t *bin_edges = json_array();
    json_auto_t *all_bin_edges = json_array();
    for (guint i = 0; model->columns[i]; i++) {
        json_t *column_edges = preprocessing->feature_mask[i]
                                   ? columns_compute_bin_edges(full_dataset, i, max_edge_count)
                                   : json_array();
        json_array_append_new(all_bin_edges, column_edges);
        if (preprocessing->feature_mask[i])
            json_array_append(bin_edges, column_edges);
    }
    guint class_count = g_strv_length(model->classes);
    if (needs_balancing(dataset, class_count, values))
        balance_classes(dataset, columns->len, class_count, values, random);
    add_offline_rows(dataset, names, values[OFFLINE_PERCENT] / 100, random);

    g_autoptr(Network) network = build_network(model, bin_edges, values, random);
    FitSettings settings = build_fit_settings(task, values, random);
    guint target_epochs = TABLE_STEPS * settings.batch_size / dataset->examples->len;
    settings.epochs = MAX(settings.epochs, MIN(target_epochs, MAX_TABLE_EPOCHS));
    fit_network(network, dataset, &settings);
    model->network = build_network(model, all_bin_edges, values, random);
    masked_lm_transfer_parameters(network, model->network);
}

/*
 * Returns the features that `network` extracts from `dataset`, and sets `width`. Dropout is
 * enabled, because the network otherwise fits its training rows too closely for them to be hard
 * examples.
 */
static Dataset *extract_features(const Network *network, const Dataset *dataset, guint *width,
                                 GRand *random)
{
    Dataset *extracted = dataset_new();
    g_autoptr(Graph) graph = graph_new();
    for (guint first = 0; first < dataset->examples->len; first += EXTRACTION_BATCH_SIZE) {
        guint count = MIN(EXTRACTION_BATCH_SIZE, dataset->examples->len - first);
        const Example *examples = &g_array_index(dataset->examples, Example, first);
        NetworkInput inputs[EXTRACTION_BATCH_SIZE];
        for (guint i = 0; i < count; i++)
            inputs[i] = examples[i].input;
        graph_begin_pass(graph, random);
        const Tensor *features = shqcnn_extract_features(network, graph, inputs, count);
        *width = features->columns;
        for (size_t i = 0; i < count; i++) {
            NetworkInput input = {.dense = features->values + i * features->columns};
            dataset_add_example(extracted, &(Example){input, examples[i].label, examples[i].weight},
                                *width);
        }
    }
    return extracted;
}

/* The forward pass of the classifier head. `data` points to the number of features per input. */
static Tensor *run_head(const Network *network, Graph *graph, const NetworkInput *inputs,
                        guint count, gconstpointer data)
{
    const guint *width = data;
    return shqcnn_classify(network, graph, layer_create_input(graph, inputs, count, *width));
}

/*
 * Trains on URLs. The GAN cannot generate URLs, so the extracted features are balanced instead, and
 * the classifier head is fine-tuned on them.
 */
static void train_on_urls(const UrlTask *task, UrlModel *model, const double *values, GRand *random)
{
    const Preprocessing *preprocessing = task->prepared;
    g_autoptr(Dataset) dataset =
        url_task_build_standardised_set(task, model, preprocessing->feature_mask);
    Network *network = model->network = build_network(model, nullptr, values, random);
    if (preprocessing->encoder)
        masked_lm_transfer_parameters(preprocessing->encoder, network);
    FitSettings settings = build_fit_settings(task, values, random);
    fit_network(network, dataset, &settings);
    if (!needs_balancing(dataset, network->classes, values))
        return;

    guint width = 0;
    g_autoptr(Dataset) features = extract_features(network, dataset, &width, random);
    balance_classes(features, width, network->classes, values, random);
    settings.epochs = HEAD_EPOCHS;
    settings.rate *= HEAD_LEARNING_RATE_FACTOR;
    settings.work = 0;
    FitClassifier head = {.forward = run_head, .data = &width, .weight_divisor = 1};
    fit_minimise_cross_entropy(network, features, &head, &settings);
}

static UrlModel *train_model(const UrlTask *task, const double *values)
{
    UrlModel *model = url_task_create_model(task, &url_hybrid_reader, HASH_BITS);
    g_autoptr(GRand) random = g_rand_new_with_seed(task->seed);
    (model->columns ? train_on_table : train_on_urls)(task, model, values, random);
    return model;
}

const UrlNetwork url_shqcnn_network = {
    .name = "shqcnn",
    .variables = variables,
    .variable_count = G_N_ELEMENTS(variables),
    .supports_tables = true,
    .selection_optimizer = "rkoa",
    .selection_budget = 200,
    .selection_error_weight = 0.99,
    .prepare = preprocess_dataset,
    .free_prepared = preprocessing_free,
    .train = train_model,
};
