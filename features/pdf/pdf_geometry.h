/* Points, boxes and affine matrices. Page space is in points, with y increasing downwards. */
#pragma once

#include <glib.h>
#include <math.h>

/* Bounds every coordinate, so that no product is infinite and conversions to int are defined. */
constexpr double PDF_MAX_COORDINATE = 1e9;

typedef struct {
    double x;
    double y;
} PdfPoint;

typedef struct {
    double left;
    double top;
    double right;
    double bottom;
} PdfBox;

/* The identity element of pdf_box_add_point(). */
constexpr PdfBox PDF_EMPTY_BOX = {PDF_MAX_COORDINATE, PDF_MAX_COORDINATE, -PDF_MAX_COORDINATE,
                                  -PDF_MAX_COORDINATE};
constexpr PdfBox PDF_UNIT_BOX = {0, 0, 1, 1};

/* Maps (x, y) to (a x + c y + e, b x + d y + f). */
typedef struct {
    double a, b, c, d, e, f;
} PdfMatrix;

constexpr PdfMatrix PDF_IDENTITY = {1, 0, 0, 1, 0, 0};

static inline double pdf_clamp_coordinate(double value)
{
    return CLAMP(value, -PDF_MAX_COORDINATE, PDF_MAX_COORDINATE);
}

static inline PdfPoint pdf_transform_point(const PdfMatrix *matrix, double x, double y)
{
    return (PdfPoint){pdf_clamp_coordinate(matrix->a * x + matrix->c * y + matrix->e),
                      pdf_clamp_coordinate(matrix->b * x + matrix->d * y + matrix->f)};
}

/* Returns the matrix that applies `first` and then `second`. */
static inline PdfMatrix pdf_multiply_matrices(PdfMatrix first, PdfMatrix second)
{
    PdfPoint origin = pdf_transform_point(&second, first.e, first.f);
    second.e = second.f = 0;
    PdfPoint x_axis = pdf_transform_point(&second, first.a, first.b);
    PdfPoint y_axis = pdf_transform_point(&second, first.c, first.d);
    return (PdfMatrix){x_axis.x, x_axis.y, y_axis.x, y_axis.y, origin.x, origin.y};
}

static inline PdfMatrix pdf_matrix_from_numbers(const double numbers[6])
{
    return (PdfMatrix){numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]};
}

static inline PdfBox pdf_box_unite(PdfBox first, PdfBox second)
{
    return (PdfBox){MIN(first.left, second.left), MIN(first.top, second.top),
                    MAX(first.right, second.right), MAX(first.bottom, second.bottom)};
}

static inline PdfBox pdf_box_add_point(PdfBox box, PdfPoint point)
{
    return pdf_box_unite(box, (PdfBox){point.x, point.y, point.x, point.y});
}

static inline PdfBox pdf_box_intersect(PdfBox first, PdfBox second)
{
    return (PdfBox){MAX(first.left, second.left), MAX(first.top, second.top),
                    MIN(first.right, second.right), MIN(first.bottom, second.bottom)};
}

static inline PdfBox pdf_box_expand(PdfBox box, double margin)
{
    return (PdfBox){box.left - margin, box.top - margin, box.right + margin, box.bottom + margin};
}

/* Returns the length of the shorter side, which is negative if `box` is empty. */
static inline double pdf_box_get_min_side(PdfBox box)
{
    return MIN(box.right - box.left, box.bottom - box.top);
}

static inline bool pdf_box_contains(PdfBox box, PdfPoint point)
{
    return point.x >= box.left && point.x <= box.right && point.y >= box.top &&
           point.y <= box.bottom;
}

/* Returns the bounding box of the transformed `box`. */
static inline PdfBox pdf_transform_box(const PdfMatrix *matrix, PdfBox box)
{
    PdfBox result = PDF_EMPTY_BOX;
    for (guint i = 0; i < 4; i++)
        result = pdf_box_add_point(result, pdf_transform_point(matrix, i & 1 ? box.right : box.left,
                                                               i & 2 ? box.bottom : box.top));
    return result;
}
