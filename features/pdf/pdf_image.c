/* Implements ISO 32000, section 8.9. */
#include "features/pdf/pdf_image.h"

#include "config.h"
#include "features/image/image.h"
#include "features/message/budget.h"

constexpr int MAX_IMAGES = 10000;
constexpr int MAX_INLINE_DICTIONARY_BYTES = 2048;

/* Cost in work units. */
constexpr int IMAGE_COST = 3000;

static void free_image(void *data)
{
    PdfImage *image = data;
#if WITH_QR
    g_clear_pointer(&image->pixels, gray_image_free);
#endif
    g_free(image->inline_copy);
    g_free(image);
}

PdfImages *pdf_images_new(ParseContext *parser, PdfDocument *document)
{
    PdfImages *images = g_new(PdfImages, 1);
    *images = (PdfImages){parser, document, g_ptr_array_new_with_free_func(free_image),
                          .by_entry = g_hash_table_new(nullptr, nullptr)};
    return images;
}

void pdf_images_free(PdfImages *images)
{
    g_ptr_array_unref(images->list);
    g_hash_table_unref(images->by_entry);
    g_free(images);
}

static guint get_integer(PdfImages *images, Bytes dictionary, const char *names)
{
    return (guint)pdf_parse_integer(pdf_document_get(images->document, dictionary, names));
}

static PdfImage *add_image(PdfImages *images, Bytes dictionary)
{
    if (images->list->len >= MAX_IMAGES || !work_reserve(&images->parser->work, IMAGE_COST))
        return nullptr;
    PdfImage *image = g_new(PdfImage, 1);
    *image = (PdfImage){
        .dictionary = dictionary,
        .pixel_count = (guint64)get_integer(images, dictionary, "Width W") *
                       get_integer(images, dictionary, "Height H"),
        .is_stencil =
            pdf_is_keyword(pdf_document_get(images->document, dictionary, "ImageMask IM"), "true"),
        .soft_mask = bytes_from_string(""),
    };
    g_ptr_array_add(images->list, image);
    return image;
}

PdfImage *pdf_images_add(PdfImages *images, PdfEntry *entry)
{
    PdfImage *image = g_hash_table_lookup(images->by_entry, entry);
    if (!image && entry && entry->stream && (image = add_image(images, entry->value))) {
        image->entry = entry;
        image->soft_mask = pdf_document_get_raw(images->document, entry->value, "SMask");
        g_hash_table_insert(images->by_entry, entry, image);
    }
    return image;
}

PdfImage *pdf_images_consume_inline(PdfImages *images, Bytes *rest)
{
    const char *start = rest->data;
    while (rest->size && !pdf_is_keyword(pdf_consume_token(rest), "ID"))
        continue;
    size_t dictionary_size = MIN((size_t)(rest->data - start), MAX_INLINE_DICTIONARY_BYTES);
    const char *end = bytes_get_end(*rest);
    const char *data = bytes_skip(*rest, 1).data;
    const char *cursor = data;
    while ((cursor = memmem(cursor, (size_t)(end - cursor), "EI", 2)) &&
           !((g_ascii_isspace(cursor[-1]) || cursor[-1] == '>') &&
             (cursor + 2 == end || g_ascii_isspace(cursor[2]))))
        cursor += 2;
    *rest = bytes_from_range(cursor ? cursor : end, end);
    PdfImage *image = start < data ? add_image(images, (Bytes){start, dictionary_size}) : nullptr;
    if (image) {
        image->inline_copy = g_memdup2(start, (size_t)(rest->data - start));
        image->dictionary.data = image->inline_copy;
        image->inline_data =
            (Bytes){image->inline_copy + (data - start), (size_t)(rest->data - data)};
    }
    return image;
}

#if WITH_QR
constexpr int MAX_CHANNELS = 4;
constexpr int LEVEL_COUNT = 256;

/*
 * Returns whether an image of `pixel_count` pixels fits the budget. Exceeding it sets no limit,
 * because legitimate scans and presentations do so.
 */
