/* Replaces the installed model, and keeps the previous one for rollback. */
#pragma once

#include <glib.h>

/*
 * Validates `source` and copies it to `target` atomically. The current model, initially the
 * default one, is kept as TARGET.previous. Both functions print the result to standard output.
 */
[[nodiscard]] bool model_install(const char *source, const char *target, GError **error);

/* Swaps `target` and TARGET.previous. */
[[nodiscard]] bool model_roll_back(const char *target, GError **error);
