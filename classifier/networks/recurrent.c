/* The recurrent architecture: embeddings, a stacked encoder, a GRU or a Bi-LSTM, and a softmax. */
#include "classifier/networks/recurrent.h"

#include "base/error.h"
#include "classifier/nn/sequence.h"

#include <string.h>

constexpr int MAX_WIDTH = 512;

json_t *recurrent_shape_to_json(const RecurrentShape *shape)
{
    json_t *layers = json_array();
    for (guint i = 0; i < RECURRENT_MAX_ENCODER_LAYERS && shape->encoder[i]; i++)
        json_array_append_new(layers, json_integer(shape->encoder[i]));
    return json_pack("{s:s, s:i, s:i, s:i, s:o, s:s, s:i, s:i, s:f, s:f}", "architecture",
                     recurrent_architecture.name, "sparse_inputs", shape->sparse_inputs,
                     "dense_inputs", 0, "embedding", shape->embedding, "encoder_layers", layers,
                     "cell", shape->is_bilstm ? "bilstm" : "gru", "units", shape->units, "classes",
                     shape->classes, "input_dropout", shape->input_dropout, "dropout",
                     shape->dropout);
}

static bool is_valid_width(json_int_t width)
{
    return width >= 1 && width <= MAX_WIDTH;
}

static void declare_cells(Network *network, guint input_count, guint units)
{
    static const char *const directions[] = {"forwards", "backwards"};
    Recurrent *layout = network->layout;
    guint direction_count = layout->is_bilstm ? 2 : 1;
    guint width = units * (layout->is_bilstm ? LSTM_GATES : GRU_GATES);
    for (guint i = 0; i < direction_count; i++) {
        layout->input_projections[i] = affine_declare(network, input_count, width, directions[i]);
        layout->recurrent_weights[i] = network_declare_parameter(network, PARAMETER_MATRIX, units,
                                                                 width, "%s.state", directions[i]);
    }
    layout->output = affine_declare(network, direction_count * units, network->classes, "top");
}

[[nodiscard]] static bool declare_parameters(Network *network, GError **error)
{
    json_t *layers;
    const char *cell;
    int input_width, units;
    double input_dropout, dropout;
    json_error_t json_error;
    if (json_unpack_ex(network->shape, &json_error, 0, "{s:i, s:o, s:s, s:i, s:F, s:F}",
                       "embedding", &input_width, "encoder_layers", &layers, "cell", &cell, "units",
                       &units, "input_dropout", &input_dropout, "dropout", &dropout))
        return error_set(error, EX_DATAERR, "shape: %s", json_error.text);
    if (!is_valid_width(input_width) || !is_valid_width(units) ||
        json_array_size(layers) > RECURRENT_MAX_ENCODER_LAYERS || network->sparse_inputs == 0)
        return error_set(error, EX_DATAERR,
                         "shape: embedding %d and units %d must be in 1..%d, the length %zu of "
                         "encoder_layers at most %d, and sparse_inputs %u positive",
                         input_width, units, MAX_WIDTH, json_array_size(layers),
                         RECURRENT_MAX_ENCODER_LAYERS, network->sparse_inputs);

    Recurrent *layout = network->layout = g_new0(Recurrent, 1);
    layout->is_bilstm = strcmp(cell, "bilstm") == 0;
    layout->input_dropout = input_dropout;
    layout->dropout = dropout;
    layout->table = network_declare_parameter(network, PARAMETER_TABLE, network->sparse_inputs,
                                              input_width, "table");
    for (; layout->depth < json_array_size(layers); layout->depth++) {
        json_int_t width = json_integer_value(json_array_get(layers, layout->depth));
        if (!is_valid_width(width))
            return error_set(error, EX_DATAERR,
                             "shape: encoder layer %u: width %" JSON_INTEGER_FORMAT
                             " is out of range 1..%d",
                             layout->depth + 1, width, MAX_WIDTH);
        g_autofree char *name = g_strdup_printf("encoder%u", layout->depth);
        layout->encoder[layout->depth] = affine_declare(network, input_width, width, name);
        input_width = width;
    }
    declare_cells(network, input_width, units);
    return true;
}

static Tensor *run_direction(const Recurrent *layout, Graph *graph, Tensor *steps,
                             const Sequences *sequences, bool is_reversed)
{
    Tensor *states =
        layer_apply_recurrence(graph, layout->is_bilstm ? LAYER_LSTM : LAYER_GRU,
                               affine_apply(graph, steps, layout->input_projections[is_reversed]),
                               layout->recurrent_weights[is_reversed], sequences, is_reversed);
    return layer_apply_max_pooling(graph, states, sequences);
}

static Tensor *compute_logits(const Network *network, Graph *graph, const NetworkInput *inputs,
                              guint count)
{
    const Recurrent *layout = network->layout;
    const Sequences *sequences = sequences_from_inputs(graph, inputs, count);
    Tensor *steps = layer_apply_sparse(graph, sequences->steps, sequences_get_row_count(sequences),
                                       layout->table, layout->input_dropout);
    for (guint i = 0; i < layout->depth; i++)
        steps = layer_apply_sigmoid(graph, affine_apply(graph, steps, layout->encoder[i]));
    Tensor *pooled = run_direction(layout, graph, steps, sequences, false);
    if (layout->is_bilstm)
        pooled =
            layer_concatenate(graph, pooled, run_direction(layout, graph, steps, sequences, true));
    return affine_apply(graph, layer_apply_dropout(graph, pooled, layout->dropout), layout->output);
}

const Architecture recurrent_architecture = {"recurrent", declare_parameters, compute_logits};
