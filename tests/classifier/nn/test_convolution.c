/* Tests the window and pooling layers. */
#include "classifier/nn/convolution.h"
#include "tests/support/tensors.h"

static void test_windows_and_pooling_respect_sequence_bounds([[maybe_unused]] void **state)
{
    g_autoptr(Graph) graph = graph_new();
    const Sequences sequences = {2, (guint[]){0, 2, 3}, nullptr};
    Tensor *steps = create_constant(graph, 3, 1, (float[]){1, 2, 5});
    Tensor *windows = layer_extract_windows(graph, steps, &sequences, 1);
    assert_values(windows, (float[]){0, 1, 2, 1, 2, 0, 0, 5, 0}, 9);
    assert_values(layer_pool_channels(graph, windows), (float[]){1, 2, 1, 2, 5.0F / 3, 5}, 6);
    assert_values(
        layer_broadcast_rows(graph, layer_apply_mean_pooling(graph, steps, &sequences), &sequences),
        (float[]){1.5F, 1.5F, 5}, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_windows_and_pooling_respect_sequence_bounds),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
