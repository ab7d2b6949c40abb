/* Decodes Windows and OS/2 bitmaps. */
#pragma once

#include "features/image/gray_image.h"
#include "features/message/parse_context.h"

/*
 * Returns the image in the BMP file `bytes`, or nullptr if its header is invalid or the budget does
 * not cover it. Pixels that a truncated file lacks are white.
 */
GrayImage *bmp_decode(ParseContext *parser, Bytes bytes);
