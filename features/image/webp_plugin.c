/* The webp plugin: decodes WebP images with libwebp. */
#include "features/image/webp_plugin.h"

#include "features/message/budget.h"

#include <webp/decode.h>
#include <webp/demux.h>

/* libwebp stores a whole lossless image at 4 bytes per pixel, even if it scales the output. */
constexpr guint64 MAX_PIXELS = 26000000;
/* The cost of a pixel as a multiple of BUDGET_PIXEL_COST, and of an input byte in work units. */
constexpr int PIXEL_COST_FACTOR = 2;
constexpr int INPUT_BYTE_COST = 60;

/* Decodes the VP8 or VP8L bitstream `frame`, with its alpha chunk if it has one. */
static GrayImage *decode_frame(ParseContext *parser, WebPData frame)
{
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config) ||
        WebPGetFeatures(frame.bytes, frame.size, &config.input) != VP8_STATUS_OK)
        return nullptr;
    guint64 pixel_count = (guint64)config.input.width * config.input.height;
    /* The size of the Huffman tables is not predictable from the header, so poll for each image. */
    if (pixel_count > MAX_PIXELS || !work_poll_deadline(&parser->work, WORK_POLL_INTERVAL_BYTES) ||
        !work_has_capacity(&parser->work, PIXEL_COST_FACTOR * BUDGET_PIXEL_COST * pixel_count +
                                              INPUT_BYTE_COST * frame.size) ||
        !budget_reserve_pixels(parser, PIXEL_COST_FACTOR * pixel_count))
        return nullptr;
    work_charge(&parser->work, INPUT_BYTE_COST * frame.size);
    GrayImage *image = gray_image_new(config.input.width, config.input.height);
    if (!image)
        return nullptr;
    config.options.use_scaling = image->step > 1;
    config.options.scaled_width = image->width;
    config.options.scaled_height = image->height;
    config.options.bypass_filtering = config.options.no_fancy_upsampling = true;
    size_t stride = (size_t)image->width * 4;
    /* Rows that are not decoded stay transparent. */
    g_autofree guint8 *pixels = g_malloc0_n(stride, image->height);
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = true;
    config.output.u.RGBA = (WebPRGBABuffer){pixels, (int)stride, stride * image->height};
    /* Unlike WebPDecode(), the incremental decoder outputs the rows before a truncation. */
    WebPIDecoder *decoder = WebPIDecode(nullptr, 0, &config);
    if (decoder)
        WebPIUpdate(decoder, frame.bytes, frame.size);
    WebPIDelete(decoder);
    GrayImage unscaled = {image->pixels, image->width, image->height, 1};
    for (int y = 0; y < image->height; y++)
        gray_image_composite_row(
            &unscaled, y, &(SampleRow){pixels + y * stride, image->width, 4, 8, .has_alpha = true});
    return image;
}

static GrayImage *decode_image(ParseContext *parser, Bytes bytes)
{
    WebPData data = {(const guint8 *)bytes.data, bytes.size};
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(data.bytes, data.size, &features) != VP8_STATUS_OK)
        return nullptr;
    if (!features.has_animation)
        return decode_frame(parser, data);
    WebPDemuxState state;
    WebPDemuxer *demuxer = WebPDemuxPartial(&data, &state);
    WebPIterator frames;
    GrayImage *image = nullptr;
    if (demuxer && WebPDemuxGetFrame(demuxer, 1, &frames)) {
        image = decode_frame(parser, frames.fragment);
        WebPDemuxReleaseIterator(&frames);
    }
    WebPDemuxDelete(demuxer);
    return image;
}

const WebpPlugin webp_plugin = {.decode_image = decode_image};
