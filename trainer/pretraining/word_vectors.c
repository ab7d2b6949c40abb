/* Code common to GloVe and fastText: sentences, word counts and vector normalisation. */
#include "trainer/pretraining/word_vectors.h"

#include "classifier/nn/kernel.h"

constexpr int NORM_SAMPLE_SIZE = 4096;

Sentences sentences_from_dataset(const Dataset *dataset, const Parameter *table)
{
    guint count = dataset->examples->len;
    g_autofree NetworkInput *inputs = g_new(NetworkInput, count);
    for (guint i = 0; i < count; i++)
        inputs[i] = g_array_index(dataset->examples, Example, i).input;
    Sentences sentences = {.graph = graph_new(), .counts = g_new0(guint, table->rows)};
    sentences.sequences = sequences_from_inputs(sentences.graph, inputs, count);
    for (guint step = 0; step < sequences_get_row_count(sentences.sequences); step++)
        sentences.counts[sentences_get_word(&sentences, step)]++;
    return sentences;
}

void sentences_clear(Sentences *sentences)
{
    graph_free(sentences->graph);
    g_free(sentences->counts);
}

Tensor *sentences_sample_vectors(const Sentences *sentences, const Parameter *table, Graph *graph,
                                 guint max_count)
{
    size_t step_count = sequences_get_row_count(sentences->sequences);
    size_t count = MIN(step_count, max_count);
    NetworkInput *sample = graph_allocate(graph, count * sizeof *sample);
    for (size_t i = 0; i < count; i++)
        sample[i] = sentences->sequences->steps[i * step_count / count];
    return layer_apply_sparse(graph, sample, count, table, 0);
}

void sentences_normalise_vectors(const Sentences *sentences, const Parameter *table)
{
    g_autoptr(Graph) graph = graph_new();
    const Tensor *vectors = sentences_sample_vectors(sentences, table, graph, NORM_SAMPLE_SIZE);
    float squared_norm =
        kernel_compute_dot_product(vectors->values, vectors->values, tensor_get_size(vectors));
    float factor = squared_norm > 0 ? sqrtf(vectors->rows / squared_norm) : 1;
    for (size_t offset = 0; offset < parameter_get_size(table); offset++)
        table->values[offset] *= factor;
}
