/* Decodes a Content-Transfer-Encoding: base64, quoted-printable or uuencode. */
#pragma once

#include "features/util/bytes.h"
#include "features/util/work.h"

/*
 * Decodes `body` according to `encoding`. Returns `body` or a slice of `buffer`. If `work` does not
 * cover all of `body`, only its head and tail are decoded.
 */
Bytes transfer_encoding_decode(Bytes body, Bytes encoding, WorkBudget *work, GString *buffer);
