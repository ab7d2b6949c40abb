/* Base64 decoding that tolerates missing padding and characters outside the alphabet. */
#pragma once

#include "features/util/bytes.h"

/*
 * Decodes the standard alphabet and appends the result to `out`. Each "=" ends a group and decoding
 * continues after it, as in mail clients.
 */
void base64_decode_standard(GString *out, Bytes encoded);

/*
 * As base64_decode_standard(), but accepts a mixture of the standard and URL-safe alphabets, and
 * ignores "=".
 */
void base64_decode_any_alphabet(GString *out, Bytes encoded);
