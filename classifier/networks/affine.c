/* The affine layer: a weight matrix and a bias vector. */
#include "classifier/networks/affine.h"

Affine affine_declare(Network *network, guint input_count, guint output_count, const char *name)
{
    const Parameter *weights = network_declare_parameter(network, PARAMETER_MATRIX, input_count,
                                                         output_count, "%s.weights", name);
    return (Affine){weights, network_declare_parameter(network, PARAMETER_BIAS, 1, output_count,
                                                       "%s.bias", name)};
}

Tensor *affine_apply(Graph *graph, Tensor *input, Affine affine)
{
    return layer_add_bias(graph, layer_apply_dense(graph, input, affine.weights), affine.bias);
}
