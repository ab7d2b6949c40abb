/* Tests the quantum circuit layer against closed forms. */
#include "classifier/nn/circuit.h"
#include "tests/support/tensors.h"
#include "trainer/nn/backward.h"

#include <math.h>

constexpr float PI = (float)G_PI;

/*
 * On two qubits the CNOT ring maps Z0 to Z1, Z1 to Z0 Z1, and X1 to X0. With a final RY(t) on qubit
 * 1, the outputs are cos c and (cos t cos a cos c - sin t sin a cos b) for the input (a, b, c, d).
 */
static void test_circuit_matches_closed_form_in_every_lane([[maybe_unused]] void **state)
{
    constexpr int ROWS = 2 * QUBITS_LANES + 3;
    const float t = 0.7F;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    float rows[ROWS][4], expected[ROWS][2];
    for (guint row = 0; row < ROWS; row++) {
        float *x = rows[row];
        for (guint i = 0; i < 4; i++)
            x[i] = g_rand_double_range(random, -4, 4);
        expected[row][0] = cosf(x[2]);
        expected[row][1] = cosf(t) * cosf(x[0]) * cosf(x[2]) - sinf(t) * sinf(x[0]) * cosf(x[1]);
    }
    g_autoptr(Graph) graph = graph_new();
    const Parameter angles = {.rows = 1, .columns = 4, .values = (float[]){0, 0, 0, t}};
    assert_values(
        layer_apply_circuit(graph, create_constant(graph, ROWS, 4, (float *)rows), &angles),
        (float *)expected, 2 * ROWS);
}

static float sum_expectations(Graph *graph, const float *input, const Parameter *angles)
{
    const Tensor *out =
        layer_apply_circuit(graph, create_constant(graph, 1, angles->columns, input), angles);
    float sum = 0;
    for (guint i = 0; i < out->columns; i++)
        sum += out->values[i];
    return sum;
}

/*
 * By the parameter-shift rule, which quantum hardware uses, the gradient is half the difference of
 * the outputs at angle + pi/2 and angle - pi/2.
 */
static void test_adjoint_gradients_match_parameter_shift_rule([[maybe_unused]] void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (guint qubit_count = 2; qubit_count <= QUBITS_MAX_COUNT; qubit_count += 3) {
        g_autoptr(Network) network = network_new_empty();
        const Parameter *angles =
            network_declare_parameter(network, PARAMETER_MATRIX, 2, 2 * qubit_count, "a");
        float input[2 * QUBITS_MAX_COUNT];
        for (guint i = 0; i < 4 * qubit_count; i++) {
            angles->values[i] = g_rand_double_range(random, -3, 3);
            input[i / 2] = g_rand_double_range(random, -3, 3);
        }
        g_autoptr(Graph) graph = graph_new();
        g_autoptr(Gradients) gradients = gradients_new(network);
        Tensor *out =
            layer_apply_circuit(graph, create_constant(graph, 1, 2 * qubit_count, input), angles);
        for (guint i = 0; i < qubit_count; i++)
            backward_get_gradient(graph, out)[i] = 1;
        backward_run(graph, out, gradients);
        for (guint i = 0; i < 4 * qubit_count; i++) {
            angles->values[i] += PI / 2;
            float output_plus = sum_expectations(graph, input, angles);
            angles->values[i] -= PI;
            float output_minus = sum_expectations(graph, input, angles);
            angles->values[i] += PI / 2;
            assert_float_equal(gradients->by_parameter[0].values[i],
                               (output_plus - output_minus) / 2, TOLERANCE);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_circuit_matches_closed_form_in_every_lane),
        cmocka_unit_test(test_adjoint_gradients_match_parameter_shift_rule),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
