/* Detects finder patterns by their run-length ratio of 1:1:3:1:1 (ISO/IEC 18004). */
#include "features/image/qr_finder.h"

#include "features/image/row_runs.h"

#include <math.h>
#include <stdlib.h>

/* A finder's centre is 3 modules high, so scanning every third row cannot miss it. */
constexpr int ROW_STRIDE = 3;
constexpr int STEP_COST = 4; /* Work units per cross-check step. */

typedef struct {
    const GrayImage *image;
    QrFinder *finders;
    guint finder_count;
    gint64 remaining_steps; /* Bounds the cross-checks, which are quadratic on striped images. */
} FinderSearch;

/* Returns the total length of `runs`, or 0 if they do not match a finder's ratios. */
static int match_run_ratios(const int runs[RUN_COUNT])
{
    int total = runs[0] + runs[1] + runs[2] + runs[3] + runs[4];
    if (total < 7 || abs(7 * runs[2] - 3 * total) > total * 3 / 4)
        return 0;
    for (int i = 0; i < RUN_COUNT; i++)
        if (i != 2 && abs(7 * runs[i] - total) > total * 3 / 5)
            return 0;
    return total;
}

/*
 * Returns the length of `finder` in direction (`dx`, `dy`), or 0 if the ratios do not match. Sets
 * `centre_offset` to the offset of the centre run's midpoint.
 */
static int measure_cross_section(FinderSearch *search, const QrFinder *finder, int dx, int dy,
                                 double *centre_offset)
{
    const GrayImage *image = search->image;
    int runs[RUN_COUNT] = {0};
    int centre_lengths[2] = {0};
    for (int side = 0; side < 2; side++) {
        int sign = side ? 1 : -1;
        int x = (int)finder->x + side * dx;
        int y = (int)finder->y + side * dy;
        int ring = 0;
        for (int remaining_steps = (int)(8 * finder->module_size);
             remaining_steps > 0 && x >= 0 && y >= 0 && x < image->width && y < image->height;
             remaining_steps--, x += sign * dx, y += sign * dy, search->remaining_steps--) {
            bool is_foreground =
                (gray_image_get_pixel(image, x, y) < finder->threshold) != finder->is_inverted;
            if (is_foreground == (ring == 1) && ++ring == 3)
                break;
            runs[2 + sign * ring]++;
            centre_lengths[side] += ring == 0;
        }
    }
    *centre_offset = (centre_lengths[1] - centre_lengths[0]) / 2.0;
    return match_run_ratios(runs);
}

/* Cross-checks `runs` in row `y`, whose centre run starts at `x`, vertically and diagonally. */
static void verify_candidate(FinderSearch *search, const int runs[RUN_COUNT], int x, int y)
{
    int width = match_run_ratios(runs);
    if (width == 0 || search->finder_count == QR_MAX_FINDERS || search->remaining_steps <= 0)
        return;
    int foreground = gray_image_get_pixel(search->image, x + runs[2] / 2, y);
    int background = gray_image_get_pixel(search->image, x - 1 - runs[1] / 2, y);
    QrFinder finder = {x + runs[2] / 2.0, y, width / 7.0, (foreground + background + 1) / 2,
                       foreground > background};
    double centre_offset;
    int height = measure_cross_section(search, &finder, 0, 1, &centre_offset);
    if (3 * height < 2 * width || 2 * height > 3 * width)
        return;
    finder.y += 1 + centre_offset;
    finder.module_size = (width + height) / 14.0;
    if (!measure_cross_section(search, &finder, 1, 1, &centre_offset) &&
        !measure_cross_section(search, &finder, 1, -1, &centre_offset))
        return;
    for (guint i = search->finder_count; i-- > 0; search->remaining_steps--)
        if (fabs(search->finders[i].x - finder.x) + fabs(search->finders[i].y - finder.y) <
            3 * finder.module_size)
            return;
    search->finders[search->finder_count++] = finder;
}

guint qr_finder_search(const GrayImage *image, QrFinder finders[QR_MAX_FINDERS], WorkBudget *work)
{
    gint64 max_steps = 2 * (gint64)image->width * image->height;
    FinderSearch search = {image, finders, 0, max_steps};
    g_autoptr(RowRuns) row_runs = row_runs_new(image, ROW_STRIDE);
    for (RunPattern pattern; row_runs_find_next(row_runs, &pattern);)
        verify_candidate(&search, pattern.runs, pattern.centre_start, pattern.y);
    work_charge(work, STEP_COST * (size_t)(max_steps - search.remaining_steps));
    return search.finder_count;
}
