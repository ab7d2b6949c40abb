/* Implements ISO 32000, sections 8.4 (graphics state), 8.6 (colour), 8.10 (forms) and 12.5.5. */
#include "features/message/budget.h"
#include "features/pdf/pdf_interpreter.h"
#include "features/text/charset.h"

constexpr int MAX_FORM_DEPTH = 32;
constexpr int MAX_SAVED_STATES = 256;
constexpr int MAX_PARENT_DEPTH = 64;
constexpr int MAX_ACTUAL_TEXT_BYTES = 256;
constexpr double DEFAULT_FONT_SIZE = 12;
constexpr int ANNOTATION_HIDDEN_FLAGS = 2 | 32;
/* Bytes added to each content stream's size when it is counted against the budget. */
constexpr int STREAM_OVERHEAD_BYTES = 256;

/* Costs in work units. */
constexpr int PAGE_COST = 3000;
constexpr int OPERATOR_COST = 50;
constexpr int ACTUAL_TEXT_COST = 2000;

static void run_content(PdfInterpreter *interpreter, Bytes rest);

PdfContentReader *pdf_content_reader_new(PdfDocument *document, PdfImages *images)
{
    PdfContentReader *reader = g_new(PdfContentReader, 1);
    *reader = (PdfContentReader){
        document, images,
        g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)pdf_font_free),
        .hidden_groups = g_hash_table_new(nullptr, nullptr)};
    Bytes configuration = pdf_document_get_raw(
        document, pdf_document_get_raw(document, document->root, "OCProperties"), "D");
    for (Bytes rest = pdf_get_elements(pdf_document_get(document, configuration, "OFF"));
         rest.size;) {
        PdfEntry *group = pdf_document_find_entry(document, pdf_consume_value(&rest));
        if (group)
            g_hash_table_add(reader->hidden_groups, group);
    }
    return reader;
}

void pdf_content_reader_free(PdfContentReader *reader)
{
    g_hash_table_unref(reader->fonts);
    g_hash_table_unref(reader->hidden_groups);
    g_free(reader);
}

/* Returns whether `reference` is an optional content group that is off, or is its membership. */
static bool is_hidden_group(const PdfInterpreter *interpreter, Bytes reference)
{
    PdfDocument *document = interpreter->document;
    GHashTable *groups = interpreter->reader->hidden_groups;
    if (g_hash_table_size(groups) == 0)
        return false;
    Bytes members = pdf_get_elements(pdf_document_get_raw(document, reference, "OCGs"));
    return g_hash_table_contains(
        groups,
        pdf_document_find_entry(document, members.size ? pdf_consume_value(&members) : reference));
}

/* Appends the content stream `entry` to `content`, within BUDGET_PDF_CONTENT_BYTES. */
static void append_content(PdfContentReader *reader, PdfEntry *entry, GString *content)
{
    if (!entry || reader->content_bytes >= BUDGET_PDF_CONTENT_BYTES)
        return;
    entry->is_visited = true;
    g_autoptr(GString) text = g_string_new(nullptr);
    pdf_document_decode_stream(reader->document, entry, BUDGET_PDF_CONTENT_BYTES / 2, text);
    reader->content_bytes += STREAM_OVERHEAD_BYTES + text->len;
    g_string_append_c(bytes_append(content, bytes_from_gstring(text)), '\n');
}

static Bytes get_resource_dictionary(PdfDocument *document, Bytes resources, const char *name)
{
    /* Pages may share one large dictionary, so look it up in an index and do not tokenise it. */
    Bytes value = pdf_document_find_resource(document, resources, bytes_from_string(name));
    const PdfEntry *entry = pdf_document_find_entry(document, value);
    return entry ? entry->value : value;
}

static void load_resources(PdfInterpreter *interpreter, Bytes resources)
{
    PdfDocument *document = interpreter->document;
    const PdfEntry *entry = pdf_document_find_entry(document, resources);
    resources = entry ? entry->value : resources;
    interpreter->resources = (PdfResources){
        .fonts = get_resource_dictionary(document, resources, "/Font"),
        .xobjects = get_resource_dictionary(document, resources, "/XObject"),
        .states = get_resource_dictionary(document, resources, "/ExtGState"),
        .colour_spaces = get_resource_dictionary(document, resources, "/ColorSpace"),
        .properties = get_resource_dictionary(document, resources, "/Properties"),
    };
}

