/* Checks of the settings against this system's accounts, directories and store. */
#pragma once

#include "settings/settings.h"

#include <sys/types.h>

/* Checks user, socket_group, spool_directory and quarantine_store, without side effects. */
[[nodiscard]] bool settings_check_system(const Settings *settings, GError **error);

/* Checks that this process can create, write and map a file in spool_directory. */
[[nodiscard]] bool settings_check_spool_directory(const Settings *settings, GError **error);

/* Resolves user and socket_group. An ID that neither determines is -1, which chown() ignores. */
[[nodiscard]] bool settings_find_socket_owner(const Settings *settings, uid_t *user, gid_t *group,
                                              GError **error);
