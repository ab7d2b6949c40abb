/* The interpreter state that pdf_content.c, pdf_path_operators.c and pdf_text_operators.c share. */
#pragma once

#include "features/pdf/pdf_content.h"

constexpr int PDF_MAX_OPERANDS = 6;
/* Paint with this opacity or less is invisible. */
constexpr double PDF_MAX_INVISIBLE_ALPHA = 0.1;

/* Packs an operator of up to three characters into an integer, for switch statements. */
#define PDF_OPERATOR(first, second, third) ((first) | (second) << 8 | (third) << 16)

typedef struct {
    double gray;
    double alpha;
    bool is_tint;          /* One component is an amount of ink instead of a gray level. */
    bool is_unknown_space; /* The components do not determine a gray level by themselves. */
} PdfPaint;

/* The graphics state, which the q and Q operators save and restore. */
typedef struct {
    PdfMatrix matrix;
    PdfBox clip_box;
    PdfPath clip_path; /* The last clipping path. */
    PdfPaint fill;
    PdfPaint stroke;
    bool is_blended; /* A blend mode or a soft mask lets the backdrop show through. */
    double line_width;
    bool has_line_caps;
    const PdfFont *font;
    double font_size;
    double character_spacing;
    double word_spacing;
    double horizontal_scale;
    double leading;
    double rise;
    guint render_mode;
} PdfGraphicsState;

/* The resource dictionaries of a page or form, as direct values. */
typedef struct {
    Bytes fonts;
    Bytes xobjects;
    Bytes states;
    Bytes colour_spaces;
    Bytes properties;
} PdfResources;

typedef struct {
    PdfContentReader *reader;
    PdfDocument *document;
    PdfPage *page;
    PdfResources resources;
    PdfGraphicsState state;
    guint form_depth;
    double group_alpha;               /* The opacity with which the enclosing form is painted. */
    Bytes operands[PDF_MAX_OPERANDS]; /* Those from `operand_count` are empty. */
    guint operand_count;

    guint marked_depth;  /* The nesting depth of marked content. */
    guint hidden_depth;  /* The `marked_depth` of the outermost hidden optional content, or 0. */
    GArray *actual_text; /* The gunichar values of an /ActualText that no glyph has used yet. */

    PdfMatrix text_matrix;
    PdfMatrix line_matrix;
    GString *codes; /* A buffer for the string that is being shown. */

    GArray *vertices; /* The PdfVertex values of the current path. */
    guint subpath_start;
    bool is_clip_pending;
    bool is_clip_even_odd;
} PdfInterpreter;

typedef struct {
    PdfPoint point;
    bool is_subpath_start;
} PdfVertex;

static inline double pdf_interpreter_get_number(const PdfInterpreter *interpreter, guint index)
{
    return pdf_parse_number(interpreter->operands[index]);
}

static inline PdfMatrix pdf_interpreter_get_matrix(const PdfInterpreter *interpreter)
{
    double numbers[6];
    for (guint i = 0; i < G_N_ELEMENTS(numbers); i++)
        numbers[i] = pdf_interpreter_get_number(interpreter, i);
    return pdf_matrix_from_numbers(numbers);
}

/* Clips `shape`, gives it the colour of `paint`, and adds it to the page unless it is invisible. */
void pdf_interpreter_paint_shape(PdfInterpreter *interpreter, PdfShape shape,
                                 const PdfPaint *paint);

/* These functions execute the PDF_OPERATOR `code`, or return false if it is of another group. */
[[nodiscard]] bool pdf_interpreter_run_path_operator(PdfInterpreter *interpreter, guint code);
[[nodiscard]] bool pdf_interpreter_run_text_operator(PdfInterpreter *interpreter, guint code);
