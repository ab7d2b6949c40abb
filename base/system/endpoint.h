/* Parses socket addresses in libmilter, Sendmail and Postfix syntax, and opens sockets for them. */
#pragma once

#include <glib.h>

typedef struct {
    int family; /* Address family: AF_UNIX, AF_INET or AF_INET6. */
    char *name; /* Socket path or host name. */
    guint16 port;
} Endpoint;

/*
 * Parses unix:PATH, local:PATH, /PATH, inet:PORT@HOST, inet6:PORT@HOST, [inet:]HOST:PORT and
 * [inet:]PORT. The default host is loopback. Host names are not resolved.
 */
[[nodiscard]] Endpoint *endpoint_parse(const char *text, GError **error);
void endpoint_free(Endpoint *endpoint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Endpoint, endpoint_free)

/*
 * Returns a listening socket, or -1. An existing file is replaced only if it is a Unix socket that
 * refuses connections.
 */
[[nodiscard]] int endpoint_listen(const Endpoint *endpoint, GError **error);

/* Returns a connected socket with send and receive timeouts of `timeout` seconds, or -1. */
[[nodiscard]] int endpoint_connect(const Endpoint *endpoint, int timeout, GError **error);
