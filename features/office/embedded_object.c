/* Parses the headers that MS-OLEDS, MS-WMF and MS-EMF define around embedded data. */
#include "features/office/embedded_object.h"

#include "features/text/charset.h"
#include "features/util/base64.h"

constexpr guint32 BMP_FILE_HEADER_BYTES = 14;
constexpr guint32 DIB_HEADER_BYTES = 40;
constexpr guint32 DIB_BITFIELDS = 3;
constexpr guint32 WMF_PLACEABLE_KEY = 0x9ac6cdd7;
constexpr guint32 EMF_SIGNATURE = 0x464d4520;
constexpr size_t MAX_NAME_BYTES = 1024;

/* Work units per metafile record. */
constexpr int RECORD_COST = 20;

/* Returns the little-endian integer of `size` bytes at `offset`. Missing bytes are 0. */
static guint32 get_integer(Bytes bytes, size_t offset, size_t size)
{
    Bytes field = bytes_get_prefix(bytes_skip(bytes, offset), size);
    guint32 value = 0;
    memcpy(&value, field.data, field.size);
    return GUINT32_FROM_LE(value);
}

/* Removes and returns the bytes that a 32-bit length precedes. */
static Bytes consume_sized_field(Bytes *rest)
{
    Bytes field = bytes_get_prefix(bytes_skip(*rest, 4), get_integer(*rest, 0, 4));
    *rest = bytes_skip(*rest, 4 + field.size);
    return field;
}

static OfficeFile *add_copy(OfficeContent *content, const char *name, Bytes body)
{
    return office_content_add_file(content, name, "", bytes_append(g_string_new(nullptr), body));
}

/* Adds the file that Windows Packager wrapped in `package`. */
static void add_packaged_file(OfficeContent *content, Bytes package)
{
    Bytes rest = bytes_skip(package, 2);
    g_autoptr(GString) name = g_string_new(nullptr);
    charset_append(name, bytes_get_prefix(bytes_split(&rest, '\0'), MAX_NAME_BYTES),
                   bytes_from_string(""));
    /* The source path, the object's type and a temporary path precede the file. */
    bytes_split(&rest, '\0');
    rest = bytes_skip(rest, 4);
    consume_sized_field(&rest);
    add_copy(content, name->str, consume_sized_field(&rest))->is_listed = true;
}

void embedded_object_add_ole1(OfficeContent *content, Bytes object)
{
    constexpr guint32 EMBEDDED_FORMAT_ID = 2;
    if (get_integer(object, 4, 4) != EMBEDDED_FORMAT_ID)
        return;
    Bytes rest = bytes_skip(object, 8);
    Bytes class_name = consume_sized_field(&rest);
    /* The topic name and the item name precede the native data. */
    consume_sized_field(&rest);
    consume_sized_field(&rest);
    Bytes native_data = consume_sized_field(&rest);
    if (bytes_has_prefix(class_name, "package") && get_integer(native_data, 0, 2) == 2)
        add_packaged_file(content, native_data);
    else
        add_copy(content, "", native_data);
}

/* Adds `dib` as a BMP file. Returns false if it has no BITMAPINFOHEADER or later header. */
static bool add_bitmap(OfficeContent *content, Bytes dib)
{
    guint32 header_size = get_integer(dib, 0, 4);
    if (header_size != DIB_HEADER_BYTES && header_size != 108 && header_size != 124)
        return false;
    guint32 bit_count = get_integer(dib, 14, 2);
    guint32 colour_count = get_integer(dib, 32, 4);
    if (!colour_count && bit_count <= 8)
        colour_count = 1U << bit_count;
    bool has_masks = header_size == DIB_HEADER_BYTES && get_integer(dib, 16, 4) == DIB_BITFIELDS;
    guint32 fields[] = {
        GUINT32_TO_LE(BMP_FILE_HEADER_BYTES + (guint32)dib.size),
        0,
        GUINT32_TO_LE(BMP_FILE_HEADER_BYTES + header_size + 4 * colour_count + 12 * has_masks),
    };
    GString *file = g_string_append_len(g_string_new("BM"), (const char *)fields, sizeof fields);
    office_content_add_file(content, "", "", bytes_append(file, dib));
    return true;
}

static void add_wmf_bitmaps(OfficeContent *content, Bytes records)
{
    /* The functions META_DIBBITBLT, META_DIBSTRETCHBLT and META_STRETCHDIB, and their DIB offset.
     */
    static const guint32 offsets[][2] = {{0x0940, 22}, {0x0b41, 26}, {0x0f43, 28}};
    for (size_t size; (size = 2 * (size_t)get_integer(records, 0, 4)) &&
                      work_reserve(content->work, RECORD_COST);
         records = bytes_skip(records, size))
        for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++)
            if (get_integer(records, 4, 2) == offsets[i][0])
                add_bitmap(content, bytes_skip(bytes_get_prefix(records, size), offsets[i][1]));
}

static void add_emf_bitmaps(OfficeContent *content, Bytes records)
{
    /* The types EMR_BITBLT, EMR_STRETCHBLT and EMR_STRETCHDIBITS, and the offset of offBmiSrc. */
    static const guint32 offsets[][2] = {{76, 84}, {77, 84}, {81, 48}};
    for (size_t size;
         (size = get_integer(records, 4, 4)) && work_reserve(content->work, RECORD_COST);
         records = bytes_skip(records, size))
        for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++)
            if (get_integer(records, 0, 4) == offsets[i][0])
                add_bitmap(content, bytes_skip(bytes_get_prefix(records, size),
                                               get_integer(records, offsets[i][1], 4)));
}

void embedded_object_add_picture(OfficeContent *content, Bytes picture)
{
    constexpr size_t WMF_HEADER_WORDS = 9;
    Bytes wmf = bytes_skip(picture, get_integer(picture, 0, 4) == WMF_PLACEABLE_KEY ? 22 : 0);
    guint32 wmf_type = get_integer(wmf, 0, 2);
    if ((wmf_type == 1 || wmf_type == 2) && get_integer(wmf, 2, 2) == WMF_HEADER_WORDS)
        add_wmf_bitmaps(content, bytes_skip(wmf, 2 * WMF_HEADER_WORDS));
    else if (get_integer(picture, 40, 4) == EMF_SIGNATURE)
        add_emf_bitmaps(content, picture);
    else if (picture.size && !add_bitmap(content, picture))
        add_copy(content, "", picture);
}

void embedded_object_add_base64(OfficeContent *content, Bytes base64)
{
    g_autoptr(GString) data = g_string_new(nullptr);
    work_charge(content->work, base64.size);
    base64_decode_standard(data, base64);
    embedded_object_add_picture(content, bytes_from_gstring(data));
}
