/* Selects an image's decoder. libpng, libjpeg and giflib store only one row and the GrayImage. */
#include "features/image/image.h"

#include "features/image/bmp.h"
#include "features/image/qr.h"
#include "features/image/split_image.h"
#include "features/image/webp_plugin.h"
#include "features/message/budget.h"
#include "features/ocr/ocr.h"

#include <gif_lib.h>
#include <png.h>
#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

constexpr int MAX_JPEG_SCANS = 24;
constexpr size_t MAX_JPEG_MEMORY_BYTES = 160 * LIMIT_MIB;
/* A JPEG is decoded at the largest scale from 1/1 to 1/8 that yields at most this many pixels. */
constexpr int MAX_JPEG_PIXELS = 2500000;
constexpr int MAX_GIF_FRAMES = 3;

/* Costs in work units, in addition to the per-pixel cost. */
constexpr int IMAGE_COST = 30000;
constexpr int INPUT_BYTE_COST = 12;
constexpr int JPEG_BLOCK_COST = 65; /* Cost per block in each scan of a progressive image. */

/*
 * Decoder state that remains valid after the longjmp with which libpng and libjpeg report errors.
 */
typedef struct {
    ParseContext *parser;
    PartContext part_context;
    Bytes rest;
    GrayImage *image;
    guint8 *row;
    jmp_buf error_jump;
} ImageDecoder;

/*
 * Reserves work for `cost` pixels and allocates the image and row buffer. Returns false on failure.
 */
[[nodiscard]] static bool allocate_image(ImageDecoder *image_decoder, guint width, guint height,
                                         guint64 cost)
{
    if (work_has_capacity(&image_decoder->parser->work,
                          BUDGET_PIXEL_COST * cost + INPUT_BYTE_COST * image_decoder->rest.size) &&
        budget_reserve_pixels(image_decoder->parser, cost))
        image_decoder->image = gray_image_new(width, height);
    if (image_decoder->image)
        image_decoder->row = g_malloc0((size_t)width * 8);
    return image_decoder->image != nullptr;
}

/* Searches the decoded image for QR codes, and keeps it if it may be a piece of one. */
static void search_image(const ImageDecoder *image_decoder)
{
    ParseContext *parser = image_decoder->parser;
    QrResult result = qr_read(parser, image_decoder->part_context, image_decoder->image);
    if (result != QR_DECODED)
        split_image_add_piece(parser, image_decoder->part_context, image_decoder->image,
                              result == QR_INCOMPLETE);
    const GrayImage *image = image_decoder->image;
    ocr_offer_image(parser, image_decoder->part_context, image->pixels, image->width,
                    image->height);
}

static size_t read_input(ImageDecoder *image_decoder, guint8 *out, size_t size)
{
    if (!work_poll_deadline(&image_decoder->parser->work, size))
        return 0;
    Bytes chunk = bytes_get_prefix(image_decoder->rest, size);
    memcpy(out, chunk.data, chunk.size);
    image_decoder->rest = bytes_skip(image_decoder->rest, size);
    return chunk.size;
}

static void on_png_error(png_structp png, [[maybe_unused]] const char *text)
{
    longjmp(((ImageDecoder *)png_get_error_ptr(png))->error_jump, 1);
}

static void on_png_warning([[maybe_unused]] png_structp png, [[maybe_unused]] const char *text)
{
}

static void read_png_input(png_structp png, guint8 *out, size_t size)
{
    if (read_input(png_get_io_ptr(png), out, size) < size)
        png_error(png, "PNG data is truncated");
}

static void decode_png(ImageDecoder *image_decoder, png_structp png, png_infop info)
{
    png_set_read_fn(png, image_decoder, read_png_input);
    png_set_crc_action(png, PNG_CRC_QUIET_USE, PNG_CRC_QUIET_USE);
    png_set_option(png, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
    /* Skip text and colour profile chunks, which are unused and costly to inflate. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
    png_read_info(png, info);
    guint width = png_get_image_width(png, info);
    guint height = png_get_image_height(png, info);
    /* BUDGET_PIXEL_COST covers inflating and unfiltering two bytes for each pixel. */
    guint pixel_bytes = png_get_channels(png, info) * png_get_bit_depth(png, info) / 8;
    guint64 cost = (guint64)width * height * MAX(pixel_bytes + 1, 3) / 3;
    if (!allocate_image(image_decoder, width, height, cost))
        return;
    if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE ||
        png_get_valid(png, info, PNG_INFO_tRNS))
        png_set_expand(png);
    png_read_update_info(png, info);
    SampleRow row = {.samples = image_decoder->row,
                     .pixel_count = width,
                     .channel_count = png_get_channels(png, info),
                     .bit_depth = png_get_bit_depth(png, info),
                     .has_alpha = (png_get_color_type(png, info) & PNG_COLOR_MASK_ALPHA) != 0};
    bool is_interlaced = png_get_interlace_type(png, info) == PNG_INTERLACE_ADAM7;
    for (guint pass = 0; pass < (is_interlaced ? PNG_INTERLACE_ADAM7_PASSES : 1); pass++) {
        if (is_interlaced) {
            row.pixel_count = PNG_PASS_COLS(width, pass);
            row.first_column = PNG_PASS_START_COL(pass);
            row.shift = PNG_PASS_COL_SHIFT(pass);
        }
        for (guint y = PNG_PASS_START_ROW(pass); y < height;
             y += is_interlaced ? PNG_PASS_ROW_OFFSET(pass) : 1) {
            png_read_row(png, image_decoder->row, nullptr);
            gray_image_composite_row(image_decoder->image, y, &row);
        }
    }
}

