/* Decodes images in order to scan them for QR codes. */
#pragma once

#include "features/image/gray_image.h"
#include "features/message/parse_context.h"

/*
 * Adds the QR code links in a PNG, JPEG, GIF, WebP or BMP image. If `bytes` is corrupt, the
 * decodable portion is scanned.
 */
void image_read(ParseContext *parser, PartContext part_context, Bytes bytes);

/* Returns the decodable portion of the JPEG image `bytes` without searching it, or nullptr. */
GrayImage *image_decode_jpeg(ParseContext *parser, Bytes bytes);
