/*
 * Extracts the indicators of a phishing message for a journal search. The model's reputation table
 * identifies those that also occur in ham.
 */
#pragma once

#include "quarantine/report/journal_search.h"
#include "settings/invocation.h"

typedef struct IndicatorExtractor IndicatorExtractor;

[[nodiscard]] IndicatorExtractor *indicator_extractor_new(const Invocation *invocation,
                                                          GError **error);
void indicator_extractor_free(IndicatorExtractor *extractor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IndicatorExtractor, indicator_extractor_free)

/* Adds `links`, which are URLs or domains, possibly defanged, regardless of their reputation. */
[[nodiscard]] bool indicator_extractor_add_links(IndicatorExtractor *extractor, char **links,
                                                 GError **error);

/* These add the indicators of the messages in `path`, or of the quarantine entry `id`. */
[[nodiscard]] bool indicator_extractor_add_file(IndicatorExtractor *extractor, const char *path,
                                                GError **error);
[[nodiscard]] bool indicator_extractor_add_entry(IndicatorExtractor *extractor, Db *db,
                                                 const char *id, GError **error);

const Indicators *indicator_extractor_get_indicators(const IndicatorExtractor *extractor);
