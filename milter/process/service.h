/* System integration: listening sockets, privilege dropping and systemd notification. */
#pragma once

#include "settings/settings.h"

typedef struct {
    int listener;
    int metrics_listener; /* -1 unless metrics_listen is set. */
    int systemd_fd;       /* Socket connected to NOTIFY_SOCKET, or -1. */
    char *socket_path;    /* Path of a Unix listener; `nullptr` once it is unlinked. */
} Service;

/* Opens the sockets, then drops root privileges if `settings->user` is set. */
[[nodiscard]] Service *service_open(const Settings *settings, GError **error);

/* Fails if `next` changes a setting that requires a restart. */
[[nodiscard]] bool service_check_reload(const Settings *current, const Settings *next,
                                        GError **error);

/* Sends `state` as sd_notify(3) does, if NOTIFY_SOCKET is connected. */
void service_notify(const Service *service, const char *state);

/* Unlinks `socket_path`, so that a new instance can bind it. */
void service_unlink_socket(Service *service);

void service_close(Service *service);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Service, service_close)
