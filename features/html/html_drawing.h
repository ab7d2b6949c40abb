/* Rasterises the grids of coloured boxes or block characters with which HTML can draw QR codes. */
#pragma once

#include "features/html/html_stack.h"

typedef struct HtmlDrawing HtmlDrawing;

/* `images` receives a GrayImage for each grid that may hold a QR code. */
HtmlDrawing *html_drawing_new(GPtrArray *images, WorkBudget *work);

/* Adds the grids that are still open to `images`, and frees `drawing`. */
void html_drawing_finish(HtmlDrawing *drawing);

/* Adds the element that `tag` has opened with `context`. */
void html_drawing_add_element(HtmlDrawing *drawing, const HtmlToken *tag,
                              const HtmlContext *context);

/* Adds a text node, whose character references are decoded. */
void html_drawing_add_text(HtmlDrawing *drawing, const HtmlContext *context, Bytes text);

/* Ends the current line of text. */
void html_drawing_break_line(HtmlDrawing *drawing);
