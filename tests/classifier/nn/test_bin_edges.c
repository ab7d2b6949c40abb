/* Tests the encoding of values by their bin edges. */
#include "classifier/nn/bin_edges.h"
#include "tests/support/tensors.h"

#include <math.h>

static void test_bin_edges_interpolate_values_and_encode_missing([[maybe_unused]] void **state)
{
    static const struct {
        float value;
        guint index;
        float weight;
    } cases[] = {{NAN, 2, 1}, {-9, 3, 1}, {0, 3, 1}, {1, 3, 0.75F}, {4, 4, 1}, {INFINITY, 5, 1}};
    json_auto_t *columns = json_loads("[[7], [], [0, 4, 10]]", 0, nullptr);
    BinEdges bin_edges[3];
    assert_int_equal(bin_edges_read(columns, 3, bin_edges, nullptr), 2);
    g_autoptr(Graph) graph = graph_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const NetworkInput row = {.dense = (float[]){7, 0, cases[i].value}};
        NetworkInput step = bin_edges_encode_rows(bin_edges, 2, graph, &row, 1, 0)->steps[1];
        assert_int_equal(step.count, cases[i].weight < 1 ? 2 : 1);
        assert_int_equal(step.entries[0].index, cases[i].index);
        assert_float_equal(step.entries[0].value, cases[i].weight, TOLERANCE);
    }
}

/* Returns the number of 1,000 equal values that are encoded as missing at a dropout of 0.25. */
static guint count_dropped_values(GRand *random)
{
    json_auto_t *columns = json_loads("[[0, 4]]", 0, nullptr);
    BinEdges bin_edges;
    assert_int_equal(bin_edges_read(columns, 1, &bin_edges, nullptr), 1);
    g_autoptr(Graph) graph = graph_new();
    graph_begin_pass(graph, random);
    const NetworkInput row = {.dense = (float[]){4}};
    guint dropped_count = 0;
    for (guint i = 0; i < 1000; i++)
        dropped_count +=
            bin_edges_encode_rows(&bin_edges, 1, graph, &row, 1, 0.25F)->steps->entries->index == 0;
    return dropped_count;
}

static void test_bin_edges_drop_values_only_in_training([[maybe_unused]] void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    assert_in_range(count_dropped_values(random), 210, 290);
    assert_int_equal(count_dropped_values(nullptr), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_bin_edges_interpolate_values_and_encode_missing),
        cmocka_unit_test(test_bin_edges_drop_values_only_in_training),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