/* Stores the rectangle `array` in `box`, unless it is invalid. */
static bool parse_box(PdfDocument *document, Bytes array, PdfBox *box)
{
    double numbers[4];
    if (!pdf_document_get_numbers(document, array, numbers, 4))
        return false;
    *box =
        pdf_transform_box(&PDF_IDENTITY, (PdfBox){numbers[0], numbers[1], numbers[2], numbers[3]});
    return true;
}

static PdfMatrix get_form_matrix(PdfDocument *document, const PdfEntry *form)
{
    double numbers[6];
    return pdf_document_get_numbers(document, pdf_document_get(document, form->value, "Matrix"),
                                    numbers, 6)
               ? pdf_matrix_from_numbers(numbers)
               : PDF_IDENTITY;
}

static void run_form(PdfInterpreter *interpreter, PdfEntry *form)
{
    PdfDocument *document = interpreter->document;
    if (interpreter->form_depth >= MAX_FORM_DEPTH || form->is_running ||
        interpreter->reader->content_bytes >= BUDGET_PDF_CONTENT_BYTES)
        return;
    g_autoptr(GString) content = g_string_new(nullptr);
    append_content(interpreter->reader, form, content);
    PdfInterpreter inner = *interpreter;
    PdfGraphicsState *state = &inner.state;
    inner.form_depth++;
    inner.group_alpha = state->fill.alpha;
    state->matrix = pdf_multiply_matrices(get_form_matrix(document, form), state->matrix);
    PdfBox box;
    if (parse_box(document, pdf_document_get(document, form->value, "BBox"), &box))
        state->clip_box =
            pdf_box_intersect(state->clip_box, pdf_transform_box(&state->matrix, box));
    Bytes resources = pdf_document_get_raw(document, form->value, "Resources");
    if (resources.size)
        load_resources(&inner, resources);
    if (!inner.hidden_depth &&
        is_hidden_group(interpreter, pdf_document_get_raw(document, form->value, "OC")))
        inner.hidden_depth = G_MAXUINT;
    form->is_running = true;
    run_content(&inner, bytes_from_gstring(content));
    form->is_running = false;
}

static void place_image(PdfInterpreter *interpreter, PdfImage *image)
{
    if (!image)
        return;
    const PdfGraphicsState *state = &interpreter->state;
    PdfShape shape = {pdf_transform_box(&state->matrix, PDF_UNIT_BOX),
                      .is_opaque = !image->is_stencil && !image->soft_mask.size, .image = image,
                      .matrix = state->matrix};
    PdfPaint paint = state->fill;
    paint.gray = image->is_stencil ? paint.gray : PDF_UNKNOWN_GRAY;
    pdf_interpreter_paint_shape(interpreter, shape, &paint);
}

static void run_xobject(PdfInterpreter *interpreter)
{
    PdfDocument *document = interpreter->document;
    PdfEntry *entry = pdf_document_find_entry(
        document, pdf_document_find_resource(document, interpreter->resources.xobjects,
                                             interpreter->operands[0]));
    if (!entry || !entry->stream)
        return;
    if (pdf_is_name(pdf_document_get(document, entry->value, "Subtype"), "Image"))
        place_image(interpreter, pdf_images_add(interpreter->reader->images, entry));
    else
        run_form(interpreter, entry);
}

static void apply_state_dictionary(PdfInterpreter *interpreter)
{
    PdfDocument *document = interpreter->document;
    PdfGraphicsState *state = &interpreter->state;
    Bytes rest = pdf_get_elements(pdf_document_resolve(
        document, pdf_document_find_resource(document, interpreter->resources.states,
                                             interpreter->operands[0])));
    while (rest.size) {
        Bytes key = pdf_consume_token(&rest);
        Bytes value = pdf_document_resolve(document, pdf_consume_value(&rest));
        double number = pdf_parse_number(value);
        if (pdf_is_name(key, "ca"))
            state->fill.alpha = interpreter->group_alpha * CLAMP(number, 0, 1);
        else if (pdf_is_name(key, "CA"))
            state->stroke.alpha = interpreter->group_alpha * CLAMP(number, 0, 1);
        else if (pdf_is_name(key, "LW"))
            state->line_width = number;
        else if (pdf_is_name(key, "BM SMask"))
            state->is_blended |= !pdf_is_name(value, "Normal Compatible None");
    }
}

