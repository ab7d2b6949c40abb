/* Finds the connected components of an image's vertical edges, which in text are glyph outlines. */
#pragma once

#include "features/ocr/text_box.h"

/* Borrowed 8-bit pixels, in rows of `width` bytes. */
typedef struct {
    const guint8 *pixels;
    int width;
    int height;
} PixelView;

/*
 * Returns an array of TextBox, ordered by `left`, and adds the work units that depend on
 * the content to `*cost`. The search stops at the row where a noisy `image` has produced
 * more edges than a page of text.
 */
GArray *edge_components_find(PixelView image, size_t *cost);
