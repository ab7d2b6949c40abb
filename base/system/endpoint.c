/* Parses socket addresses in libmilter, Sendmail and Postfix syntax, and opens sockets for them. */
#include "base/system/endpoint.h"

#include "base/error.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

typedef struct {
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        struct sockaddr_storage storage;
    };
    socklen_t size;
} SocketAddress;

static bool skip_prefix(const char **text, const char *prefix)
{
    if (g_ascii_strncasecmp(*text, prefix, strlen(prefix)) != 0)
        return false;
    *text += strlen(prefix);
    return true;
}

[[nodiscard]] static bool parse_path(Endpoint *endpoint, const char *path, GError **error)
{
    const size_t max_length = sizeof((struct sockaddr_un){0}.sun_path) - 1;
    if (!*path || strlen(path) > max_length)
        return error_set(error, EX_CONFIG, "socket path length %zu is out of range 1..%zu",
                         strlen(path), max_length);
    endpoint->family = AF_UNIX;
    endpoint->name = g_strdup(path);
    return true;
}

[[nodiscard]] static bool parse_host_and_port(Endpoint *endpoint, const char *text, GError **error)
{
    bool is_ipv6 = skip_prefix(&text, "inet6:");
    if (!is_ipv6)
        skip_prefix(&text, "inet:");

    g_autofree char *copy = g_strdup(text);
    const char *host = is_ipv6 ? "::1" : "127.0.0.1";
    const char *port = copy;
    char *separator;
    if ((separator = strchr(copy, '@'))) {
        *separator = '\0';
        host = separator + 1;
    } else if ((separator = strrchr(copy, ':'))) {
        *separator = '\0';
        host = copy;
        port = separator + 1;
    }
    guint64 number;
    if (!*host || !g_ascii_string_to_unsigned(port, 10, 1, G_MAXUINT16, &number, nullptr))
        return error_set(error, EX_CONFIG,
                         "expected unix:PATH, inet:PORT@HOST or HOST:PORT, with a port up to %d",
                         G_MAXUINT16);
    endpoint->name = g_strstrip(g_strdelimit(g_strdup(host), "[]", ' '));
    endpoint->family = is_ipv6 || strchr(host, ':') ? AF_INET6 : AF_INET;
    endpoint->port = number;
    return true;
}

Endpoint *endpoint_parse(const char *text, GError **error)
{
    g_autoptr(Endpoint) endpoint = g_new0(Endpoint, 1);
    bool is_path = skip_prefix(&text, "unix:") || skip_prefix(&text, "local:") || *text == '/';
    if (!(is_path ? parse_path : parse_host_and_port)(endpoint, text, error))
        return nullptr;
    return g_steal_pointer(&endpoint);
}

void endpoint_free(Endpoint *endpoint)
{
    g_free(endpoint->name);
    g_free(endpoint);
}

[[nodiscard]] static bool resolve_address(const Endpoint *endpoint, SocketAddress *address,
                                          GError **error)
{
    *address = (SocketAddress){.size = sizeof address->local};
    if (endpoint->family == AF_UNIX) {
        address->local.sun_family = AF_UNIX;
        g_strlcpy(address->local.sun_path, endpoint->name, sizeof address->local.sun_path);
        return true;
    }
    g_autofree char *port = g_strdup_printf("%u", endpoint->port);
    struct addrinfo hints = {.ai_family = endpoint->family, .ai_socktype = SOCK_STREAM};
    struct addrinfo *results;
    int status = getaddrinfo(endpoint->name, port, &hints, &results);
    if (status != 0)
        return error_set(error, EX_NOHOST, "%s: %s", endpoint->name, gai_strerror(status));
    memcpy(&address->storage, results->ai_addr, results->ai_addrlen);
    address->size = results->ai_addrlen;
    freeaddrinfo(results);
    return true;
}

/* Sets `error` from errno, closes `fd` and returns -1. */
static int fail_with_errno(const Endpoint *endpoint, int fd, const char *operation, GError **error)
{
    const char *cause = g_strerror(errno);
    if (endpoint->family == AF_UNIX)
        error_set(error, EX_UNAVAILABLE, "cannot %s %s: %s", operation, endpoint->name, cause);
    else
        error_set(error, EX_UNAVAILABLE, "cannot %s %s port %u: %s", operation, endpoint->name,
                  endpoint->port, cause);
    if (fd >= 0)
        close(fd);
    return -1;
}

static void remove_stale_socket(const SocketAddress *address)
{
    struct stat status;
    if (lstat(address->local.sun_path, &status) != 0 || !S_ISSOCK(status.st_mode))
        return;
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (probe < 0)
        return;
    if (connect(probe, &address->any, address->size) != 0 && errno == ECONNREFUSED)
        unlink(address->local.sun_path);
    close(probe);
}

[[nodiscard]] static int open_socket(const Endpoint *endpoint)
{
    int fd = socket(endpoint->family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && endpoint->family != AF_UNIX) {
        setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
        /* Accepted connections inherit TCP_NODELAY. */
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    }
    return fd;
}

int endpoint_listen(const Endpoint *endpoint, GError **error)
{
    SocketAddress address;
    if (!resolve_address(endpoint, &address, error))
        return -1;
    if (endpoint->family == AF_UNIX)
        remove_stale_socket(&address);
    int fd = open_socket(endpoint);
    if (fd < 0 || bind(fd, &address.any, address.size) != 0 || listen(fd, SOMAXCONN) != 0)
        return fail_with_errno(endpoint, fd, "listen on", error);
    return fd;
}

int endpoint_connect(const Endpoint *endpoint, int timeout, GError **error)
{
    SocketAddress address;
    if (!resolve_address(endpoint, &address, error))
        return -1;
    struct timeval socket_timeout = {.tv_sec = timeout};
    int fd = open_socket(endpoint);
    if (fd < 0 ||
        setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &socket_timeout, sizeof socket_timeout) != 0 ||
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &socket_timeout, sizeof socket_timeout) != 0 ||
        connect(fd, &address.any, address.size) != 0)
        return fail_with_errno(endpoint, fd, "connect to", error);
    return fd;
}