[[nodiscard]] static bool reserve_pixels(PdfImages *images, guint64 pixel_count)
{
    if (pixel_count == 0 || pixel_count > BUDGET_PDF_PIXELS)
        return false;
    if (pixel_count <= BUDGET_SMALL_IMAGE_PIXELS)
        return (images->small_pixels += pixel_count) <= BUDGET_PDF_SMALL_PIXELS;
    return (images->large_pixels += pixel_count) <= BUDGET_PDF_LARGE_PIXELS ||
           images->parser->pixel_count + pixel_count <= BUDGET_PDF_PIXELS;
}

/* Returns the number of components of the colour `space`, or 0 if it is unknown. */
static guint get_channel_count(PdfImages *images, Bytes space)
{
    Bytes rest = pdf_get_elements(pdf_document_resolve(images->document, space));
    Bytes family = pdf_consume_token(&rest);
    if (pdf_is_name(family, "ICCBased"))
        return get_integer(images, pdf_consume_value(&rest), "N");
    if (pdf_is_name(family, "DeviceGray G CalGray Indexed I Separation"))
        return 1;
    if (pdf_is_name(family, "DeviceRGB RGB CalRGB Lab"))
        return 3;
    return pdf_is_name(family, "DeviceCMYK CMYK") ? 4 : 0;
}

/*
 * Fills `levels`, which maps a sample scaled to 0..255 to its gray level. `rest` holds the
 * parameters of an /Indexed colour space.
 */
static void read_palette(PdfImages *images, Bytes rest, guint bit_depth, guint8 *levels)
{
    guint channel_count = get_channel_count(images, pdf_consume_value(&rest));
    if (channel_count == 0 || channel_count > MAX_CHANNELS || bit_depth > 8)
        return;
    pdf_consume_value(&rest);
    Bytes table = pdf_consume_value(&rest);
    g_autoptr(GString) colours = g_string_new(nullptr);
    pdf_document_decode_stream(images->document, pdf_document_find_entry(images->document, table),
                               LEVEL_COUNT * MAX_CHANNELS, colours);
    if (colours->len == 0)
        pdf_document_append_string(images->document, nullptr,
                                   pdf_document_resolve(images->document, table), colours);
    guint8 grays[LEVEL_COUNT] = {};
    gray_image_composite_row(&(GrayImage){grays, LEVEL_COUNT, 1, 1}, 0,
                             &(SampleRow){(const guint8 *)colours->str,
                                          (guint)colours->len / channel_count, channel_count,
                                          .bit_depth = 8});
    guint max_index = (1U << bit_depth) - 1;
    for (guint index = 0; index <= max_index; index++)
        levels[index * (255 / max_index)] = channel_count == 4 ? 255 - grays[index] : grays[index];
}

/* Applies the palette, the polarity of the colour `space` and the /Decode array to `image`. */
static void map_levels(PdfImages *images, PdfImage *image, Bytes space, const SampleRow *format)
{
    Bytes rest = pdf_get_elements(space);
    Bytes family = pdf_consume_token(&rest);
    bool is_indexed = pdf_is_name(family, "Indexed I");
    double range[2] = {0, 1};
    pdf_document_get_numbers(images->document,
                             pdf_document_get(images->document, image->dictionary, "Decode D"),
                             range, 2);
    bool is_subtractive = format->channel_count == 4 || pdf_is_name(family, "Separation");
    bool is_inverted = (range[0] > range[1]) != is_subtractive;
    if (!is_indexed && !is_inverted)
        return;
    guint8 levels[LEVEL_COUNT];
    for (guint level = 0; level < LEVEL_COUNT; level++)
        levels[level] = (guint8)level;
    if (is_indexed)
        read_palette(images, rest, format->bit_depth, levels);
    guint8 *pixels = image->pixels->pixels;
    size_t size = (size_t)image->pixels->width * image->pixels->height;
    for (size_t i = 0; i < size; i++)
        pixels[i] = levels[is_inverted ? 255 - pixels[i] : pixels[i]];
}

