/* The formatting that decides whether an office application displays a run of text. */
#pragma once

#include "features/util/bytes.h"

/* In ascending order of concealment. TEXT_DISPLAY_INHERITED occurs only in a TextStyle. */
typedef enum {
    TEXT_DISPLAY_INHERITED,
    TEXT_DISPLAY_VISIBLE,
    /* The text is displayed on request, or is legible only on a background that is not known. */
    TEXT_DISPLAY_UNCERTAIN,
    TEXT_DISPLAY_HIDDEN,
} TextDisplay;

/* A colour that the application chooses for contrast, or that is not resolved. It has no alpha. */
constexpr guint32 TEXT_STYLE_AUTOMATIC_COLOUR = 1;

/* A field that is 0 inherits its value. Colours are 0xAARRGGBB. */
typedef struct {
    TextDisplay display;
    /* The display of the enclosing element, such as a sheet, which `display` cannot override. */
    TextDisplay container_display;
    float font_size; /* In points. */
    guint32 colour;
    guint32 background;
} TextStyle;

/* Overwrites the fields of `style` with those that `overrides` sets. */
void text_style_merge(TextStyle *style, const TextStyle *overrides);

/* Raises `style->container_display` to at least `display`. */
void text_style_conceal(TextStyle *style, TextDisplay display);

TextDisplay text_style_get_display(const TextStyle *style);

/*
 * Parses "RRGGBB", "AARRGGBB" or "#RRGGBB" as an opaque colour. Returns `fallback` for any other
 * `text`, which may be nullptr.
 */
guint32 text_style_parse_colour(const char *text, guint32 fallback);

/* Returns an empty table of named styles. */
GHashTable *text_style_create_table(void);

/* Defines the style `name`, which inherits from `parent_name` unless that is nullptr. */
void text_style_define(GHashTable *table, const char *name, const char *parent_name,
                       const TextStyle *style);

/* Merges the style `name` and its ancestors into `style`. `name` may be nullptr or undefined. */
void text_style_apply(GHashTable *table, const char *name, TextStyle *style);
