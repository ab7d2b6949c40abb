/*
 * The political optimizer (Askari, Younas and Saeed, 2020): n parties of n members, whose j-th
 * members contest constituency j. An iteration consists of a campaign, party switching, an election
 * and parliamentary affairs.
 */
#include "trainer/search/search.h"

#include <math.h>
#include <string.h>

constexpr int DEFAULT_PARTY_COUNT = 8;
constexpr int MAX_MEMBERS = DEFAULT_PARTY_COUNT * DEFAULT_PARTY_COUNT;

constexpr double INITIAL_SWITCHING_RATE = 1.0; /* The paper's lambda_max. */

/* Member j of party i has the index i * party_count + j. */
typedef struct {
    Search *search;
    guint party_count;
    size_t dimensions;
    double *positions;
    double *previous_positions; /* Each member's position before its last campaign. */
    double costs[MAX_MEMBERS];
    double previous_costs[MAX_MEMBERS];
    guint leaders[DEFAULT_PARTY_COUNT];
    guint winners[DEFAULT_PARTY_COUNT];
} PoaState;

static double *get_position(const PoaState *state, double *positions, guint member)
{
    return positions + member * state->dimensions;
}

/* Selects the party leaders and constituency winners (equations 17 and 18). */
static void select_leaders_and_winners(PoaState *state)
{
    guint n = state->party_count;
    for (guint i = 0; i < n; i++) {
        state->leaders[i] = i * n;
        state->winners[i] = i;
        for (guint j = 1; j < n; j++) {
            if (state->costs[i * n + j] < state->costs[state->leaders[i]])
                state->leaders[i] = i * n + j;
            if (state->costs[j * n + i] < state->costs[state->winners[i]])
                state->winners[i] = j * n + i;
        }
    }
}

static bool is_between(double value, double first, double second)
{
    return value >= fmin(first, second) && value <= fmax(first, second);
}

/* Applies equation 19 if `improved` (the cost did not increase), and otherwise equation 20. */
static double compute_campaign_step(double previous, double current, double reference,
                                    bool improved, double r)
{
    if (is_between(current, previous, reference))
        return improved ? reference + r * (reference - current)
                        : reference + (2 * r - 1) * fabs(reference - current);
    if (is_between(reference, previous, current))
        return improved ? reference + (2 * r - 1) * fabs(reference - current)
                        : previous + r * (current - previous);
    return reference + (2 * r - 1) * fabs(reference - previous);
}

/* Updates each member's position relative to its party leader, then to its constituency winner. */
static void run_campaign(PoaState *state)
{
    guint n = state->party_count;
    size_t size = (size_t)n * n * state->dimensions * sizeof(double);
    g_autofree double *old_positions = g_memdup2(state->positions, size);
    for (guint member = 0; member < n * n; member++) {
        const double *references[] = {
            get_position(state, old_positions, state->leaders[member / n]),
            get_position(state, old_positions, state->winners[member % n])};
        const double *previous = get_position(state, state->previous_positions, member);
        double *position = get_position(state, state->positions, member);
        bool improved = state->costs[member] <= state->previous_costs[member];
        for (size_t step = 0; step < G_N_ELEMENTS(references); step++)
            for (size_t i = 0; i < state->dimensions; i++)
                position[i] = compute_campaign_step(previous[i], position[i], references[step][i],
                                                    improved, g_rand_double(state->search->random));
    }
    memcpy(state->previous_positions, old_positions, size);
    memcpy(state->previous_costs, state->costs, sizeof state->costs);
}

static void swap_values(double *first, double *second, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double temporary = first[i];
        first[i] = second[i];
        second[i] = temporary;
    }
}

/*
 * Swaps each member with the least fit member of another party, with a probability that decays to
 * zero.
 */
static void switch_parties(PoaState *state)
{
    guint n = state->party_count;
    GRand *random = state->search->random;
    double rate = INITIAL_SWITCHING_RATE * (1 - search_get_budget_fraction(state->search));
    for (guint member = 0; member < n * n; member++) {
        if (g_rand_double(random) >= rate)
            continue;
        guint party = (member / n + g_rand_int_range(random, 1, n)) % n;
        guint worst = party * n;
        for (guint other = worst + 1; other < (party + 1) * n; other++)
            worst = state->costs[other] > state->costs[worst] ? other : worst;
        swap_values(get_position(state, state->positions, member),
                    get_position(state, state->positions, worst), state->dimensions);
        swap_values(get_position(state, state->previous_positions, member),
                    get_position(state, state->previous_positions, worst), state->dimensions);
        swap_values(&state->costs[member], &state->costs[worst], 1);
        swap_values(&state->previous_costs[member], &state->previous_costs[worst], 1);
    }
}

static void run_election(PoaState *state)
{
    search_evaluate_points(state->search, state->positions, state->party_count * state->party_count,
                           state->costs);
    select_leaders_and_winners(state);
}

/* Moves each winner to a random position near another winner if the cost is lower (equation 21). */
static void run_parliamentary_affairs(PoaState *state)
{
    guint n = state->party_count;
    GRand *random = state->search->random;
    g_autofree double *trials = g_new(double, n * state->dimensions);
    double costs[DEFAULT_PARTY_COUNT];
    for (guint constituency = 0; constituency < n; constituency++) {
        guint other_constituency = (constituency + g_rand_int_range(random, 1, n)) % n;
        const double *position =
            get_position(state, state->positions, state->winners[constituency]);
        const double *other =
            get_position(state, state->positions, state->winners[other_constituency]);
        for (size_t i = 0; i < state->dimensions; i++)
            get_position(state, trials, constituency)[i] =
                other[i] + g_rand_double_range(random, -1, 1) * fabs(other[i] - position[i]);
    }
    search_evaluate_points(state->search, trials, n, costs);
    for (guint constituency = 0; constituency < n; constituency++) {
        guint member = state->winners[constituency];
        if (costs[constituency] >= state->costs[member])
            continue;
        memcpy(get_position(state, state->positions, member),
               get_position(state, trials, constituency), state->dimensions * sizeof(double));
        state->costs[member] = costs[constituency];
    }
    select_leaders_and_winners(state);
}

void poa_run(Search *search)
{
    guint party_count = lround(sqrt(search_get_population_size(search, MAX_MEMBERS)));
    size_t size = (size_t)party_count * party_count * search->dimensions * sizeof(double);
    g_autofree double *positions = search_create_initial_points(search, party_count * party_count);
    g_autofree double *previous_positions = g_memdup2(positions, size);
    PoaState state = {.search = search,
                      .party_count = party_count,
                      .dimensions = search->dimensions,
                      .positions = positions,
                      .previous_positions = previous_positions};
    run_election(&state);
    memcpy(state.previous_costs, state.costs, sizeof state.costs);
    while (!search_is_finished(search)) {
        run_campaign(&state);
        switch_parties(&state);
        run_election(&state);
        run_parliamentary_affairs(&state);
    }
}