static void set_colour_space(PdfInterpreter *interpreter, PdfPaint *paint)
{
    PdfDocument *document = interpreter->document;
    Bytes rest = pdf_get_elements(pdf_document_resolve(
        document, pdf_document_find_resource(document, interpreter->resources.colour_spaces,
                                             interpreter->operands[0])));
    Bytes family = pdf_consume_token(&rest);
    *paint = (PdfPaint){0, paint->alpha, pdf_is_name(family, "Separation"),
                        pdf_is_name(family, "Indexed DeviceN Lab")};
}

/* Sets the gray level of `paint` from the operands, whose number identifies the colour model. */
static void set_colour(PdfInterpreter *interpreter, PdfPaint *paint)
{
    guint count = interpreter->operand_count;
    double components[4];
    for (guint i = 0; i < G_N_ELEMENTS(components); i++) {
        double number = pdf_interpreter_get_number(interpreter, i);
        components[i] = CLAMP(number, 0, 1);
    }
    double mean = (5 * components[0] + 9 * components[1] + 2 * components[2]) / 16;
    if (count == 0 || paint->is_unknown_space || interpreter->operands[count - 1].data[0] == '/')
        paint->gray = PDF_UNKNOWN_GRAY;
    else if (count < 3)
        paint->gray = paint->is_tint ? 1 - components[0] : components[0];
    else
        paint->gray = count == 3 ? mean : (1 - mean) * (1 - components[3]);
}

static void begin_marked_content(PdfInterpreter *interpreter)
{
    PdfDocument *document = interpreter->document;
    Bytes properties = interpreter->operands[1];
    interpreter->marked_depth++;
    if (pdf_is_name(interpreter->operands[0], "OC") && !interpreter->hidden_depth &&
        is_hidden_group(interpreter, pdf_document_find_resource(
                                         document, interpreter->resources.properties, properties)))
        interpreter->hidden_depth = interpreter->marked_depth;
    Bytes token = pdf_document_get_raw(document, properties, "ActualText");
    if (!token.size || token.size > MAX_ACTUAL_TEXT_BYTES ||
        !work_reserve(document->work, ACTUAL_TEXT_COST))
        return;
    g_autoptr(GString) bytes = g_string_new(nullptr);
    g_autoptr(GString) text = g_string_new(nullptr);
    pdf_append_string(bytes, token);
    charset_append(text, bytes_from_gstring(bytes), bytes_from_string(""));
    g_array_set_size(interpreter->actual_text, 0);
    for (const char *cursor = text->str; *cursor; cursor = g_utf8_next_char(cursor))
        g_array_append_vals(interpreter->actual_text, &(gunichar){g_utf8_get_char(cursor)}, 1);
}

static void end_marked_content(PdfInterpreter *interpreter)
{
    if (interpreter->hidden_depth == interpreter->marked_depth)
        interpreter->hidden_depth = 0;
    interpreter->marked_depth -= interpreter->marked_depth > 0;
    g_array_set_size(interpreter->actual_text, 0);
}

