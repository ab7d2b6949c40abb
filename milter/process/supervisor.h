/* The main process: owns the signals and sockets, and restarts the protocol server and workers. */
#pragma once

#include "settings/settings.h"

/* Runs the service until SIGTERM or SIGINT. Returns `false` if it could not start. */
[[nodiscard]] bool supervisor_run(const SettingsSource *source, GError **error);