static void read_png(ImageDecoder *image_decoder)
{
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, image_decoder, on_png_error, on_png_warning);
    png_infop info = png_create_info_struct(png);
    if (info && !setjmp(image_decoder->error_jump))
        decode_png(image_decoder, png, info);
    png_destroy_read_struct(&png, &info, nullptr);
}

static void on_jpeg_error(j_common_ptr jpeg)
{
    longjmp(((ImageDecoder *)jpeg->client_data)->error_jump, 1);
}

static void on_jpeg_message([[maybe_unused]] j_common_ptr jpeg, [[maybe_unused]] int level)
{
}

/* Limits progressive scans: each one traverses the whole image but may be only a few bytes long. */
static void on_jpeg_progress(j_common_ptr jpeg)
{
    j_decompress_ptr decoder = (j_decompress_ptr)jpeg;
    WorkBudget *work = &((ImageDecoder *)jpeg->client_data)->parser->work;
    /* Until output starts, each call corresponds to one row of blocks in one scan. */
    size_t row_blocks = (size_t)decoder->MCUs_per_row * decoder->blocks_in_MCU;
    if (decoder->comps_in_scan == 1)
        row_blocks *= decoder->cur_comp_info[0]->v_samp_factor;
    bool is_buffering = jpeg_has_multiple_scans(decoder) && !jpeg_input_complete(decoder);
    if (decoder->input_scan_number > MAX_JPEG_SCANS ||
        (is_buffering && !work_reserve(work, JPEG_BLOCK_COST * row_blocks)))
        on_jpeg_error(jpeg);
}

static void decode_jpeg(ImageDecoder *image_decoder, j_decompress_ptr jpeg,
                        struct jpeg_progress_mgr *progress)
{
    jpeg_create_decompress(jpeg);
    jpeg->progress = progress;
    jpeg->mem->max_memory_to_use = MAX_JPEG_MEMORY_BYTES;
    jpeg_mem_src(jpeg, (const guint8 *)image_decoder->rest.data, image_decoder->rest.size);
    jpeg_read_header(jpeg, true);
    guint64 pixels = (guint64)jpeg->image_width * jpeg->image_height;
    guint scale = 1;
    while (scale < 8 && pixels / scale / scale > MAX_JPEG_PIXELS)
        scale *= 2;
    jpeg->scale_num = 1;
    jpeg->scale_denom = scale;
    jpeg->do_block_smoothing = false;
    if (jpeg->num_components == 3)
        jpeg->out_color_space = JCS_GRAYSCALE;
    jpeg_calc_output_dimensions(jpeg);
    guint64 cost = pixels / MIN(scale * scale, jpeg_has_multiple_scans(jpeg) ? 3 : 10);
    /* Mail clients do not display arithmetic-coded JPEG images. */
    if (jpeg->arith_code || jpeg->output_components > 4 ||
        !allocate_image(image_decoder, jpeg->output_width, jpeg->output_height, cost))
        return;
    jpeg_start_decompress(jpeg);
    SampleRow row = {image_decoder->row, jpeg->output_width, jpeg->output_components,
                     .bit_depth = 8};
    for (guint y = 0; y < jpeg->output_height && jpeg_read_scanlines(jpeg, &image_decoder->row, 1);
         y++)
        gray_image_composite_row(image_decoder->image, y, &row);
}

static void read_jpeg(ImageDecoder *image_decoder)
{
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress = {.progress_monitor = on_jpeg_progress};
    struct jpeg_decompress_struct jpeg = {.err = jpeg_std_error(&errors),
                                          .client_data = image_decoder};
    errors.error_exit = on_jpeg_error;
    errors.emit_message = on_jpeg_message;
    if (!setjmp(image_decoder->error_jump))
        decode_jpeg(image_decoder, &jpeg, &progress);
    if (jpeg.src)
        image_decoder->rest.size = MIN(image_decoder->rest.size, jpeg.src->bytes_in_buffer);
    jpeg_destroy_decompress(&jpeg);
}

static int read_gif_input(GifFileType *gif, GifByteType *out, int size)
{
    return (int)read_input(gif->UserData, out, (size_t)size);
}

/* Skips an extension block, and stores the next frame's transparent colour in `control`. */
[[nodiscard]] static bool read_gif_extension(GifFileType *gif, GraphicsControlBlock *control)
{
    int code;
    GifByteType *block;
    if (DGifGetExtension(gif, &code, &block) != GIF_OK)
        return false;
    if (code == GRAPHICS_EXT_FUNC_CODE && block)
        DGifExtensionToGCB(block[0], block + 1, control);
    while (block)
        if (DGifGetExtensionNext(gif, &block) != GIF_OK)
            return false;
    return true;
}

