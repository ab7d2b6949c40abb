/* Implements ISO 32000, section 8.5 (path construction, painting and clipping). */
#include "features/pdf/pdf_interpreter.h"

constexpr int MAX_VERTICES = 300000;
constexpr int CURVE_SEGMENTS = 3;
/* Thinner strokes, in points, are borders. */
constexpr double MIN_STROKE_WIDTH = 1.01;
constexpr int MIN_COMPLEX_CLIP_EDGES = 100;

/* Cost in work units. */
constexpr int VERTEX_COST = 60;

void pdf_interpreter_paint_shape(PdfInterpreter *interpreter, PdfShape shape, const PdfPaint *paint)
{
    const PdfGraphicsState *state = &interpreter->state;
    if (interpreter->hidden_depth || paint->alpha <= PDF_MAX_INVISIBLE_ALPHA)
        return;
    /* A plain shape takes the outline of a complex clipping path. */
    if (!shape.image && shape.path.edge_count < MIN_COMPLEX_CLIP_EDGES &&
        state->clip_path.edge_count >= MIN_COMPLEX_CLIP_EDGES)
        shape.path = state->clip_path;
    shape.box = pdf_box_intersect(shape.box, state->clip_box);
    shape.gray =
        paint->gray == PDF_UNKNOWN_GRAY ? paint->gray : 1 - paint->alpha * (1 - paint->gray);
    shape.is_opaque &= !state->is_blended && paint->alpha >= 1 - PDF_MAX_INVISIBLE_ALPHA;
    pdf_canvas_add_shape(interpreter->page->canvas, &shape);
}

static void add_vertex(PdfInterpreter *interpreter, PdfPoint point, bool is_subpath_start)
{
    GArray *vertices = interpreter->vertices;
    PdfVertex vertex = {point, is_subpath_start || vertices->len == 0};
    if (vertices->len >= MAX_VERTICES || !work_reserve(interpreter->document->work, VERTEX_COST))
        return;
    if (vertex.is_subpath_start)
        interpreter->subpath_start = vertices->len;
    g_array_append_val(vertices, vertex);
}

static PdfPoint get_vertex(const PdfInterpreter *interpreter, guint index)
{
    const GArray *vertices = interpreter->vertices;
    return index < vertices->len ? g_array_index(vertices, PdfVertex, index).point : (PdfPoint){};
}

/* Returns the operands `index` and `index + 1` in page space. */
static PdfPoint get_point(const PdfInterpreter *interpreter, guint index)
{
    return pdf_transform_point(&interpreter->state.matrix,
                               pdf_interpreter_get_number(interpreter, index),
                               pdf_interpreter_get_number(interpreter, index + 1));
}

static void close_subpath(PdfInterpreter *interpreter)
{
    if (interpreter->vertices->len)
        add_vertex(interpreter, get_vertex(interpreter, interpreter->subpath_start), false);
}

static void add_curve(PdfInterpreter *interpreter, PdfPoint first, PdfPoint second, PdfPoint end)
{
    PdfPoint start = get_vertex(interpreter, interpreter->vertices->len - 1);
    for (guint i = 1; i <= CURVE_SEGMENTS; i++) {
        double t = (double)i / CURVE_SEGMENTS;
        double s = 1 - t;
        add_vertex(
            interpreter,
            (PdfPoint){
                s * s * (s * start.x + 3 * t * first.x) + t * t * (3 * s * second.x + t * end.x),
                s * s * (s * start.y + 3 * t * first.y) + t * t * (3 * s * second.y + t * end.y)},
            false);
    }
}

static void add_rectangle(PdfInterpreter *interpreter)
{
    double x = pdf_interpreter_get_number(interpreter, 0);
    double y = pdf_interpreter_get_number(interpreter, 1);
    double width = pdf_interpreter_get_number(interpreter, 2);
    double height = pdf_interpreter_get_number(interpreter, 3);
    const PdfPoint corners[] = {
        {x, y}, {x + width, y}, {x + width, y + height}, {x, y + height}, {x, y}};
    for (guint i = 0; i < G_N_ELEMENTS(corners); i++)
        add_vertex(interpreter,
                   pdf_transform_point(&interpreter->state.matrix, corners[i].x, corners[i].y),
                   i == 0);
}

/* Adds the current path to the canvas, with each subpath closed. */
static PdfPath add_fill_edges(PdfInterpreter *interpreter, bool is_even_odd)
{
    PdfCanvas *canvas = interpreter->page->canvas;
    const GArray *vertices = interpreter->vertices;
    guint first_edge = canvas->edges->len;
    for (guint i = 0, start = 0; i < vertices->len; i++) {
        bool is_last =
            i + 1 == vertices->len || g_array_index(vertices, PdfVertex, i + 1).is_subpath_start;
        pdf_canvas_add_edge(canvas, get_vertex(interpreter, i),
                            get_vertex(interpreter, is_last ? start : i + 1));
        start = is_last ? i + 1 : start;
    }
    return (PdfPath){first_edge, canvas->edges->len - first_edge, is_even_odd};
}

