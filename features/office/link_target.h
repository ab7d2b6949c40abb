/* Extracts link targets from field instructions, formulas and the references of a document. */
#pragma once

#include "features/util/bytes.h"

/*
 * Returns the web or mailto: URL in `reference`. The result is empty for a bookmark, a relative
 * path, or a path on a local drive or a file server.
 */
Bytes link_target_from_reference(Bytes reference);

/*
 * Returns the target of a Word field, such as `HYPERLINK "URL" \o "tip"`, or nullptr if the field
 * is not a link.
 */
char *link_target_from_field(Bytes instruction);

/* Returns the text of the cell `name`, such as "B7". The result's `data` is nullptr if unknown. */
typedef Bytes CellResolver(void *context, Bytes name);

/*
 * Evaluates the first argument of the next HYPERLINK() call in `formula`, and advances `formula`
 * past it. Returns nullptr if there is no further call, and "" if the host is not known. The
 * argument may concatenate strings and, unless `resolve_cell` is nullptr, cells.
 */
char *link_target_from_formula(Bytes *formula, CellResolver *resolve_cell, void *context);
