/*
 * Workarounds for libmilter, which has no hooks for its sockets, signals or thread pool. The module
 * defines accept() and sigwait(), and the dynamic linker binds libmilter's calls to them.
 */
#pragma once

#include <glib.h>

/*
 * Installs the workarounds. Call it once, between smfi_opensocket() and smfi_main(). It takes
 * ownership of the listening socket, and `listener` becomes a descriptor that only libmilter may
 * use.
 */
[[nodiscard]] bool libmilter_install_workarounds(int listener, GError **error);
