/* The score stage of a scan: from features and a look-up result to a verdict and its reasons. */
#pragma once

#include "classifier/inference.h"
#include "classifier/scan_result.h"
#include "features/auth/lookup_result.h"

/* A message with this in its subject or text is `phish` with a score of 1, under any model. */
#define SCAN_TEST_STRING "PHISHWEIR-TEST-LURE-7Q4X9Z2K-TREAT-THIS-MESSAGE-AS-PHISH"

/*
 * `features` must have been extracted for the ensemble of `model`. `graph` is one thread's scratch
 * space. The result is never nullptr, borrows only from `model`, and has no `message`.
 */
ScanResult *score_message(const Model *model, Graph *graph, const MessageFeatures *features,
                          const LookupResult *lookup, bool explain);

/*
 * Scores the body and each TextPart alone, so that benign text in one cannot dilute another, and
 * sets `whole->margin`. Returns the highest of them if it is flagged and scores above `whole`, or
 * else nullptr.
 */
Inference *score_find_decisive_part(const Model *model, Graph *graph,
                                    const MessageFeatures *features, const LookupResult *lookup,
                                    Inference *whole);
