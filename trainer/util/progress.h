/* Reports progress and the estimated remaining time on standard error. */
#pragma once

#include <glib.h>

typedef struct Progress Progress;

/* Starts a progress report. `total` is the amount of work, in any unit. */
Progress *progress_new(const char *title, double total);

/*
 * Adds `amount` units of work. It is thread-safe and rate-limits its output. It does nothing if
 * `progress` is nullptr.
 */
void progress_advance(Progress *progress, double amount);

/* Prints the elapsed time and frees `progress`. */
void progress_free(Progress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Progress, progress_free)