static void convert_samples(PdfImages *images, PdfImage *image, const GString *samples)
{
    guint width = get_integer(images, image->dictionary, "Width W");
    guint height = get_integer(images, image->dictionary, "Height H");
    guint depth = get_integer(images, image->dictionary, "BitsPerComponent BPC");
    depth = MAX(depth, 1);
    if (width == 0 || height == 0 || depth > 16 || (depth & (depth - 1)))
        return;
    Bytes space = pdf_document_get(images->document, image->dictionary, "ColorSpace CS");
    size_t channel_count = image->is_stencil ? 1 : get_channel_count(images, space);
    bool is_space_known = channel_count > 0;
    if (!is_space_known)
        channel_count = samples->len / height * 8 / depth / width;
    if (channel_count == 0 || channel_count > MAX_CHANNELS)
        return;
    image->pixels =
        gray_image_new(MAX(width, GRAY_IMAGE_MIN_SIDE), MAX(height, GRAY_IMAGE_MIN_SIDE));
    if (!image->pixels)
        return;
    image->width = (int)((width - 1) / image->pixels->step + 1);
    image->height = (int)((height - 1) / image->pixels->step + 1);
    size_t stride = (width * channel_count * depth + 7) / 8;
    SampleRow row = {nullptr, width, (guint)channel_count, .bit_depth = depth};
    for (guint y = 0; y < MIN(height, samples->len / stride); y++) {
        row.samples = (const guint8 *)samples->str + y * stride;
        gray_image_composite_row(image->pixels, y, &row);
    }
    map_levels(images, image, space, &row);
    /* The samples of an unknown colour space may be indexes into a small palette. */
    if (!is_space_known)
        gray_image_stretch_contrast(image->pixels);
}

static void decode_image(PdfImages *images, PdfImage *image)
{
    PdfDocument *document = images->document;
    Bytes filters = pdf_document_get(document, image->dictionary, "Filter F");
    guint width = get_integer(images, image->dictionary, "Width W");
    guint height = get_integer(images, image->dictionary, "Height H");
    guint64 padded_count =
        (guint64)MAX(width, GRAY_IMAGE_MIN_SIDE) * MAX(height, GRAY_IMAGE_MIN_SIDE);
    bool is_jpeg = bytes_find(filters, "/dct") != nullptr;
    Bytes data =
        image->entry ? pdf_document_get_stream_data(document, image->entry) : image->inline_data;
    if (image->pixel_count == 0 || !reserve_pixels(images, padded_count) ||
        !budget_reserve_pixels(images->parser, MAX(is_jpeg ? 0 : padded_count, data.size / 4)))
        return;
    size_t sample_size = get_integer(images, image->dictionary, "BitsPerComponent BPC") > 8 ? 2 : 1;
    size_t max_size =
        MAX(4 * data.size, is_jpeg ? 0 : MAX_CHANNELS * sample_size * image->pixel_count + height);
    g_autoptr(GString) samples = g_string_new(nullptr);
    PdfStreamState state =
        image->entry
            ? pdf_document_decode_stream(document, image->entry, max_size, samples)
            : pdf_document_apply_filters(document, image->dictionary, data, max_size, samples);
    if (state == PDF_STREAM_JPEG) {
        image->pixels = image_decode_jpeg(images->parser, bytes_from_gstring(samples));
        image->width = image->pixels ? image->pixels->width : 0;
        image->height = image->pixels ? image->pixels->height : 0;
    } else if (state != PDF_STREAM_UNDECODED) {
        convert_samples(images, image, samples);
    }
}

bool pdf_images_decode(PdfImages *images, PdfImage *image)
{
    if (image && !image->is_attempted) {
        image->is_attempted = true;
        decode_image(images, image);
    }
    return image && image->pixels;
}
#endif
