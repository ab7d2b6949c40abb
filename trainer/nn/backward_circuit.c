/*
 * The exact gradient of the circuit, by the adjoint method. The loss has the same gradient as the
 * expectation of H = sum of (gradient of output q) Z_q. With |b> = H |state>, and the inverse gates
 * applied to both, the gradient for a rotation about the Pauli matrix P is Im <b| P |state>.
 */
#include "classifier/nn/circuit.h"
#include "classifier/nn/kernel.h"
#include "trainer/nn/backward_hybrid.h"

#include <string.h>

VECTORISED static void apply_observable(const Qubits *state, const Tensor *out, guint first_row,
                                        guint lane_count, Qubits *adjoint)
{
    float output_gradients[QUBITS_MAX_COUNT][QUBITS_LANES] = {{0}};
    for (size_t lane = 0; lane < lane_count; lane++)
        for (guint qubit = 0; qubit < state->count; qubit++)
            output_gradients[qubit][lane] =
                out->gradient[(first_row + lane) * out->columns + qubit];
    adjoint->count = state->count;
    for (guint basis_index = 0; basis_index < 1U << state->count; basis_index++) {
        float eigenvalues[QUBITS_LANES] = {0};
        for (guint qubit = 0; qubit < state->count; qubit++) {
            float sign = basis_index >> qubit & 1 ? -1 : 1;
#pragma omp simd
            for (guint lane = 0; lane < QUBITS_LANES; lane++)
                eigenvalues[lane] += sign * output_gradients[qubit][lane];
        }
        const Amplitude *source = &state->amplitudes[basis_index];
        Amplitude *target = &adjoint->amplitudes[basis_index];
#pragma omp simd
        for (guint lane = 0; lane < QUBITS_LANES; lane++) {
            target->real[lane] = eigenvalues[lane] * source->real[lane];
            target->imaginary[lane] = eigenvalues[lane] * source->imaginary[lane];
        }
    }
}

VECTORISED static void compute_angle_gradients(const Qubits *adjoint, const Gate *gate,
                                               const Qubits *state, float *restrict lane_gradients)
{
    guint bit = 1U << gate->qubit;
    memset(lane_gradients, 0, QUBITS_LANES * sizeof(float));
    for (guint basis_index = 0; basis_index < 1U << state->count; basis_index++) {
        const Amplitude *left = &adjoint->amplitudes[basis_index];
        const Amplitude *right =
            &state->amplitudes[gate->axis == AXIS_Y ? basis_index ^ bit : basis_index];
        float sign = basis_index & bit ? -1 : 1;
        /* This amplitude of P |state> is `right` * sign for Z, and `right` * -i * sign for Y. */
        const float *real = gate->axis == AXIS_Y ? right->imaginary : right->real;
        const float *imaginary = gate->axis == AXIS_Y ? right->real : right->imaginary;
        float imaginary_sign = gate->axis == AXIS_Y ? -sign : sign;
#pragma omp simd
        for (guint lane = 0; lane < QUBITS_LANES; lane++)
            lane_gradients[lane] += imaginary_sign * left->real[lane] * imaginary[lane] -
                                    sign * left->imaginary[lane] * real[lane];
    }
}

void backpropagate_circuit(Graph *graph, const Tensor *out, Gradients *gradients)
{
    const Circuit *circuit = out->saved;
    size_t columns = out->first->columns;
    float *input_gradient = backward_get_gradient(graph, out->first);
    float *angle_gradient = gradients_get_dense(gradients, out->parameter);
    Qubits *state = graph_allocate(graph, sizeof *state);
    Qubits *adjoint = graph_allocate(graph, sizeof *adjoint);
    for (guint first_row = 0; first_row < out->rows; first_row += QUBITS_LANES) {
        guint lane_count = circuit_run(circuit, out->first, first_row, state);
        apply_observable(state, out, first_row, lane_count, adjoint);
        for (guint i = circuit->gate_count; i-- > 0;) {
            const Gate *gate = &circuit->gates[i];
            if (!gate->is_cnot) {
                float lane_gradients[QUBITS_LANES];
                compute_angle_gradients(adjoint, gate, state, lane_gradients);
                float *sum =
                    (gate->is_encoding ? input_gradient + first_row * columns : angle_gradient) +
                    gate->angle_index;
                for (guint lane = 0; lane < lane_count; lane++)
                    sum[gate->is_encoding ? lane * columns : 0] += lane_gradients[lane];
            }
            circuit_apply_gate(circuit, i, -1, state);
            circuit_apply_gate(circuit, i, -1, adjoint);
        }
    }
}
