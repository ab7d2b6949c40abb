/* The options common to all training commands, and hyperparameter selection. */
#pragma once

#include "classifier/model/model.h"
#include "trainer/search/search.h"

typedef struct {
    char *output;
    int seed;
    int threads;
    char *optimizer; /* The argument of --tune. */
    int budget;
    double seconds;
    char *checkpoint_path; /* The argument of --resume. */
    GStrv assignments;     /* The arguments of --set. */
    char *tuned_path;      /* Path of a search record to read hyperparameters from. */
    char *record_path;     /* Path to which this search's record is written. */
} TrainingOptions;

/* Sets the defaults and returns option entries that write to `options`. Free them with g_free. */
GOptionEntry *training_options_init(TrainingOptions *options);

/* Validates the parsed `options` before training starts, and sets the number of threads. */
[[nodiscard]] bool training_options_apply(const TrainingOptions *options, GError **error);

/* A network's hyperparameters. */
typedef struct {
    GArray *variables; /* The elements are Variable. --set excludes one from the search. */
    double *values;
    json_t *search; /* The record of the search that selected `values`, or nullptr. */
} Hyperparameters;

/* Sets the default values, then applies --tuned and then --set. */
[[nodiscard]] bool hyperparameters_init(Hyperparameters *hyperparameters, const Variable *variables,
                                        guint count, const TrainingOptions *options,
                                        GError **error);

/*
 * With --tune, searches for the values that minimise `objective`. `metric_name` names the cost
 * metric.
 */
[[nodiscard]] bool hyperparameters_tune(Hyperparameters *hyperparameters,
                                        const TrainingOptions *options, Objective objective,
                                        gpointer data, const char *metric_name, GError **error);

/* Adds the values and the search record to the JSON description `network`, and returns it. */
json_t *hyperparameters_add_to_json(const Hyperparameters *hyperparameters, json_t *network);

void hyperparameters_clear(Hyperparameters *hyperparameters);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Hyperparameters, hyperparameters_clear)

/* Returns the description of a single-network model, whose score is that network's probability. */
json_t *describe_single_network(const char *part, json_t *network);

/* Parses the JSON file at `path`. A syntax error includes the line number. */
[[nodiscard]] json_t *read_json_file(const char *path, GError **error);
