/* The artificial fish swarm algorithm (Li, 2002): swarming, following, preying and random moves. */
#include "trainer/search/search.h"

#include <math.h>
#include <string.h>

constexpr int DEFAULT_FISH_COUNT = 20;
constexpr int TRY_NUMBER = 3; /* Try-Number in the paper. */

/* The Visual range is a fraction of the cube's diagonal (MaxD), and decays between these values. */
constexpr double INITIAL_VISUAL = 0.4;
constexpr double FINAL_VISUAL = 0.01;
/* Step length as a fraction of Visual. */
constexpr double STEP_FRACTION = 0.8;
/* A position is crowded if more than this fraction of the swarm is within Visual. */
constexpr double CROWDING_FACTOR = 0.6;

typedef struct {
    Search *search;
    guint count;
    size_t dimensions;
    double visual;
    double *positions;
    double *costs;
    bool *has_moved;        /* Whether each fish has moved in this iteration. */
    double *next_positions; /* The positions after this iteration. */
    /* Candidate positions, which are evaluated as one batch. */
    guint candidate_count;
    double *candidates;
    double *candidate_costs;
    guint *candidate_fish;
} Swarm;

static double *get_position(const Swarm *swarm, double *positions, guint fish)
{
    return positions + fish * swarm->dimensions;
}

static double *add_candidate(Swarm *swarm, guint fish)
{
    swarm->candidate_fish[swarm->candidate_count] = fish;
    return get_position(swarm, swarm->candidates, swarm->candidate_count++);
}

static void sample_visual_range(const Swarm *swarm, guint fish, double *out)
{
    double radius = swarm->visual / sqrt(swarm->dimensions);
    for (size_t i = 0; i < swarm->dimensions; i++)
        out[i] = get_position(swarm, swarm->positions, fish)[i] +
                 radius * g_rand_double_range(swarm->search->random, -1, 1);
}

/* Moves `fish` towards `target` by a random fraction of a step, without overshooting. */
static void move_towards_target(Swarm *swarm, guint fish, const double *target)
{
    const double *position = get_position(swarm, swarm->positions, fish);
    double length = STEP_FRACTION * swarm->visual * g_rand_double(swarm->search->random);
    double fraction = fmin(length / search_compute_distance(swarm->search, position, target), 1);
    for (size_t i = 0; i < swarm->dimensions; i++)
        get_position(swarm, swarm->next_positions, fish)[i] =
            position[i] + fraction * (target[i] - position[i]);
    swarm->has_moved[fish] = true;
}

/* Evaluates the candidates, and moves each fish towards its candidate if that has a lower cost. */
static void evaluate_candidates(Swarm *swarm)
{
    search_evaluate_points(swarm->search, swarm->candidates, swarm->candidate_count,
                           swarm->candidate_costs);
    for (guint i = 0; i < swarm->candidate_count; i++)
        if (swarm->candidate_costs[i] < swarm->costs[swarm->candidate_fish[i]])
            move_towards_target(swarm, swarm->candidate_fish[i],
                                get_position(swarm, swarm->candidates, i));
    swarm->candidate_count = 0;
}

/* Follows the best companion within Visual, or else adds the companions' centre as a candidate. */
static void follow_companions(Swarm *swarm, guint fish)
{
    g_autofree double *sum = g_new0(double, swarm->dimensions);
    guint companion_count = 0;
    guint best = fish;
    for (guint other = 0; other < swarm->count; other++) {
        const double *position = get_position(swarm, swarm->positions, other);
        if (other == fish ||
            search_compute_distance(swarm->search, get_position(swarm, swarm->positions, fish),
                                    position) >= swarm->visual)
            continue;
        companion_count++;
        best = swarm->costs[other] < swarm->costs[best] ? other : best;
        for (size_t i = 0; i < swarm->dimensions; i++)
            sum[i] += position[i];
    }
    if (companion_count == 0 || companion_count > CROWDING_FACTOR * swarm->count)
        return;
    if (best != fish) {
        move_towards_target(swarm, fish, get_position(swarm, swarm->positions, best));
        return;
    }
    double *centre = add_candidate(swarm, fish);
    for (size_t i = 0; i < swarm->dimensions; i++)
        centre[i] = sum[i] / companion_count;
}

static void run_iteration(Swarm *swarm)
{
    Search *search = swarm->search;
    swarm->visual = sqrt(swarm->dimensions) * INITIAL_VISUAL *
                    pow(FINAL_VISUAL / INITIAL_VISUAL, search_get_budget_fraction(search));
    memset(swarm->has_moved, 0, swarm->count * sizeof *swarm->has_moved);
    for (guint fish = 0; fish < swarm->count; fish++)
        follow_companions(swarm, fish);
    evaluate_candidates(swarm);
    for (guint attempt = 0; attempt < TRY_NUMBER; attempt++) {
        for (guint fish = 0; fish < swarm->count; fish++)
            if (!swarm->has_moved[fish])
                sample_visual_range(swarm, fish, add_candidate(swarm, fish));
        evaluate_candidates(swarm);
    }
    for (guint fish = 0; fish < swarm->count; fish++)
        if (!swarm->has_moved[fish])
            sample_visual_range(swarm, fish, get_position(swarm, swarm->next_positions, fish));
    memcpy(swarm->positions, swarm->next_positions,
           swarm->count * swarm->dimensions * sizeof(double));
    search_evaluate_points(search, swarm->positions, swarm->count, swarm->costs);
}

/* Search.best_index serves as the algorithm's bulletin board. */
void afsa_run(Search *search)
{
    /* A fish uses several evaluations per iteration, so the population size is halved. */
    guint count = MAX(search_get_population_size(search, 2 * DEFAULT_FISH_COUNT) / 2, 4);
    size_t size = (size_t)count * search->dimensions;
    g_autofree double *positions = search_create_initial_points(search, count);
    g_autofree double *next_positions = g_new(double, size);
    g_autofree double *candidates = g_new(double, size);
    double costs[DEFAULT_FISH_COUNT], candidate_costs[DEFAULT_FISH_COUNT];
    bool has_moved[DEFAULT_FISH_COUNT];
    guint candidate_fish[DEFAULT_FISH_COUNT];
    Swarm swarm = {.search = search,
                   .count = count,
                   .dimensions = search->dimensions,
                   .positions = positions,
                   .costs = costs,
                   .has_moved = has_moved,
                   .next_positions = next_positions,
                   .candidates = candidates,
                   .candidate_costs = candidate_costs,
                   .candidate_fish = candidate_fish};
    search_evaluate_points(search, positions, count, costs);
    while (!search_is_finished(search))
        run_iteration(&swarm);
}
