/* Creates and compares tensors in the tests of layers. */
#include "tests/support/tensors.h"

void assert_values(const Tensor *tensor, const float *expected, size_t count)
{
    assert_int_equal(tensor_get_size(tensor), count);
    for (size_t i = 0; i < count; i++)
        assert_float_equal(tensor->values[i], expected[i], TOLERANCE);
}

Tensor *create_constant(Graph *graph, guint rows, guint columns, const float *values)
{
    Tensor *tensor = layer_create_constant(graph, rows, columns);
    memcpy(tensor->values, values, tensor_get_size(tensor) * sizeof *values);
    return tensor;
}
