/* A grayscale image, subsampled to limit the cost of the QR code search. */
#pragma once

#include <glib.h>

constexpr int GRAY_IMAGE_MAX_PIXELS = 4500000;
/* Side length, in modules, of the smallest QR code. */
constexpr int GRAY_IMAGE_MIN_SIDE = 21;

typedef struct {
    guint8 *pixels;
    int width;
    int height;
    guint step; /* Subsampling interval for the source's rows and columns. */
} GrayImage;

/* A span of pixels in one row of the source image. */
typedef struct {
    const guint8 *samples;
    guint pixel_count;
    guint channel_count; /* 1 (gray), 3 (RGB) or 4 (CMYK); with `has_alpha`, 2 or 4. */
    guint bit_depth;     /* Bits per sample. */
    bool has_alpha;
    guint first_column; /* Source column of the first pixel. */
    guint shift;        /* Consecutive pixels are 2^shift columns apart. */
} SampleRow;

/*
 * Returns a white image for a source of `width` by `height` pixels, or nullptr if a side is outside
 * 1..65535.
 */
GrayImage *gray_image_new(guint width, guint height);
GrayImage *gray_image_copy(const GrayImage *image);
void gray_image_free(GrayImage *image);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GrayImage, gray_image_free)

/* Composites `row` onto source row `y`. Pixels outside `image` are clipped. */
void gray_image_composite_row(GrayImage *image, guint y, const SampleRow *row);

/* Scales the gray levels of a low-contrast `image` towards the range 0..255. */
void gray_image_stretch_contrast(GrayImage *image);

/* Returns a copy of `image`, whose sides are at least 3, filtered with a 3x3 box blur. */
GrayImage *gray_image_blur(const GrayImage *image);

/* Returns the gray level of the colour 0xRRGGBB. Higher bits are ignored. */
static inline guint8 gray_image_get_level(guint32 colour)
{
    return (5 * (colour >> 16 & 255) + 9 * (colour >> 8 & 255) + 2 * (colour & 255)) / 16;
}

static inline int gray_image_get_pixel(const GrayImage *image, int x, int y)
{
    return image->pixels[(size_t)y * image->width + x];
}
