/* Starts and kills the supervisor's children, which execute this program in another role. */
#pragma once

#include <glib.h>

/* The first command-line argument, which selects a child's role. */
#define CHILD_PROTOCOL_SERVER "--front"
#define CHILD_WORKER "--worker"
#define CHILD_SPARE_WORKER "--spare-worker"

typedef struct {
    GPid pid;
    int channel; /* The supervisor's descriptor of the channel, or -1 once it is closed. */
} Child;

/*
 * Starts a child with its channel as descriptor 3, and `fds` as descriptors 4 and above. The child
 * also inherits the pinned plugins, whose names follow `role` on its command line.
 */
[[nodiscard]] bool child_start(Child *child, const char *role, const int *fds, size_t fd_count,
                               GError **error);

/* Pins the inherited plugins in a child. `names` holds the arguments that follow the role. */
void child_inherit_plugins(char *const *names);

/* Sends SIGKILL to `child`, which must not be reaped yet. The caller still receives SIGCHLD. */
void child_kill(Child *child);

/* Returns a description of the wait status `status`: the signal or the exit status. */
char *child_describe_exit(int status);
