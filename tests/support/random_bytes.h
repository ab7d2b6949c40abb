/* Seeded random input. */
#pragma once

#include "features/util/bytes.h"

/*
 * Returns up to `max_size` bytes from `alphabet`; the caller frees `data`. The allocation has no
 * terminator, so AddressSanitizer detects a read past the end.
 */
Bytes generate_random_bytes(GRand *random, const char *alphabet, gint32 max_size);
