/*
 * Shuts down connections that exceed a deadline, which slow clients cannot extend by sending data.
 */
#pragma once

#include <glib.h>

typedef struct Watchdog Watchdog;
typedef struct Watch Watch;

Watchdog *watchdog_new(guint timeout_seconds);

/* Stops and frees `watchdog`. All watches must have been removed. */
void watchdog_free(Watchdog *watchdog);

/*
 * Watches `socket`, which is shut down unless its deadline is reset within the timeout. Remove the
 * watch before closing `socket`.
 */
Watch *watchdog_add_watch(Watchdog *watchdog, int socket);
void watchdog_reset_deadline(Watch *watch);
void watchdog_clear_deadline(Watch *watch); /* The next reset sets a deadline again. */
void watchdog_remove_watch(Watch *watch);
