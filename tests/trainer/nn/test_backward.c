/* The finite-difference gradient check. Every layer type must occur in one of its cases. */
#include "classifier/networks/component_network.h"
#include "classifier/networks/feedforward.h"
#include "classifier/networks/recurrent.h"
#include "classifier/networks/shqcnn.h"
#include "tests/support/assertions.h"
#include "trainer/nn/backward.h"

#include <math.h>

constexpr int EXAMPLE_COUNT = 4;
constexpr int SPARSE_INPUTS = 12;
constexpr int DENSE_INPUTS = 5;
constexpr int CLASS_COUNT = 3;
constexpr int MAX_ENTRIES = 32;
constexpr int DROPOUT_SEED = 7;

constexpr float MAX_DELTA = 0.004F;
constexpr float MIN_DELTA = 0.0002F;

static json_t *create_relu_shape(void)
{
    return feedforward_shape_to_json(&(FeedforwardShape){.sparse_inputs = SPARSE_INPUTS,
                                                         .dense_inputs = DENSE_INPUTS,
                                                         .hidden = {6, 4},
                                                         .classes = CLASS_COUNT,
                                                         .input_dropout = 0.2,
                                                         .dropout = 0.2});
}

static json_t *create_sigmoid_shape(void)
{
    return feedforward_shape_to_json(&(FeedforwardShape){.sparse_inputs = SPARSE_INPUTS,
                                                         .hidden = {5},
                                                         .classes = CLASS_COUNT,
                                                         .uses_sigmoid = true});
}

static json_t *create_component_shape(void)
{
    return component_network_shape_to_json(&(ComponentNetworkShape){
        SPARSE_INPUTS, DENSE_INPUTS, .field_count = 2, .embedding = 3, .width = 4,
        .classes = CLASS_COUNT, .input_dropout = 0.2, .max_path_credit = 0.1});
}

static json_t *create_gru_shape(void)
{
    return recurrent_shape_to_json(&(RecurrentShape){
        .sparse_inputs = SPARSE_INPUTS, .embedding = 4, .units = 3, .classes = CLASS_COUNT});
}

static json_t *create_bilstm_shape(void)
{
    return recurrent_shape_to_json(&(RecurrentShape){.sparse_inputs = SPARSE_INPUTS,
                                                     .embedding = 4,
                                                     .encoder = {3},
                                                     .is_bilstm = true,
                                                     .units = 3,
                                                     .classes = CLASS_COUNT,
                                                     .dropout = 0.2});
}

static json_t *create_hybrid_shape(int sparse_inputs, json_t *bin_edges)
{
    return shqcnn_shape_to_json(&(ShqcnnShape){.sparse_inputs = sparse_inputs,
                                               .bin_edges = bin_edges,
                                               .dense_inputs = DENSE_INPUTS,
                                               .classes = CLASS_COUNT,
                                               .width = bin_edges ? 8 : 16,
                                               .encoder_layers = 1,
                                               .cbam = true,
                                               .circuit = !bin_edges,
                                               .qubits = 3,
                                               .circuit_depth = 2,
                                               .patches = 5,
                                               .filters = 2,
                                               .kernel = 3,
                                               .hidden = 8,
                                               .input_dropout = bin_edges ? 0.2 : 0,
                                               .flatten = bin_edges != nullptr});
}

static json_t *create_word_circuit_shape(void)
{
    return create_hybrid_shape(SPARSE_INPUTS, nullptr);
}

static json_t *create_classical_table_shape(void)
{
    json_auto_t *bin_edges = json_loads("[[-1, 0, 1], [], [0], [-0.5, 0.5], [-1, 1]]", 0, nullptr);
    return create_hybrid_shape(0, bin_edges);
}

/* Each case returns the shape of a small network, within SPARSE_INPUTS and DENSE_INPUTS. */
// clang-format off
static const struct {
    const char *name;
    json_t *(*create_shape)(void);
} cases[] = {
    {"relu", create_relu_shape},
    {"sigmoid", create_sigmoid_shape},
    {"components", create_component_shape},
    {"gru", create_gru_shape},
    {"bilstm", create_bilstm_shape},
    {"circuit on words", create_word_circuit_shape},
    {"classical on columns", create_classical_table_shape},
};
// clang-format on

/* A batch of dense vectors and of sequences of unequal lengths, with two entries per step. */
typedef struct {
    Entry entries[EXAMPLE_COUNT][MAX_ENTRIES];
    float dense[EXAMPLE_COUNT][DENSE_INPUTS];
    NetworkInput inputs[EXAMPLE_COUNT];
} Batch;

static void generate_batch(Batch *batch, const Network *network, GRand *random)
{
    static const guint step_counts[EXAMPLE_COUNT] = {3, 5, 1, 3};
    for (guint i = 0; i < EXAMPLE_COUNT; i++) {
        guint count = network->sparse_inputs ? 3 * step_counts[i] : 0;
        for (guint index = 0; index < count; index++)
            batch->entries[i][index] =
                index % 3 == 2 ? STEP_END
                               : (Entry){g_rand_int_range(random, 0, network->sparse_inputs),
                                         g_rand_double_range(random, 0.5, 1)};
        for (guint index = 0; index < DENSE_INPUTS; index++)
            batch->dense[i][index] = g_rand_double_range(random, -1, 1);
        batch->inputs[i] = (NetworkInput){batch->entries[i], count, batch->dense[i]};
    }
}

