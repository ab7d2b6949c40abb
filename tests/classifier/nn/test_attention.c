/* Tests the attention layer against analytically derived values. */
#include "classifier/nn/attention.h"
#include "tests/support/tensors.h"

#include <math.h>

static void test_attention_weights_values_by_softmax_per_sequence([[maybe_unused]] void **state)
{
    constexpr int KEY = ATTENTION_HEAD_WIDTH;
    constexpr int VALUE = 2 * KEY;
    /* The first query's scores are 0 and log 3, and the second query's scores are equal. */
    const float steps[3][3 * KEY] = {
        {[0] = logf(3) * sqrtf(KEY), [VALUE] = 4}, {[KEY] = 1, [VALUE] = 8}, {[VALUE] = 100}};
    g_autoptr(Graph) graph = graph_new();
    const Sequences sequences = {2, (guint[]){0, 2, 3}, nullptr};
    assert_values(layer_apply_attention(graph, create_constant(graph, 3, 3 * KEY, (float *)steps),
                                        &sequences),
                  (float[3 * KEY]){7, [KEY] = 6, [VALUE] = 100}, 3 * KEY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_attention_weights_values_by_softmax_per_sequence),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
