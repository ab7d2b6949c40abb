/*
 * Moves an SQLite write-ahead log to another file system, so that transactions can commit on a full
 * disk. A symbolic link replaces the log. SQLite's default VFS refuses to open that link, so after
 * a crash no program can use the database without its log. SQLite removes the link when it has
 * checkpointed the log and closes the database.
 */
#pragma once

#include <glib.h>

typedef enum {
    WAL_FOLLOW_LINK, /* Opens the log at its current location. */
    WAL_RELOCATE,    /* Moves the log before opening it, unless it is already moved. */
} WalAccess;

/*
 * Returns the name of the VFS for `access`. Its connections must set locking_mode = EXCLUSIVE
 * before their first read.
 */
const char *sqlite_wal_get_vfs(WalAccess access);

/*
 * Returns and clears this thread's last error from opening a log through such a VFS, or returns
 * nullptr. The caller owns the error.
 */
GError *sqlite_wal_steal_error(void);
