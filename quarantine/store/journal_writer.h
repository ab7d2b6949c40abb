/* Writes the journal in batches on a background thread, and deletes expired rows. */
#pragma once

#include "quarantine/store/journal.h"

/* An asynchronous journal writer. journal_writer_add() is thread-safe. */
typedef struct JournalWriter JournalWriter;

/*
 * Callback that runs on the writer's thread: with `error` when writes start to fail, and with
 * nullptr when they recover.
 */
typedef void (*JournalErrorFunc)(const GError *error, guint64 rows_lost);

/* Starts a writer for the store at `location`. Rows are retained for `retention` seconds. */
JournalWriter *journal_writer_new(const char *location, gint64 retention,
                                  JournalErrorFunc on_error);

/*
 * Queues a copy of `entry` without blocking on the store. While the store is unavailable, about 8
 * MB are buffered.
 */
void journal_writer_add(JournalWriter *writer, const JournalEntry *entry);

/* Makes a final attempt to write the queued entries, and frees `writer`. */
void journal_writer_free(JournalWriter *writer);
