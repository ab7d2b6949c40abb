/* Implements ISO 32000, sections 9.3 (text state) and 9.4 (text objects). */
#include "features/pdf/pdf_interpreter.h"

constexpr int MAX_FONTS = 1000;
/* The minimum height and width, in points, of a legible em. */
constexpr double MIN_FONT_SIZE = 2.25;
constexpr double MIN_FONT_WIDTH = 0.75;
/* The height of the middle of a lower-case letter, in ems. */
constexpr double CENTRE_HEIGHT = 0.3;
/* The extent of a block character in ems, as in the common monospaced fonts. */
constexpr double BLOCK_ASCENT = 0.92;
constexpr double BLOCK_DESCENT = 0.25;
constexpr gunichar UPPER_HALF_BLOCK = 0x2580;
constexpr gunichar LOWER_HALF_BLOCK = 0x2584;
constexpr gunichar FULL_BLOCK = 0x2588;

/* Costs in work units. */
constexpr int STRING_COST = 100;
constexpr int GLYPH_COST = 60;
constexpr int BLOCK_COST = 300;

static const PdfFont *load_font(PdfInterpreter *interpreter, Bytes value)
{
    GHashTable *fonts = interpreter->reader->fonts;
    const PdfEntry *entry = pdf_document_find_entry(interpreter->document, value);
    Bytes dictionary = entry ? entry->value : value;
    PdfFont *font = g_hash_table_lookup(fonts, dictionary.size ? dictionary.data : nullptr);
    if (font)
        return font;
    if (dictionary.size && g_hash_table_size(fonts) >= MAX_FONTS)
        return load_font(interpreter, bytes_from_string(""));
    font = pdf_font_new(interpreter->document, dictionary);
    g_hash_table_insert(fonts, dictionary.size ? (void *)dictionary.data : nullptr, font);
    return font;
}

/* Returns the properties that all glyphs drawn with `matrix` share, apart from their positions. */
static PdfTextRun create_run(const PdfInterpreter *interpreter, const PdfMatrix *matrix,
                             double em_size)
{
    const PdfGraphicsState *state = &interpreter->state;
    /* The two low bits of the render mode select fill, stroke, both or neither. */
    guint mode = state->render_mode % 4;
    const PdfPaint *paint = mode == 1 || (mode == 2 && state->fill.gray > state->stroke.gray)
                                ? &state->stroke
                                : &state->fill;
    double length = MAX(sqrt(matrix->a * matrix->a + matrix->b * matrix->b), 1e-9);
    double size = fabs(em_size * (matrix->a * matrix->d - matrix->b * matrix->c)) / length;
    double width = em_size * state->horizontal_scale * length;
    double factor = (width < 0 ? -1 : 1) / length;
    return (PdfTextRun){
        .direction = {matrix->a * factor, matrix->b * factor},
        .size = MIN(size, fabs(width)),
        .gray = paint->gray,
        .is_hidden = mode == 3 || paint->alpha <= PDF_MAX_INVISIBLE_ALPHA ||
                     interpreter->hidden_depth || size < MIN_FONT_SIZE ||
                     fabs(width) < MIN_FONT_WIDTH,
    };
}

static void advance_text(PdfInterpreter *interpreter, double distance)
{
    PdfPoint origin = pdf_transform_point(&interpreter->text_matrix, distance, 0);
    interpreter->text_matrix.e = origin.x;
    interpreter->text_matrix.f = origin.y;
}

/* Paints a block character, of which a QR code may consist. `cell` is its box in text space. */
static void paint_block(PdfInterpreter *interpreter, gunichar character, PdfBox cell,
                        const PdfMatrix *matrix)
{
    PdfCanvas *canvas = interpreter->page->canvas;
    double middle = (cell.top + cell.bottom) / 2;
    double top = character == LOWER_HALF_BLOCK ? middle : cell.top;
    double bottom = character == UPPER_HALF_BLOCK ? middle : cell.bottom;
    const PdfPoint corners[4] = {pdf_transform_point(matrix, cell.left, top),
                                 pdf_transform_point(matrix, cell.right, top),
                                 pdf_transform_point(matrix, cell.right, bottom),
                                 pdf_transform_point(matrix, cell.left, bottom)};
    PdfPath path = {.first_edge = canvas->edges->len};
    work_charge(interpreter->document->work, BLOCK_COST);
    pdf_canvas_add_quadrilateral(canvas, corners);
    path.edge_count = canvas->edges->len - path.first_edge;
    pdf_interpreter_paint_shape(interpreter,
                                (PdfShape){pdf_canvas_get_bounds(canvas, path), .path = path},
                                &interpreter->state.fill);
}

