/* Reorders text that bidirectional control characters display in a different order. */
#pragma once

#include "features/text/normalise.h"
#include "features/util/work.h"

#define BIDI_LEFT_TO_RIGHT_EMBEDDING "\xe2\x80\xaa"
#define BIDI_RIGHT_TO_LEFT_EMBEDDING "\xe2\x80\xab"
#define BIDI_POP "\xe2\x80\xac"
#define BIDI_LEFT_TO_RIGHT_OVERRIDE "\xe2\x80\xad"
#define BIDI_RIGHT_TO_LEFT_OVERRIDE "\xe2\x80\xae"

/*
 * Returns UTF-8 `text` in reading order, or nullptr if it is in that order already. A line is
 * reordered only if control characters reverse or permute its left-to-right letters, so ordinary
 * Arabic and Hebrew are unchanged. `work` may be nullptr if the caller limits the size of `text`.
 */
GString *bidi_reorder(Bytes text, WorkBudget *work);

/* As normalise_append(), for a short `text` that is reordered first, which counts as obfuscation.
 */
void bidi_append_normalised(GString *out, Bytes text, NormalisationCounts *counts);
