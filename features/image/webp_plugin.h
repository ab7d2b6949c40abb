/* The interface of the webp plugin. */
#pragma once

#include "base/plugin.h"
#include "features/image/gray_image.h"
#include "features/message/parse_context.h"

typedef struct {
    /*
     * Returns the first frame of the WebP file `bytes`, or nullptr if its header is invalid or the
     * budget does not cover it. Rows that a damaged file lacks are white.
     */
    GrayImage *(*decode_image)(ParseContext *parser, Bytes bytes);
} WebpPlugin;

PLUGIN_DECLARE(WebpPlugin, webp);
