/* Maps the character codes of a font to Unicode text and glyph widths. */
#pragma once

#include "features/pdf_objects/pdf_document.h"

typedef struct PdfFont PdfFont;

constexpr int PDF_GLYPH_MAX_CHARACTERS = 4;

typedef struct {
    /* Terminated by 0 unless it is full, and empty if the code has no known text. */
    gunichar characters[PDF_GLYPH_MAX_CHARACTERS];
    double width;       /* In units of the font size. */
    bool is_word_space; /* The code is the single byte 32, to which word spacing applies. */
} PdfGlyph;

/* Loads the font `dictionary`. An empty one yields Helvetica with WinAnsiEncoding. */
PdfFont *pdf_font_new(PdfDocument *document, Bytes dictionary);
void pdf_font_free(PdfFont *font);

/* Consumes one character code from `rest`, which must not be empty. */
PdfGlyph pdf_font_consume_glyph(const PdfFont *font, Bytes *rest);

/* Returns the height of an em in units of the font size, which differs from 1 in a Type 3 font. */
double pdf_font_get_em_size(const PdfFont *font);
