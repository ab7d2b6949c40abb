/*
 * Inter-process communication: packets with an optional file descriptor, and sealed memory files.
 */
#include "base/system/channel.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
} ControlMessage;

bool channel_open(int fds[2], GError **error)
{
    return socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, fds) == 0 ||
           error_set(error, EX_OSERR, "cannot create a socket pair: %s", g_strerror(errno));
}

bool channel_send(int channel, const void *data, size_t size, int fd)
{
    struct iovec vector = {(void *)data, size};
    struct msghdr packet = {.msg_iov = &vector, .msg_iovlen = 1};
    ControlMessage control = {.space = {0}};
    if (fd >= 0) {
        control.header.cmsg_len = CMSG_LEN(sizeof fd);
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(control.space + CMSG_LEN(0), &fd, sizeof fd);
        packet.msg_control = &control;
        packet.msg_controllen = sizeof control;
    }
    return sendmsg(channel, &packet, MSG_DONTWAIT | MSG_NOSIGNAL) == (gssize)size;
}

bool channel_wait_readable(int channel, int timeout_ms)
{
    struct pollfd poll_entry = {.fd = channel, .events = POLLIN};
    return TEMP_FAILURE_RETRY(poll(&poll_entry, 1, timeout_ms)) > 0;
}

gssize channel_receive(int channel, void *data, size_t size, int *fd)
{
    struct iovec vector = {data, size};
    ControlMessage control;
    struct msghdr packet = {
        .msg_iov = &vector,
        .msg_iovlen = 1,
        .msg_control = fd ? &control : nullptr,
        .msg_controllen = fd ? sizeof control : 0,
    };
    gssize received = TEMP_FAILURE_RETRY(recvmsg(channel, &packet, MSG_CMSG_CLOEXEC));
    if (fd) {
        *fd = -1;
        if (received > 0 && packet.msg_controllen >= CMSG_LEN(sizeof *fd))
            memcpy(fd, control.space + CMSG_LEN(0), sizeof *fd);
    }
    return received;
}

int channel_create_shared_memory(const char *name, const void *data, size_t size, GError **error)
{
    int seals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL | (data ? F_SEAL_WRITE : 0);
    int fd = memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0 || ftruncate(fd, size) != 0 || (data && pwrite(fd, data, size, 0) != (gssize)size) ||
        fcntl(fd, F_ADD_SEALS, seals) != 0) {
        error_set(error, EX_OSERR, "cannot create shared memory for the %s: %s", name,
                  g_strerror(errno));
        channel_close(&fd);
    }
    return fd;
}

void channel_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}
