/* The shallow hybrid quantum-classical convolutional network, described in docs/networks.md. */
#include "classifier/networks/shqcnn.h"

#include "base/error.h"
#include "classifier/networks/cbam.h"
#include "classifier/networks/encoder.h"
#include "classifier/nn/attention.h"
#include "classifier/nn/bin_edges.h"
#include "classifier/nn/circuit.h"
#include "classifier/nn/convolution.h"

constexpr int DENSE_LAYERS = 3;

typedef struct {
    ShqcnnShape shape;
    Encoder encoder; /* For a feature table, it holds only the bin edges' embeddings. */
    Cbam cbam;
    Affine angles;
    /* The circuit's angles, or the weights of its classical substitute. */
    const Parameter *circuit_weights;
    Affine convolution;
    Affine dense[DENSE_LAYERS];
    guint used_column_count;
    BinEdges bin_edges[];
} ShqcnnLayout;

#define SIZE(name, min, max) {#name, offsetof(ShqcnnShape, name), min, max}

static const struct {
    const char *name;
    size_t offset;
    int min;
    int max;
} size_limits[] = {
    SIZE(width, ATTENTION_HEAD_WIDTH, SHQCNN_MAX_WIDTH),
    SIZE(encoder_layers, 0, ENCODER_MAX_DEPTH),
    SIZE(cbam, 0, 1),
    SIZE(circuit, 0, 1),
    SIZE(qubits, 2, QUBITS_MAX_COUNT),
    SIZE(circuit_depth, 1, SHQCNN_MAX_CIRCUIT_DEPTH),
    SIZE(patches, 1, SHQCNN_MAX_PATCHES),
    SIZE(filters, 1, SHQCNN_MAX_WIDTH),
    SIZE(kernel, 1, SHQCNN_MAX_KERNEL_SIZE),
    SIZE(hidden, 2, SHQCNN_MAX_WIDTH),
};

json_t *shqcnn_shape_to_json(const ShqcnnShape *shape)
{
    json_t *object = json_pack("{s:s, s:i, s:i, s:i, s:f, s:f}", "architecture",
                               shqcnn_architecture.name, "sparse_inputs", shape->sparse_inputs,
                               "dense_inputs", shape->dense_inputs, "classes", shape->classes,
                               "input_dropout", shape->input_dropout, "dropout", shape->dropout);
    for (size_t i = 0; i < G_N_ELEMENTS(size_limits); i++)
        json_object_set_new(object, size_limits[i].name,
                            json_integer(G_STRUCT_MEMBER(int, shape, size_limits[i].offset)));
    if (shape->bin_edges) {
        json_object_set_new(object, "knots", json_deep_copy(shape->bin_edges));
        json_object_set_new(object, "flatten", json_boolean(shape->flatten));
    }
    return object;
}

[[nodiscard]] static bool read_shape(const json_t *object, ShqcnnShape *shape, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(size_limits); i++) {
        const json_t *size = json_object_get(object, size_limits[i].name);
        if (!json_is_integer(size) || json_integer_value(size) < size_limits[i].min ||
            json_integer_value(size) > size_limits[i].max)
            return error_set(error, EX_DATAERR, "shape: %s must be an integer from %d to %d",
                             size_limits[i].name, size_limits[i].min, size_limits[i].max);
        G_STRUCT_MEMBER(int, shape, size_limits[i].offset) = json_integer_value(size);
    }
    shape->input_dropout = json_number_value(json_object_get(object, "input_dropout"));
    shape->dropout = json_number_value(json_object_get(object, "dropout"));
    shape->bin_edges = json_object_get(object, "knots");
    shape->flatten = json_is_true(json_object_get(object, "flatten"));
    return (shape->width % ATTENTION_HEAD_WIDTH == 0 && shape->kernel % 2 == 1) ||
           error_set(error, EX_DATAERR,
                     "shape: width %d must be a multiple of %d, and kernel %d must be odd",
                     shape->width, ATTENTION_HEAD_WIDTH, shape->kernel);
}

static void declare_classifier(Network *network, ShqcnnLayout *layout, guint feature_count)
{
    const ShqcnnShape *shape = &layout->shape;
    guint patch_width = 2 * shape->qubits;
    layout->angles = affine_declare(network, feature_count, shape->patches * patch_width, "angles");
    layout->circuit_weights =
        shape->circuit ? network_declare_parameter(network, PARAMETER_MATRIX, shape->circuit_depth,
                                                   patch_width, "circuit")
                       : network_declare_parameter(network, PARAMETER_MATRIX, patch_width,
                                                   shape->qubits, "classical");
    layout->convolution =
        affine_declare(network, shape->kernel * shape->qubits, shape->filters, "convolution");
    layout->dense[0] =
        affine_declare(network, shape->patches * shape->filters, shape->hidden, "dense0");
    layout->dense[1] = affine_declare(network, shape->hidden, shape->hidden / 2, "dense1");
    layout->dense[2] = affine_declare(network, shape->hidden / 2, network->classes, "dense2");
}

