/* A small BERT-style encoder: word and position embeddings, and transformer layers. */
#include "classifier/networks/encoder.h"

#include "classifier/nn/attention.h"

constexpr int EXPANSION_FACTOR = 2;

static Affine declare_sublayer(Network *network, guint input_count, guint output_count,
                               guint layer_index, const char *sublayer_name)
{
    g_autofree char *name = g_strdup_printf("encoder.%s%u", sublayer_name, layer_index);
    return affine_declare(network, input_count, output_count, name);
}

Encoder encoder_declare(Network *network, guint sparse_inputs, guint width, guint depth)
{
    Encoder encoder = {.depth = depth};
    encoder.word_embeddings =
        network_declare_parameter(network, PARAMETER_TABLE, sparse_inputs, width, "encoder.words");
    if (depth)
        encoder.position_embeddings = network_declare_parameter(
            network, PARAMETER_TABLE, ENCODER_MAX_POSITIONS + 1, width, "encoder.places");
    for (guint i = 0; i < depth; i++) {
        EncoderLayer *layer = &encoder.layers[i];
        layer->projection = declare_sublayer(network, width, 3 * width, i, "projection");
        layer->attention_output = declare_sublayer(network, width, width, i, "attended");
        layer->inner = declare_sublayer(network, width, EXPANSION_FACTOR * width, i, "inner");
        layer->outer = declare_sublayer(network, EXPANSION_FACTOR * width, width, i, "outer");
    }
    return encoder;
}

static Tensor *embed_positions(const Encoder *encoder, Graph *graph, const Sequences *sequences)
{
    guint row_count = sequences_get_row_count(sequences);
    NetworkInput *positions = graph_allocate(graph, row_count * sizeof *positions);
    Entry *entries = graph_allocate(graph, 2 * (size_t)row_count * sizeof *entries);
    for (guint i = 0; i < sequences->count; i++)
        for (guint row = sequences->starts[i]; row < sequences->starts[i + 1]; row++) {
            entries[0] = (Entry){MIN(row - sequences->starts[i], ENCODER_MAX_POSITIONS - 1), 1};
            entries[1] = (Entry){ENCODER_MAX_POSITIONS, 1};
            positions[row] = (NetworkInput){entries, sequences->steps[row].count ? 1 : 2, nullptr};
            entries += 2;
        }
    return layer_apply_sparse(graph, positions, row_count, encoder->position_embeddings, 0);
}

/* Each sublayer normalises its input, not its residual sum, so training needs no warm-up. */
static Tensor *apply_transformer_layer(const EncoderLayer *layer, Graph *graph, Tensor *steps,
                                       const Sequences *sequences)
{
    Tensor *projected =
        affine_apply(graph, layer_apply_normalisation(graph, steps), layer->projection);
    Tensor *attended = layer_apply_attention(graph, projected, sequences);
    steps = layer_add(graph, steps, affine_apply(graph, attended, layer->attention_output));
    Tensor *inner = affine_apply(graph, layer_apply_normalisation(graph, steps), layer->inner);
    return layer_add(graph, steps,
                     affine_apply(graph, layer_apply_relu(graph, inner), layer->outer));
}

Tensor *encoder_apply(const Encoder *encoder, Graph *graph, const Sequences *sequences,
                      float input_dropout)
{
    Tensor *steps = layer_apply_sparse(graph, sequences->steps, sequences_get_row_count(sequences),
                                       encoder->word_embeddings, input_dropout);
    if (encoder->depth)
        steps = layer_add(graph, steps, embed_positions(encoder, graph, sequences));
    for (guint i = 0; i < encoder->depth; i++)
        steps = apply_transformer_layer(&encoder->layers[i], graph, steps, sequences);
    return steps;
}
