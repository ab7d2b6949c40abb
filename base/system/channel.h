/*
 * Inter-process communication: packets with an optional file descriptor, and sealed memory files.
 */
#pragma once

#include <glib.h>

[[nodiscard]] bool channel_open(int fds[2], GError **error);

/* Sends one packet without blocking, with a duplicate of `fd` unless `fd` is -1. */
bool channel_send(int channel, const void *data, size_t size, int fd);

/*
 * Returns true if a packet arrives or the peer closes within `timeout_ms`; -1 disables the timeout.
 * Unlike a blocked channel_receive(), it is not woken when the peer reads a packet.
 */
bool channel_wait_readable(int channel, int timeout_ms);

/*
 * Blocks until a packet arrives, and returns the result of recvmsg(2). Sets `*fd` to the attached
 * descriptor, or -1. If `fd` is nullptr, any descriptor is discarded.
 */
gssize channel_receive(int channel, void *data, size_t size, int *fd);

/*
 * Returns a memfd sealed at `size` bytes, or -1. It is a read-only copy of `data`, or writable if
 * `data` is nullptr.
 */
[[nodiscard]] int channel_create_shared_memory(const char *name, const void *data, size_t size,
                                               GError **error);

/* Closes `*fd` unless it is -1, and sets it to -1. */
void channel_close(int *fd);
