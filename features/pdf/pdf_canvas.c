/* Stores a page's shapes, and answers geometric queries without rendering them. */
#include "features/pdf/pdf_canvas.h"

#include "features/message/budget.h"

constexpr int MAX_EDGES = 300000;
constexpr int MAX_SHAPES = 50000;
constexpr double MIN_BACKDROP_SIDE = 5;
constexpr double MIN_CONTRAST = 0.1;
/* The smallest QR code has more edges than this, even if adjacent modules are merged. */
constexpr int MIN_DETAIL_EDGES = 160;
/* Longer rectangles are rules and table rows, and larger ones are backgrounds. */
constexpr double MAX_RUN_MODULES = 10;
constexpr double MAX_MODULE_SIDE = 60;
constexpr int MAX_RECTANGLE_EDGES = 5;
constexpr double MAX_TILE_GAP = 3;
/* The number of preceding images with which an image is compared. */
constexpr int TILE_WINDOW = 32;

/* Cost in work units of testing one shape or edge. */
constexpr int TEST_COST = 4;

PdfCanvas *pdf_canvas_new(void)
{
    PdfCanvas *canvas = g_new(PdfCanvas, 1);
    *canvas = (PdfCanvas){g_array_new(false, false, sizeof(PdfEdge)),
                          g_array_new(false, false, sizeof(PdfShape)),
                          g_array_new(false, false, sizeof(guint))};
    return canvas;
}

void pdf_canvas_free(PdfCanvas *canvas)
{
    g_array_unref(canvas->edges);
    g_array_unref(canvas->shapes);
    g_array_unref(canvas->backdrops);
    g_free(canvas);
}

void pdf_canvas_add_edge(PdfCanvas *canvas, PdfPoint start, PdfPoint end)
{
    PdfEdge edge = {start, end};
    if (canvas->edges->len < MAX_EDGES && (start.x != end.x || start.y != end.y))
        g_array_append_val(canvas->edges, edge);
}

void pdf_canvas_add_quadrilateral(PdfCanvas *canvas, const PdfPoint corners[4])
{
    for (guint i = 0; i < 4; i++)
        pdf_canvas_add_edge(canvas, corners[i], corners[(i + 1) % 4]);
}

void pdf_canvas_add_shape(PdfCanvas *canvas, const PdfShape *shape)
{
    double min_side = pdf_box_get_min_side(shape->box);
    if (min_side <= 0 || canvas->shapes->len >= MAX_SHAPES)
        return;
    if (min_side >= MIN_BACKDROP_SIDE)
        g_array_append_val(canvas->backdrops, canvas->shapes->len);
    g_array_append_vals(canvas->shapes, shape, 1);
}

PdfBox pdf_canvas_get_bounds(const PdfCanvas *canvas, PdfPath path)
{
    PdfBox box = PDF_EMPTY_BOX;
    for (guint i = 0; i < path.edge_count; i++) {
        const PdfEdge *edge = &g_array_index(canvas->edges, PdfEdge, path.first_edge + i);
        box = pdf_box_add_point(pdf_box_add_point(box, edge->start), edge->end);
    }
    return box;
}

static bool path_contains_point(const PdfCanvas *canvas, PdfPath path, PdfPoint point)
{
    int winding = 0;
    for (guint i = 0; i < path.edge_count; i++) {
        auto edge = g_array_index(canvas->edges, PdfEdge, path.first_edge + i);
        if ((edge.start.y <= point.y) != (edge.end.y <= point.y) &&
            edge.start.x + (point.y - edge.start.y) / (edge.end.y - edge.start.y) *
                               (edge.end.x - edge.start.x) <
                point.x)
            winding += edge.start.y < edge.end.y ? 1 : -1;
    }
    return path.edge_count == 0 || (path.is_even_odd ? winding % 2 : winding) != 0;
}

bool pdf_canvas_is_visible(const PdfCanvas *canvas, PdfPoint point, double gray, guint shape_count,
                           WorkBudget *work)
{
    double background = 1;
    for (guint i = canvas->backdrops->len; i-- > 0;) {
        guint index = g_array_index(canvas->backdrops, guint, i);
        const PdfShape *shape = &g_array_index(canvas->shapes, PdfShape, index);
        bool is_in_box = pdf_box_contains(shape->box, point);
        if (!work_reserve(work, TEST_COST * (1 + (is_in_box ? shape->path.edge_count : 0))))
            break;
        if (!is_in_box || (index >= shape_count && !shape->is_opaque) ||
            !path_contains_point(canvas, shape->path, point))
            continue;
        if (index >= shape_count)
            return false;
        /* An image behind text is usually a letterhead, so an unknown background counts as white.
         */
        background = shape->gray == PDF_UNKNOWN_GRAY ? 1 : shape->gray;
        break;
    }
    return fabs(gray - background) > MIN_CONTRAST;
}

static bool is_tile(const PdfShape *shape)
{
    return shape->image && shape->image->pixel_count <= BUDGET_SMALL_IMAGE_PIXELS;
}

/* Returns whether `shape` is a complex path, or has the proportions of a run of modules. */
static bool is_detail(const PdfShape *shape)
{
    PdfBox box = shape->box;
    double min_side = pdf_box_get_min_side(box);
    double max_side = MAX(box.right - box.left, box.bottom - box.top);
    return shape->path.edge_count > MAX_RECTANGLE_EDGES ||
           (shape->path.edge_count && min_side <= MAX_MODULE_SIDE &&
            max_side <= MAX_RUN_MODULES * min_side);
}

PdfBox pdf_canvas_find_detail(const PdfCanvas *canvas, WorkBudget *work)
{
    PdfBox path_box = PDF_EMPTY_BOX;
    PdfBox tile_box = PDF_EMPTY_BOX;
    PdfBox recent_tiles[TILE_WINDOW];
    size_t edge_count = 0;
    for (guint i = 0, tile_count = 0; i < canvas->shapes->len; i++) {
        const PdfShape *shape = &g_array_index(canvas->shapes, PdfShape, i);
        if (is_tile(shape)) {
            work_charge(work, TEST_COST * TILE_WINDOW);
            PdfBox neighbourhood = pdf_box_expand(shape->box, MAX_TILE_GAP);
            for (guint j = 0; j < MIN(tile_count, TILE_WINDOW); j++)
                if (pdf_box_get_min_side(pdf_box_intersect(neighbourhood, recent_tiles[j])) > 0)
                    tile_box = pdf_box_unite(tile_box, pdf_box_unite(shape->box, recent_tiles[j]));
            recent_tiles[tile_count++ % TILE_WINDOW] = shape->box;
        } else if (is_detail(shape)) {
            edge_count += shape->path.edge_count;
            path_box = pdf_box_unite(path_box, shape->box);
        }
    }
    return edge_count >= MIN_DETAIL_EDGES ? pdf_box_unite(path_box, tile_box) : tile_box;
}
