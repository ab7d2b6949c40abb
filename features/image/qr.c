/* Rectifies each square whose corners are three finder patterns, and decodes it with zbar. */
#include "features/image/qr.h"

#include "features/image/qr_finder.h"
#include "features/image/qr_plugin.h"
#include "features/message/budget.h"
#include "features/message/links.h"
#include "features/text/charset.h"

#include <math.h>

/* Finder distance in modules for QR versions 1 and 40, with a tolerance for rotation. */
constexpr int MIN_MODULES = 9;
constexpr int MAX_MODULES = 190;
constexpr int MARGIN_MODULES = 9;
constexpr int MODULE_PIXELS = 4;
constexpr int MAX_ATTEMPTS = 48;
/* zbar tests every triple of finder patterns, so their number inside one square is limited. */
constexpr int MAX_FINDERS_PER_CODE = 10;
/* Cost of one zbar pixel, as a multiple of the cost of decoding one image pixel. */
constexpr int ZBAR_COST = 8;

typedef struct {
    guint corners[3]; /* Finder indexes: the right angle, then its neighbours clockwise. */
    double modules;
} Square;

typedef struct {
    const GrayImage *image;
    QrFinder finders[QR_MAX_FINDERS];
    bool is_decoded[QR_MAX_FINDERS]; /* Whether each finder belongs to a decoded QR code. */
    guint finder_count;
} QrCandidates;

/* Returns the distance from `a` to `b` in modules, or 0 if they cannot belong to one code. */
static double compute_module_distance(const QrFinder *a, const QrFinder *b)
{
    double dx = fabs(a->x - b->x);
    double dy = fabs(a->y - b->y);
    if (a->is_inverted != b->is_inverted || a->module_size > 1.4 * b->module_size ||
        b->module_size > 1.4 * a->module_size)
        return 0;
    double modules = 2 * sqrt(dx * dx + dy * dy) / (a->module_size + b->module_size);
    return modules >= MIN_MODULES && modules <= MAX_MODULES ? modules : 0;
}

static int compare_squares(const void *first, const void *second)
{
    double difference = ((const Square *)first)->modules - ((const Square *)second)->modules;
    return (difference > 0) - (difference < 0);
}

/* Returns the squares in ascending size, since finders of adjacent codes form larger squares. */
static GArray *find_squares(const QrCandidates *candidates)
{
    GArray *squares = g_array_new(false, false, sizeof(Square));
    const QrFinder *finders = candidates->finders;
    for (guint a = 0; a < candidates->finder_count; a++) {
        for (guint b = 0; b < candidates->finder_count; b++) {
            double modules = compute_module_distance(&finders[a], &finders[b]);
            double x = finders[a].x - (finders[b].y - finders[a].y);
            double y = finders[a].y + (finders[b].x - finders[a].x);
            double tolerance = modules * finders[a].module_size / 4;
            for (guint c = 0; modules > 0 && c < candidates->finder_count; c++) {
                if (fabs(finders[c].y - y) + fabs(finders[c].x - x) < tolerance &&
                    compute_module_distance(&finders[a], &finders[c]) > 0) {
                    Square square = {{a, b, c}, modules};
                    g_array_append_val(squares, square);
                    break;
                }
            }
        }
    }
    g_array_sort(squares, compare_squares);
    return squares;
}

static bool is_viable_candidate(const QrCandidates *candidates, const Square *square)
{
    const guint *corners = square->corners;
    if (candidates->is_decoded[corners[0]] || candidates->is_decoded[corners[1]] ||
        candidates->is_decoded[corners[2]])
        return false;
    const QrFinder *b = &candidates->finders[corners[1]];
    const QrFinder *c = &candidates->finders[corners[2]];
    double diagonal = fabs(b->x - c->x) + fabs(b->y - c->y);
    guint inside_count = 0;
    for (const QrFinder *other = candidates->finders;
         other < candidates->finders + candidates->finder_count; other++)
        inside_count +=
            fabs(2 * other->x - b->x - c->x) + fabs(2 * other->y - b->y - c->y) <= diagonal;
    return inside_count <= MAX_FINDERS_PER_CODE;
}

/* Returns the gray level at (`x`, `y`) by bilinear interpolation. */
static double interpolate_gray_level(const GrayImage *image, double x, double y)
{
    x = CLAMP(x - 0.5, 0, image->width - 1);
    y = CLAMP(y - 0.5, 0, image->height - 1);
    int left = (int)x;
    int top = (int)y;
    int right = MIN(left + 1, image->width - 1);
    int bottom = MIN(top + 1, image->height - 1);
    x -= left;
    y -= top;
    return (1 - y) * ((1 - x) * gray_image_get_pixel(image, left, top) +
                      x * gray_image_get_pixel(image, right, top)) +
           y * ((1 - x) * gray_image_get_pixel(image, left, bottom) +
                x * gray_image_get_pixel(image, right, bottom));
}

