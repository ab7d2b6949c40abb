/* Renders a display list without anti-aliasing, which suffices for the QR decoder. */
#include "base/vectorised.h"
#include "features/message/budget.h"
#include "features/pdf/pdf_canvas.h"

/* A small region is enlarged to about TARGET_SIDE pixels, and others have MIN_SCALE per point. */
constexpr double TARGET_SIDE = 600;
constexpr double MIN_SCALE = 3;
constexpr double MAX_PIXELS = 3000000;
constexpr double MAX_SIDE = 4000;
constexpr double MARGIN = 4;
/* A pattern or shading contrasts with both black and white. */
constexpr int UNKNOWN_LEVEL = 110;

/* Costs in work units. */
constexpr int SHAPE_COST = 100;
constexpr int FILLED_PIXEL_COST = 2;
constexpr int CROSSING_COST = 8;
constexpr int SAMPLED_PIXEL_COST = 10;

typedef struct {
    GrayImage *target;
    PdfMatrix matrix; /* Maps page space to the pixels of `target`. */
    PdfImages *images;
} Raster;

/* The half-open ranges of the pixels whose centres are inside a shape's box. */
typedef struct {
    int left;
    int top;
    int right;
    int bottom;
} PixelBox;

/* Returns the first pixel, from `min_index` to `max_index`, whose centre is after `position`. */
static int get_pixel_index(double position, int min_index, int max_index)
{
    return (int)CLAMP(position + 0.5, min_index, max_index);
}

static guint8 get_level(const PdfShape *shape)
{
    return shape->gray == PDF_UNKNOWN_GRAY ? UNKNOWN_LEVEL : (guint8)(255 * shape->gray);
}

/* Adds each edge's direction at its crossing of each row, then sums the rows to winding numbers. */
static void fill_path(const Raster *raster, const PdfCanvas *canvas, const PdfShape *shape,
                      PixelBox box)
{
    WorkBudget *work = &raster->images->parser->work;
    size_t stride = (size_t)(box.right - box.left) + 1;
    size_t size = stride * (size_t)(box.bottom - box.top);
    if (!work_reserve(work, FILLED_PIXEL_COST * size))
        return;
    g_autofree guint8 *crossings = g_malloc0(size);
    for (guint i = 0; i < shape->path.edge_count; i++) {
        const PdfEdge *edge = &g_array_index(canvas->edges, PdfEdge, shape->path.first_edge + i);
        PdfPoint start = pdf_transform_point(&raster->matrix, edge->start.x, edge->start.y);
        PdfPoint end = pdf_transform_point(&raster->matrix, edge->end.x, edge->end.y);
        int top = get_pixel_index(MIN(start.y, end.y), box.top, box.bottom);
        int bottom = get_pixel_index(MAX(start.y, end.y), box.top, box.bottom);
        if (!work_reserve(work, CROSSING_COST * (size_t)(bottom - top + 2)))
            return;
        for (int y = top; y < bottom; y++) {
            double x = start.x + (y + 0.5 - start.y) / (end.y - start.y) * (end.x - start.x);
            int column = get_pixel_index(x, box.left, box.right) - box.left;
            crossings[(size_t)(y - box.top) * stride + column] += start.y < end.y ? 1 : -1;
        }
    }
    guint8 level = get_level(shape);
    guint8 winding_mask = shape->path.is_even_odd ? 1 : 255;
    for (int y = box.top; y < box.bottom; y++) {
        const guint8 *row = crossings + (size_t)(y - box.top) * stride;
        guint8 *out = raster->target->pixels + (size_t)y * raster->target->width + box.left;
        guint8 winding = shape->path.edge_count == 0;
        for (size_t x = 0; x + 1 < stride; x++) {
            winding += row[x];
            out[x] = winding & winding_mask ? level : out[x];
        }
    }
}

/* Returns the pixel of `image` at (`u`, `v`) in the unit square, whose top row is at `v` = 1. */
static int sample_image(const PdfImage *image, double u, double v)
{
    return gray_image_get_pixel(image->pixels, MIN((int)(u * image->width), image->width - 1),
                                MIN((int)((1 - v) * image->height), image->height - 1));
}

