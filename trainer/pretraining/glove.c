/* GloVe: word vectors whose dot products fit the logarithms of co-occurrence counts. */
#include "classifier/nn/kernel.h"
#include "trainer/pretraining/word_vectors.h"
#include "trainer/util/shuffle.h"

constexpr int MIN_WORD_COUNT = 3;

constexpr float FULL_WEIGHT_COUNT = 100.0F; /* The paper's x_max. */
constexpr float WEIGHT_POWER = 0.75F;
constexpr float LEARNING_RATE = 0.05F;

typedef struct {
    guint32 word;
    guint32 context;
    float count;
} Cooccurrence;

/* Returns the co-occurrence counts in order of first occurrence. Words d steps apart add 1/d. */
static GArray *count_cooccurrences(const Sentences *sentences, guint window)
{
    const Sequences *sequences = sentences->sequences;
    GArray *pairs = g_array_new(false, false, sizeof(Cooccurrence));
    g_autoptr(GHashTable) pair_numbers =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, nullptr);
    for (guint i = 0; i < sequences->count; i++) {
        guint first = sequences->starts[i];
        for (guint step = first; step < sequences->starts[i + 1]; step++) {
            guint end = MIN(step + window + 1, sequences->starts[i + 1]);
            for (guint context_step = step - MIN(window, step - first); context_step < end;
                 context_step++) {
                Cooccurrence pair = {sentences_get_word(sentences, step),
                                     sentences_get_word(sentences, context_step), 0};
                if (context_step == step || MIN(sentences->counts[pair.word],
                                                sentences->counts[pair.context]) < MIN_WORD_COUNT)
                    continue;
                guint64 key = pair.word * G_GUINT64_CONSTANT(0x9e3779b1) + pair.context;
                guint pair_number = GPOINTER_TO_UINT(g_hash_table_lookup(pair_numbers, &key));
                if (!pair_number) {
                    pair_number = g_array_append_val(pairs, pair)->len;
                    g_hash_table_insert(pair_numbers, g_memdup2(&key, sizeof key),
                                        GUINT_TO_POINTER(pair_number));
                }
                g_array_index(pairs, Cooccurrence, pair_number - 1).count +=
                    1.0F / abs((int)(context_step - step));
            }
        }
    }
    return pairs;
}

/*
 * Allocates a word or context embedding: its vector, its bias, and AdaGrad's sum of squared
 * gradients for each of those values.
 */
static float *embedding_new(size_t columns, GRand *random)
{
    float *embedding = g_new(float, 2 * (columns + 1));
    for (size_t i = 0; i <= columns; i++) {
        embedding[i] = (g_rand_double(random) - 0.5) / columns;
        embedding[columns + 1 + i] = 1;
    }
    return embedding;
}

static inline void apply_adagrad_update(float *embedding, size_t columns, size_t index,
                                        float gradient)
{
    embedding[index] -= LEARNING_RATE * gradient / sqrtf(embedding[columns + 1 + index]);
    embedding[columns + 1 + index] += gradient * gradient;
}

VECTORISED static void fit_pair(float *restrict word, float *restrict context, size_t columns,
                                float count)
{
    float error = kernel_compute_dot_product(word, context, columns) + word[columns] +
                  context[columns] - logf(count);
    error *= count < FULL_WEIGHT_COUNT ? powf(count / FULL_WEIGHT_COUNT, WEIGHT_POWER) : 1;
#pragma omp simd
    for (size_t i = 0; i < columns; i++) {
        float context_gradient = error * word[i];
        apply_adagrad_update(word, columns, i, error * context[i]);
        apply_adagrad_update(context, columns, i, context_gradient);
    }
    apply_adagrad_update(word, columns, columns, error);
    apply_adagrad_update(context, columns, columns, error);
}

void glove_train(const Parameter *table, const Dataset *dataset, const WordVectorSettings *settings)
{
    g_auto(Sentences) sentences = sentences_from_dataset(dataset, table);
    g_autoptr(GArray) pairs = count_cooccurrences(&sentences, settings->window);
    g_autoptr(GRand) random = g_rand_new_with_seed(settings->seed);
    size_t columns = table->columns;
    g_autoptr(GPtrArray) embeddings = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < 2 * table->rows; i++)
        g_ptr_array_add(embeddings, sentences.counts[i / 2] < MIN_WORD_COUNT
                                        ? nullptr
                                        : embedding_new(columns, random));

    for (guint epoch = 0; epoch < settings->epochs; epoch++) {
        g_autofree guint *order = shuffle_indices(pairs->len, random);
        for (guint i = 0; i < pairs->len; i++) {
            const Cooccurrence *pair = &g_array_index(pairs, Cooccurrence, order[i]);
            fit_pair(embeddings->pdata[2 * pair->word], embeddings->pdata[2 * pair->context + 1],
                     columns, pair->count);
        }
    }
    /* As in the paper, the final vector is the sum of the word and context vectors. */
    for (guint i = 0; i < embeddings->len; i++)
        if (embeddings->pdata[i])
            kernel_add_scaled(table->values + i / 2 * columns, embeddings->pdata[i], 1, columns);
    sentences_normalise_vectors(&sentences, table);
}
