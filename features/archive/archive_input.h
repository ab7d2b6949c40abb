/* Feeds a file in memory to libarchive within a work budget. Plugins that use libarchive link it.
 */
#pragma once

#include "features/util/work.h"

#include <archive.h>
#include <locale.h>

typedef struct {
    Bytes bytes;
    WorkBudget *work;
    size_t offset; /* Offset in `bytes` of the next block for libarchive. */
} ArchiveInput;

/* Opens `archive` on `input`, which must outlive it. */
[[nodiscard]] bool archive_input_open(ArchiveInput *input, struct archive *archive,
                                      bool is_seekable);

/* Counts ZIP central directory entries in advance, because libarchive loads all of them at once. */
bool archive_input_has_too_many_members(Bytes bytes);

/*
 * Sets the thread's locale to UTF-8, and returns the previous one for uselocale(). libarchive
 * converts names to the locale's charset, and returns nullptr if conversion fails.
 */
locale_t archive_input_use_utf8_locale(void);
