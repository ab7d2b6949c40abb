/* A message's sender and its properties as hashed keys, which decide where ham feedback applies. */
#pragma once

#include "features/signals/rated_message.h"
#include "features/signals/signals.h"

/*
 * Returns a hash of the sender's registrable domain, or of the address if the domain is a shared
 * service or `lists` is nullptr. Returns 0 if there is no From address. Pass the model's lists, so
 * that settings cannot change the result.
 */
guint64 sender_profile_compute_id(const Message *message, const ReputationTable *lists);

/* Returns whether unrelated users have addresses or pages at `host`. */
bool sender_profile_is_shared(const HostReputation *host);

typedef enum {
    PROFILE_LEARN, /* All keys that a later message with these properties may need. */
    PROFILE_MATCH, /* The keys that must all have been learned. */
} ProfilePurpose;

/*
 * Appends guint64 keys: `sender_id`, then one for each target of a reply, click or payment, and
 * one for each signal that a forgery adds. Model files hold them, so they can never change.
 */
void sender_profile_append_keys(const RatedMessage *rated, const Signals *signals,
                                guint64 sender_id, ProfilePurpose purpose, GArray *keys);
