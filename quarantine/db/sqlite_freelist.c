/* Deallocates free pages. The offsets are those of sqlite.org/fileformat.html, 1.3 and 1.5. */
#include "quarantine/db/sqlite_freelist.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

constexpr int MAX_PAGE_SIZE = 65536; /* The file header encodes this size as 1. */

/* Indexes of big-endian 32-bit words. */
enum {
    HEADER_PAGE_SIZE = 4,
    HEADER_PAGE_COUNT = 7,
    HEADER_FIRST_TRUNK = 8,
    HEADER_FREE_COUNT = 9,
    HEADER_WORD_COUNT = 10,
    TRUNK_NEXT = 0,
    TRUNK_LEAF_COUNT = 1,
    TRUNK_FIRST_LEAF = 2,
};

[[nodiscard]] static bool read_words(int fd, off_t offset, guint32 *words, size_t count)
{
    if (pread(fd, words, count * sizeof *words, offset) != (ssize_t)(count * sizeof *words))
        return false;
    for (size_t i = 0; i < count; i++)
        words[i] = GUINT32_FROM_BE(words[i]);
    return true;
}

/*
 * Appends the freelist's leaf page numbers to `leaves`. Returns false if the freelist is
 * inconsistent with `header`, since a corrupt freelist could refer to pages in use.
 */
[[nodiscard]] static bool read_leaves(int fd, const guint32 *header, off_t page_size,
                                      GArray *leaves)
{
    size_t word_count = page_size / sizeof(guint32);
    g_autofree guint32 *trunk = g_new(guint32, word_count);
    gint64 remaining = header[HEADER_FREE_COUNT];
    for (guint32 page = header[HEADER_FIRST_TRUNK]; page; page = trunk[TRUNK_NEXT]) {
        if (remaining <= 0 || !read_words(fd, (page - 1) * page_size, trunk, word_count) ||
            trunk[TRUNK_LEAF_COUNT] > word_count - TRUNK_FIRST_LEAF)
            return false;
        g_array_append_vals(leaves, trunk + TRUNK_FIRST_LEAF, trunk[TRUNK_LEAF_COUNT]);
        remaining -= 1 + trunk[TRUNK_LEAF_COUNT];
    }
    for (guint i = 0; i < leaves->len; i++) {
        guint32 page = g_array_index(leaves, guint32, i);
        if (page < 2 || page > header[HEADER_PAGE_COUNT])
            return false;
    }
    return remaining == 0;
}

static int compare_pages(gconstpointer left, gconstpointer right)
{
    guint32 a = *(const guint32 *)left, b = *(const guint32 *)right;
    return (a > b) - (a < b);
}

bool sqlite_freelist_deallocate(int fd)
{
    guint32 header[HEADER_WORD_COUNT];
    g_autoptr(GArray) leaves = g_array_new(false, false, sizeof(guint32));
    errno = EUCLEAN;
    if (!read_words(fd, 0, header, HEADER_WORD_COUNT))
        return false;
    off_t page_size = header[HEADER_PAGE_SIZE] >> 16;
    if (page_size == 1)
        page_size = MAX_PAGE_SIZE;
    if (!read_leaves(fd, header, page_size, leaves))
        return false;

    g_array_sort(leaves, compare_pages);
    for (guint start = 0, end; start < leaves->len; start = end) {
        guint32 first_page = g_array_index(leaves, guint32, start);
        for (end = start + 1;
             end < leaves->len && g_array_index(leaves, guint32, end) == first_page + end - start;)
            end++;
        if (fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (first_page - 1) * page_size,
                      (end - start) * page_size) != 0)
            /* Without hole punching, only SQLite reuses the pages. */
            return errno == EOPNOTSUPP;
    }
    return true;
}
