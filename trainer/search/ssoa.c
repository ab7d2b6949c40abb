/* The shuffled shepherd optimizer. Equation numbers are those of the OptSHQCNN paper. */
#include "trainer/search/search.h"
#include "trainer/util/argsort.h"
#include "trainer/util/shuffle.h"

#include <math.h>

constexpr int DEFAULT_SHEEP_COUNT = 20;
constexpr int MAX_HERDS = 4;

/* Weight of the step towards a worse sheep (exploration). It decays to 0. */
constexpr double INITIAL_ALPHA = 0.5;
/* Weight of the step towards a horse (exploitation). */
constexpr double INITIAL_BETA = 2.0;
constexpr double FINAL_BETA = 3.0;

/*
 * Assigns each group of `herd_count` consecutive ranks to the herds at random. Member m of herd h
 * is at index m * herd_count + h of the result.
 */
static guint *assign_herds(const double *costs, guint count, guint herd_count, GRand *random)
{
    g_autofree guint *order = argsort_ascending(costs, count);
    guint *members = g_new0(guint, count);
    for (guint first = 0; first < count; first += herd_count) {
        g_autofree guint *permutation = shuffle_indices(herd_count, random);
        for (guint herd = 0; herd < herd_count; herd++)
            members[first + herd] = order[first + permutation[herd]];
    }
    return members;
}

/*
 * Computes `trials` by equations 19 to 22. The best member of a herd has no horse term, and the
 * worst has no sheep term.
 */
static void compute_trials(Search *search, const double *flock, const guint *members,
                           guint herd_count, guint herd_size, double *trials)
{
    size_t dimensions = search->dimensions;
    GRand *random = search->random;
    double alpha = INITIAL_ALPHA * (1 - search_get_budget_fraction(search));
    double beta = INITIAL_BETA + (FINAL_BETA - INITIAL_BETA) * search_get_budget_fraction(search);
    for (guint index = 0; index < herd_count * herd_size; index++) {
        guint rank = index / herd_count;
        guint better_rank = rank > 0 ? (guint)g_rand_int_range(random, 0, rank) : rank;
        guint worse_rank =
            rank + 1 < herd_size ? (guint)g_rand_int_range(random, rank + 1, herd_size) : rank;
        const double *shepherd = flock + members[index] * dimensions;
        const double *horse =
            flock + members[better_rank * herd_count + index % herd_count] * dimensions;
        const double *sheep =
            flock + members[worse_rank * herd_count + index % herd_count] * dimensions;
        double *trial = trials + members[index] * dimensions;
        for (size_t i = 0; i < dimensions; i++) {
            trial[i] = shepherd[i] + beta * g_rand_double(random) * (horse[i] - shepherd[i]);
            trial[i] += alpha * g_rand_double(random) * (sheep[i] - shepherd[i]);
        }
    }
}

void ssoa_run(Search *search)
{
    guint population_size = search_get_population_size(search, DEFAULT_SHEEP_COUNT);
    guint herd_count = MIN((guint)sqrt(population_size), MAX_HERDS);
    guint count = population_size / herd_count * herd_count;
    g_autofree double *flock = search_create_initial_points(search, count);
    g_autofree double *costs = g_new(double, count);
    g_autofree double *trials = g_new(double, (size_t)count * search->dimensions);
    search_evaluate_points(search, flock, count, costs);
    while (!search_is_finished(search)) {
        g_autofree guint *members = assign_herds(costs, count, herd_count, search->random);
        compute_trials(search, flock, members, herd_count, count / herd_count, trials);
        search_select_greedily(search, flock, costs, trials, count);
    }
}
