/* Finds encryption in RAR5 archives, which libarchive reports only from version 3.8. */
#pragma once

#include "features/util/work.h"

/* Returns the blocks that follow the signature, or an empty slice if `archive` is not RAR5. */
Bytes rar5_get_blocks(Bytes archive);

/*
 * Consumes `blocks` through the next file entry and sets `encrypted` for it. Encrypted headers are
 * reported as one final encrypted file. Returns false at the end.
 */
[[nodiscard]] bool rar5_consume_file(Bytes *blocks, WorkBudget *work, bool *encrypted);
