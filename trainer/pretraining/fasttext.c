/* fastText: skip-grams with negative sampling, over words that are sums of subword vectors. */
#include "classifier/nn/kernel.h"
#include "trainer/pretraining/word_vectors.h"
#include "trainer/util/shuffle.h"

#include <string.h>

constexpr int NEGATIVE_SAMPLE_COUNT = 5;
constexpr int SAMPLING_TABLE_SIZE = 1 << 18;

constexpr float LEARNING_RATE = 0.05F;
/* Words with a higher relative frequency are subsampled. */
constexpr double SUBSAMPLING_THRESHOLD = 1e-3;

typedef struct {
    const Parameter *table;
    const Sentences *sentences;
    float *contexts; /* The context vector of each word. */
    guint32 *sampling_table;
    GRand *random;
    guint window;
    float rate;
    float *vector; /* The current word's vector. */
    float *gradient;
} Skipgram;

/*
 * Returns the negative sampling table, in which a word's frequency is proportional to the square
 * root of its count.
 */
static guint32 *build_sampling_table(const Sentences *sentences, guint row_count)
{
    double total = 0, sum = 0;
    for (guint word = 0; word < row_count; word++)
        total += sqrt(sentences->counts[word]);
    guint32 *sampling_table = g_new0(guint32, SAMPLING_TABLE_SIZE);
    for (guint word = 0, index = 0; word < row_count; word++)
        for (sum += sqrt(sentences->counts[word]);
             index < MIN(sum / total, 1) * SAMPLING_TABLE_SIZE; index++)
            sampling_table[index] = word;
    return sampling_table;
}

static void train_context_pair(const Skipgram *skipgram, guint32 word, bool is_positive)
{
    size_t columns = skipgram->table->columns;
    float *context = skipgram->contexts + word * columns;
    float step = skipgram->rate * (is_positive - kernel_compute_sigmoid(kernel_compute_dot_product(
                                                     skipgram->vector, context, columns)));
    kernel_add_scaled(skipgram->gradient, context, step, columns);
    kernel_add_scaled(context, skipgram->vector, step, columns);
}

/*
 * Trains on steps[position]. `steps` holds the steps of one sentence that remain after subsampling.
 */
static void train_word(const Skipgram *skipgram, const guint *steps, guint count, guint position)
{
    const Parameter *table = skipgram->table;
    const NetworkInput *input = &skipgram->sentences->sequences->steps[steps[position]];
    memset(skipgram->vector, 0, table->columns * sizeof(float));
    memset(skipgram->gradient, 0, table->columns * sizeof(float));
    kernel_gather_rows(skipgram->vector, table->values, table->columns, input);
    guint radius = g_rand_int_range(skipgram->random, 1, skipgram->window + 1);
    for (guint context_position = position - MIN(position, radius);
         context_position < MIN(position + radius + 1, count); context_position++) {
        if (context_position == position)
            continue;
        train_context_pair(skipgram,
                           sentences_get_word(skipgram->sentences, steps[context_position]), true);
        for (guint i = 0; i < NEGATIVE_SAMPLE_COUNT; i++)
            train_context_pair(
                skipgram,
                skipgram->sampling_table[g_rand_int(skipgram->random) % SAMPLING_TABLE_SIZE],
                false);
    }
    for (guint i = 0; i < input->count; i++)
        kernel_add_scaled(table->values + (size_t)input->entries[i].index * table->columns,
                          skipgram->gradient, input->entries[i].value, table->columns);
}

static void train_sentence(const Skipgram *skipgram, guint sentence_index)
{
    const Sentences *sentences = skipgram->sentences;
    const guint *starts = sentences->sequences->starts + sentence_index;
    g_autofree guint *steps = g_new(guint, starts[1] - starts[0]);
    guint count = 0;
    for (guint step = starts[0]; step < starts[1]; step++) {
        double threshold_ratio = SUBSAMPLING_THRESHOLD *
                                 sequences_get_row_count(sentences->sequences) /
                                 sentences->counts[sentences_get_word(sentences, step)];
        if (g_rand_double(skipgram->random) < sqrt(threshold_ratio) + threshold_ratio)
            steps[count++] = step;
    }
    for (guint position = 0; position < count; position++)
        train_word(skipgram, steps, count, position);
}

void fasttext_train(const Parameter *table, const Dataset *dataset,
                    const WordVectorSettings *settings)
{
    g_auto(Sentences) sentences = sentences_from_dataset(dataset, table);
    g_autoptr(GRand) random = g_rand_new_with_seed(settings->seed);
    size_t columns = table->columns;
    /* The context vectors get the random initial values, so an unseen subword stays zero. */
    g_autofree float *contexts = g_new0(float, table->rows *columns);
    for (size_t offset = 0; offset < table->rows * columns; offset++)
        if (sentences.counts[offset / columns])
            contexts[offset] = g_rand_double_range(random, -1, 1) / columns;
    g_autofree guint32 *sampling_table = build_sampling_table(&sentences, table->rows);
    g_autofree float *scratch = g_new(float, 2 * columns);
    Skipgram skipgram = {table,          &sentences, contexts,
                         sampling_table, random,     settings->window,
                         LEARNING_RATE,  scratch,    scratch + columns};
    guint count = dataset->examples->len;
    for (guint epoch = 0; epoch < settings->epochs; epoch++) {
        g_autofree guint *order = shuffle_indices(count, random);
        for (guint i = 0; i < count; i++) {
            skipgram.rate = LEARNING_RATE * (1 - (epoch + (double)i / count) / settings->epochs);
            train_sentence(&skipgram, order[i]);
        }
    }
    sentences_normalise_vectors(&sentences, table);
}
