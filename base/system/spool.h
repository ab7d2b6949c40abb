/* Buffers a message in memory, or in an unlinked temporary file once it exceeds a memory limit. */
#pragma once

#include <glib.h>

/* The maximum size in bytes of a message that is buffered in memory. */
constexpr int SPOOL_MEMORY_LIMIT = 1 << 20;

typedef struct {
    size_t size;
    GByteArray *memory; /* Set to nullptr when the data moves to `fd`. */
    int fd;
    GError *error; /* First I/O error; once it is set, appended data is discarded. */
    char *directory;
    size_t budget;
} Spool;

/* `budget` limits the total bytes that all spools in the process buffer in memory. */
Spool *spool_new(const char *directory, size_t budget);
void spool_append(Spool *spool, const void *data, size_t size);
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)

/* Returns the message, which is valid until `spool` changes, or nullptr after an I/O error. */
[[nodiscard]] GBytes *spool_map(const Spool *spool, GError **error);

/* Returns a new read-only descriptor for the spool's file, or -1 with errno set. */
[[nodiscard]] int spool_open_read_only(const Spool *spool);
