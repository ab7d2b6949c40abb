/* Checks of the settings against this system's accounts, directories and store. */
#include "settings/check.h"

#include "base/error.h"
#include "base/system/account.h"
#include "base/system/spool.h"
#include "quarantine/db/schema.h"

#include <errno.h>
#include <unistd.h>

bool settings_find_socket_owner(const Settings *settings, uid_t *user, gid_t *group, GError **error)
{
    *user = -1;
    *group = -1;
    return (!settings->user || account_find_user(settings->user, user, group, error)) &&
           (!settings->socket_group || account_find_group(settings->socket_group, group, error));
}

bool settings_check_spool_directory(const Settings *settings, GError **error)
{
    g_autoptr(Spool) spool = spool_new(settings->spool_directory, 0);
    spool_append(spool, "\n", 1);
    g_autoptr(GBytes) bytes = spool_map(spool, error);
    if (!bytes)
        g_prefix_error(error, "spool_directory: ");
    return bytes != nullptr;
}

[[nodiscard]] static bool check_store(const Settings *settings, GError **error)
{
    const char *location = settings_get_store_location(settings);
    if (!settings_require_store(settings))
        return true;
    if (strstr(location, "://") || access(location, F_OK) == 0) {
        g_autoptr(Db) db = db_open(location, false, error);
        bool is_usable = db && schema_check_upgrade(db, schema_migrations, error);
        g_prefix_error(error, "quarantine_store: ");
        return is_usable;
    }
    g_autofree char *directory = g_canonicalize_filename(location, nullptr);
    while (access(directory, W_OK) != 0) {
        if (errno != ENOENT || g_file_test(directory, G_FILE_TEST_IS_SYMLINK))
            return error_set(error, EX_CANTCREAT, "quarantine_store: cannot create %s: %s",
                             location, g_strerror(errno));
        char *slash = strrchr(directory, '/');
        slash[slash == directory] = '\0';
    }
    return true;
}

bool settings_check_system(const Settings *settings, GError **error)
{
    uid_t user;
    gid_t group;
    return settings_find_socket_owner(settings, &user, &group, error) &&
           settings_check_spool_directory(settings, error) && check_store(settings, error);
}
