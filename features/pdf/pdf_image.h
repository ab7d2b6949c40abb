/* The images of one PDF, which are decoded on demand within its pixel budgets. */
#pragma once

#include "features/image/gray_image.h"
#include "features/message/parse_context.h"
#include "features/pdf_objects/pdf_document.h"

typedef struct PdfImage {
    PdfEntry *entry;   /* nullptr for an inline image. */
    char *inline_copy; /* The memory of an inline image's `dictionary` and `inline_data`. */
    Bytes dictionary;
    Bytes inline_data;
    guint64 pixel_count;
    bool is_stencil; /* Black pixels are painted in the fill colour, and others are transparent. */
    Bytes soft_mask; /* The reference to its alpha channel, or empty. */
    bool is_attempted; /* pdf_images_decode() has run. */
    GrayImage *pixels;
    /* The part of `pixels` that is in use, since a GrayImage has a minimum size. */
    int width;
    int height;
} PdfImage;

typedef struct {
    ParseContext *parser;
    PdfDocument *document;
    GPtrArray *list;      /* The PdfImage values. */
    GHashTable *by_entry; /* Maps a PdfEntry to its PdfImage. */
    size_t small_pixels;
    size_t large_pixels;
} PdfImages;

PdfImages *pdf_images_new(ParseContext *parser, PdfDocument *document);
void pdf_images_free(PdfImages *images);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PdfImages, pdf_images_free)

/* Returns the image of the stream `entry`, or nullptr if there is none or there are too many. */
PdfImage *pdf_images_add(PdfImages *images, PdfEntry *entry);

/* Consumes an inline image from `rest`, which follows the BI operator. May return nullptr. */
PdfImage *pdf_images_consume_inline(PdfImages *images, Bytes *rest);

/* Sets `image->pixels`. Returns false if `image` is nullptr, invalid or beyond a budget. */
[[nodiscard]] bool pdf_images_decode(PdfImages *images, PdfImage *image);
