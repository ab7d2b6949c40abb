/* The display list of one page: its filled paths and placed images, in painting order. */
#pragma once

#include "features/pdf/pdf_geometry.h"
#include "features/pdf/pdf_image.h"

/* The gray level of a pattern, a shading or an image. Known levels are from 0 to 1. */
constexpr double PDF_UNKNOWN_GRAY = -1;

typedef struct {
    PdfPoint start;
    PdfPoint end;
} PdfEdge;

/* A set of closed polygons: a range of PdfCanvas.edges. */
typedef struct {
    guint first_edge;
    guint edge_count;
    bool is_even_odd; /* The fill rule. Otherwise, it is the nonzero winding rule. */
} PdfPath;

typedef struct {
    PdfBox box; /* The bounding box, after clipping. */
    double gray;
    bool is_opaque;
    PdfPath path;     /* A shape without edges fills `box`. */
    PdfImage *image;  /* nullptr unless the shape is an image. */
    PdfMatrix matrix; /* Maps the unit square of `image` to page space. */
} PdfShape;

typedef struct {
    GArray *edges;     /* PdfEdge values. */
    GArray *shapes;    /* PdfShape values. */
    GArray *backdrops; /* The indexes of the shapes that are large enough to lie behind a word. */
} PdfCanvas;

PdfCanvas *pdf_canvas_new(void);
void pdf_canvas_free(PdfCanvas *canvas);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PdfCanvas, pdf_canvas_free)

/* These three functions ignore what exceeds the capacity of `canvas`. */
void pdf_canvas_add_edge(PdfCanvas *canvas, PdfPoint start, PdfPoint end);
void pdf_canvas_add_quadrilateral(PdfCanvas *canvas, const PdfPoint corners[4]);
void pdf_canvas_add_shape(PdfCanvas *canvas, const PdfShape *shape);

/* Returns the bounding box of `path`. */
PdfBox pdf_canvas_get_bounds(const PdfCanvas *canvas, PdfPath path);

/*
 * Returns whether text of level `gray` at `point`, painted after the first `shape_count` shapes,
 * is uncovered and contrasts with its background.
 */
bool pdf_canvas_is_visible(const PdfCanvas *canvas, PdfPoint point, double gray, guint shape_count,
                           WorkBudget *work);

/* Returns the bounding box of the detailed paths and adjacent images, which may be a QR code. */
PdfBox pdf_canvas_find_detail(const PdfCanvas *canvas, WorkBudget *work);

/* Defined in pdf_raster.c, which is built only with the QR decoder. */

/* Returns `region` of `canvas` as an image, or nullptr if it exceeds the budget. */
GrayImage *pdf_raster_render(const PdfCanvas *canvas, PdfBox region, PdfImages *images);

/* Fills the thin light gaps in a rendered `image`, such as those between round modules. */
void pdf_raster_close_gaps(GrayImage *image);

/* Returns the image of `shape` as the page orients it, or nullptr if it is not decodable. */
GrayImage *pdf_raster_orient_image(const PdfShape *shape, PdfImages *images);
