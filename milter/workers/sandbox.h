/* The scan worker's sandbox. */
#pragma once

#include <glib.h>

/*
 * Drops root privileges, limits further mappings to `memory_limit` bytes, and denies opening files,
 * creating sockets and starting or signalling processes. Open descriptors remain usable.
 */
[[nodiscard]] bool sandbox_enter(size_t memory_limit, GError **error);
