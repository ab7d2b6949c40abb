/* Interprets the content streams of pages into text and a display list. */
#pragma once

#include "features/pdf/pdf_canvas.h"
#include "features/pdf/pdf_font.h"

/* The state that the pages of one PDF share. */
typedef struct {
    PdfDocument *document;
    PdfImages *images;
    GHashTable *fonts;         /* Maps the address of a font dictionary to its PdfFont. */
    GHashTable *hidden_groups; /* The PdfEntry of each optional content group that is off. */
    size_t content_bytes;      /* Use of BUDGET_PDF_CONTENT_BYTES. */
} PdfContentReader;

/* Glyphs that are adjacent on one baseline and have the same colour. */
typedef struct {
    PdfPoint start;
    PdfPoint end;
    PdfPoint direction; /* A unit vector along the baseline. */
    PdfPoint centre;    /* The middle of the first glyph. */
    double size;        /* The font size in page space. */
    double gray;
    bool is_hidden;    /* Its graphics state hides it, whatever its background. */
    guint shape_count; /* The number of shapes that were painted before it. */
    guint text_end;    /* The end of its text in PdfPage.text. */
} PdfTextRun;

typedef struct {
    PdfCanvas *canvas;
    GArray *runs; /* PdfTextRun values. */
    GString *text;
} PdfPage;

PdfContentReader *pdf_content_reader_new(PdfDocument *document, PdfImages *images);
void pdf_content_reader_free(PdfContentReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PdfContentReader, pdf_content_reader_free)

/* Interprets `entry`, which is a page or a content stream, into `page`. */
void pdf_content_read(PdfContentReader *reader, PdfEntry *entry, PdfPage *page);

/* Defined in pdf_text.c. */

PdfPage *pdf_page_new(void);
void pdf_page_free(PdfPage *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PdfPage, pdf_page_free)

/* Appends `characters`, which end at 0 or after `max_count`. `run` describes their glyph. */
void pdf_page_add_glyph(PdfPage *page, const PdfTextRun *run, const gunichar *characters,
                        size_t max_count);

/* Appends the words of `page` to `visible_text` or `hidden_text`, with spaces and line breaks. */
void pdf_page_extract_text(const PdfPage *page, WorkBudget *work, GString *visible_text,
                           GString *hidden_text);
