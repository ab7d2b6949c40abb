/* Reads a file or standard input, and transparently decompresses gzip data. */
#include "base/input.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

struct InputStream {
    char *path;
    gzFile file;
    GError *read_error;
    size_t start; /* Offset of the first unread byte in `buffer`. */
    size_t end;
    char buffer[1 << 16];
};

InputStream *input_open(const char *path, GError **error)
{
    int fd = g_str_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) {
        error_set(error, EX_NOINPUT, "%s: %s", path, g_strerror(errno));
        return nullptr;
    }
    InputStream *input = g_new(InputStream, 1);
    input->path = g_strdup(path);
    input->file = gzdopen(fd, "rb");
    input->read_error = nullptr;
    input->start = input->end = 0;
    return input;
}

void input_free(InputStream *input)
{
    gzclose(input->file);
    g_clear_error(&input->read_error);
    g_free(input->path);
    g_free(input);
}

/* Refills the buffer if it is empty. Returns true if it contains unread bytes. */
static bool fill_buffer(InputStream *input)
{
    if (input->start < input->end)
        return true;
    if (input->read_error)
        return false;

    int count = gzread(input->file, input->buffer, sizeof input->buffer);
    if (count > 0) {
        input->start = 0;
        input->end = count;
        return true;
    }
    int saved_errno = errno;
    int status = Z_OK;
    gzerror(input->file, &status);
    if (status == Z_ERRNO)
        error_set(&input->read_error, EX_IOERR, "%s: %s", input->path, g_strerror(saved_errno));
    else if (status != Z_OK)
        error_set(&input->read_error, EX_DATAERR, "%s: the gzip data is %s after %ld bytes",
                  input->path, status == Z_BUF_ERROR ? "truncated" : "corrupt",
                  (long)gztell(input->file));
    return false;
}

const char *input_peek(InputStream *input, size_t *size)
{
    *size = fill_buffer(input) ? input->end - input->start : 0;
    return input->buffer + input->start;
}

static void consume_bytes(InputStream *input, size_t count, GString *out, size_t limit)
{
    if (out->len < limit)
        g_string_append_len(out, input->buffer + input->start, MIN(count, limit - out->len));
    input->start += count;
}

bool input_read_line(InputStream *input, GString *out, size_t limit)
{
    bool has_data = false;
    while (fill_buffer(input)) {
        const char *unread = input->buffer + input->start;
        size_t count = input->end - input->start;
        const char *line_feed = memchr(unread, '\n', count);
        consume_bytes(input, line_feed ? (size_t)(line_feed + 1 - unread) : count, out, limit);
        if (line_feed)
            return true;
        has_data = true;
    }
    return has_data;
}

void input_read_remaining(InputStream *input, GString *out, size_t limit)
{
    while (out->len < limit && fill_buffer(input))
        consume_bytes(input, input->end - input->start, out, limit);
}

bool input_check_error(const InputStream *input, GError **error)
{
    if (input->read_error)
        g_propagate_error(error, g_error_copy(input->read_error));
    return input->read_error == nullptr;
}
