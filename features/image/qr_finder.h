/* Locates the finder patterns in the corners of QR codes, at a fraction of zbar's cost. */
#pragma once

#include "features/image/gray_image.h"
#include "features/util/work.h"

constexpr int QR_MAX_FINDERS = 256;

typedef struct {
    double x;
    double y;
    double module_size; /* Module size in pixels, measured along the image axes. */
    int threshold;      /* Gray level midway between foreground and background. */
    bool is_inverted;   /* Whether the pattern is light on a dark background. */
} QrFinder;

/* Stores up to QR_MAX_FINDERS patterns in `finders`, topmost first. Returns their count. */
guint qr_finder_search(const GrayImage *image, QrFinder finders[QR_MAX_FINDERS], WorkBudget *work);
