/* Converts a MAPI message to MIME, so that one parser reads mail in every container. */
#pragma once

#include "features/containers/mapi.h"

/*
 * Returns `message` in the format of an .eml file. The result is deterministic. A body or an
 * attachment that `max_size` or `work` does not cover is truncated.
 */
GString *mapi_mime_write(const MapiObject *message, size_t max_size, WorkBudget *work);
