/*
 * An exact state-vector simulation of a few qubits. A register holds one independent state per SIMD
 * lane, so that a few vector instructions apply a gate to all of them. Qubit q is bit q of an
 * amplitude's index.
 */
#pragma once

#include <glib.h>

constexpr int QUBITS_MAX_COUNT = 8;
constexpr int QUBITS_LANES = 16;

typedef struct {
    float real[QUBITS_LANES];
    float imaginary[QUBITS_LANES];
} Amplitude;

typedef struct {
    Amplitude amplitudes[1 << QUBITS_MAX_COUNT];
    guint count;
} Qubits;

/* RY(a) = [cos a/2, -sin a/2; sin a/2, cos a/2] and RZ(a) = diag(e^(-ia/2), e^(ia/2)). */
typedef enum {
    AXIS_Y,
    AXIS_Z,
} RotationAxis;

/* A rotation angle for each lane, stored as the cosine and sine of half the angle. */
typedef struct {
    float cosine[QUBITS_LANES];
    float sine[QUBITS_LANES];
} QubitRotation;

/* Reads the angles of the first `lane_count` lanes at intervals of `stride`. Others get 0. */
void qubit_rotation_set_angles(QubitRotation *rotation, const float *angles, size_t stride,
                               guint lane_count);

/* Sets every lane to the state |0...0> of `count` qubits. */
void qubits_reset(Qubits *qubits, guint count);

/* Rotates `qubit` about `axis`. `direction` is 1, or -1 for the inverse rotation. */
void qubits_rotate(Qubits *qubits, RotationAxis axis, guint qubit, const QubitRotation *rotation,
                   float direction);

void qubits_apply_cnot(Qubits *qubits, guint control, guint target);

/* Computes the expectation of Z on `qubit` in each lane: 1 for |0> and -1 for |1>. */
void qubits_measure(const Qubits *qubits, guint qubit, float expectations[QUBITS_LANES]);
