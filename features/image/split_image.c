/*
 * Infers the layout from the order and sizes of the pieces, which tile a rectangle in only a few
 * ways. Tables, line breaks, floats and wrapping therefore need no separate handling.
 */
#include "features/image/split_image.h"

#include "base/hash.h"
#include "features/image/qr.h"
#include "features/message/budget.h"

constexpr int MAX_REFERENCES = 4096;
constexpr int MAX_PIECE_PIXELS = 2500000;
constexpr int MAX_RETAINED_PIXELS = 24000000;
constexpr int MAX_PIECES_PER_ROW = 64;
constexpr int MAX_PIECES = 1024;
constexpr int MAX_ASPECT_RATIO = 16;
constexpr int MAX_ATTEMPTS = 24;
/* No further attempt starts after this many pixels have been joined. */
constexpr int MAX_JOINED_PIXELS = 6000000;
constexpr int MAX_SAMPLES_PER_SIDE = 48;
constexpr int STEP_COST = 8; /* Work units for placing one piece in a candidate layout. */

typedef struct {
    GrayImage *image; /* nullptr until the image is decoded. */
    PartContext part_context;
    bool has_modules; /* Whether the image may show part of a QR code. */
    bool is_decoded;  /* Whether the image belongs to a layout whose code was decoded. */
} Piece;

struct SplitImages {
    GHashTable *pieces;  /* Maps a PartContext.image_key to its Piece. */
    GPtrArray *sequence; /* Each Piece in document order. A piece may be repeated. */
    size_t pixel_count;
    bool has_modules;
};

/* Consecutive pieces that tile a rectangle row by row or, if `is_transposed`, column by column. */
typedef struct {
    guint first_index;
    guint piece_count;
    int row_length; /* The width of the rectangle or, if `is_transposed`, its height. */
    int thickness;  /* The other side of the rectangle. */
    bool is_transposed;
} Layout;

guint32 split_image_get_content_key(Bytes content_id)
{
    content_id = bytes_trim(content_id);
    content_id = bytes_skip(content_id, bytes_has_prefix(content_id, "<"));
    content_id = bytes_split(&content_id, '>');
    return content_id.size ? bytes_hash(content_id) : 0;
}

guint32 split_image_get_url_key(Bytes url)
{
    url = bytes_trim(url);
    if (!bytes_has_prefix(url, "cid:"))
        return (guint32)hash_bytes(url.data, url.size, 0) | 1;
    g_autoptr(GString) content_id = g_string_new(nullptr);
    bytes_unescape(content_id, bytes_skip(url, strlen("cid:")), '%');
    return split_image_get_content_key(bytes_from_gstring(content_id));
}

static void free_piece(Piece *piece)
{
    g_clear_pointer(&piece->image, gray_image_free);
    g_free(piece);
}

static Piece *find_piece(const SplitImages *split, guint32 key)
{
    return split && key ? g_hash_table_lookup(split->pieces, GUINT_TO_POINTER(key)) : nullptr;
}

void split_image_add_document(ParseContext *parser, const GArray *sources)
{
    if (sources->len < 2)
        return;
    if (!parser->split_images) {
        parser->split_images = g_new(SplitImages, 1);
        *parser->split_images = (SplitImages){
            .pieces = g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)free_piece),
            .sequence = g_ptr_array_new()};
    }
    SplitImages *split = parser->split_images;
    for (guint i = 0; i < sources->len && split->sequence->len < MAX_REFERENCES; i++) {
        guint32 key = split_image_get_url_key(g_array_index(sources, Bytes, i));
        if (key == 0)
            continue;
        if (!find_piece(split, key))
            g_hash_table_insert(split->pieces, GUINT_TO_POINTER(key), g_new0(Piece, 1));
        g_ptr_array_add(split->sequence, find_piece(split, key));
    }
}

/*
 * Returns whether a sample of `image` has two dominant gray levels, or much of both black and
 * white, like a strip of a code that is too narrow for a finder pattern. Photographs have many
 * levels, and text has few dark pixels.
 */
static bool is_bilevel(const GrayImage *image)
{
    guint histogram[8] = {0};
    guint total = 0;
    for (int y = 0; y < image->height; y += image->height / MAX_SAMPLES_PER_SIDE + 1)
        for (int x = 0; x < image->width; x += image->width / MAX_SAMPLES_PER_SIDE + 1, total++)
            histogram[gray_image_get_pixel(image, x, y) / 32]++;
    guint first = 0;
    guint second = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(histogram); i++) {
        second = MAX(second, MIN(first, histogram[i]));
        first = MAX(first, histogram[i]);
    }
    return (5 * second >= total && 3 * (first + second) >= 2 * total) ||
           8 * MIN(histogram[0], histogram[7]) >= total;
}

void split_image_add_piece(ParseContext *parser, PartContext part_context, const GrayImage *image,
                           bool has_finder)
{
    SplitImages *split = parser->split_images;
    Piece *piece = find_piece(split, part_context.image_key);
    size_t size = (size_t)image->width * image->height;
    if (!piece || size > MAX_PIECE_PIXELS || split->pixel_count + size > MAX_RETAINED_PIXELS)
        return;
    /* A later animation frame or decoding attempt replaces the earlier one. */
    g_clear_pointer(&piece->image, gray_image_free);
    *piece = (Piece){gray_image_copy(image), part_context, has_finder || is_bilevel(image), false};
    split->pixel_count += size;
    split->has_modules |= piece->has_modules;
}

static int get_length(const Piece *piece, bool is_transposed)
{
    return is_transposed ? piece->image->height : piece->image->width;
}

/*
 * Extends `layout` by each further complete row of the `count` `pieces`. Returns whether one of its
 * pieces may show part of a QR code.
 */
