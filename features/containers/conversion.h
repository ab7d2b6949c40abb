/* The interface that the readers of all container formats implement. */
#pragma once

#include "features/util/work.h"

/*
 * Returns the content of `container`, or nullptr if it has none. The content is truncated where
 * `container` is damaged, where `work` is exhausted, and at about `max_size` bytes.
 */
typedef GString *ConvertFunction(Bytes container, size_t max_size, WorkBudget *work);
