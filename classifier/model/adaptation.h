/* The networks trained on local feedback, and the rules that select the messages they apply to. */
#pragma once

#include "classifier/networks/network.h"
#include "features/auth/auth.h"
#include "features/signals/rated_message.h"
#include "features/signals/signals.h"

/* This magnitude is subtracted from each network's output, to discard chance similarity. */
constexpr float ADAPTATION_DEAD_ZONE = 2.0F;
/*
 * Training moves an example this far past the threshold, in log odds, so that similar messages also
 * cross it.
 */
constexpr double ADAPTATION_MARGIN = 3.0;

/* Both networks are linear, over a power of two of hashed features, and give log odds. */
typedef struct {
    Network *phish;        /* Applies to every sender, and only raises a score. */
    Network *ham;          /* Has weights per sender, and only lowers a score. May be nullptr. */
    GBytes *profile_keys;  /* Sorted guint64 keys of the learned ham; nullptr without `ham`. */
    guint mixed_ham_count; /* Number of ham examples that version 0.1.0 trained into `phish`. */
    const ReputationTable *lists; /* The model's reputation table, or nullptr. */
} Adaptation;

/* `description` is networks.feedback. `file` and `lists` must outlive the result. */
[[nodiscard]] Adaptation *adaptation_load(const ModelFile *file, json_t *description,
                                          const ReputationTable *lists, GError **error);

/* Adds the sections to `writer`, and returns the description. */
json_t *adaptation_store(const Adaptation *adaptation, ModelWriter *writer);

void adaptation_free(Adaptation *adaptation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Adaptation, adaptation_free)

/* Orders the guint64 values of `profile_keys`. */
int adaptation_compare_keys(const void *left, const void *right);

/* The properties of a message that decide which feedback applies to it. */
typedef struct {
    const RatedMessage *rated;
    const Signals *signals;
    Authentication authentication;
} FeedbackContext;

/* Returns whether `ham` applies: the sender was learned, and no signal indicates a forgery. */
bool adaptation_matches_sender(const Adaptation *adaptation, const FeedbackContext *context);

/* Turns `entries`, the message's TF-IDF vector, into the input of the network `phish`. */
void adaptation_build_input(const Adaptation *adaptation, const Message *message, GArray *entries);

/* Turns the input of `phish` into that of `ham`, by permuting its indices for the sender. */
void adaptation_scope_input(const Adaptation *adaptation, const Message *message, GArray *entries);

typedef struct {
    float log_odds; /* The adjustment to the message's log odds. */
    /*
     * The part of `log_odds` that is mixed ham credit for a sender without weights. An example that
     * was already classified as ham produced no weights, but scores at least ADAPTATION_MARGIN
     * below the suspect threshold. The caller must remove the credit from a message that scores
     * higher.
     */
    float provisional;
} AdaptationScore;

/* Returns the adjustment by the network `phish` for its input `entries`. */
AdaptationScore adaptation_score_phish(const Adaptation *adaptation, const FeedbackContext *context,
                                       Graph *graph, const GArray *entries);

/* Returns the adjustment by both networks. `entries` is the input of `phish`. */
AdaptationScore adaptation_score(const Adaptation *adaptation, const FeedbackContext *context,
                                 Graph *graph, const GArray *entries);
