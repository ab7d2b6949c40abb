/* The input callbacks and the locale of libarchive. */
#include "features/archive/archive_input.h"

#include "features/message/budget.h"

constexpr int INPUT_BLOCK_BYTES = 4096;
/* Work units per byte of input. */
constexpr int INPUT_BYTE_COST = 12;

static locale_t utf8_locale;

/* newlocale() opens files, so it runs when the plugin is loaded, before any sandbox. */
[[gnu::constructor]] static void load_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

locale_t archive_input_use_utf8_locale(void)
{
    return uselocale(utf8_locale);
}

bool archive_input_has_too_many_members(Bytes bytes)
{
    guint count = 0;
    for (const char *cursor;
         count <= LIMIT_ARCHIVE_MEMBERS && (cursor = memmem(bytes.data, bytes.size, "PK\1\2", 4));
         count++)
        bytes = bytes_from_range(cursor + 4, bytes_get_end(bytes));
    return count > LIMIT_ARCHIVE_MEMBERS;
}

static la_ssize_t read_input([[maybe_unused]] struct archive *archive, void *data,
                             const void **buffer)
{
    ArchiveInput *input = data;
    WorkBudget *work = input->work;
    Bytes block = bytes_get_prefix(bytes_skip(input->bytes, input->offset), INPUT_BLOCK_BYTES);
    /* A block may expand without limit inside libarchive, so poll the deadline for each block. */
    if (!work_reserve(work, INPUT_BYTE_COST * block.size) ||
        !work_poll_deadline(work, WORK_POLL_INTERVAL_BYTES))
        return ARCHIVE_FATAL;
    *buffer = block.data;
    input->offset += block.size;
    return (la_ssize_t)block.size;
}

static la_int64_t seek_input([[maybe_unused]] struct archive *archive, void *data,
                             la_int64_t offset, int whence)
{
    ArchiveInput *input = data;
    la_int64_t size = (la_int64_t)input->bytes.size;
    la_int64_t origin = whence == SEEK_SET   ? 0
                        : whence == SEEK_END ? size
                                             : (la_int64_t)input->offset;
    input->offset = (size_t)(origin + CLAMP(offset, -origin, size - origin));
    return offset < -origin || offset > size - origin ? ARCHIVE_FAILED : (la_int64_t)input->offset;
}

static la_int64_t skip_input([[maybe_unused]] struct archive *archive, void *data,
                             la_int64_t request)
{
    ArchiveInput *input = data;
    size_t size = MIN((guint64)request, input->bytes.size - input->offset);
    input->offset += size;
    return (la_int64_t)size;
}

bool archive_input_open(ArchiveInput *input, struct archive *archive, bool is_seekable)
{
    if (is_seekable)
        archive_read_set_seek_callback(archive, seek_input);
    return archive_read_open2(archive, input, nullptr, read_input,
                              is_seekable ? skip_input : nullptr, nullptr) == ARCHIVE_OK;
}
