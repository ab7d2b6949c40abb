/* Renames the site's own Authentication-Results headers in a released message. */
#pragma once

#include <glib.h>

/*
 * Returns `message` with "X-Original-" before the name of each Authentication-Results header whose
 * value starts with one of `trusted_ids`. The MTA would refuse or remove those as forgeries.
 */
GBytes *auth_results_rename(GBytes *message, const char *const *trusted_ids);
