/* Buffers a message in memory or in an unlinked temporary file. */
#include "base/system/spool.h"

#include "base/error.h"
#include "base/system/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

static atomic_size_t bytes_in_memory;

Spool *spool_new(const char *directory, size_t budget)
{
    Spool *spool = g_new(Spool, 1);
    *spool = (Spool){
        .memory = g_byte_array_sized_new(8192),
        .fd = -1,
        .directory = g_strdup(directory),
        .budget = budget,
    };
    return spool;
}

static void record_errno_error(Spool *spool)
{
    error_set(&spool->error, EX_CANTCREAT, "cannot spool in %s: %s", spool->directory,
              g_strerror(errno));
    channel_close(&spool->fd);
}

static void write_to_file(Spool *spool, const guint8 *data, size_t size)
{
    while (size > 0 && !spool->error) {
        gssize written = TEMP_FAILURE_RETRY(write(spool->fd, data, size));
        if (written < 0) {
            record_errno_error(spool);
        } else {
            data += written;
            size -= written;
        }
    }
}

static void release_memory(Spool *spool)
{
    if (spool->memory)
        bytes_in_memory -= spool->memory->len;
    g_clear_pointer(&spool->memory, g_byte_array_unref);
}

static void move_to_file(Spool *spool)
{
    g_autofree char *path = g_build_filename(spool->directory, "phishweir-XXXXXX", nullptr);
    spool->fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (spool->fd < 0 || unlink(path) != 0)
        record_errno_error(spool);
    write_to_file(spool, spool->memory->data, spool->memory->len);
    release_memory(spool);
}

void spool_append(Spool *spool, const void *data, size_t size)
{
    spool->size += size;
    if (spool->memory) {
        size_t total_bytes = atomic_fetch_add(&bytes_in_memory, size) + size;
        if (total_bytes <= spool->budget && spool->size <= SPOOL_MEMORY_LIMIT) {
            g_byte_array_append(spool->memory, data, size);
            return;
        }
        bytes_in_memory -= size;
        move_to_file(spool);
    }
    write_to_file(spool, data, size);
}

void spool_free(Spool *spool)
{
    release_memory(spool);
    channel_close(&spool->fd);
    g_clear_error(&spool->error);
    g_free(spool->directory);
    g_free(spool);
}

GBytes *spool_map(const Spool *spool, GError **error)
{
    if (spool->error) {
        g_propagate_error(error, g_error_copy(spool->error));
        return nullptr;
    }
    if (spool->memory)
        return g_bytes_new_static(spool->memory->data, spool->size);
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(spool->fd, false, error);
    return file ? g_mapped_file_get_bytes(file) : nullptr;
}

int spool_open_read_only(const Spool *spool)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", spool->fd);
    return open(path, O_RDONLY | O_CLOEXEC);
}
