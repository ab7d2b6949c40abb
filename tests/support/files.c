/* Scratch directories, and files in the source tree. */
#include "tests/support/files.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

constexpr int MAX_OPEN_DIRECTORIES = 16;

char *create_scratch_directory(void)
{
    /* $TMPDIR may be too long for a socket path, or inaccessible to other users. */
    char *path = g_mkdtemp_full(g_strdup("/tmp/phishweir-XXXXXX"), 0755);
    assert_non_null(path);
    return path;
}

static int remove_entry(const char *path, [[maybe_unused]] const struct stat *status,
                        [[maybe_unused]] int type, [[maybe_unused]] struct FTW *position)
{
    return remove(path);
}

int remove_scratch_directory(const char *path)
{
    return nftw(path, remove_entry, MAX_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}

int scratch_enter(void **state)
{
    *state = create_scratch_directory();
    return chdir(*state);
}

int scratch_leave(void **state)
{
    g_autofree char *directory = *state;
    return chdir("/") || remove_scratch_directory(directory);
}

void write_text(const char *path, const char *text)
{
    g_autofree char *directory = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(directory, 0700), 0);
    unlink(path); /* Replacing an existing file would trigger an fsync. */
    assert_true(g_file_set_contents(path, text, -1, nullptr));
}

void write_gzipped_text(const char *path, const char *text)
{
    write_text(path, "");
    gzFile file = gzopen(path, "wb");
    assert_int_equal(gzputs(file, text), strlen(text));
    assert_int_equal(gzclose(file), Z_OK);
}

char *get_source_path(const char *name)
{
    const char *source_directory = g_getenv("SOURCE_DIR");
    if (!source_directory)
        fail_msg("SOURCE_DIR is not set");
    return g_build_filename(source_directory, name, nullptr);
}

GBytes *read_source_file(const char *name)
{
    g_autofree char *path = get_source_path(name);
    char *data = nullptr;
    size_t size = 0;
    if (!g_file_get_contents(path, &data, &size, nullptr))
        fail_msg("cannot read %s", path);
    return g_bytes_new_take(data, size);
}

char *read_source_text(const char *name)
{
    g_autoptr(GBytes) bytes = read_source_file(name);
    return g_strndup(g_bytes_get_data(bytes, nullptr), g_bytes_get_size(bytes));
}
