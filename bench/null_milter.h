/* A no-op milter, for measuring the overhead of the milter protocol. */
#pragma once

#include <glib.h>

/* Accepts all mail on `socket`, in libmilter's syntax, until SIGTERM. */
[[nodiscard]] bool null_milter_serve(const char *socket, GError **error);