static bool extend_layout(Layout *layout, Piece *const *pieces, guint count, WorkBudget *work)
{
    bool has_modules = false;
    bool row_has_modules = false;
    int offset = 0;
    for (guint i = 0; i < MIN(count, MAX_PIECES) && work_reserve(work, STEP_COST); i++) {
        int thickness = get_length(pieces[i], !layout->is_transposed);
        if (offset && thickness != get_length(pieces[i - 1], !layout->is_transposed))
            break;
        offset += get_length(pieces[i], layout->is_transposed);
        row_has_modules |= pieces[i]->has_modules;
        if (offset > layout->row_length ||
            layout->thickness + thickness > MAX_ASPECT_RATIO * layout->row_length)
            break;
        if (offset == layout->row_length) {
            offset = 0;
            layout->thickness += thickness;
            layout->piece_count = i + 1;
            has_modules = row_has_modules;
        }
    }
    return has_modules;
}

/* Appends the layouts that start at `first_index` of `sequence` to `layouts`. */
static void find_layouts(GArray *layouts, const GPtrArray *sequence, guint first_index,
                         bool is_transposed, WorkBudget *work)
{
    Piece *const *pieces = (Piece *const *)sequence->pdata + first_index;
    guint count = sequence->len - first_index;
    int row_length = 0;
    for (guint i = 0; i < MIN(count, MAX_PIECES_PER_ROW); i++) {
        if (get_length(pieces[i], !is_transposed) != get_length(pieces[0], !is_transposed))
            break;
        row_length += get_length(pieces[i], is_transposed);
        Layout layout = {first_index, 0, row_length, 0, is_transposed};
        bool has_modules = extend_layout(&layout, pieces, count, work);
        /* A transposed layout with one row or one column equals a layout that is not transposed. */
        bool is_duplicate = is_transposed && (i == 0 || layout.piece_count == i + 1);
        if (has_modules && !is_duplicate && layout.piece_count > 1 &&
            MIN(row_length, layout.thickness) >= GRAY_IMAGE_MIN_SIDE &&
            row_length <= MAX_ASPECT_RATIO * layout.thickness)
            g_array_append_val(layouts, layout);
    }
}

/* Returns the piece count of `layout`, discounted by its deviation from a square. */
static double score_layout(const Layout *layout)
{
    return (double)layout->piece_count * MIN(layout->row_length, layout->thickness) /
           MAX(layout->row_length, layout->thickness);
}

static int compare_layouts(const void *first, const void *second)
{
    double difference = score_layout(second) - score_layout(first);
    return (difference > 0) - (difference < 0);
}

static GrayImage *join_pieces(const Layout *layout, Piece *const *pieces)
{
    bool is_transposed = layout->is_transposed;
    GrayImage *joined = is_transposed ? gray_image_new(layout->thickness, layout->row_length)
                                      : gray_image_new(layout->row_length, layout->thickness);
    int offset = 0;
    int row_offset = 0;
    for (guint i = 0; joined && i < layout->piece_count; i++) {
        const GrayImage *image = pieces[i]->image;
        SampleRow row = {.pixel_count = image->width,
                         .channel_count = 1,
                         .bit_depth = 8,
                         .first_column = is_transposed ? row_offset : offset};
        for (int y = 0; y < image->height; y++) {
            row.samples = image->pixels + (size_t)y * image->width;
            gray_image_composite_row(joined, (is_transposed ? offset : row_offset) + y, &row);
        }
        offset = (offset + get_length(pieces[i], is_transposed)) % layout->row_length;
        row_offset += offset ? 0 : get_length(pieces[i], !is_transposed);
    }
    return joined;
}

static void read_layouts(ParseContext *parser, const GPtrArray *sequence)
{
    g_autoptr(GArray) layouts = g_array_new(false, false, sizeof(Layout));
    WorkScope outer = work_begin_scope(&parser->work, 20 * WORK_MILLISECOND);
    for (guint i = 0; i < 2 * sequence->len; i++)
        find_layouts(layouts, sequence, i / 2, i % 2, &parser->work);
    work_end_scope(&parser->work, outer);
    g_array_sort(layouts, compare_layouts);
    size_t max_pixels = parser->pixel_count + MAX_JOINED_PIXELS;
    for (guint i = 0, attempt_count = 0;
         i < layouts->len && attempt_count < MAX_ATTEMPTS && parser->pixel_count < max_pixels;
         i++) {
        const Layout *layout = &g_array_index(layouts, Layout, i);
        Piece *const *pieces = (Piece *const *)sequence->pdata + layout->first_index;
        if (pieces[layout->piece_count / 2]->is_decoded ||
            !budget_reserve_pixels(parser, (guint64)layout->row_length * layout->thickness))
            continue;
        attempt_count++;
        g_autoptr(GrayImage) joined = join_pieces(layout, pieces);
        if (joined && qr_read(parser, pieces[0]->part_context, joined) == QR_DECODED)
            for (guint j = 0; j < layout->piece_count; j++)
                pieces[j]->is_decoded = true;
    }
}

void split_image_read_codes(ParseContext *parser)
{
    g_autofree SplitImages *split = g_steal_pointer(&parser->split_images);
    if (!split)
        return;
    g_autoptr(GPtrArray) decoded = g_ptr_array_new();
    for (guint i = 0; split->has_modules && i < split->sequence->len; i++) {
        Piece *piece = split->sequence->pdata[i];
        /* An image of one pixel is a spacer, whose displayed size is unrelated to its own. */
        if (piece->image && MAX(piece->image->width, piece->image->height) > 1)
            g_ptr_array_add(decoded, piece);
    }
    read_layouts(parser, decoded);
    g_ptr_array_unref(split->sequence);
    g_hash_table_unref(split->pieces);
}