/* Adds a rectangle around each segment of the current path to the canvas. */
static PdfPath add_stroke_edges(PdfInterpreter *interpreter, double width)
{
    PdfCanvas *canvas = interpreter->page->canvas;
    const GArray *vertices = interpreter->vertices;
    guint first_edge = canvas->edges->len;
    for (guint i = 1;
         i < vertices->len && work_reserve(interpreter->document->work, 2 * VERTEX_COST); i++) {
        const PdfVertex *vertex = &g_array_index(vertices, PdfVertex, i);
        PdfPoint start = vertex[-1].point;
        PdfPoint end = vertex->point;
        double length = hypot(end.x - start.x, end.y - start.y);
        if (vertex->is_subpath_start || length < 1e-6)
            continue;
        /* The segment is the x axis from 0 to `length`, and a join is drawn as a square cap. */
        double dx = (end.x - start.x) / length;
        double dy = (end.y - start.y) / length;
        PdfMatrix matrix = {dx, dy, -dy, dx, start.x, start.y};
        bool has_caps = interpreter->state.has_line_caps;
        bool is_last = i + 1 == vertices->len || vertex[1].is_subpath_start;
        double left = has_caps ? -width / 2 : 0;
        double right = length + (has_caps || !is_last ? width / 2 : 0);
        const PdfPoint corners[] = {pdf_transform_point(&matrix, left, -width / 2),
                                    pdf_transform_point(&matrix, right, -width / 2),
                                    pdf_transform_point(&matrix, right, width / 2),
                                    pdf_transform_point(&matrix, left, width / 2)};
        pdf_canvas_add_quadrilateral(canvas, corners);
    }
    return (PdfPath){first_edge, canvas->edges->len - first_edge, false};
}

static void paint_path(PdfInterpreter *interpreter, PdfPath path, const PdfPaint *paint)
{
    PdfBox box = pdf_canvas_get_bounds(interpreter->page->canvas, path);
    pdf_interpreter_paint_shape(interpreter, (PdfShape){box, .is_opaque = true, .path = path},
                                paint);
}

/* Paints the current path, applies a pending clip, and discards the path. */
static void end_path(PdfInterpreter *interpreter, bool is_filled, bool is_even_odd, bool is_stroked)
{
    PdfGraphicsState *state = &interpreter->state;
    const PdfMatrix *matrix = &state->matrix;
    double width = state->line_width * sqrt(fabs(matrix->a * matrix->d - matrix->b * matrix->c));
    if (is_filled)
        paint_path(interpreter, add_fill_edges(interpreter, is_even_odd), &state->fill);
    if (is_stroked && width >= MIN_STROKE_WIDTH)
        paint_path(interpreter, add_stroke_edges(interpreter, width), &state->stroke);
    if (interpreter->is_clip_pending) {
        state->clip_path = add_fill_edges(interpreter, interpreter->is_clip_even_odd);
        PdfBox box = PDF_EMPTY_BOX;
        for (guint i = 0; i < interpreter->vertices->len; i++)
            box = pdf_box_add_point(box, get_vertex(interpreter, i));
        if (interpreter->vertices->len)
            state->clip_box = pdf_box_intersect(state->clip_box, box);
    }
    interpreter->is_clip_pending = false;
    g_array_set_size(interpreter->vertices, 0);
}

bool pdf_interpreter_run_path_operator(PdfInterpreter *interpreter, guint code)
{
    char letter = (char)code;
    bool is_even_odd = code >> 8 == '*';
    switch (code) {
    case 'm':
    case 'l':
        add_vertex(interpreter, get_point(interpreter, 0), code == 'm');
        return true;
    case 'c':
        add_curve(interpreter, get_point(interpreter, 0), get_point(interpreter, 2),
                  get_point(interpreter, 4));
        return true;
    case 'v':
        add_curve(interpreter, get_vertex(interpreter, interpreter->vertices->len - 1),
                  get_point(interpreter, 0), get_point(interpreter, 2));
        return true;
    case 'y':
        add_curve(interpreter, get_point(interpreter, 0), get_point(interpreter, 2),
                  get_point(interpreter, 2));
        return true;
    case 'h':
        close_subpath(interpreter);
        return true;
    case PDF_OPERATOR('r', 'e', 0):
        add_rectangle(interpreter);
        return true;
    case 'w':
        interpreter->state.line_width = pdf_interpreter_get_number(interpreter, 0);
        return true;
    case 'J':
        interpreter->state.has_line_caps = pdf_interpreter_get_number(interpreter, 0) > 0;
        return true;
    case 'W':
    case PDF_OPERATOR('W', '*', 0):
        interpreter->is_clip_pending = true;
        interpreter->is_clip_even_odd = is_even_odd;
        return true;
    case 's':
    case 'b':
    case PDF_OPERATOR('b', '*', 0):
        close_subpath(interpreter);
        [[fallthrough]];
    case 'n':
    case 'S':
    case 'f':
    case 'F':
    case 'B':
    case PDF_OPERATOR('f', '*', 0):
    case PDF_OPERATOR('B', '*', 0):
        end_path(interpreter, strchr("fFbB", letter), is_even_odd, strchr("sSbB", letter));
        return true;
    case PDF_OPERATOR('s', 'h', 0):
        pdf_interpreter_paint_shape(
            interpreter, (PdfShape){.box = interpreter->state.clip_box},
            &(PdfPaint){PDF_UNKNOWN_GRAY, .alpha = interpreter->state.fill.alpha});
        return true;
    default:
        return false;
    }
}
