/* Computes a message's link, sender, content, authentication and local signals. */
#pragma once

#include "features/auth/lookup_result.h"
#include "features/signals/rated_message.h"
#include "features/signals/signals.h"

/*
 * `link_log_odds` has the URL network's output for each of `rated->links`. The signals that are one
 * network's output, such as SIGNAL_TEXT and SIGNAL_FEEDBACK, are 0 in the result.
 */
Signals message_signals_compute(const RatedMessage *rated, const float *link_log_odds,
                                const LookupResult *lookup);
