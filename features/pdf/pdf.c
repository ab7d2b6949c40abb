/*
 * Reads a PDF in the order of importance, so that the budget runs out on the least important part:
 * actions, pages, embedded files, and then images and drawings.
 */
#include "features/pdf/pdf.h"

#include "config.h"
#include "features/image/qr.h"
#include "features/message/budget.h"
#include "features/message/links.h"
#include "features/ocr/ocr.h"
#include "features/pdf/pdf_actions.h"
#include "features/pdf/pdf_content.h"
#include "features/url/linkify.h"

constexpr int MAX_TREE_DEPTH = 256;
/* A page with less text than this has at most a heading and a footer. */
constexpr int MIN_PAGE_TEXT_BYTES = 200;
constexpr int MAX_OCR_IMAGES = 16;
/* The minimum side, in points, of an image that is offered for OCR. */
constexpr double MIN_OCR_SIDE = 72;
constexpr int MAX_DRAWINGS = 32;
/*
 * A file sets Message.exceeded_limit if its objects exhaust the budget and cost more than
 * MAX_OBJECT_WORK plus MAX_OBJECT_WORK_PER_BYTE times the file size.
 */
constexpr gint64 MAX_OBJECT_WORK = 100 * WORK_MILLISECOND;
constexpr int MAX_OBJECT_WORK_PER_BYTE = 200;

/* A region of a page that may show a QR code. */
typedef struct {
    PdfCanvas *canvas;
    PdfBox region;
} Drawing;

typedef struct {
    ParseContext *parser;
    PartContext part_context;
    PdfDocument *document;
    PdfImages *images;
    PdfContentReader *content;
    GString *visible_text;
    GString *hidden_text;
    GArray *drawings;   /* Drawing values. */
    GArray *ocr_shapes; /* The PdfShape of each large image on a page without text. */
} PdfReader;

/* Adds the URLs in `text`, which viewers make clickable even if they are invisible. */
static void add_text_links(const PdfReader *pdf, Bytes text)
{
    static const LinkOrigin origin = {.source = LINK_PDF, .visible_text = {"", 0}};
    /* A line break may truncate a host, so require a known suffix or a numeric host. */
    for (Url *url; (url = linkify_find_next(&text, &pdf->parser->work)); url_free(url))
        if (host_has_known_suffix(url->host) || url->flags & URL_NUMERIC_HOST)
            links_add(pdf->parser, pdf->part_context, bytes_from_string(url->text), nullptr,
                      &origin);
}

static void collect_ocr_shapes(PdfReader *pdf, const PdfCanvas *canvas)
{
    for (guint i = 0; i < canvas->shapes->len && pdf->ocr_shapes->len < MAX_OCR_IMAGES; i++) {
        const PdfShape *shape = &g_array_index(canvas->shapes, PdfShape, i);
        if (shape->image && pdf_box_get_min_side(shape->box) >= MIN_OCR_SIDE)
            g_array_append_vals(pdf->ocr_shapes, shape, 1);
    }
}

/* Reads `entry`, a page or a content stream. All its text is hidden unless `is_displayed`. */
static void read_page(PdfReader *pdf, PdfEntry *entry, bool is_displayed)
{
    WorkBudget *work = &pdf->parser->work;
    entry->is_visited = true;
    if (pdf->content->content_bytes >= BUDGET_PDF_CONTENT_BYTES)
        return;
    g_autoptr(PdfPage) page = pdf_page_new();
    pdf_content_read(pdf->content, entry, page);
    size_t initial_size = pdf->visible_text->len;
    pdf_page_extract_text(page, work, is_displayed ? pdf->visible_text : pdf->hidden_text,
                          pdf->hidden_text);
    if (is_displayed && pdf->visible_text->len - initial_size < MIN_PAGE_TEXT_BYTES)
        collect_ocr_shapes(pdf, page->canvas);
    if (!WITH_QR || pdf->drawings->len >= MAX_DRAWINGS)
        return;
    Drawing drawing = {page->canvas, pdf_canvas_find_detail(page->canvas, work)};
    if (pdf_box_get_min_side(drawing.region) > 0) {
        g_array_append_val(pdf->drawings, drawing);
        page->canvas = nullptr;
    }
}

