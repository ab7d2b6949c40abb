/* Tests the qubit simulator against analytically derived states. */
#include "classifier/nn/qubits.h"
#include "tests/support/tensors.h"

#include <math.h>

constexpr float SQRT_HALF = (float)M_SQRT1_2;
constexpr float PI = (float)G_PI;

static void rotate_qubit(Qubits *qubits, RotationAxis axis, guint qubit, float angle)
{
    QubitRotation rotation;
    qubit_rotation_set_angles(&rotation, &angle, 0, QUBITS_LANES);
    qubits_rotate(qubits, axis, qubit, &rotation, 1);
}

/* `expected` has a real and an imaginary part for each amplitude. */
static void assert_state(const Qubits *qubits, const float *expected)
{
    for (size_t i = 0; i < 1U << qubits->count; i++)
        for (guint lane = 0; lane < QUBITS_LANES; lane++) {
            assert_float_equal(qubits->amplitudes[i].real[lane], expected[2 * i], TOLERANCE);
            assert_float_equal(qubits->amplitudes[i].imaginary[lane], expected[2 * i + 1],
                               TOLERANCE);
        }
}

static void test_rotations_produce_expected_states([[maybe_unused]] void **state)
{
    Qubits qubits;
    qubits_reset(&qubits, 1);
    rotate_qubit(&qubits, AXIS_Y, 0, PI / 3);
    assert_state(&qubits, (float[]){sqrtf(3) / 2, 0, 0.5F, 0});
    rotate_qubit(&qubits, AXIS_Z, 0, PI);
    assert_state(&qubits, (float[]){0, -sqrtf(3) / 2, 0, 0.5F});
    rotate_qubit(&qubits, AXIS_Y, 0, PI);
    assert_state(&qubits, (float[]){0, -0.5F, 0, -sqrtf(3) / 2});
    float expectations[QUBITS_LANES];
    qubits_measure(&qubits, 0, expectations);
    assert_float_equal(expectations[0], -0.5F, TOLERANCE);
}

static void test_cnot_produces_bell_and_ghz_states([[maybe_unused]] void **state)
{
    Qubits qubits;
    qubits_reset(&qubits, 3);
    rotate_qubit(&qubits, AXIS_Y, 0, PI / 2);
    qubits_apply_cnot(&qubits, 1, 2); /* The control qubit is |0>, so the state is unchanged. */
    assert_state(&qubits, (float[16]){[0] = SQRT_HALF, [2 * 1] = SQRT_HALF});
    qubits_apply_cnot(&qubits, 0, 2);
    assert_state(&qubits, (float[16]){[0] = SQRT_HALF, [2 * 5] = SQRT_HALF});
    qubits_apply_cnot(&qubits, 2, 1);
    assert_state(&qubits, (float[16]){[0] = SQRT_HALF, [2 * 7] = SQRT_HALF});
    rotate_qubit(&qubits, AXIS_Z, 1, PI / 2);
    assert_state(&qubits, (float[16]){0.5F, -0.5F, [2 * 7] = 0.5F, 0.5F});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rotations_produce_expected_states),
        cmocka_unit_test(test_cnot_produces_bell_and_ghz_states),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
