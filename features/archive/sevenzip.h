/* Computes the size of a 7z header, which libarchive inflates and parses without a limit. */
#pragma once

#include "features/util/bytes.h"

/* Returns the decompressed header size, at most G_MAXUINT32, or 0 if `archive` is not 7z. */
size_t sevenzip_get_header_size(Bytes archive);
