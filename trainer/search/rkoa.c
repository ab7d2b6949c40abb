/* The red kite optimizer. Equation numbers are those of the OptSHQCNN paper. */
#include "trainer/search/search.h"
#include "trainer/util/argsort.h"

#include <math.h>
#include <string.h>

constexpr int DEFAULT_KITE_COUNT = 30;

/* The upper bounds of the random factors in equation 9, for which the paper gives no ranges. */
constexpr int MAX_R1 = 2;
constexpr int MAX_R2 = 3;
constexpr int MAX_R3 = 1;

/*
 * Returns D = (e^s - s)^-10 for s = `budget_fraction`, which is this program's interpretation of
 * equation 5. D decays from 1 to almost 0.
 */
static double compute_inertia(double budget_fraction)
{
    return pow(exp(budget_fraction) - budget_fraction, -10);
}

/*
 * Selects a kite by roulette wheel. Rank r has weight `count` - r, independent of the cost scale.
 */
static guint select_neighbour(const guint *order, guint count, GRand *random)
{
    int slot = g_rand_int_range(random, 0, count * (count + 1) / 2);
    guint rank = 0;
    while ((slot -= count - rank) >= 0)
        rank++;
    return order[rank];
}

/*
 * Computes `trials` by equations 6, 7 and 9. The inertia term uses the kite's last displacement,
 * which is zero if its trial was rejected.
 */
static void compute_trials(Search *search, const double *kites, const double *previous_positions,
                           const double *costs, guint count, double *trials)
{
    size_t dimensions = search->dimensions;
    GRand *random = search->random;
    g_autofree guint *order = argsort_ascending(costs, count);
    const double *leader = kites + order[0] * dimensions;
    double inertia_weight = compute_inertia(search_get_budget_fraction(search));
    for (size_t kite = 0; kite < count; kite++) {
        const double *neighbour = kites + select_neighbour(order, count, random) * dimensions;
        bool is_social = g_rand_boolean(random);
        for (size_t i = 0, offset = kite * dimensions; i < dimensions; i++, offset++) {
            double r1 = MAX_R1 * g_rand_double(random);
            double neighbour_weight = is_social ? r1 : MAX_R3 * g_rand_double(random);
            double leader_weight = is_social ? MAX_R2 * g_rand_double(random) : r1;
            trials[offset] = kites[offset] +
                             inertia_weight * (kites[offset] - previous_positions[offset]) +
                             neighbour_weight * (neighbour[i] - kites[offset]) +
                             leader_weight * (leader[i] - kites[offset]);
        }
    }
}

void rkoa_run(Search *search)
{
    guint count = search_get_population_size(search, DEFAULT_KITE_COUNT);
    size_t size = (size_t)count * search->dimensions;
    g_autofree double *kites = search_create_initial_points(search, count);
    g_autofree double *costs = g_new(double, count);
    g_autofree double *previous_positions = g_memdup2(kites, size * sizeof *kites);
    g_autofree double *trials = g_new(double, size);
    search_evaluate_points(search, kites, count, costs);
    while (!search_is_finished(search)) {
        compute_trials(search, kites, previous_positions, costs, count, trials);
        memcpy(previous_positions, kites, size * sizeof *kites);
        search_select_greedily(search, kites, costs, trials, count);
    }
}
