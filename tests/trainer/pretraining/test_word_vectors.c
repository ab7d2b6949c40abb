/* Tests unsupervised training of GloVe, fastText and the autoencoder, and batching of sequences. */
#include "classifier/networks/recurrent.h"
#include "classifier/nn/kernel.h"
#include "tests/support/assertions.h"
#include "trainer/pretraining/autoencoder.h"
#include "trainer/pretraining/word_vectors.h"

constexpr int WORDS_PER_TOPIC = 6; /* Words 0 to 5 co-occur, as do words 6 to 11. */
constexpr int WORD_COUNT = 2 * WORDS_PER_TOPIC;
constexpr int UNSEEN_INDEX = WORD_COUNT + 2; /* The index after the two topics' subwords. */
constexpr int WIDTH = 8;
constexpr int STEP_COUNT = 6;

static Dataset *create_two_topic_dataset(void)
{
    Dataset *dataset = dataset_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint i = 0; i < 300; i++) {
        Entry entries[STEP_COUNT][3];
        for (guint step = 0; step < STEP_COUNT; step++) {
            guint word = i % 2 * WORDS_PER_TOPIC + g_rand_int_range(random, 0, WORDS_PER_TOPIC);
            entries[step][0] = (Entry){word, 1};
            entries[step][1] = (Entry){WORD_COUNT + i % 2, 0.5F};
            entries[step][2] = STEP_END;
        }
        dataset_add_example(dataset, &(Example){{&entries[0][0], 3 * STEP_COUNT, nullptr}, 0, 1},
                            0);
    }
    return dataset;
}

static Network *create_small_network(void)
{
    return network_new(recurrent_shape_to_json(&(RecurrentShape){.sparse_inputs = UNSEEN_INDEX + 1,
                                                                 .embedding = WIDTH,
                                                                 .encoder = {WIDTH, WIDTH},
                                                                 .is_bilstm = true,
                                                                 .units = 2,
                                                                 .classes = 2}));
}

static float compute_dot_product(const Parameter *table, guint first_row, guint second_row)
{
    return kernel_compute_dot_product(table->values + first_row * WIDTH,
                                      table->values + second_row * WIDTH, WIDTH);
}

static float compute_cosine_similarity(const Parameter *table, guint first_row, guint second_row)
{
    return compute_dot_product(table, first_row, second_row) /
           sqrtf(compute_dot_product(table, first_row, first_row) *
                 compute_dot_product(table, second_row, second_row));
}

static void assert_topics_are_separated(const Parameter *table)
{
    for (guint word = 0; word < WORD_COUNT; word++) {
        guint neighbour = word / WORDS_PER_TOPIC * WORDS_PER_TOPIC + (word + 1) % WORDS_PER_TOPIC;
        assert_true(compute_cosine_similarity(table, word, neighbour) >
                    compute_cosine_similarity(table, word, (word + WORDS_PER_TOPIC) % WORD_COUNT) +
                        0.3);
    }
    assert_true(compute_dot_product(table, UNSEEN_INDEX, UNSEEN_INDEX) == 0);
}

static void test_glove_clusters_cooccurring_words([[maybe_unused]] void **state)
{
    g_autoptr(Dataset) dataset = create_two_topic_dataset();
    g_autoptr(Network) network = create_small_network();
    const Parameter *table = ((const Recurrent *)network->layout)->table;
    glove_train(table, dataset, &(WordVectorSettings){50, 3, 1});
    assert_topics_are_separated(table);
}

static void test_fasttext_clusters_cooccurring_words_and_subwords([[maybe_unused]] void **state)
{
    g_autoptr(Dataset) dataset = create_two_topic_dataset();
    g_autoptr(Network) network = create_small_network();
    const Parameter *table = ((const Recurrent *)network->layout)->table;
    fasttext_train(table, dataset, &(WordVectorSettings){50, 3, 1});
    assert_topics_are_separated(table);
    assert_true(compute_cosine_similarity(table, WORD_COUNT, 0) >
                compute_cosine_similarity(table, WORD_COUNT, WORDS_PER_TOPIC) + 0.3);
}

static void test_autoencoder_preserves_input_variance([[maybe_unused]] void **state)
{
    g_autoptr(Dataset) dataset = create_two_topic_dataset();
    g_autoptr(Network) network = create_small_network();
    const Recurrent *layout = network->layout;
    glove_train(layout->table, dataset, &(WordVectorSettings){50, 3, 1});
    assert_true(autoencoder_pretrain(network, dataset, 1) < 0.1);
    for (guint i = 0; i < layout->depth; i++)
        assert_true(compute_dot_product(layout->encoder[i].weights, 0, 0) > 0);
}

static void test_sequence_score_is_independent_of_batch([[maybe_unused]] void **state)
{
    g_autoptr(Dataset) dataset = create_two_topic_dataset();
    g_autoptr(Network) network = create_small_network();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    fit_initialise_weights(network, random);
    glove_train(((const Recurrent *)network->layout)->table, dataset,
                &(WordVectorSettings){5, 3, 1});
    static const guint lengths[] = {2, STEP_COUNT, 0, 4};
    NetworkInput inputs[G_N_ELEMENTS(lengths)];
    for (size_t i = 0; i < G_N_ELEMENTS(lengths); i++) {
        inputs[i] = g_array_index(dataset->examples, Example, i).input;
        inputs[i].count = 3 * lengths[i];
    }
    g_autoptr(Graph) graph = graph_new();
    g_autoptr(Graph) single_graph = graph_new();
    const Tensor *batch_logits = network_predict(network, graph, inputs, G_N_ELEMENTS(inputs));
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
        assert_float_equal(
            logits_to_log_odds(network_predict(network, single_graph, &inputs[i], 1), 0),
            logits_to_log_odds(batch_logits, i), 1e-5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_glove_clusters_cooccurring_words),
        cmocka_unit_test(test_fasttext_clusters_cooccurring_words_and_subwords),
        cmocka_unit_test(test_autoencoder_preserves_input_variance),
        cmocka_unit_test(test_sequence_score_is_independent_of_batch),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
