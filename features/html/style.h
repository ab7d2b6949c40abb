/* Computes the style properties of an element that determine text visibility. */
#pragma once

#include "features/html/css.h"
#include "features/html/html_tokenizer.h"

typedef struct {
    double font_size;
    double opacity;
    double colour;     /* Text colour, or CSS_UNKNOWN. */
    double background; /* Opaque background colour, or CSS_UNKNOWN for an image. */
    CssDisplay display;
    bool is_removed;      /* The element occupies no space; descendants cannot override this. */
    bool is_invisible;    /* Set by the visibility property; descendants can override this. */
    bool is_text_clipped; /* An enclosing box is too small to show a letter. */
    bool is_uncertain;    /* Some clients may hide the text, and others show it. */
    bool is_font_size_uncertain; /* The same, but descendants can override this. */
    bool has_flex_items;         /* The element is a flex or grid container. */
    bool is_right_to_left;
    bool is_bidi_override;
    /* The embedding level within an override, which is odd for right to left. 0 outside one. */
    guint8 bidi_level;
} Style;

typedef enum {
    VISIBILITY_VISIBLE,
    VISIBILITY_HIDDEN, /* The text is invisible but occupies layout space. */
    VISIBILITY_COLLAPSED,
} Visibility;

/* The initial style: black text on a white background. */
extern const Style style_initial;

/* Adds the default styles and presentational attributes of `tag` to `declarations`. */
void style_declare_hints(CssDeclarations *declarations, const HtmlToken *tag, bool quirks);

void style_compute(Style *style, const Style *parent, const HtmlKind *kind,
                   const CssDeclarations *declarations);

Visibility style_get_text_visibility(const Style *style);

/* Returns the CSS_MAYBE_ flags for `declarations` that are not known to apply to an element. */
CssDeclarations style_get_possible_effects(const CssDeclarations *declarations);

/* Returns whether an image or form control is visible. Font size and colour do not apply. */
bool style_is_box_visible(const Style *style);