static void draw_image(const Raster *raster, const PdfShape *shape, PixelBox box)
{
    PdfImages *images = raster->images;
    PdfImage *image = shape->image;
    PdfMatrix matrix = pdf_multiply_matrices(shape->matrix, raster->matrix);
    double determinant = matrix.a * matrix.d - matrix.b * matrix.c;
    size_t size = (size_t)(box.right - box.left) * (size_t)(box.bottom - box.top);
    if (fabs(determinant) < 1e-6 || !pdf_images_decode(images, image) ||
        !work_reserve(&images->parser->work, SAMPLED_PIXEL_COST * size))
        return;
    PdfImage *mask =
        pdf_images_add(images, pdf_document_find_entry(images->document, image->soft_mask));
    bool has_mask = pdf_images_decode(images, mask);
    double factor = 1 / determinant;
    for (int y = box.top; y < box.bottom; y++) {
        guint8 *out = raster->target->pixels + (size_t)y * raster->target->width;
        for (int x = box.left; x < box.right; x++) {
            double dx = x + 0.5 - matrix.e;
            double dy = y + 0.5 - matrix.f;
            double u = (dx * matrix.d - dy * matrix.c) * factor;
            double v = (dy * matrix.a - dx * matrix.b) * factor;
            if (!pdf_box_contains(PDF_UNIT_BOX, (PdfPoint){u, v}))
                continue;
            int level = sample_image(image, u, v);
            int alpha = image->is_stencil ? 255 - level : has_mask ? sample_image(mask, u, v) : 255;
            level = image->is_stencil ? get_level(shape) : level;
            out[x] = (guint8)((level * alpha + out[x] * (255 - alpha)) / 255);
        }
    }
}

static void draw_shape(const Raster *raster, const PdfCanvas *canvas, const PdfShape *shape)
{
    PdfBox bounds = pdf_transform_box(&raster->matrix, shape->box);
    const GrayImage *target = raster->target;
    PixelBox box = {get_pixel_index(bounds.left, 0, target->width),
                    get_pixel_index(bounds.top, 0, target->height),
                    get_pixel_index(bounds.right, 0, target->width),
                    get_pixel_index(bounds.bottom, 0, target->height)};
    if (box.left >= box.right || box.top >= box.bottom)
        return;
    if (shape->image)
        draw_image(raster, shape, box);
    else
        fill_path(raster, canvas, shape, box);
}

/* Returns a white raster of `region` with at most `scale` pixels per point. */
static Raster create_raster(PdfBox region, double scale, PdfImages *images)
{
    double width = region.right - region.left;
    double height = region.bottom - region.top;
    scale = MIN(scale, MAX_SIDE / MAX(width, height));
    Raster raster = {
        nullptr, {scale, 0, 0, scale, -scale * region.left, -scale * region.top}, images};
    guint column_count = (guint)(width * scale);
    guint row_count = (guint)(height * scale);
    if (budget_reserve_pixels(images->parser, (guint64)column_count * row_count))
        raster.target = gray_image_new(column_count, row_count);
    return raster;
}

static double get_area(PdfBox box)
{
    return (box.right - box.left) * (box.bottom - box.top);
}

GrayImage *pdf_raster_render(const PdfCanvas *canvas, PdfBox region, PdfImages *images)
{
    region = pdf_box_expand(region, MARGIN);
    double side = sqrt(get_area(region));
    double scale =
        CLAMP(TARGET_SIDE, MIN(MIN_SCALE * side, sqrt(MAX_PIXELS)), sqrt(MAX_PIXELS)) / side;
    Raster raster = create_raster(region, scale, images);
    for (guint i = 0; raster.target && i < canvas->shapes->len &&
                      work_reserve(&images->parser->work, SHAPE_COST);
         i++)
        draw_shape(&raster, canvas, &g_array_index(canvas->shapes, PdfShape, i));
    return raster.target;
}

/* Replaces each pixel with the minimum or maximum of itself and the pixel `offset` further on. */
VECTORISED static void filter_pixels(GrayImage *image, size_t offset, bool is_minimum)
{
    size_t size = (size_t)image->width * image->height;
    guint8 *pixels = image->pixels;
    if (is_minimum) {
#pragma omp simd
        for (size_t i = 0; i < size - offset; i++)
            pixels[i] = MIN(pixels[i], pixels[i + offset]);
    } else {
#pragma omp simd
        for (size_t i = 0; i < size - offset; i++)
            pixels[i] = MAX(pixels[i], pixels[i + offset]);
    }
}

/* A morphological closing with a square. It shifts the image by the side of that square. */
void pdf_raster_close_gaps(GrayImage *image)
{
    /* The modules of a region that was enlarged to TARGET_SIDE are wider than 7 pixels. */
    bool is_enlarged = image->width * image->height <= TARGET_SIDE * TARGET_SIDE;
    for (guint pass = 0; pass < 2; pass++) {
        for (size_t offset = 1; offset <= (is_enlarged ? 4 : 2); offset *= 2) {
            filter_pixels(image, offset, pass == 0);
            filter_pixels(image, offset * image->width, pass == 0);
        }
    }
}

GrayImage *pdf_raster_orient_image(const PdfShape *shape, PdfImages *images)
{
    PdfBox region = pdf_transform_box(&shape->matrix, PDF_UNIT_BOX);
    if (pdf_box_get_min_side(region) < 1 || !pdf_images_decode(images, shape->image))
        return nullptr;
    double pixel_count =
        MIN((double)shape->image->width * shape->image->height, GRAY_IMAGE_MAX_PIXELS - 1);
    Raster raster = create_raster(region, sqrt(pixel_count / get_area(region)), images);
    if (raster.target)
        draw_shape(&raster, nullptr, shape);
    return raster.target;
}
