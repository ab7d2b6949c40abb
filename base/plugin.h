/*
 * Plugins: shared objects that link a large library, and are loaded at their first use so that
 * programs start without it. A plugin exports one interface struct. It calls the program's
 * functions directly and links no copy of them, so all state exists once. See base/plugin.mk.
 */
#pragma once

#include <glib.h>

/* Declares `name_plugin`, the interface of type `Type` that the plugin name.so defines. */
#define PLUGIN_DECLARE(Type, name) [[gnu::visibility("default")]] extern const Type name##_plugin

/*
 * Returns a typed pointer to `name_plugin`, or nullptr with an EX_UNAVAILABLE error. Thread-safe.
 * A plugin is never unloaded, so after one success every call succeeds without a system call.
 */
#define PLUGIN_LOAD(name, error) ((typeof(&name##_plugin))plugin_load(#name, error))

[[nodiscard]] const void *plugin_load(const char *name, GError **error);

/*
 * A pinned plugin is loaded from an open descriptor instead of its path, so it stays available
 * after its file is replaced or its directory becomes inaccessible.
 */
typedef struct {
    const char *name;
    int fd;
} PinnedPlugin;

/*
 * Pins every file in the plugin directory that passes the permission check, without loading it.
 * For any other plugin, plugin_load() still uses the path and reports the error. Not thread-safe.
 */
void plugin_pin_all(void);

/* Pins the plugin `name` to `fd`, which was inherited from the parent process. Not thread-safe. */
void plugin_pin(const char *name, int fd);

/* Returns the array of pinned plugins, and sets `*count` to its length. */
const PinnedPlugin *plugin_get_pinned(size_t *count);

/* The hash of all plugins' object files. Each program and each plugin links its own copy. */
extern const char plugin_build_id[];
