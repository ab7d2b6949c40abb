/* Decompresses the RTF body of a MAPI message (MS-OXRTFCP). */
#pragma once

#include "features/util/work.h"

/*
 * Appends the RTF in `compressed` to `out`, as far as `work` and `max_size` allow. The
 * declared sizes and the checksum are ignored, so that a damaged body is still read.
 */
void compressed_rtf_decode(GString *out, Bytes compressed, size_t max_size, WorkBudget *work);