/* Returns the sum of both loss functions. Every call uses the same dropout masks. */
static double compute_loss(const Network *network, Graph *graph, const Batch *batch, Tensor **last)
{
    static const float targets[EXAMPLE_COUNT * NETWORK_MAX_CLASSES] = {1, -1, 0.5F};
    g_autoptr(GRand) random = g_rand_new_with_seed(DROPOUT_SEED);
    graph_begin_pass(graph, random);
    *last = network->architecture->forward(network, graph, batch->inputs, EXAMPLE_COUNT);
    double loss = backward_compute_squared_error(graph, *last, targets, 0.5F);
    for (guint i = 0; i < EXAMPLE_COUNT; i++)
        loss += backward_compute_cross_entropy(graph, *last, i, i % network->classes, 1 + i);
    return loss;
}

static double compute_perturbed_loss(const Network *network, Graph *graph, const Batch *batch,
                                     float *value, float delta)
{
    Tensor *last;
    float original = *value;
    *value += delta;
    double loss = compute_loss(network, graph, batch, &last);
    *value = original;
    return loss;
}

/*
 * Accepts a one-sided difference too, because `delta` may cross a non-differentiable point of ReLU
 * or max pooling.
 */
static bool matches_finite_difference(double analytic_gradient, double loss_minus, double loss,
                                      double loss_plus, float delta)
{
    double tolerance = 0.002 + 0.01 * fabs(analytic_gradient);
    double backward_difference = (loss - loss_minus) / delta;
    double forward_difference = (loss_plus - loss) / delta;
    return fabs((backward_difference + forward_difference) / 2 - analytic_gradient) < tolerance ||
           fabs(backward_difference - analytic_gradient) < tolerance ||
           fabs(forward_difference - analytic_gradient) < tolerance;
}

static void check_parameter(const char *name, const Network *network, const Batch *batch,
                            const Parameter *parameter, const Gradient *gradient)
{
    g_autoptr(Graph) graph = graph_new();
    double loss = compute_perturbed_loss(network, graph, batch, parameter->values, 0);
    for (guint index = 0; index < parameter->rows * parameter->columns; index++) {
        const float *row = gradient_find_row(gradient, index / parameter->columns);
        double analytic_gradient = row ? row[index % parameter->columns] : 0;
        /* A smaller delta crosses fewer non-differentiable points, but has more rounding error. */
        float delta = MAX_DELTA;
        while (true) {
            double loss_minus =
                compute_perturbed_loss(network, graph, batch, &parameter->values[index], -delta);
            double loss_plus =
                compute_perturbed_loss(network, graph, batch, &parameter->values[index], delta);
            if (matches_finite_difference(analytic_gradient, loss_minus, loss, loss_plus, delta))
                break;
            if (delta / 2 < MIN_DELTA)
                fail_msg("%s: %s[%u]: analytic gradient %g, finite difference %g", name,
                         parameter->name, index, analytic_gradient,
                         (loss_plus - loss_minus) / (2 * delta));
            delta /= 2;
        }
    }
}

static bool has_gradient(const Tensor *tensor)
{
    for (size_t i = 0; tensor->gradient && i < tensor_get_size(tensor); i++)
        if (fabsf(tensor->gradient[i]) > 0.01F)
            return true;
    return false;
}

static void check_case(const char *name, json_t *shape, bool *covered)
{
    g_autoptr(Network) network = network_new(shape);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (guint i = 0; i < network->parameters->len; i++) {
        const Parameter *parameter = network->parameters->pdata[i];
        /* Large weighted sums would give the loss too much curvature for finite differences. */
        double range = parameter->kind == PARAMETER_MATRIX ? MIN(12.0 / parameter->rows, 1) : 1;
        for (guint index = 0; index < parameter->rows * parameter->columns; index++)
            parameter->values[index] = g_rand_double_range(random, -range, range);
    }
    Batch batch;
    generate_batch(&batch, network, random);

    g_autoptr(Graph) graph = graph_new();
    g_autoptr(Gradients) gradients = gradients_new(network);
    Tensor *last;
    compute_loss(network, graph, &batch, &last);
    backward_run(graph, last, gradients);
    for (const Tensor *tensor = last; tensor; tensor = tensor->previous)
        covered[tensor->layer] |= has_gradient(tensor);
    for (guint i = 0; i < network->parameters->len; i++)
        check_parameter(name, network, &batch, network->parameters->pdata[i],
                        &gradients->by_parameter[i]);
}

static void test_layer_gradients_match_finite_differences([[maybe_unused]] void **state)
{
    bool covered[LAYER_COUNT] = {[LAYER_CONSTANT] = true};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        check_case(cases[i].name, cases[i].create_shape(), covered);
    for (Layer layer = 0; layer < LAYER_COUNT; layer++)
        if (!covered[layer])
            fail_msg("no case propagates a gradient through layer %d of classifier/nn/graph.h",
                     layer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_layer_gradients_match_finite_differences),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
