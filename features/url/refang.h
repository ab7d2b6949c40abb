/* Reverses the defanging that stops a mail client from turning a URL into a link. */
#pragma once

#include "features/util/work.h"

/*
 * Returns `text` with bracketed delimiters such as "[.]", " (dot) " and "[://]" replaced by the
 * delimiters, or nullptr if it has none. `work` may be nullptr if the caller limits the size of
 * `text`.
 */
GString *refang_delimiters(Bytes text, WorkBudget *work);

/*
 * Returns whether the words around the first bracketed delimiter of `text` ask the reader to retype
 * the URL. Otherwise the text, like a security bulletin, probably only reports it.
 */
bool refang_is_requested(Bytes text);