[[nodiscard]] static bool composite_gif_frame(ImageDecoder *image_decoder, GifFileType *gif,
                                              int transparent_index)
{
    static const guint8 passes[][2] = {{0, 8}, {4, 8}, {2, 4}, {1, 2}, {0, 1}};
    const GifImageDesc *frame = &gif->Image;
    const ColorMapObject *map = frame->ColorMap ? frame->ColorMap : gif->SColorMap;
    if (!map || frame->Width == 0)
        return false;
    g_autofree guint8 *indexes = g_malloc(frame->Width);
    g_autofree guint8 *colours = g_malloc0_n(frame->Width, 4);
    SampleRow row = {colours, frame->Width, 4, 8, true, frame->Left, 0};
    for (guint pass = frame->Interlace ? 0 : 4; pass < (frame->Interlace ? 4 : 5); pass++) {
        for (int y = passes[pass][0]; y < frame->Height; y += passes[pass][1]) {
            if (DGifGetLine(gif, indexes, frame->Width) != GIF_OK)
                return false;
            for (int x = 0; x < frame->Width; x++) {
                memcpy(colours + 4 * x, &map->Colors[MIN(indexes[x], map->ColorCount - 1)], 3);
                colours[4 * x + 3] = indexes[x] == transparent_index ? 0 : 255;
            }
            gray_image_composite_row(image_decoder->image, frame->Top + y, &row);
        }
    }
    return true;
}

/* Composites the next frame over the previous one, and scans the result for QR codes. */
[[nodiscard]] static bool read_gif_frame(ImageDecoder *image_decoder, GifFileType *gif)
{
    GraphicsControlBlock control = {.TransparentColor = NO_TRANSPARENT_COLOR};
    GifRecordType record = UNDEFINED_RECORD_TYPE;
    while (DGifGetRecordType(gif, &record) == GIF_OK && record == EXTENSION_RECORD_TYPE)
        if (!read_gif_extension(gif, &control))
            return false;
    if (record != IMAGE_DESC_RECORD_TYPE || DGifGetImageHeader(gif) != GIF_OK)
        return false;
    guint width = MAX(gif->SWidth, gif->Image.Width);
    guint height = MAX(gif->SHeight, gif->Image.Height);
    /* GIF takes twice as long to decode as PNG. */
    guint64 cost = 2 * (guint64)width * height;
    if (image_decoder->image ? !budget_reserve_pixels(image_decoder->parser, cost)
                             : !allocate_image(image_decoder, width, height, cost))
        return false;
    bool is_complete = composite_gif_frame(image_decoder, gif, control.TransparentColor);
    search_image(image_decoder);
    return is_complete;
}

static void read_gif(ImageDecoder *image_decoder)
{
    GifFileType *gif = DGifOpen(image_decoder, read_gif_input, nullptr);
    if (!gif)
        return;
    for (guint frame = 0; frame < MAX_GIF_FRAMES && read_gif_frame(image_decoder, gif); frame++)
        continue;
    DGifCloseFile(gif, nullptr);
}

static void read_webp(ImageDecoder *image_decoder)
{
    ParseContext *parser = image_decoder->parser;
    const WebpPlugin *plugin = PLUGIN_LOAD(webp, parse_context_get_error_slot(parser));
    if (plugin)
        image_decoder->image = plugin->decode_image(parser, image_decoder->rest);
}

GrayImage *image_decode_jpeg(ParseContext *parser, Bytes bytes)
{
    if (!work_reserve(&parser->work, IMAGE_COST))
        return nullptr;
    ImageDecoder image_decoder = {.parser = parser, .rest = bytes};
    read_jpeg(&image_decoder);
    work_charge(&parser->work, INPUT_BYTE_COST * (bytes.size - image_decoder.rest.size));
    g_free(image_decoder.row);
    return image_decoder.image;
}

void image_read(ParseContext *parser, PartContext part_context, Bytes bytes)
{
    if (!work_has_capacity(&parser->work, IMAGE_COST + INPUT_BYTE_COST * bytes.size))
        return;
    ImageDecoder image_decoder = {.parser = parser, .part_context = part_context, .rest = bytes};
    bool is_gif = bytes_has_prefix(bytes, "gif8");
    if (is_gif)
        read_gif(&image_decoder);
    else if (bytes_has_prefix(bytes, "\x89png"))
        read_png(&image_decoder);
    else if (bytes_has_prefix(bytes, "\xff\xd8"))
        read_jpeg(&image_decoder);
    else if (bytes_has_prefix(bytes, "riff"))
        read_webp(&image_decoder);
    else if (bytes_has_prefix(bytes, "bm"))
        image_decoder.image = bmp_decode(parser, bytes);
    work_charge(&parser->work,
                IMAGE_COST + INPUT_BYTE_COST * (bytes.size - image_decoder.rest.size));
    g_autoptr(GrayImage) image = image_decoder.image;
    if (image && !is_gif)
        search_image(&image_decoder);
    g_free(image_decoder.row);
}
