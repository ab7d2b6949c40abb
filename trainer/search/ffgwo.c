/*
 * The hybrid of the firefly algorithm (Yang, 2008) and the grey wolf optimizer (Mirjalili, 2014).
 * Each iteration is a firefly step, then a grey wolf step led by the three best points so far.
 */
#include "trainer/search/search.h"

#include <math.h>
#include <string.h>

constexpr int DEFAULT_POPULATION_SIZE = 25;
constexpr int LEADER_COUNT = 3; /* The alpha, beta and delta wolves. */
constexpr int DEFAULT_ITERATIONS = 50;

/* The firefly algorithm's alpha. */
constexpr double RANDOMNESS = 0.5;
/* Its delta, applied once per default iteration. */
constexpr double RANDOMNESS_DECAY = 0.99;
/* Its gamma. */
constexpr int ABSORPTION = 1;
/* Its beta_0. */
constexpr double ATTRACTION = 0.2;

/* `points` and `costs` hold the leaders, by ascending cost, followed by the population. */
typedef struct {
    Search *search;
    guint count;
    size_t dimensions;
    double *points;
    double costs[LEADER_COUNT + DEFAULT_POPULATION_SIZE];
} Pack;

static double *get_point(const Pack *pack, guint index)
{
    return pack->points + index * pack->dimensions;
}

static void update_leaders(Pack *pack, guint index)
{
    size_t row_size = pack->dimensions * sizeof(double);
    guint rank = 0;
    while (rank < LEADER_COUNT && pack->costs[rank] < pack->costs[index])
        rank++;
    if (rank == LEADER_COUNT || pack->costs[rank] == pack->costs[index])
        return;
    memmove(get_point(pack, rank + 1), get_point(pack, rank), (LEADER_COUNT - rank - 1) * row_size);
    memmove(pack->costs + rank + 1, pack->costs + rank, (LEADER_COUNT - rank - 1) * sizeof(double));
    memcpy(get_point(pack, rank), get_point(pack, index), row_size);
    pack->costs[rank] = pack->costs[index];
}

/* Evaluates and applies `moves`. With `is_greedy`, a move is applied only if it lowers the cost. */
static void apply_moves(Pack *pack, double *moves, bool is_greedy)
{
    double costs[DEFAULT_POPULATION_SIZE];
    search_evaluate_points(pack->search, moves, pack->count, costs);
    for (guint i = 0; i < pack->count; i++) {
        if (is_greedy && costs[i] >= pack->costs[LEADER_COUNT + i])
            continue;
        memcpy(get_point(pack, LEADER_COUNT + i), moves + i * pack->dimensions,
               pack->dimensions * sizeof(double));
        pack->costs[LEADER_COUNT + i] = costs[i];
        update_leaders(pack, LEADER_COUNT + i);
    }
}

/*
 * Computes a move towards each brighter firefly, plus a random term (equations 2 to 4). Distances
 * are relative to the cube's diagonal.
 */
static void compute_firefly_move(const Pack *pack, guint index, double *move)
{
    Search *search = pack->search;
    memcpy(move, get_point(pack, index), pack->dimensions * sizeof *move);
    for (guint other = LEADER_COUNT; other < LEADER_COUNT + pack->count; other++) {
        if (pack->costs[other] >= pack->costs[index])
            continue;
        double distance = search_compute_distance(search, move, get_point(pack, other));
        double attractiveness =
            ATTRACTION * exp(-ABSORPTION * distance * distance / pack->dimensions);
        for (size_t i = 0; i < pack->dimensions; i++)
            move[i] += attractiveness * (get_point(pack, other)[i] - move[i]);
    }
    double randomness =
        RANDOMNESS * pow(RANDOMNESS_DECAY, DEFAULT_ITERATIONS * search_get_budget_fraction(search));
    for (size_t i = 0; i < pack->dimensions; i++)
        move[i] += randomness * (g_rand_double(search->random) - 0.5);
}

/*
 * Computes a grey wolf move (equations 5 to 9). The equations scale the prey's position, so the
 * coordinates are centred on zero.
 */
static void compute_wolf_move(const Pack *pack, guint index, double *move)
{
    GRand *random = pack->search->random;
    double convergence_factor = 2 * (1 - search_get_budget_fraction(pack->search));
    for (size_t i = 0; i < pack->dimensions; i++) {
        double wolf = get_point(pack, index)[i] - 0.5;
        move[i] = 0.5;
        for (guint leader = 0; leader < LEADER_COUNT; leader++) {
            double prey = get_point(pack, leader)[i] - 0.5;
            double distance = fabs(2 * g_rand_double(random) * prey - wolf);
            move[i] += (prey - convergence_factor * g_rand_double_range(random, -1, 1) * distance) /
                       LEADER_COUNT;
        }
    }
}

void ffgwo_run(Search *search)
{
    guint count = search_get_population_size(search, DEFAULT_POPULATION_SIZE);
    size_t dimensions = search->dimensions;
    g_autofree double *points = g_new0(double, (LEADER_COUNT + count) * dimensions);
    g_autofree double *moves = search_create_initial_points(search, count);
    Pack pack = {search, count, dimensions, points, {INFINITY, INFINITY, INFINITY}};
    apply_moves(&pack, moves, false);
    while (!search_is_finished(search)) {
        for (guint i = 0; i < count; i++)
            compute_firefly_move(&pack, LEADER_COUNT + i, moves + i * dimensions);
        apply_moves(&pack, moves, true);
        for (guint i = 0; i < count; i++)
            compute_wolf_move(&pack, LEADER_COUNT + i, moves + i * dimensions);
        apply_moves(&pack, moves, false);
    }
}
