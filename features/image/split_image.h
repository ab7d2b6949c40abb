/* Joins the adjacent images of an HTML document, in order to read a QR code that spans them. */
#pragma once

#include "features/image/gray_image.h"
#include "features/message/parse_context.h"

/* Returns the PartContext.image_key for a cid: or data: `url`. */
guint32 split_image_get_url_key(Bytes url);

/* Returns the PartContext.image_key for the value of a Content-ID field, or 0 if it is empty. */
guint32 split_image_get_content_key(Bytes content_id);

/* Records `sources`, an array of Bytes with the URLs of a document's embedded images in order. */
void split_image_add_document(ParseContext *parser, const GArray *sources);

/*
 * Keeps a copy of `image` if a recorded document displays it. `has_finder` is whether it contains a
 * finder pattern of a code that was not decoded.
 */
void split_image_add_piece(ParseContext *parser, PartContext part_context, const GrayImage *image,
                           bool has_finder);

/* Adds the links of the QR codes that span several pieces, and frees the pieces. */
void split_image_read_codes(ParseContext *parser);
