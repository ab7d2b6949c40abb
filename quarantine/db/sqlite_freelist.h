/* Returns the free pages of an SQLite file to the file system, without needing any space. */
#pragma once

#include <glib.h>

/*
 * Punches a hole for each freelist leaf page, whose content SQLite never reads. The caller must
 * hold the write lock, and the write-ahead log must be empty. Returns false and sets errno on
 * failure.
 */
[[nodiscard]] bool sqlite_freelist_deallocate(int fd);
