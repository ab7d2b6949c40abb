/* Compares the firm that a sender names in its display name or signature with known domains. */
#pragma once

#include "history/assess/assess_context.h"

/* Finds the correspondent whose domain the sender spells, as "Quernmore Tiles Ltd" does. */
KnownName firm_name_find(const AssessContext *context);

/* Finds the correspondent that the signature names, if the From domain misspells that name. */
Lookalike firm_name_find_misspelled(const AssessContext *context);

/* Returns whether the signature names the firm at `domain`. */
bool firm_name_is_signed(const AssessContext *context, const char *domain);
