/* Writes the local headers and the central directory of PKWARE's APPNOTE.TXT. */
#include "tests/support/zip_writer.h"

#include <zlib.h>

static void append_integer(GString *out, guint64 value, gssize size)
{
    value = GUINT64_TO_LE(value);
    g_string_append_len(out, (const char *)&value, size);
}

/* Appends the fields that a local header and a central directory entry share. */
static void append_member_fields(GString *out, Bytes name, Bytes body)
{
    append_integer(out, 20, 2);
    append_integer(out, 0, 8);
    append_integer(out, crc32_z(0, (const Bytef *)body.data, body.size), 4);
    append_integer(out, body.size, 4);
    append_integer(out, body.size, 4);
    append_integer(out, name.size, 2);
    append_integer(out, 0, 2);
}

GString *zip_writer_pack(Bytes members)
{
    GString *zip = g_string_new(nullptr);
    g_autoptr(GString) directory = g_string_new(nullptr);
    guint64 count = 0;
    for (bytes_split(&members, '\f'); members.size; count++) {
        Bytes body = bytes_split(&members, '\f');
        Bytes name = bytes_split(&body, '\n');
        append_integer(g_string_append(directory, "PK\1\2"), 20, 2);
        append_member_fields(directory, name, body);
        append_integer(directory, 0, 6);
        append_integer(directory, 0, 4);
        append_integer(directory, zip->len, 4);
        bytes_append(directory, name);
        append_member_fields(g_string_append(zip, "PK\3\4"), name, body);
        bytes_append(bytes_append(zip, name), body);
    }
    size_t directory_offset = zip->len;
    append_integer(g_string_append(bytes_append(zip, bytes_from_gstring(directory)), "PK\5\6"), 0,
                   4);
    append_integer(zip, count, 2);
    append_integer(zip, count, 2);
    append_integer(zip, directory->len, 4);
    append_integer(zip, directory_offset, 4);
    append_integer(zip, 0, 2);
    return zip;
}
