/* A variational quantum circuit as a layer, simulated exactly. */
#include "classifier/nn/circuit.h"

static void add_gate(Circuit *circuit, Gate gate, const Parameter *angles)
{
    if (!gate.is_cnot && !gate.is_encoding)
        qubit_rotation_set_angles(&circuit->rotations[circuit->gate_count],
                                  angles->values + gate.angle_index, 0, QUBITS_LANES);
    circuit->gates[circuit->gate_count++] = gate;
}

static const Circuit *build_circuit(Graph *graph, const Parameter *angles)
{
    guint qubit_count = angles->columns / 2;
    size_t gate_count = (2 + 3 * angles->rows) * qubit_count;
    Circuit *circuit = graph_allocate(graph, sizeof *circuit);
    *circuit = (Circuit){qubit_count, 0, graph_allocate(graph, gate_count * sizeof(Gate)),
                         graph_allocate(graph, gate_count * sizeof(QubitRotation))};
    for (guint i = 0; i < 2 * qubit_count; i++)
        add_gate(circuit,
                 (Gate){.qubit = i / 2,
                        .axis = i % 2 ? AXIS_Z : AXIS_Y,
                        .is_encoding = true,
                        .angle_index = i},
                 angles);
    for (guint first_angle = 0; first_angle < angles->rows * angles->columns;
         first_angle += angles->columns) {
        for (guint qubit = 0; qubit < qubit_count; qubit++)
            add_gate(circuit, (Gate){.is_cnot = true, .qubit = qubit}, angles);
        /* RZ precedes RY, because an RZ directly before the measurement has no effect. */
        for (guint i = 0; i < 2 * qubit_count; i++)
            add_gate(circuit,
                     (Gate){.qubit = i / 2,
                            .axis = i % 2 ? AXIS_Y : AXIS_Z,
                            .angle_index = first_angle + i},
                     angles);
    }
    return circuit;
}

void circuit_apply_gate(const Circuit *circuit, guint gate_index, float direction, Qubits *state)
{
    const Gate *gate = &circuit->gates[gate_index];
    if (gate->is_cnot)
        qubits_apply_cnot(state, gate->qubit, (gate->qubit + 1) % circuit->qubit_count);
    else
        qubits_rotate(state, gate->axis, gate->qubit, &circuit->rotations[gate_index], direction);
}

guint circuit_run(const Circuit *circuit, const Tensor *input, guint first_row, Qubits *state)
{
    guint lane_count = MIN(QUBITS_LANES, input->rows - first_row);
    const float *row = input->values + (size_t)first_row * input->columns;
    qubits_reset(state, circuit->qubit_count);
    for (guint i = 0; i < circuit->gate_count; i++) {
        if (circuit->gates[i].is_encoding)
            qubit_rotation_set_angles(&circuit->rotations[i], row + circuit->gates[i].angle_index,
                                      input->columns, lane_count);
        circuit_apply_gate(circuit, i, 1, state);
    }
    return lane_count;
}

Tensor *layer_apply_circuit(Graph *graph, Tensor *input, const Parameter *angles)
{
    const Circuit *circuit = build_circuit(graph, angles);
    Tensor *out = graph_record_tensor(graph, (Tensor){.rows = input->rows,
                                                      .columns = circuit->qubit_count,
                                                      .layer = LAYER_CIRCUIT,
                                                      .first = input,
                                                      .parameter = angles,
                                                      .saved = circuit});
    Qubits *state = graph_allocate(graph, sizeof *state);
    for (guint first_row = 0; first_row < input->rows; first_row += QUBITS_LANES) {
        guint lane_count = circuit_run(circuit, input, first_row, state);
        for (guint qubit = 0; qubit < circuit->qubit_count; qubit++) {
            float expectations[QUBITS_LANES];
            qubits_measure(state, qubit, expectations);
            for (size_t lane = 0; lane < lane_count; lane++)
                out->values[(first_row + lane) * out->columns + qubit] = expectations[lane];
        }
    }
    return out;
}