/* Reads the pages below the page tree node `reference`. Returns their number. */
static guint read_page_tree(PdfReader *pdf, Bytes reference, guint depth)
{
    PdfEntry *entry = pdf_document_find_entry(pdf->document, reference);
    if (!entry || entry->is_visited || entry->stream || depth == MAX_TREE_DEPTH)
        return 0;
    Bytes children = pdf_document_get(pdf->document, entry->value, "Kids");
    if (!children.size) {
        read_page(pdf, entry, true);
        return 1;
    }
    entry->is_visited = true;
    guint page_count = 0;
    for (Bytes rest = pdf_get_elements(children); rest.size;)
        page_count += read_page_tree(pdf, pdf_consume_value(&rest), depth + 1);
    return page_count;
}

/* Fonts, colour profiles and similar streams have identifying keys; page content has none. */
static bool is_content_stream(PdfDocument *document, const PdfEntry *entry)
{
    return !pdf_document_get_raw(document, entry->value,
                                 "Type Subtype Length1 N First FunctionType")
                .size ||
           pdf_is_name(pdf_document_get(document, entry->value, "Subtype"), "Form");
}

static void read_pages(PdfReader *pdf)
{
    PdfDocument *document = pdf->document;
    bool has_pages =
        read_page_tree(pdf, pdf_document_get_raw(document, document->root, "Pages"), 0) > 0;
    /* Viewers repair damaged files in different ways, so also read what the tree does not reach. */
    bool has_tree = has_pages;
    for (guint i = 0; i < document->entries->len; i++) {
        PdfEntry *entry = document->entries->pdata[i];
        if (!entry->is_visited && !entry->stream &&
            work_reserve(document->work, entry->value.size) &&
            memmem(entry->value.data, entry->value.size, "/Contents", strlen("/Contents")) &&
            pdf_is_name(pdf_document_get(document, entry->value, "Type"), "Page")) {
            read_page(pdf, entry, !has_tree);
            has_pages = true;
        }
    }
    for (guint i = 0; i < document->unpacked_count; i++) {
        PdfEntry *entry = document->entries->pdata[i];
        if (entry->is_visited || !entry->stream)
            continue;
        if (pdf_is_name(pdf_document_get(document, entry->value, "Subtype"), "Image"))
            pdf_images_add(pdf->images, entry);
        else if (!entry->is_decoded && is_content_stream(document, entry))
            read_page(pdf, entry, !has_pages);
    }
}

static void add_text(const PdfReader *pdf)
{
    Bytes visible_text = bytes_trim(bytes_from_gstring(pdf->visible_text));
    Bytes hidden_text = bytes_trim(bytes_from_gstring(pdf->hidden_text));
    add_text_links(pdf, visible_text);
    add_text_links(pdf, hidden_text);
    if (visible_text.size)
        decoder_add_text(pdf->parser, pdf->part_context, visible_text);
    /* Invisible text is a separate Document, so that it cannot dilute the visible text. */
    PartContext hidden_context = pdf->part_context;
    hidden_context.document = nullptr;
    if (hidden_text.size)
        decoder_add_text(pdf->parser, hidden_context, hidden_text);
}

#if WITH_QR
constexpr gint64 MAX_DRAWING_WORK = 150 * WORK_MILLISECOND;

static int compare_image_sizes(const void *first, const void *second)
{
    guint64 first_count = (*(PdfImage *const *)first)->pixel_count;
    guint64 second_count = (*(PdfImage *const *)second)->pixel_count;
    return (first_count > second_count) - (first_count < second_count);
}

/* Searches the images of `min_pixels` to `max_pixels` pixels for QR codes, smallest first. */
static void search_images(PdfReader *pdf, guint64 min_pixels, guint64 max_pixels)
{
    GPtrArray *list = pdf->images->list;
    g_ptr_array_sort(list, compare_image_sizes);
    for (guint i = 0; i < list->len; i++) {
        PdfImage *image = list->pdata[i];
        if (image->pixel_count >= min_pixels && image->pixel_count <= max_pixels &&
            pdf_images_decode(pdf->images, image))
            qr_read(pdf->parser, pdf->part_context, image->pixels);
    }
}

