/*
 * Finds the lines of text in a grayscale image without recognising them. Its cost is linear in the
 * pixel count, and the lines determine the cost of recognition.
 */
#pragma once

#include "features/ocr/edge_components.h"

typedef struct {
    /* Array of TextBox in reading order. Row y of a box is row y + slope * x of the image. */
    GArray *lines;
    float slope;
    size_t cost; /* Work units that the search used, excluding TEXT_LINES_PIXEL_COST. */
} TextLayout;

/* Work units that text_lines_find() uses for each pixel, regardless of the content. */
constexpr int TEXT_LINES_PIXEL_COST = 1;

/* Finds nearly horizontal lines of dark or light text. The caller frees `lines`. */
TextLayout text_lines_find(PixelView image);

/* Estimates the number of characters in `line` from its aspect ratio. */
static inline int text_lines_estimate_length(const TextBox *line)
{
    return 2 * (line->right - line->left) / (line->bottom - line->top);
}

/* Returns `line` and a margin, deskewed, as dark text on white. The caller frees `pixels`. */
PixelView text_lines_crop(PixelView image, float slope, const TextBox *line);

/* Returns the number of strokes that cross the middle of `line`, a result of text_lines_crop(). */
int text_lines_count_strokes(PixelView line);
