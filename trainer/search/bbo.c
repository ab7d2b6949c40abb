/* Biogeography-based optimisation (Simon, 2008): migration, species-count mutation, elitism. */
#include "trainer/search/search.h"
#include "trainer/util/argsort.h"

#include <math.h>
#include <string.h>

constexpr int DEFAULT_HABITAT_COUNT = 50;
constexpr int ELITE_COUNT = 2;

constexpr double MAX_MUTATION_RATE = 0.15; /* The m_max of equation 6. */

/*
 * Habitats are sorted by ascending cost. Of n habitats, the one of rank r has S = n - r species out
 * of at most n + 1, so its emigration rate is mu = S / (n + 1) and its immigration rate is lambda =
 * 1 - mu.
 */
static double compute_emigration_rate(guint rank, guint count)
{
    return (double)(count - rank) / (count + 1);
}

/*
 * Equation 6: m = m_max (1 - P_s / P_max). Under linear rates, the steady-state probability of S
 * species is proportional to the binomial coefficient (n + 1 choose S).
 */
static double compute_mutation_rate(guint rank, guint count)
{
    double max_species = count + 1;
    double species = count - rank;
    double middle = floor(max_species / 2);
    double likelihood = exp(lgamma(middle + 1) + lgamma(max_species - middle + 1) -
                            lgamma(species + 1) - lgamma(max_species - species + 1));
    return MAX_MUTATION_RATE * (1 - likelihood);
}

/* Returns a rank by roulette-wheel selection on the emigration rates, which sum to `count` / 2. */
static guint select_source_habitat(guint count, GRand *random)
{
    double remaining_weight = g_rand_double(random) * count / 2;
    guint rank = 0;
    while (rank + 1 < count && (remaining_weight -= compute_emigration_rate(rank, count)) > 0)
        rank++;
    return rank;
}

static bool contains_point(const double *point, const double *points, guint count,
                           size_t dimensions)
{
    for (guint i = 0; i < count; i++)
        if (memcmp(point, points + i * dimensions, dimensions * sizeof *point) == 0)
            return true;
    return false;
}

/*
 * Writes the offspring after their parents. `habitats` must have capacity for 2 * `count` points.
 */
static void generate_offspring(Search *search, double *habitats, guint count)
{
    size_t dimensions = search->dimensions;
    GRand *random = search->random;
    for (guint rank = 0; rank < count; rank++) {
        double *child = habitats + (count + rank) * dimensions;
        double mutation_rate = compute_mutation_rate(rank, count);
        for (size_t i = 0; i < dimensions; i++) {
            bool immigrates = g_rand_double(random) > compute_emigration_rate(rank, count);
            child[i] =
                habitats[(immigrates ? select_source_habitat(count, random) : rank) * dimensions +
                         i];
            if (g_rand_double(random) < mutation_rate)
                child[i] = g_rand_double(random);
        }
        /* As in Simon's program, one variable of a duplicate is resampled to save an evaluation. */
        if (contains_point(child, habitats, count + rank, dimensions))
            child[g_rand_int_range(random, 0, dimensions)] = g_rand_double(random);
    }
}

/* Moves the best `count` of `candidate_count` habitats to the front, sorted by ascending cost. */
static void select_best_habitats(double *habitats, double *costs, guint candidate_count,
                                 guint count, size_t dimensions)
{
    size_t row_size = dimensions * sizeof *habitats;
    g_autofree guint *order = argsort_ascending(costs, candidate_count);
    g_autofree double *old_habitats = g_memdup2(habitats, candidate_count * row_size);
    g_autofree double *old_costs = g_memdup2(costs, candidate_count * sizeof *costs);
    for (guint rank = 0; rank < count; rank++) {
        memcpy(habitats + rank * dimensions, old_habitats + order[rank] * dimensions, row_size);
        costs[rank] = old_costs[order[rank]];
    }
}

void bbo_run(Search *search)
{
    guint count = search_get_population_size(search, DEFAULT_HABITAT_COUNT);
    size_t dimensions = search->dimensions;
    g_autofree double *habitats = search_create_initial_points(search, 2 * count);
    g_autofree double *costs = g_new(double, 2 * count);
    search_evaluate_points(search, habitats, count, costs);
    select_best_habitats(habitats, costs, count, count, dimensions);
    while (!search_is_finished(search)) {
        generate_offspring(search, habitats, count);
        search_evaluate_points(search, habitats + count * dimensions, count, costs + count);
        /* Of the parents, only the elites compete with the offspring. */
        for (guint rank = ELITE_COUNT; rank < count; rank++)
            costs[rank] = INFINITY;
        select_best_habitats(habitats, costs, 2 * count, count, dimensions);
    }
}