/* `run` is the result of create_run(), which does not depend on the position. */
static void show_string(PdfInterpreter *interpreter, Bytes token, PdfTextRun run, double em_size)
{
    PdfGraphicsState *state = &interpreter->state;
    WorkBudget *work = interpreter->document->work;
    if (!work_reserve(work, STRING_COST))
        return;
    pdf_append_string(g_string_truncate(interpreter->codes, 0), token);
    PdfMatrix matrix = pdf_multiply_matrices(interpreter->text_matrix, state->matrix);
    run.shape_count = interpreter->page->canvas->shapes->len;
    bool is_hidden = run.is_hidden;
    double x = 0;
    for (Bytes rest = bytes_from_gstring(interpreter->codes);
         rest.size && work_reserve(work, GLYPH_COST);) {
        PdfGlyph glyph = pdf_font_consume_glyph(state->font, &rest);
        double width = glyph.width * state->font_size * state->horizontal_scale;
        double spacing = state->character_spacing + (glyph.is_word_space ? state->word_spacing : 0);
        run.start = pdf_transform_point(&matrix, x, state->rise);
        run.centre =
            pdf_transform_point(&matrix, x + width / 2, state->rise + CENTRE_HEIGHT * em_size);
        gunichar character = glyph.characters[0];
        if (!is_hidden && (character == FULL_BLOCK || character == UPPER_HALF_BLOCK ||
                           character == LOWER_HALF_BLOCK))
            paint_block(interpreter, character,
                        (PdfBox){x, state->rise + BLOCK_ASCENT * em_size, x + width,
                                 state->rise - BLOCK_DESCENT * em_size},
                        &matrix);
        x += width + spacing * state->horizontal_scale;
        run.end = pdf_transform_point(&matrix, x, state->rise);
        run.is_hidden = is_hidden || !pdf_box_contains(state->clip_box, run.centre);
        /* /ActualText is not displayed, so it only replaces a glyph that has no text. */
        GArray *actual_text = interpreter->actual_text;
        if (!character && actual_text->len)
            pdf_page_add_glyph(interpreter->page, &run, &g_array_index(actual_text, gunichar, 0),
                               actual_text->len);
        else
            pdf_page_add_glyph(interpreter->page, &run, glyph.characters, PDF_GLYPH_MAX_CHARACTERS);
        if (actual_text->len)
            g_array_set_size(actual_text, 0);
    }
    advance_text(interpreter, x);
}

static void show_array(PdfInterpreter *interpreter, Bytes array)
{
    PdfGraphicsState *state = &interpreter->state;
    if (!state->font)
        state->font = load_font(interpreter, bytes_from_string(""));
    PdfMatrix matrix = pdf_multiply_matrices(interpreter->text_matrix, state->matrix);
    double em_size = state->font_size * pdf_font_get_em_size(state->font);
    PdfTextRun run = create_run(interpreter, &matrix, em_size);
    for (Bytes rest = pdf_get_elements(array); rest.size;) {
        Bytes token = pdf_consume_token(&rest);
        if (pdf_is_string(token))
            show_string(interpreter, token, run, em_size);
        else
            advance_text(interpreter, -pdf_parse_number(token) / 1000 * state->font_size *
                                          state->horizontal_scale);
    }
}

static void start_line(PdfInterpreter *interpreter, double x, double y)
{
    interpreter->text_matrix = interpreter->line_matrix =
        pdf_multiply_matrices((PdfMatrix){1, 0, 0, 1, x, y}, interpreter->line_matrix);
}

bool pdf_interpreter_run_text_operator(PdfInterpreter *interpreter, guint code)
{
    PdfGraphicsState *state = &interpreter->state;
    const Bytes *operands = interpreter->operands;
    double number = pdf_interpreter_get_number(interpreter, 0);
    switch (code) {
    case PDF_OPERATOR('B', 'T', 0):
        interpreter->text_matrix = interpreter->line_matrix = PDF_IDENTITY;
        return true;
    case PDF_OPERATOR('T', 'm', 0):
        interpreter->text_matrix = interpreter->line_matrix =
            pdf_interpreter_get_matrix(interpreter);
        return true;
    case PDF_OPERATOR('T', 'D', 0):
        state->leading = -pdf_interpreter_get_number(interpreter, 1);
        [[fallthrough]];
    case PDF_OPERATOR('T', 'd', 0):
        start_line(interpreter, number, pdf_interpreter_get_number(interpreter, 1));
        return true;
    case PDF_OPERATOR('T', 'f', 0):
        state->font = load_font(
            interpreter, pdf_document_find_resource(interpreter->document,
                                                    interpreter->resources.fonts, operands[0]));
        state->font_size = pdf_interpreter_get_number(interpreter, 1);
        return true;
    case PDF_OPERATOR('T', 'c', 0):
        state->character_spacing = number;
        return true;
    case PDF_OPERATOR('T', 'w', 0):
        state->word_spacing = number;
        return true;
    case PDF_OPERATOR('T', 'z', 0):
        state->horizontal_scale = number / 100;
        return true;
    case PDF_OPERATOR('T', 'L', 0):
        state->leading = number;
        return true;
    case PDF_OPERATOR('T', 's', 0):
        state->rise = number;
        return true;
    case PDF_OPERATOR('T', 'r', 0):
        state->render_mode = (guint)pdf_parse_integer(operands[0]);
        return true;
    case PDF_OPERATOR('T', 'j', 0):
    case PDF_OPERATOR('T', 'J', 0):
        show_array(interpreter, operands[0]);
        return true;
    case '"':
        state->word_spacing = number;
        state->character_spacing = pdf_interpreter_get_number(interpreter, 1);
        [[fallthrough]];
    case '\'':
    case PDF_OPERATOR('T', '*', 0):
        start_line(interpreter, 0, -state->leading);
        show_array(interpreter, operands[code == '"' ? 2 : 0]);
        return true;
    default:
        return false;
    }
}
