/* Tests the validation of the hybrid network's shape. */
#include "classifier/networks/shqcnn.h"
#include "tests/support/assertions.h"

#include <string.h>

static void test_network_load_rejects_invalid_shape([[maybe_unused]] void **state)
{
    static const char *const cases[][3] = {
        {"qubits", "9", "qubits"},           {"qubits", "1", "qubits"},
        {"width", "12", "multiple"},         {"kernel", "4", "odd"},
        {"patches", "\"8\"", "patches"},     {"knots", "[[2, 1]]", "ascending"},
        {"knots", "[[1e300]]", "ascending"}, {"knots", "null", "no column"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        json_auto_t *bin_edges = json_loads("[[0, 1]]", 0, nullptr);
        json_auto_t *shape = shqcnn_shape_to_json(
            &(ShqcnnShape){0, bin_edges, 1, 2, 8, 0, true, true, 4, 2, 8, 16, 3, 8, 0, 0, true});
        json_object_set_new(shape, cases[i][0], json_loads(cases[i][1], JSON_DECODE_ANY, nullptr));
        g_autoptr(GError) error = nullptr;
        assert_null(network_load(nullptr, "url", shape, &error));
        assert_non_null(strstr(error->message, cases[i][2]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_network_load_rejects_invalid_shape),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
