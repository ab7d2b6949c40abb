/* Trains the recurrent papers' systems: GloVe and a GRU; fastText, an autoencoder and a Bi-LSTM. */
#include "classifier/networks/recurrent.h"
#include "trainer/pretraining/autoencoder.h"
#include "trainer/pretraining/word_vectors.h"
#include "trainer/url/url_network.h"

#include <string.h>

constexpr int TOKEN_BITS = 16;
constexpr int SUBWORD_BITS = 17;
constexpr int GLOVE_EPOCHS = 25;
constexpr int FASTTEXT_EPOCHS = 3;
constexpr int CONTEXT_WINDOW = 5;
constexpr int MAX_CROPPED_STEPS = 6;
constexpr int BATCH_SIZE = 64;
constexpr int SHARD_COUNT = 2;

/* Hyperparameter indexes. The last two apply only to the Bi-LSTM. */
enum {
    EMBEDDING,
    UNITS,
    EPOCHS,
    LEARNING_RATE,
    L2,
    INPUT_DROPOUT,
    DROPOUT,
    CROPPING,
    PRETRAINING,
    ENCODER_LAYERS,
    ENCODER_WIDTH
};

static const Variable gru_variables[] = {
    [EMBEDDING] = {"embedding", VARIABLE_LOGARITHMIC_INTEGER, 16, 64, 32},
    [UNITS] = {"units", VARIABLE_LOGARITHMIC_INTEGER, 16, 128, 96},
    [EPOCHS] = {"epochs", VARIABLE_INTEGER, 1, 12, 2},
    [LEARNING_RATE] = {"rate", VARIABLE_LOGARITHMIC, 0.001, 0.03, 0.012},
    [L2] = {"l2", VARIABLE_LOGARITHMIC, 0.001, 1, 0.02},
    [INPUT_DROPOUT] = {"input_dropout", VARIABLE_LINEAR, 0, 0.5, 0.12},
    [DROPOUT] = {"dropout", VARIABLE_LINEAR, 0, 0.6, 0.2},
    [CROPPING] = {"cropping", VARIABLE_LINEAR, 0, 1, 1},
    [PRETRAINING] = {"pretraining", VARIABLE_FIXED_INTEGER, 0, 1, 1},
};

static const Variable bilstm_variables[] = {
    [EMBEDDING] = {"embedding", VARIABLE_LOGARITHMIC_INTEGER, 16, 64, 32},
    [UNITS] = {"units", VARIABLE_LOGARITHMIC_INTEGER, 16, 128, 48},
    [EPOCHS] = {"epochs", VARIABLE_INTEGER, 2, 12, 3},
    [LEARNING_RATE] = {"rate", VARIABLE_LOGARITHMIC, 0.001, 0.03, 0.006},
    [L2] = {"l2", VARIABLE_LOGARITHMIC, 0.001, 1, 0.02},
    [INPUT_DROPOUT] = {"input_dropout", VARIABLE_LINEAR, 0, 0.5, 0},
    [DROPOUT] = {"dropout", VARIABLE_LINEAR, 0, 0.6, 0.2},
    [CROPPING] = {"cropping", VARIABLE_LINEAR, 0, 1, 0},
    [PRETRAINING] = {"pretraining", VARIABLE_FIXED_INTEGER, 0, 1, 1},
    [ENCODER_LAYERS] = {"encoder_layers", VARIABLE_INTEGER, 1, RECURRENT_MAX_ENCODER_LAYERS, 2},
    [ENCODER_WIDTH] = {"encoder_width", VARIABLE_LOGARITHMIC_INTEGER, 16, 96, 48},
};

static Network *create_network(const UrlModel *model, const double *values, bool is_bilstm)
{
    RecurrentShape shape = {.sparse_inputs = url_model_get_sparse_width(model),
                            .embedding = values[EMBEDDING],
                            .is_bilstm = is_bilstm,
                            .units = values[UNITS],
                            .classes = g_strv_length(model->classes),
                            .input_dropout = values[INPUT_DROPOUT],
                            .dropout = values[DROPOUT]};
    for (guint i = 0; is_bilstm && i < values[ENCODER_LAYERS]; i++)
        shape.encoder[i] = values[ENCODER_WIDTH];
    return network_new(recurrent_shape_to_json(&shape));
}

static void pretrain_network(const Network *network, const Dataset *dataset, GRand *random)
{
    const Recurrent *layout = network->layout;
    const Parameter *table = layout->table;
    memset(table->values, 0, parameter_get_size(table) * sizeof(float));
    if (!layout->is_bilstm) {
        glove_train(table, dataset,
                    &(WordVectorSettings){GLOVE_EPOCHS, CONTEXT_WINDOW, g_rand_int(random)});
        return;
    }
    fasttext_train(table, dataset,
                   &(WordVectorSettings){FASTTEXT_EPOCHS, CONTEXT_WINDOW, g_rand_int(random)});
    autoencoder_pretrain(network, dataset, g_rand_int(random));
}

/*
 * Appends copies of a random `fraction` of the examples, without their first time steps. If the
 * scheme and "www" leak a row's label, the network would otherwise learn nothing else from the row.
 */
static void add_cropped_examples(Dataset *dataset, double fraction, GRand *random)
{
    for (guint i = 0, count = dataset->examples->len; i < count; i++) {
        if (g_rand_double(random) >= fraction)
            continue;
        Example example = g_array_index(dataset->examples, Example, i);
        guint steps = g_rand_int_range(random, MAX_CROPPED_STEPS / 2, MAX_CROPPED_STEPS + 1);
        for (; steps && example.input.count; example.input.count--)
            steps -= example.input.entries++->value == 0;
        if (example.input.count)
            g_array_append_val(dataset->examples, example);
    }
}

/* Trains a GRU or Bi-LSTM model. Fine-tuning updates every layer, including the word vectors. */
static UrlModel *train_model(const UrlTask *task, const double *values)
{
    bool is_bilstm = task->network == &url_bilstm_network;
    UrlModel *model = is_bilstm ? url_task_create_model(task, &url_subword_reader, SUBWORD_BITS)
                                : url_task_create_model(task, &url_token_reader, TOKEN_BITS);
    model->network = create_network(model, values, is_bilstm);
    g_autoptr(Dataset) dataset = url_task_build_training_set(task, model);
    g_autoptr(GRand) random = g_rand_new_with_seed(task->seed);
    fit_initialise_weights(model->network, random);
    if (values[PRETRAINING] > 0)
        pretrain_network(model->network, dataset, random);
    add_cropped_examples(dataset, values[CROPPING], random);
    fit_network(model->network, dataset,
                &(FitSettings){values[EPOCHS], BATCH_SIZE, SHARD_COUNT, values[LEARNING_RATE],
                               values[L2], g_rand_int(random), task->progress, 1});
    return model;
}

const UrlNetwork url_gru_network = {
    .name = "gru",
    .variables = gru_variables,
    .variable_count = G_N_ELEMENTS(gru_variables),
    .train = train_model,
};

const UrlNetwork url_bilstm_network = {
    .name = "bilstm",
    .variables = bilstm_variables,
    .variable_count = G_N_ELEMENTS(bilstm_variables),
    .train = train_model,
};