/* Executes an operator that concerns neither paths nor text. `rest` follows the operator. */
static void run_general_operator(PdfInterpreter *interpreter, guint code, GArray *saved_states,
                                 Bytes *rest)
{
    PdfGraphicsState *state = &interpreter->state;
    PdfPaint *paint = g_ascii_isupper(code & 0xff) ? &state->stroke : &state->fill;
    switch (code) {
    case 'q':
        if (saved_states->len >= MAX_SAVED_STATES)
            g_array_remove_range(saved_states, 0, MAX_SAVED_STATES / 2);
        g_array_append_vals(saved_states, state, 1);
        break;
    case 'Q':
        if (saved_states->len) {
            *state = g_array_index(saved_states, PdfGraphicsState, saved_states->len - 1);
            g_array_set_size(saved_states, saved_states->len - 1);
        }
        break;
    case PDF_OPERATOR('c', 'm', 0):
        state->matrix =
            pdf_multiply_matrices(pdf_interpreter_get_matrix(interpreter), state->matrix);
        break;
    case PDF_OPERATOR('g', 's', 0):
        apply_state_dictionary(interpreter);
        break;
    case PDF_OPERATOR('c', 's', 0):
    case PDF_OPERATOR('C', 'S', 0):
        set_colour_space(interpreter, paint);
        break;
    case 'g':
    case 'G':
    case 'k':
    case 'K':
    case PDF_OPERATOR('r', 'g', 0):
    case PDF_OPERATOR('R', 'G', 0):
        *paint = (PdfPaint){.alpha = paint->alpha};
        [[fallthrough]];
    case PDF_OPERATOR('s', 'c', 0):
    case PDF_OPERATOR('S', 'C', 0):
    case PDF_OPERATOR('s', 'c', 'n'):
    case PDF_OPERATOR('S', 'C', 'N'):
        set_colour(interpreter, paint);
        break;
    case PDF_OPERATOR('D', 'o', 0):
        run_xobject(interpreter);
        break;
    case PDF_OPERATOR('B', 'I', 0):
        place_image(interpreter, pdf_images_consume_inline(interpreter->reader->images, rest));
        break;
    case PDF_OPERATOR('B', 'M', 'C'):
    case PDF_OPERATOR('B', 'D', 'C'):
        begin_marked_content(interpreter);
        break;
    case PDF_OPERATOR('E', 'M', 'C'):
        end_marked_content(interpreter);
        break;
    default:
        break;
    }
}

static void clear_operands(PdfInterpreter *interpreter)
{
    for (guint i = 0; i < PDF_MAX_OPERANDS; i++)
        interpreter->operands[i] = bytes_from_string("");
    interpreter->operand_count = 0;
}

static void run_content(PdfInterpreter *interpreter, Bytes rest)
{
    WorkBudget *work = interpreter->document->work;
    g_autoptr(GArray) saved_states = g_array_new(false, false, sizeof(PdfGraphicsState));
    clear_operands(interpreter);
    /* Numbers are parsed after they are tokenised, and arrays are tokenised twice. */
    if (!work_reserve(work, 2 * pdf_get_syntax_cost(rest)))
        return;
    for (Bytes token; (token = pdf_consume_operand(&rest)).size;) {
        if (!g_ascii_isalpha(token.data[0]) && token.data[0] != '\'' && token.data[0] != '"') {
            if (interpreter->operand_count < PDF_MAX_OPERANDS)
                interpreter->operands[interpreter->operand_count++] = token;
            continue;
        }
        if (!work_reserve(work, OPERATOR_COST))
            return;
        guint code = 0;
        for (size_t i = 0; token.size <= 3 && i < token.size; i++)
            code |= (guint)(guchar)token.data[i] << 8 * i;
        if (!pdf_interpreter_run_path_operator(interpreter, code) &&
            !pdf_interpreter_run_text_operator(interpreter, code))
            run_general_operator(interpreter, code, saved_states, &rest);
        clear_operands(interpreter);
    }
}

/* Returns the unresolved attribute `name` of `page` or of its nearest ancestor. */
static Bytes get_inherited(PdfDocument *document, Bytes page, const char *name)
{
    Bytes value = pdf_document_get_raw(document, page, name + 1);
    Bytes parent = value.size ? value : pdf_document_get_raw(document, page, "Parent");
    /* A parent may list thousands of pages, so it is indexed instead of being tokenised again. */
    for (guint depth = 0; !value.size && parent.size && depth < MAX_PARENT_DEPTH; depth++) {
        const PdfEntry *entry = pdf_document_find_entry(document, parent);
        if (!entry)
            break;
        value = pdf_document_find_resource(document, entry->value, bytes_from_string(name));
        parent = pdf_document_find_resource(document, entry->value, bytes_from_string("/Parent"));
    }
    return value;
}

