/* Converts each row to gray and alpha samples, through a palette or through bit masks. */
#include "features/image/bmp.h"

#include "features/message/budget.h"

#include <stdlib.h>

constexpr size_t FILE_HEADER_BYTES = 14;
constexpr size_t CORE_HEADER_BYTES = 12;
constexpr size_t INFO_HEADER_BYTES = 40;
constexpr size_t OS2_HEADER_BYTES = 64;
constexpr int ALPHA_CHANNEL = 3;
constexpr int INPUT_BYTE_COST = 4; /* Work units per byte of pixel data. */

typedef enum {
    COMPRESSION_NONE = 0,
    COMPRESSION_RLE8 = 1,
    COMPRESSION_RLE4 = 2,
    COMPRESSION_BIT_FIELDS = 3,
    COMPRESSION_ALPHA_BIT_FIELDS = 6,
} Compression;

typedef struct {
    guint width;
    guint height;
    bool is_top_down;
    guint bit_count;
    guint32 compression;
    guint32 masks[4];    /* Red, green, blue and alpha. */
    guint8 palette[256]; /* Gray levels. */
    Bytes pixels;
} Bitmap;

/* Returns the little-endian integer of `size` bytes at `offset`. Bytes past the end are 0. */
static inline guint32 read_integer(Bytes bytes, size_t offset, size_t size)
{
    guint32 value = 0;
    for (size_t i = 0; i < size && offset + i < bytes.size; i++)
        value |= (guint32)(guchar)bytes.data[offset + i] << 8 * i;
    return value;
}

static void read_masks(Bitmap *bitmap, Bytes info, size_t header_size)
{
    static const guint32 default_masks[2][3] = {{0x7c00, 0x3e0, 0x1f}, {0xff0000, 0xff00, 0xff}};
    bool has_masks = bitmap->compression >= COMPRESSION_BIT_FIELDS;
    /* The masks have the same offset whether they are in the header or follow it. */
    for (size_t i = 0; i < ALPHA_CHANNEL; i++)
        bitmap->masks[i] = has_masks ? read_integer(info, INFO_HEADER_BYTES + 4 * i, 4)
                                     : default_masks[bitmap->bit_count > 16][i];
    if (bitmap->compression == COMPRESSION_ALPHA_BIT_FIELDS ||
        (header_size >= INFO_HEADER_BYTES + 16 && header_size != OS2_HEADER_BYTES))
        bitmap->masks[ALPHA_CHANNEL] = read_integer(info, INFO_HEADER_BYTES + 12, 4);
}

static bool is_supported_format(guint32 compression, guint bit_count)
{
    switch (compression) {
    case COMPRESSION_NONE:
        return bit_count == 24 || (bit_count <= 32 && __builtin_popcount(bit_count) == 1);
    case COMPRESSION_RLE8:
        return bit_count == 8;
    case COMPRESSION_RLE4:
        return bit_count == 4;
    case COMPRESSION_BIT_FIELDS:
    case COMPRESSION_ALPHA_BIT_FIELDS:
        return bit_count == 16 || bit_count == 32;
    default:
        return false;
    }
}

[[nodiscard]] static bool read_header(Bitmap *bitmap, Bytes bytes)
{
    Bytes info = bytes_skip(bytes, FILE_HEADER_BYTES);
    size_t header_size = read_integer(info, 0, 4);
    Bytes header = bytes_get_prefix(info, header_size);
    bool is_core = header_size == CORE_HEADER_BYTES;
    size_t side_size = is_core ? 2 : 4;
    gint64 height = (gint32)read_integer(header, 4 + side_size, side_size);
    *bitmap = (Bitmap){.width = read_integer(header, 4, side_size),
                       .height = (guint)llabs(height),
                       .is_top_down = height < 0,
                       .bit_count = read_integer(header, 6 + 2 * side_size, 2),
                       .compression = read_integer(header, 16, 4)};
    if (!is_supported_format(bitmap->compression, bitmap->bit_count))
        return false;
    read_masks(bitmap, info, header_size);
    size_t entry_size = is_core ? 3 : 4;
    size_t entry_count = bitmap->bit_count <= 8 ? 1U << bitmap->bit_count : 0;
    size_t declared_count = read_integer(header, 32, 4);
    entry_count = declared_count ? MIN(entry_count, declared_count) : entry_count;
    for (size_t i = 0; i < entry_count; i++)
        bitmap->palette[i] =
            gray_image_get_level(read_integer(info, header_size + i * entry_size, 3));
    size_t offset = read_integer(bytes, 10, 4);
    size_t mask_size = header_size != INFO_HEADER_BYTES                      ? 0
                       : bitmap->compression == COMPRESSION_BIT_FIELDS       ? 12
                       : bitmap->compression == COMPRESSION_ALPHA_BIT_FIELDS ? 16
                                                                             : 0;
    /* Browsers take an offset of 0 to mean that the pixels follow the headers and the palette. */
    bitmap->pixels = offset ? bytes_skip(bytes, offset)
                            : bytes_skip(info, header_size + mask_size + entry_count * entry_size);
    return true;
}

/* Returns the gray level of pixel `x` in the palette indexes `row`. */
static inline guint8 look_up_level(const Bitmap *bitmap, Bytes row, size_t x)
{
    size_t bit = x * bitmap->bit_count;
    return bitmap->palette[read_integer(row, bit / 8, 1) >> (8 - bitmap->bit_count - bit % 8) &
                           ((1U << bitmap->bit_count) - 1)];
}