/* Returns `square` resampled as a black-on-white bitmap, `side` pixels wide including a margin. */
static guint8 *rectify_square(const QrCandidates *candidates, const Square *square, guint side)
{
    const GrayImage *image = candidates->image;
    const QrFinder *a = &candidates->finders[square->corners[0]];
    const QrFinder *b = &candidates->finders[square->corners[1]];
    const QrFinder *c = &candidates->finders[square->corners[2]];
    double threshold = (a->threshold + b->threshold + c->threshold) / 3.0;
    double pitch = 1 / (MODULE_PIXELS * square->modules);
    guint8 *pixels = g_malloc((size_t)side * side);
    for (guint row = 0; row < side; row++) {
        for (guint column = 0; column < side; column++) {
            double u = (column + 0.5 - MARGIN_MODULES * MODULE_PIXELS) * pitch;
            double v = (row + 0.5 - MARGIN_MODULES * MODULE_PIXELS) * pitch;
            double x = a->x + u * (b->x - a->x) + v * (c->x - a->x);
            double y = a->y + u * (b->y - a->y) + v * (c->y - a->y);
            bool is_foreground =
                x >= 0 && y >= 0 && x <= image->width && y <= image->height &&
                (interpolate_gray_level(image, x, y) < threshold) != a->is_inverted;
            pixels[(size_t)row * side + column] = is_foreground ? 0 : 255;
        }
    }
    return pixels;
}

/* Adds `payload` as one link if it is a single URL or host; otherwise extracts links from it. */
static void add_payload(ParseContext *parser, PartContext part_context, Bytes payload)
{
    g_autoptr(GString) buffer = g_string_new(nullptr);
    charset_append(buffer, payload, bytes_from_string(""));
    Bytes text = bytes_trim(bytes_from_gstring(buffer));
    guint initial_count = parser->message->links->len;
    if (bytes_count_until(text, " \n") == text.size)
        links_add(parser, part_context, text, nullptr,
                  &(LinkOrigin){LINK_QR, bytes_from_string(""), false, false});
    if (parser->message->links->len == initial_count)
        links_add_from_text(parser, part_context, text, LINK_QR);
}

[[nodiscard]] static bool decode_square(ParseContext *parser, PartContext part_context,
                                        const guint8 *pixels, guint side)
{
    const QrPlugin *plugin = PLUGIN_LOAD(qr, parse_context_get_error_slot(parser));
    if (!plugin)
        return false;
    g_autoptr(GPtrArray) payloads = plugin->decode_codes(pixels, side);
    for (guint i = 0; i < payloads->len; i++) {
        size_t size;
        const char *data = g_bytes_get_data(payloads->pdata[i], &size);
        add_payload(parser, part_context, (Bytes){size ? data : "", size});
    }
    return payloads->len > 0;
}

/* Adds the links of the QR codes in `image`. */
static QrResult scan_image(ParseContext *parser, PartContext part_context, const GrayImage *image)
{
    QrCandidates candidates = {.image = image};
    candidates.finder_count = qr_finder_search(image, candidates.finders, &parser->work);
    QrResult result = candidates.finder_count ? QR_INCOMPLETE : QR_ABSENT;
    /* Charge the budget for find_squares(), which is cubic in the finder count. */
    if (candidates.finder_count < 3 ||
        !budget_reserve_pixels(parser, candidates.finder_count * candidates.finder_count *
                                           candidates.finder_count / 4))
        return result;
    g_autoptr(GArray) squares = find_squares(&candidates);
    size_t max_pixels = parser->pixel_count + BUDGET_QR_PIXELS;
    for (guint i = 0, attempt_count = 0;
         i < squares->len && attempt_count < MAX_ATTEMPTS && parser->pixel_count < max_pixels;
         i++) {
        const Square *square = &g_array_index(squares, Square, i);
        if (!is_viable_candidate(&candidates, square))
            continue;
        attempt_count++;
        guint side = (guint)((square->modules + 2 * MARGIN_MODULES) * MODULE_PIXELS);
        if (!budget_reserve_pixels(parser, ZBAR_COST * side * side))
            break;
        g_autofree guint8 *pixels = rectify_square(&candidates, square, side);
        if (!decode_square(parser, part_context, pixels, side))
            continue;
        result = QR_DECODED;
        for (guint corner = 0; corner < 3; corner++)
            candidates.is_decoded[square->corners[corner]] = true;
    }
    return result;
}

QrResult qr_read(ParseContext *parser, PartContext part_context, const GrayImage *image)
{
    if (MIN(image->width, image->height) < GRAY_IMAGE_MIN_SIDE)
        return QR_ABSENT;
    QrResult result = scan_image(parser, part_context, image);
    if (result == QR_DECODED || image->width * image->height > BUDGET_SMALL_IMAGE_PIXELS)
        return result;
    /* Noise splits a finder's runs although a camera still decodes it, so retry after a blur. */
    g_autoptr(GrayImage) blurred = gray_image_blur(image);
    QrResult blurred_result = scan_image(parser, part_context, blurred);
    return MAX(result, blurred_result);
}

void qr_read_drawings(ParseContext *parser, PartContext part_context, const GPtrArray *drawings)
{
    for (guint i = 0; i < drawings->len; i++) {
        const GrayImage *image = drawings->pdata[i];
        if (budget_reserve_pixels(parser, (guint64)image->width * image->height))
            qr_read(parser, part_context, image);
    }
}
