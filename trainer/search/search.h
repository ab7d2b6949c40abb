/* The interface of all optimizers: bounded variables, an objective, a budget and a seed. */
#pragma once

#include "trainer/util/progress.h"

#include <jansson.h>

typedef enum {
    VARIABLE_LINEAR,
    VARIABLE_LOGARITHMIC,
    VARIABLE_INTEGER, /* With bounds 0 and 1, this is a binary variable. */
    VARIABLE_LOGARITHMIC_INTEGER,
    VARIABLE_FIXED_INTEGER, /* An integer that is excluded from the search. */
    VARIABLE_FIXED,         /* A real number that is excluded from the search. */
} VariableKind;

typedef struct {
    const char *name;
    VariableKind kind;
    double low;
    double high;
    double initial; /* The default value, which a search evaluates first. */
} Variable;

bool variable_is_integer(const Variable *variable);

/*
 * Returns the cost to minimise for `values`, one per variable. It is called from several threads.
 */
typedef double (*Objective)(const double *values, gpointer data);

typedef struct {
    const char *name; /* Identifies the search in a checkpoint file. */
    const Variable *variables;
    guint dimensions;
    Objective objective;
    gpointer data;
    guint budget;   /* Maximum number of evaluations, or 0 for no limit. */
    double seconds; /* No evaluation starts after this time; 0 for no limit. */
    guint32 seed;
    Progress *progress; /* The search advances it by 1 in total. */
} SearchProblem;

/*
 * The state of a search. Optimizers work in the unit cube: a point is `dimensions` numbers in 0..1.
 */
typedef struct {
    const SearchProblem *problem;
    guint dimensions;
    GRand *random;
    struct Checkpoint *checkpoint; /* The checkpoint file, or `nullptr`. */
    double elapsed;                /* Elapsed seconds, including those before an interruption. */
    GArray *values;                /* The values of all evaluated points, concatenated. */
    GArray *costs;
    guint best_index; /* Index of the evaluation with the lowest cost. */
} Search;

typedef struct {
    const char *name;
    void (*run)(Search *search); /* Runs until search_is_finished() is true. */
} Optimizer;

/* The table of optimizers, terminated by an entry whose name is nullptr. */
extern const Optimizer optimizers[];

/* Returns the optimizer called `name`, or nullptr with an error that lists the valid names. */
[[nodiscard]] const Optimizer *optimizer_find(const char *name, GError **error);

/*
 * Runs a search to completion. With an evaluation budget, the same seed gives the same result on
 * any number of cores. Unless `path` is nullptr, each evaluation is appended to the checkpoint file
 * at `path`, and evaluations that it already contains are reused. Only checkpoint errors cause
 * failure.
 */
[[nodiscard]] Search *search_run(const Optimizer *optimizer, const SearchProblem *problem,
                                 const char *path, GError **error);

void search_free(Search *search);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Search, search_free)

const double *search_get_best_values(const Search *search);
double search_get_best_cost(const Search *search);

/* Returns the JSON record of a finished search. `metric_name` names the cost metric. */
json_t *search_to_json(const Search *search, const Optimizer *optimizer, const char *metric_name);

/* Prints a one-line summary of a finished search to standard output. */
void search_print_summary(const Search *search, const Optimizer *optimizer,
                          const char *metric_name);

/* Returns `values` as a JSON object keyed by variable name. */
json_t *variables_to_json(const Variable *variables, guint count, const double *values);

/* The optimizer implementations use the following functions. */

bool search_is_finished(const Search *search);

/* Returns the fraction of the evaluation or time budget that is used, from 0 to 1. */
double search_get_budget_fraction(const Search *search);

/*
 * Returns a population size, at most `default_size`, for which the budget covers several
 * generations.
 */
guint search_get_population_size(const Search *search, guint default_size);

/* Returns `count` points: the default values first, then random points. */
double *search_create_initial_points(Search *search, guint count);

/*
 * Clamps `points` to the unit cube and evaluates them in parallel. Points beyond the budget get an
 * infinite cost.
 */
void search_evaluate_points(Search *search, double *points, guint count, double *costs);

/* Evaluates `trials`, and replaces each point by its trial unless the trial's cost is higher. */
void search_select_greedily(Search *search, double *points, double *costs, double *trials,
                            guint count);

double search_compute_distance(const Search *search, const double *point, const double *other);

/* Each optimizer is implemented in the source file of its name. */
void afsa_run(Search *search);
void bbo_run(Search *search);
void ffgwo_run(Search *search);
void poa_run(Search *search);
void rkoa_run(Search *search);
void ssoa_run(Search *search);
