/* Extracts links from QR codes. */
#pragma once

#include "features/image/gray_image.h"
#include "features/message/parse_context.h"

typedef enum {
    QR_ABSENT,
    QR_INCOMPLETE, /* The image has a finder pattern, but no code was decoded. */
    QR_DECODED,
} QrResult;

/* Adds the links encoded in the QR codes of `image`. */
QrResult qr_read(ParseContext *parser, PartContext part_context, const GrayImage *image);

/* Calls qr_read() for each GrayImage in `drawings`, and charges the search to the budget. */
void qr_read_drawings(ParseContext *parser, PartContext part_context, const GPtrArray *drawings);