static PdfGraphicsState create_page_state(PdfDocument *document, Bytes page)
{
    static const PdfMatrix rotations[] = {
        {1, 0, 0, -1, 0, 0}, {0, 1, 1, 0, 0, 0}, {-1, 0, 0, 1, 0, 0}, {0, -1, -1, 0, 0, 0}};
    gint64 degrees =
        pdf_parse_integer(pdf_document_resolve(document, get_inherited(document, page, "/Rotate")));
    PdfGraphicsState state = {
        .matrix = rotations[(guint64)(degrees / 90) % 4],
        .clip_box = pdf_box_expand(PDF_UNIT_BOX, PDF_MAX_COORDINATE),
        .fill.alpha = 1,
        .stroke.alpha = 1,
        .line_width = 1,
        .font_size = DEFAULT_FONT_SIZE,
        .horizontal_scale = 1,
    };
    for (guint i = 0; i < 2; i++) {
        PdfBox box;
        Bytes array = get_inherited(document, page, i ? "/CropBox" : "/MediaBox");
        if (parse_box(document, pdf_document_resolve(document, array), &box) &&
            pdf_box_get_min_side(box) > 0)
            state.clip_box =
                pdf_box_intersect(state.clip_box, pdf_transform_box(&state.matrix, box));
    }
    return state;
}

/* Draws the appearance of `annotation`, such as a form field, scaled to fit its rectangle. */
static void run_annotation(PdfInterpreter interpreter, Bytes annotation)
{
    PdfDocument *document = interpreter.document;
    PdfEntry *form = pdf_document_find_entry(
        document,
        pdf_document_get_raw(document, pdf_document_get_raw(document, annotation, "AP"), "N"));
    PdfBox source;
    PdfBox target;
    if (!form || !form->stream ||
        pdf_parse_integer(pdf_document_get(document, annotation, "F")) & ANNOTATION_HIDDEN_FLAGS ||
        !parse_box(document, pdf_document_get(document, annotation, "Rect"), &target) ||
        !parse_box(document, pdf_document_get(document, form->value, "BBox"), &source))
        return;
    PdfMatrix form_matrix = get_form_matrix(document, form);
    source = pdf_transform_box(&form_matrix, source);
    if (pdf_box_get_min_side(source) < 1e-6)
        return;
    double x_scale = (target.right - target.left) / (source.right - source.left);
    double y_scale = (target.bottom - target.top) / (source.bottom - source.top);
    PdfMatrix fit = {x_scale,
                     0,
                     0,
                     y_scale,
                     target.left - x_scale * source.left,
                     target.top - y_scale * source.top};
    interpreter.state.matrix = pdf_multiply_matrices(fit, interpreter.state.matrix);
    run_form(&interpreter, form);
}

void pdf_content_read(PdfContentReader *reader, PdfEntry *entry, PdfPage *page)
{
    PdfDocument *document = reader->document;
    if (!work_reserve(document->work, PAGE_COST))
        return;
    g_autoptr(GArray) actual_text = g_array_new(false, false, sizeof(gunichar));
    g_autoptr(GArray) vertices = g_array_new(false, false, sizeof(PdfVertex));
    g_autoptr(GString) codes = g_string_new(nullptr);
    PdfInterpreter interpreter = {reader,
                                  document,
                                  page,
                                  .state = create_page_state(document, entry->value),
                                  .group_alpha = 1,
                                  .actual_text = actual_text,
                                  .text_matrix = PDF_IDENTITY,
                                  .line_matrix = PDF_IDENTITY,
                                  .codes = codes,
                                  .vertices = vertices};
    load_resources(&interpreter, get_inherited(document, entry->value, "/Resources"));
    if (entry->stream) {
        run_form(&interpreter, entry);
        return;
    }
    /* The streams of a page are concatenated, since an operator's operands may span two of them. */
    g_autoptr(GString) content = g_string_new(nullptr);
    Bytes contents = pdf_document_get_raw(document, entry->value, "Contents");
    const PdfEntry *target = pdf_document_find_entry(document, contents);
    if (!target || !target->stream)
        contents = pdf_get_elements(pdf_document_resolve(document, contents));
    while (contents.size)
        append_content(reader, pdf_document_find_entry(document, pdf_consume_value(&contents)),
                       content);
    PdfInterpreter initial_interpreter = interpreter;
    run_content(&interpreter, bytes_from_gstring(content));
    Bytes annotations = pdf_get_elements(pdf_document_get(document, entry->value, "Annots"));
    while (annotations.size && work_reserve(document->work, OPERATOR_COST))
        run_annotation(initial_interpreter, pdf_consume_value(&annotations));
}
