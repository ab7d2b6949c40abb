/* A checkpoint file of evaluations, from which an interrupted search can be resumed. */
#pragma once

#include "trainer/search/search.h"

typedef struct {
    double cost;
    /* Seconds from the start of the search to the end of this evaluation. */
    double elapsed;
} SearchEvaluation;

typedef struct Checkpoint Checkpoint;

/*
 * Opens or creates the checkpoint file at `path`. If it has evaluations for problem->name, the
 * first is repeated. A different cost implies different data or options, and the file is rejected.
 */
[[nodiscard]] Checkpoint *checkpoint_open(const char *path, const SearchProblem *problem,
                                          GError **error);
void checkpoint_free(Checkpoint *checkpoint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checkpoint, checkpoint_free)

/*
 * checkpoint_find_evaluation() searches only the evaluations loaded by checkpoint_open(). It and
 * checkpoint_add_evaluation() are thread-safe.
 */
bool checkpoint_find_evaluation(const Checkpoint *checkpoint, const double *values,
                                SearchEvaluation *evaluation);
void checkpoint_add_evaluation(Checkpoint *checkpoint, const double *values,
                               SearchEvaluation evaluation);

/* Returns false and sets `error` if a write to the checkpoint file failed. */
[[nodiscard]] bool checkpoint_check_writes(const Checkpoint *checkpoint, GError **error);
