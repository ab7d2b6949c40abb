/* Converts rows of samples to a grayscale image. */
#include "features/image/gray_image.h"

#include "base/vectorised.h"

#include <string.h>

constexpr int MAX_SIDE = 65535;

GrayImage *gray_image_new(guint width, guint height)
{
    if (MIN(width, height) == 0 || MAX(width, height) > MAX_SIDE)
        return nullptr;
    guint step = 1;
    while ((guint64)width * height > (guint64)GRAY_IMAGE_MAX_PIXELS * step * step)
        step++;
    GrayImage *image = g_new(GrayImage, 1);
    *image = (GrayImage){nullptr, (width + step - 1) / step, (height + step - 1) / step, step};
    size_t size = (size_t)image->width * image->height;
    image->pixels = memset(g_malloc(size), 0xff, size);
    return image;
}

GrayImage *gray_image_copy(const GrayImage *image)
{
    GrayImage *copy = g_memdup2(image, sizeof *image);
    copy->pixels = g_memdup2(image->pixels, (size_t)image->width * image->height);
    return copy;
}

void gray_image_free(GrayImage *image)
{
    g_free(image->pixels);
    g_free(image);
}

static inline guint get_sample(const SampleRow *row, size_t index)
{
    if (row->bit_depth >= 8)
        return row->samples[index * (row->bit_depth / 8)];
    size_t bit = index * row->bit_depth;
    guint max_sample = (1U << row->bit_depth) - 1;
    return (row->samples[bit / 8] >> (8 - row->bit_depth - bit % 8) & max_sample) *
           (255 / max_sample);
}

[[gnu::always_inline]] static inline guint8 composite_pixel(const SampleRow *row, size_t pixel,
                                                            guint background)
{
    size_t index = pixel * row->channel_count;
    guint grey = get_sample(row, index);
    if (row->channel_count >= 3)
        grey = (5 * grey + 9 * get_sample(row, index + 1) + 2 * get_sample(row, index + 2)) / 16;
    /* CMYK may produce an inverted image; the QR search handles both polarities. */
    if (!row->has_alpha)
        return row->channel_count == 4 ? (grey + get_sample(row, index + 3)) / 2 : grey;
    guint alpha = get_sample(row, index + row->channel_count - 1);
    return (grey * alpha + background * (255 - alpha)) / 255;
}

[[gnu::always_inline]] static inline void composite_span(guint8 *out, size_t count, guint step,
                                                         SampleRow row)
{
#pragma omp simd
    for (size_t x = 0; x < count; x++)
        out[x] = composite_pixel(&row, x * step, out[x]);
}

VECTORISED void gray_image_composite_row(GrayImage *image, guint y, const SampleRow *row)
{
    guint step = image->step;
    if (y % step || y / step >= (guint)image->height)
        return;
    guint8 *out = image->pixels + (size_t)(y / step) * image->width;
    if (row->bit_depth == 8 && row->first_column == 0 && row->shift == 0) {
        /* Constant arguments let the compiler vectorise each common pixel format. */
        size_t count = MIN((guint)image->width, (row->pixel_count + step - 1) / step);
        if (step == 1 && row->channel_count == 1)
            memcpy(out, row->samples, count);
        else if (step == 1 && row->channel_count == 3)
            composite_span(out, count, 1,
                           (SampleRow){row->samples, .channel_count = 3, .bit_depth = 8});
        else if (step == 1 && row->channel_count == 4 && row->has_alpha)
            composite_span(
                out, count, 1,
                (SampleRow){row->samples, .channel_count = 4, .bit_depth = 8, .has_alpha = true});
        else
            composite_span(out, count, step,
                           (SampleRow){row->samples, .channel_count = row->channel_count,
                                       .bit_depth = 8, .has_alpha = row->has_alpha});
        return;
    }
    guint gap_mask = (1U << row->shift) - 1;
    for (guint x = (row->first_column + step - 1) / step; x < (guint)image->width; x++) {
        guint offset = x * step - row->first_column;
        if (offset >> row->shift >= row->pixel_count)
            break;
        if (!(offset & gap_mask))
            out[x] = composite_pixel(row, offset >> row->shift, out[x]);
    }
}

void gray_image_stretch_contrast(GrayImage *image)
{
    size_t size = (size_t)image->width * image->height;
    guint min_level = 255;
    guint max_level = 0;
    for (size_t i = 0; i < size && max_level < min_level + 128; i++) {
        min_level = MIN(min_level, image->pixels[i]);
        max_level = MAX(max_level, image->pixels[i]);
    }
    guint gain = 255 / MAX(max_level - min_level, 1);
    for (size_t i = 0; i < size && gain > 1; i++)
        image->pixels[i] = (image->pixels[i] - min_level) * gain;
}

VECTORISED GrayImage *gray_image_blur(const GrayImage *image)
{
    GrayImage *blurred = gray_image_copy(image);
    size_t width = image->width;
    size_t size = width * image->height;
    guint8 *out = blurred->pixels;
    const guint8 *in = image->pixels;
#pragma omp simd
    for (size_t i = width + 1; i < size - width - 1; i++)
        out[i] = (in[i - width - 1] + in[i - width] + in[i - width + 1] + in[i - 1] + in[i] +
                  in[i + 1] + in[i + width - 1] + in[i + width] + in[i + width + 1]) /
                 9;
    return blurred;
}