[[nodiscard]] static bool declare_parameters(Network *network, GError **error)
{
    guint column_count = network->sparse_inputs ? 0 : network->dense_inputs;
    ShqcnnLayout *layout = network->layout =
        g_malloc0(sizeof *layout + column_count * sizeof(BinEdges));
    const ShqcnnShape *shape = &layout->shape;
    if (!read_shape(network->shape, &layout->shape, error))
        return false;
    guint embedding_count = network->sparse_inputs;
    if (column_count) {
        if (!(layout->used_column_count =
                  bin_edges_read(shape->bin_edges, column_count, layout->bin_edges, error)))
            return false;
        const BinEdges *last = &layout->bin_edges[layout->used_column_count - 1];
        embedding_count = last->first_embedding + 1 + last->count;
    }
    layout->encoder = encoder_declare(network, embedding_count, shape->width,
                                      column_count ? 0 : shape->encoder_layers);
    if (shape->cbam)
        layout->cbam = cbam_declare(network, shape->width);
    guint step_count = column_count && shape->flatten ? layout->used_column_count : 2;
    declare_classifier(network, layout,
                       step_count * shape->width + network->dense_inputs - column_count);
    return true;
}

static Tensor *encode_steps(const ShqcnnLayout *layout, Graph *graph, const Sequences *sequences,
                            float dropout)
{
    Tensor *steps = encoder_apply(&layout->encoder, graph, sequences, dropout);
    return layout->shape.cbam ? cbam_apply(&layout->cbam, graph, steps, sequences) : steps;
}

static Tensor *extract_table_features(const ShqcnnLayout *layout, Graph *graph,
                                      const NetworkInput *inputs, guint count)
{
    const Sequences *sequences =
        bin_edges_encode_rows(layout->bin_edges, layout->used_column_count, graph, inputs, count,
                              layout->shape.input_dropout);
    Tensor *steps = encode_steps(layout, graph, sequences, 0);
    if (layout->shape.flatten)
        return layer_apply_normalisation(
            graph, layer_reshape(graph, steps, layout->used_column_count * layout->shape.width));
    Tensor *means = layer_apply_mean_pooling(graph, steps, sequences);
    Tensor *maxima = layer_apply_max_pooling(graph, steps, sequences);
    means = layer_apply_normalisation(graph, means);
    return layer_concatenate(graph, means, layer_apply_normalisation(graph, maxima));
}

Tensor *shqcnn_extract_features(const Network *network, Graph *graph, const NetworkInput *inputs,
                                guint count)
{
    const ShqcnnLayout *layout = network->layout;
    if (layout->used_column_count)
        return extract_table_features(layout, graph, inputs, count);
    const Sequences *sequences = sequences_from_inputs(graph, inputs, count);
    Tensor *steps = encode_steps(layout, graph, sequences, layout->shape.input_dropout);
    Tensor *means = layer_apply_mean_pooling(graph, steps, sequences);
    Tensor *maxima = layer_apply_max_pooling(graph, steps, sequences);
    Tensor *pooled = layer_concatenate(graph, means, maxima);
    return layer_concatenate(graph, pooled,
                             layer_create_input(graph, inputs, count, network->dense_inputs));
}

Tensor *shqcnn_classify(const Network *network, Graph *graph, Tensor *features)
{
    const ShqcnnLayout *layout = network->layout;
    const ShqcnnShape *shape = &layout->shape;
    Tensor *patches =
        layer_reshape(graph, affine_apply(graph, features, layout->angles), 2 * shape->qubits);
    Tensor *measured =
        shape->circuit
            ? layer_apply_circuit(graph, patches, layout->circuit_weights)
            : layer_apply_tanh(graph, layer_apply_dense(graph, patches, layout->circuit_weights));
    Tensor *windows = layer_extract_windows(
        graph, measured, sequences_allocate_uniform(graph, features->rows, shape->patches),
        shape->kernel / 2);
    Tensor *layer = layer_reshape(graph, affine_apply(graph, windows, layout->convolution),
                                  shape->patches * shape->filters);
    for (guint i = 0; i < DENSE_LAYERS; i++) {
        layer =
            layer_apply_dropout(graph, layer_apply_relu(graph, layer), i == 1 ? shape->dropout : 0);
        layer = affine_apply(graph, layer, layout->dense[i]);
    }
    return layer;
}

static Tensor *compute_logits(const Network *network, Graph *graph, const NetworkInput *inputs,
                              guint count)
{
    return shqcnn_classify(network, graph, shqcnn_extract_features(network, graph, inputs, count));
}

const Architecture shqcnn_architecture = {"shqcnn", declare_parameters, compute_logits};
