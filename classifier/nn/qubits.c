/* An exact state-vector simulation of a few qubits. */
#include "classifier/nn/qubits.h"

#include "classifier/nn/kernel.h"

#include <math.h>
#include <string.h>

void qubit_rotation_set_angles(QubitRotation *rotation, const float *angles, size_t stride,
                               guint lane_count)
{
    for (guint lane = 0; lane < QUBITS_LANES; lane++)
        sincosf(lane < lane_count ? angles[lane * stride] / 2 : 0, &rotation->sine[lane],
                &rotation->cosine[lane]);
}

void qubits_reset(Qubits *qubits, guint count)
{
    qubits->count = count;
    memset(qubits->amplitudes, 0, sizeof(Amplitude) << count);
    for (guint lane = 0; lane < QUBITS_LANES; lane++)
        qubits->amplitudes[0].real[lane] = 1;
}

/* Rotates the points (x, y) anticlockwise. RY and RZ each consist of two such rotations. */
static inline void rotate_plane(float *restrict x, float *restrict y, const QubitRotation *rotation,
                                float direction)
{
#pragma omp simd
    for (guint lane = 0; lane < QUBITS_LANES; lane++) {
        float sine = direction * rotation->sine[lane];
        float rotated_x = rotation->cosine[lane] * x[lane] - sine * y[lane];
        y[lane] = sine * x[lane] + rotation->cosine[lane] * y[lane];
        x[lane] = rotated_x;
    }
}

VECTORISED void qubits_rotate(Qubits *qubits, RotationAxis axis, guint qubit,
                              const QubitRotation *rotation, float direction)
{
    guint bit = 1U << qubit;
    for (guint basis_index = bit; basis_index < 1U << qubits->count;
         basis_index = (basis_index + 1) | bit) {
        Amplitude *zero = &qubits->amplitudes[basis_index ^ bit];
        Amplitude *one = &qubits->amplitudes[basis_index];
        if (axis == AXIS_Y) {
            rotate_plane(zero->real, one->real, rotation, direction);
            rotate_plane(zero->imaginary, one->imaginary, rotation, direction);
        } else {
            rotate_plane(zero->real, zero->imaginary, rotation, -direction);
            rotate_plane(one->real, one->imaginary, rotation, direction);
        }
    }
}

VECTORISED void qubits_apply_cnot(Qubits *qubits, guint control, guint target)
{
    guint mask = 1U << control | 1U << target;
    for (guint basis_index = mask; basis_index < 1U << qubits->count;
         basis_index = (basis_index + 1) | mask) {
        Amplitude *flipped = &qubits->amplitudes[basis_index ^ 1U << target];
        Amplitude temporary = *flipped;
        *flipped = qubits->amplitudes[basis_index];
        qubits->amplitudes[basis_index] = temporary;
    }
}

VECTORISED void qubits_measure(const Qubits *qubits, guint qubit, float expectations[QUBITS_LANES])
{
    memset(expectations, 0, QUBITS_LANES * sizeof(float));
    for (guint basis_index = 0; basis_index < 1U << qubits->count; basis_index++) {
        const Amplitude *amplitude = &qubits->amplitudes[basis_index];
        float sign = basis_index >> qubit & 1 ? -1 : 1;
#pragma omp simd
        for (guint lane = 0; lane < QUBITS_LANES; lane++)
            expectations[lane] += sign * (amplitude->real[lane] * amplitude->real[lane] +
                                          amplitude->imaginary[lane] * amplitude->imaginary[lane]);
    }
}
