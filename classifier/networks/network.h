/* A network: its parameters, and an architecture that composes layers from them. */
#pragma once

#include "classifier/format/model_file.h"
#include "classifier/nn/graph.h"

constexpr int NETWORK_MAX_CLASSES = 32;
constexpr int NETWORK_MAX_WIDTH = 4096;

typedef struct Network Network;

typedef struct {
    const char *name;
    /* Validates network->shape, which may come from a file, and declares the parameters. */
    bool (*declare)(Network *network, GError **error);
    /* Returns the logits: one row per input and one column per class. */
    Tensor *(*forward)(const Network *network, Graph *graph, const NetworkInput *inputs,
                       guint count);
} Architecture;

/*
 * A shape is a JSON object with "architecture", "sparse_inputs", "dense_inputs", "classes" and any
 * architecture-specific keys. Class 0 is the negative (ham or benign) class.
 */
struct Network {
    const Architecture *architecture;
    json_t *shape;
    guint sparse_inputs; /* Exclusive upper bound of Entry.index. */
    guint dense_inputs;
    guint classes;
    GPtrArray *parameters; /* The elements are Parameter pointers. */
    void *layout;          /* Architecture-specific data, freed with g_free. */
    bool is_mapped;        /* The parameters are mapped read-only from a model file. */
};

/*
 * Returns a zero-initialised network for training. Takes ownership of `shape`, which must be valid.
 */
Network *network_new(json_t *shape);

/*
 * Returns a network without architecture or parameters, for a training-only component such as a
 * decoder.
 */
Network *network_new_empty(void);

/* Returns a network that maps the sections "part.*" of `file`, which must outlive it. */
[[nodiscard]] Network *network_load(const ModelFile *file, const char *part, json_t *shape,
                                    GError **error);

/* Returns a trainable copy of `network`, with quantised tables converted to floats. */
Network *network_copy(const Network *network);

/* Adds the parameters to `writer`. Wide tables are quantised to one byte per weight. */
void network_store(const Network *network, const char *part, ModelWriter *writer);

void network_free(Network *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Network, network_free)

/* Adds a zero-initialised parameter. In a mapped network, network_load() sets its values. */
const Parameter *network_declare_parameter(Network *network, ParameterKind kind, guint rows,
                                           guint columns, const char *name_format, ...)
    G_GNUC_PRINTF(5, 6);

/* Runs a forward pass without dropout. The logits are valid until the graph's next pass. */
const Tensor *network_predict(const Network *network, Graph *graph, const NetworkInput *inputs,
                              guint count);

/* Returns the log odds of all other classes against class 0, for row `row` of `logits`. */
double logits_to_log_odds(const Tensor *logits, guint row);

/* Returns the most probable class for row `row` of `logits`. */
guint logits_to_class(const Tensor *logits, guint row);

double probability_from_log_odds(double log_odds);

/* Returns the log odds of any class but the first, for a single `input`. */
static inline float network_predict_log_odds(const Network *network, Graph *graph,
                                             const NetworkInput *input)
{
    return logits_to_log_odds(network_predict(network, graph, input, 1), 0);
}
