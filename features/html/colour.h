/* Parses and compares CSS colours, represented as 0xAARRGGBB. */
#pragma once

#include "features/util/bytes.h"

constexpr guint32 COLOUR_BLACK = 0xff000000U;
constexpr guint32 COLOUR_WHITE = 0xffffffffU;

/* Parses a colour name, #hex, rgb() or hsl(). Returns false if `text` is none of these. */
[[nodiscard]] bool colour_parse(Bytes text, guint32 *colour);

/* Parses the `digits` of a #hex colour. */
[[nodiscard]] bool colour_parse_hex(Bytes digits, guint32 *colour);

/* Parses a legacy attribute such as bgcolor, in which almost any string is a valid colour. */
[[nodiscard]] bool colour_parse_legacy(Bytes text, guint32 *colour);

/* Returns `top` alpha-blended over the opaque colour `bottom`. */
guint32 colour_blend(guint32 top, guint32 bottom);

/* Returns the perceptual distance between two opaque colours, in the range 0..255. */
double colour_compute_distance(guint32 first, guint32 second);
