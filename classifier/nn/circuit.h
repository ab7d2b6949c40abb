/* A variational quantum circuit as a layer, simulated exactly. */
#pragma once

#include "classifier/nn/graph.h"
#include "classifier/nn/qubits.h"

/* A rotation gate, or a CNOT gate whose target is qubit (`qubit` + 1) % qubit count. */
typedef struct {
    bool is_cnot;
    guint qubit;
    RotationAxis axis;
    /* If true, `angle_index` is an input column; otherwise it indexes the parameter. */
    bool is_encoding;
    guint angle_index;
} Gate;

/* The state that the circuit layer saves for the backward pass. */
typedef struct {
    guint qubit_count;
    guint gate_count;
    Gate *gates;
    QubitRotation
        *rotations; /* One per gate. Those of encoding gates are set for each batch of rows. */
} Circuit;

/*
 * Runs the circuit on each row. With n qubits, a row holds 2n angles, and qubit q starts as
 * RZ(x[2q + 1]) RY(x[2q]) |0>. Each row of `angles` (depth x 2n) then adds a ring of CNOT gates,
 * and RZ(a[2q]) and RY(a[2q + 1]) on each qubit. The output is each qubit's expectation of Z.
 */
Tensor *layer_apply_circuit(Graph *graph, Tensor *input, const Parameter *angles);

/*
 * Computes in `state` the final states for the rows of `input` from `first_row` on. Returns the
 * number of lanes used.
 */
guint circuit_run(const Circuit *circuit, const Tensor *input, guint first_row, Qubits *state);

/* Applies gate `gate_index` to `state`, or its inverse if `direction` is -1. */
void circuit_apply_gate(const Circuit *circuit, guint gate_index, float direction, Qubits *state);
