/* The feed-forward architecture: the unrolled DBN, the URL network, and linear models. */
#include "classifier/networks/feedforward.h"

#include "base/error.h"
#include "classifier/nn/blas.h"
#include "classifier/nn/kernel.h"

#include <math.h>
#include <string.h>

json_t *feedforward_shape_to_json(const FeedforwardShape *shape)
{
    json_t *layers = json_array();
    for (guint i = 0; i < FEEDFORWARD_MAX_DEPTH && shape->hidden[i]; i++)
        json_array_append_new(layers, json_integer(shape->hidden[i]));
    return json_pack("{s:s, s:i, s:i, s:o, s:i, s:s, s:f, s:f}", "architecture",
                     feedforward_architecture.name, "sparse_inputs", shape->sparse_inputs,
                     "dense_inputs", shape->dense_inputs, "hidden_layers", layers, "classes",
                     shape->classes, "activation", shape->uses_sigmoid ? "sigmoid" : "relu",
                     "input_dropout", shape->input_dropout, "dropout", shape->dropout);
}

[[nodiscard]] static bool declare_parameters(Network *network, GError **error)
{
    json_t *layers;
    const char *activation;
    double input_dropout, dropout;
    json_error_t json_error;
    if (json_unpack_ex(network->shape, &json_error, 0, "{s:o, s:s, s:F, s:F}", "hidden_layers",
                       &layers, "activation", &activation, "input_dropout", &input_dropout,
                       "dropout", &dropout))
        return error_set(error, EX_DATAERR, "shape: %s", json_error.text);
    if (json_array_size(layers) > FEEDFORWARD_MAX_DEPTH)
        return error_set(error, EX_DATAERR,
                         "shape: hidden_layers has %zu layers; the maximum is %d",
                         json_array_size(layers), FEEDFORWARD_MAX_DEPTH);

    Feedforward *layout = network->layout = g_new0(Feedforward, 1);
    layout->depth = json_array_size(layers);
    layout->uses_sigmoid = strcmp(activation, "sigmoid") == 0;
    layout->input_dropout = input_dropout;
    layout->dropout = dropout;
    guint input_width = network->dense_inputs;
    for (guint i = 0; i <= layout->depth; i++) {
        json_int_t width =
            i < layout->depth ? json_integer_value(json_array_get(layers, i)) : network->classes;
        if (width < 1 || width > NETWORK_MAX_WIDTH)
            return error_set(error, EX_DATAERR,
                             "shape: layer %u: width %" JSON_INTEGER_FORMAT
                             " is out of range 1..%d",
                             i + 1, width, NETWORK_MAX_WIDTH);
        if (i == 0 && network->sparse_inputs)
            layout->table = network_declare_parameter(network, PARAMETER_TABLE,
                                                      network->sparse_inputs, width, "table");
        if (input_width)
            layout->weights[i] = network_declare_parameter(network, PARAMETER_MATRIX, input_width,
                                                           width, "weights%u", i);
        layout->biases[i] =
            network_declare_parameter(network, PARAMETER_BIAS, 1, width, "bias%u", i);
        input_width = width;
    }
    return true;
}

static Tensor *apply_first_layer(const Network *network, Graph *graph, const NetworkInput *inputs,
                                 guint count)
{
    const Feedforward *layout = network->layout;
    Tensor *sum = nullptr;
    if (layout->table)
        sum = layer_apply_sparse(graph, inputs, count, layout->table, layout->input_dropout);
    if (layout->weights[0]) {
        Tensor *input = layer_create_input(graph, inputs, count, network->dense_inputs);
        Tensor *dense = layer_apply_dense(graph, input, layout->weights[0]);
        sum = sum ? layer_add(graph, sum, dense) : dense;
    }
    return layer_add_bias(graph, sum, layout->biases[0]);
}

static Tensor *compute_logits(const Network *network, Graph *graph, const NetworkInput *inputs,
                              guint count)
{
    const Feedforward *layout = network->layout;
    Tensor *layer = apply_first_layer(network, graph, inputs, count);
    for (guint i = 1; i <= layout->depth; i++) {
        layer = layout->uses_sigmoid ? layer_apply_sigmoid(graph, layer)
                                     : layer_apply_relu(graph, layer);
        layer = layer_apply_dropout(graph, layer, layout->dropout);
        layer = layer_add_bias(graph, layer_apply_dense(graph, layer, layout->weights[i]),
                               layout->biases[i]);
    }
    return layer;
}

/*
 * Applies DeepLIFT's rescale rule: each unit's multiplier is the change in its output divided by
 * the change in its input, between the example and the empty baseline.
 */
static void apply_rescale_rule(float *multipliers, const Tensor *activation)
{
    const float *outputs = activation->values;
    const float *inputs = activation->first->values;
    for (guint i = 0, width = activation->columns; i < width; i++) {
        float input_delta = inputs[i] - inputs[width + i];
        multipliers[i] *=
            fabsf(input_delta) > 1e-6F ? (outputs[i] - outputs[width + i]) / input_delta : 0;
    }
}

float *feedforward_compute_contributions(const Network *network, Graph *graph,
                                         const NetworkInput *input)
{
    const Feedforward *layout = network->layout;
    const Tensor *layer =
        network_predict(network, graph, (NetworkInput[]){*input, {nullptr, 0, nullptr}}, 2);
    float *multipliers = graph_allocate(graph, layer->columns * sizeof(float));
    for (guint i = 0; i < layer->columns; i++)
        multipliers[i] = i ? 1 : -1;
    for (; layer->layer != LAYER_SPARSE; layer = layer->first) {
        if (layer->layer == LAYER_DENSE) {
            float *input_multipliers = graph_allocate(graph, layer->first->columns * sizeof(float));
            blas_multiply(BLAS_SECOND_TRANSPOSED,
                          (BlasShape){1, layer->columns, layer->first->columns}, multipliers,
                          layer->parameter->values, 0, input_multipliers);
            multipliers = input_multipliers;
        } else if (layer->layer != LAYER_BIAS) {
            apply_rescale_rule(multipliers, layer);
        }
    }

    const Parameter *table = layout->table;
    float *contributions = graph_allocate(graph, input->count * sizeof(float));
    for (guint i = 0; i < input->count; i++) {
        size_t row = input->entries[i].index;
        float row_contribution =
            table->values
                ? kernel_compute_dot_product(multipliers, table->values + row * table->columns,
                                             table->columns)
                : parameter_get_scale(table, row) *
                      kernel_compute_quantised_dot_product(
                          multipliers, table->bytes + row * table->columns, table->columns);
        contributions[i] = row_contribution * input->entries[i].value;
    }
    return contributions;
}

const Architecture feedforward_architecture = {"feedforward", declare_parameters, compute_logits};