static void composite_row(const Bitmap *bitmap, GrayImage *image, size_t index,
                          const SampleRow *row)
{
    gray_image_composite_row(image, bitmap->is_top_down ? index : bitmap->height - 1 - index, row);
}

/* Writes the red, green, blue and alpha samples of the first `count` pixels of `row`. */
static void unpack_channels(const Bitmap *bitmap, Bytes row, size_t count, guint8 *samples)
{
    size_t pixel_size = bitmap->bit_count / 8;
    guint64 scales[4];
    for (size_t i = 0; i < 4; i++)
        scales[i] = bitmap->masks[i] ? ((1ULL << 48) - 1) / bitmap->masks[i] : 0;
    for (size_t x = 0; x < count; x++) {
        guint32 pixel = read_integer(row, x * pixel_size, pixel_size);
        for (size_t i = 0; i < 4; i++)
            samples[4 * x + i] = (pixel & bitmap->masks[i]) * scales[i] >> 40;
        if (!bitmap->masks[ALPHA_CHANNEL])
            samples[4 * x + ALPHA_CHANNEL] = 255;
    }
}

static void decode_rows(Bitmap *bitmap, GrayImage *image, guint8 *samples)
{
    size_t stride = ((size_t)bitmap->width * bitmap->bit_count + 31) / 32 * 4;
    Bytes rest = bytes_get_prefix(bitmap->pixels, stride * bitmap->height);
    bool has_palette = bitmap->bit_count <= 8;
    /* Browsers ignore an alpha channel that is 0 in every pixel. */
    guint32 alpha_bits = 0;
    size_t pixel_size = bitmap->bit_count / 8;
    for (size_t i = 0; !has_palette && bitmap->masks[ALPHA_CHANNEL] && !alpha_bits && i < rest.size;
         i += pixel_size)
        alpha_bits = read_integer(rest, i, pixel_size) & bitmap->masks[ALPHA_CHANNEL];
    if (!alpha_bits)
        bitmap->masks[ALPHA_CHANNEL] = 0;
    for (size_t y = 0; rest.size; y++, rest = bytes_skip(rest, stride)) {
        size_t count = MIN(bitmap->width, rest.size * 8 / bitmap->bit_count);
        if (has_palette)
            for (size_t x = 0; x < count; x++)
                samples[x] = look_up_level(bitmap, rest, x);
        else
            unpack_channels(bitmap, rest, count, samples);
        SampleRow row = {samples, count, has_palette ? 1 : 4, 8, .has_alpha = !has_palette};
        composite_row(bitmap, image, y, &row);
    }
}

/* Decodes RLE4 or RLE8 data. Skipped pixels are transparent, and therefore white. */
static void decode_runs(const Bitmap *bitmap, GrayImage *image, guint8 *samples)
{
    enum {
        END_OF_ROW,
        END_OF_IMAGE,
        DELTA
    };
    SampleRow row = {samples, bitmap->width, 1, .bit_depth = 8};
    size_t x = 0;
    size_t y = 0;
    memset(samples, 255, bitmap->width);
    for (Bytes rest = bitmap->pixels; y < bitmap->height;) {
        size_t count = read_integer(rest, 0, 1);
        size_t code = rest.size < 2 ? END_OF_IMAGE : read_integer(rest, 1, 1);
        Bytes run_value = bytes_skip(rest, 1);
        rest = bytes_skip(rest, 2);
        size_t row_count = 0;
        if (count) {
            guint8 levels[2] = {look_up_level(bitmap, run_value, 0),
                                look_up_level(bitmap, run_value, bitmap->bit_count == 4)};
            for (size_t i = 0; i < count && x < bitmap->width; i++)
                samples[x++] = levels[i % 2];
        } else if (code > DELTA) {
            for (size_t i = 0; i < code && x < bitmap->width; i++)
                samples[x++] = look_up_level(bitmap, rest, i);
            rest = bytes_skip(rest, (code * bitmap->bit_count + 15) / 16 * 2);
        } else if (code == DELTA) {
            x += read_integer(rest, 0, 1);
            row_count = read_integer(rest, 1, 1);
            rest = bytes_skip(rest, 2);
        } else {
            x = 0;
            row_count = code == END_OF_ROW ? 1 : bitmap->height;
        }
        if (row_count) {
            composite_row(bitmap, image, y, &row);
            memset(samples, 255, bitmap->width);
            y += row_count;
        }
    }
}

GrayImage *bmp_decode(ParseContext *parser, Bytes bytes)
{
    Bitmap bitmap;
    if (!read_header(&bitmap, bytes) ||
        !budget_reserve_pixels(parser, (guint64)bitmap.width * bitmap.height))
        return nullptr;
    GrayImage *image = gray_image_new(bitmap.width, bitmap.height);
    if (!image)
        return nullptr;
    work_charge(&parser->work, INPUT_BYTE_COST * bitmap.pixels.size);
    g_autofree guint8 *samples = g_malloc_n(bitmap.width, 4);
    if (bitmap.compression == COMPRESSION_RLE8 || bitmap.compression == COMPRESSION_RLE4)
        decode_runs(&bitmap, image, samples);
    else
        decode_rows(&bitmap, image, samples);
    return image;
}