static void search_drawings(PdfReader *pdf)
{
    WorkBudget *work = &pdf->parser->work;
    gint64 max_used = work->used + MAX_DRAWING_WORK;
    for (guint i = 0; i < pdf->drawings->len && work->used < max_used; i++) {
        const Drawing *drawing = &g_array_index(pdf->drawings, Drawing, i);
        g_autoptr(GrayImage) image =
            pdf_raster_render(drawing->canvas, drawing->region, pdf->images);
        if (!image || qr_read(pdf->parser, pdf->part_context, image) == QR_DECODED ||
            !budget_reserve_pixels(pdf->parser, (guint64)image->width * image->height))
            continue;
        pdf_raster_close_gaps(image);
        qr_read(pdf->parser, pdf->part_context, image);
    }
}

static void offer_images(PdfReader *pdf)
{
    for (guint i = 0; i < pdf->ocr_shapes->len; i++) {
        const PdfShape *shape = &g_array_index(pdf->ocr_shapes, PdfShape, i);
        bool is_upright = shape->matrix.a > 0 && shape->matrix.d < 0;
        if (!pdf_images_decode(pdf->images, shape->image))
            continue;
        g_autoptr(GrayImage) rotated =
            is_upright ? nullptr : pdf_raster_orient_image(shape, pdf->images);
        const GrayImage *image = rotated ? rotated : shape->image->pixels;
        ocr_offer_image(pdf->parser, pdf->part_context, image->pixels, image->width, image->height);
    }
}

static void read_graphics(PdfReader *pdf)
{
    search_images(pdf, GRAY_IMAGE_MIN_SIDE * GRAY_IMAGE_MIN_SIDE, BUDGET_SMALL_IMAGE_PIXELS);
    search_drawings(pdf);
    search_images(pdf, BUDGET_SMALL_IMAGE_PIXELS + 1, BUDGET_PDF_PIXELS);
    offer_images(pdf);
}
#endif

static void clear_drawing(void *drawing)
{
    pdf_canvas_free(((Drawing *)drawing)->canvas);
}

AttachmentFlags pdf_decode(ParseContext *parser, PartContext part_context, const AttachedFile *file)
{
    WorkBudget *work = &parser->work;
    gint64 max_used =
        work->used + MAX_OBJECT_WORK + MAX_OBJECT_WORK_PER_BYTE * (gint64)file->body.size;
    g_autoptr(PdfDocument) document = pdf_document_new(file->body, work);
    if (document->cipher.method == PDF_LOCKED)
        return ATTACHMENT_ENCRYPTED;
    if (document->has_inflation_limit)
        parse_context_record_limit(parser, BUDGET_INFLATION_LIMIT_TEXT);
    pdf_actions_read_links(parser, part_context, document);
    if (work->is_exceeded && work->used > max_used)
        parse_context_record_limit(parser, "a PDF is too complex to read in full");

    g_autoptr(PdfImages) images = pdf_images_new(parser, document);
    g_autoptr(PdfContentReader) content = pdf_content_reader_new(document, images);
    g_autoptr(GString) visible_text = g_string_new(nullptr);
    g_autoptr(GString) hidden_text = g_string_new(nullptr);
    g_autoptr(GArray) drawings = g_array_new(false, false, sizeof(Drawing));
    g_autoptr(GArray) ocr_shapes = g_array_new(false, false, sizeof(PdfShape));
    g_array_set_clear_func(drawings, clear_drawing);
    PdfReader pdf = {parser,       part_context, document, images,    content,
                     visible_text, hidden_text,  drawings, ocr_shapes};
    /* The pages leave half of the budget for the links in their text and for the images. */
    WorkScope scope = work_begin_scope(work, work_get_remaining(work) / 2);
    read_pages(&pdf);
    work_end_scope(work, scope);
    add_text(&pdf);
    pdf_actions_read_files(parser, part_context, document);
#if WITH_QR
    read_graphics(&pdf);
#endif
    return 0;
}
