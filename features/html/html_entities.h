/* Decodes HTML character references. */
#pragma once

#include "features/util/bytes.h"

/* Decodes the character references in `text`. Returns `text` or a slice of `buffer`. */
Bytes html_entities_decode(Bytes text, bool in_attribute, GString *buffer);
