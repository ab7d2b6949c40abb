/* Extracts the text and links of SpreadsheetML. */
#include "features/html/colour.h"
#include "features/office/office_xml.h"
#include "features/office/xml_reader.h"

constexpr guint COLUMN_COUNT = 16384;

/* Costs in work units. */
constexpr int CELL_COST = 150;
constexpr int RESOLVED_CELL_COST = 5000;

typedef enum {
    ELEMENT_OTHER,
    ELEMENT_SHEET,
    ELEMENT_COLUMN,
    ELEMENT_ROW,
    ELEMENT_CELL,
    ELEMENT_VALUE,
    ELEMENT_FORMULA,
    ELEMENT_TEXT,
    ELEMENT_SHARED_STRING,
    ELEMENT_PHONETIC_RUN,
    ELEMENT_HEADER,
    ELEMENT_HYPERLINK,
    /* The lists of the style sheet, in the order of OfficeXml.sheet_styles. */
    ELEMENT_FONTS,
    ELEMENT_FILLS,
    ELEMENT_CELL_FORMATS,

    ELEMENT_RUN_PROPERTIES,
    ELEMENT_FONT_SIZE,
    ELEMENT_COLOUR,
    ELEMENT_FILL_COLOUR,
} ElementKind;

static const XmlElementType element_types[] = {
    {"sheet", ELEMENT_SHEET},
    {"col", ELEMENT_COLUMN},
    {"row", ELEMENT_ROW},
    {"c", ELEMENT_CELL},
    {"v", ELEMENT_VALUE},
    {"f", ELEMENT_FORMULA},
    {"t", ELEMENT_TEXT},
    {"si", ELEMENT_SHARED_STRING},
    {"rph", ELEMENT_PHONETIC_RUN},
    {"oddheader", ELEMENT_HEADER},
    {"oddfooter", ELEMENT_HEADER},
    {"evenheader", ELEMENT_HEADER},
    {"evenfooter", ELEMENT_HEADER},
    {"firstheader", ELEMENT_HEADER},
    {"firstfooter", ELEMENT_HEADER},
    {"hyperlink", ELEMENT_HYPERLINK},
    {"fonts", ELEMENT_FONTS},
    {"fills", ELEMENT_FILLS},
    {"cellxfs", ELEMENT_CELL_FORMATS},
    {"rpr", ELEMENT_RUN_PROPERTIES},
    {"sz", ELEMENT_FONT_SIZE},
    {"color", ELEMENT_COLOUR},
    {"fgcolor", ELEMENT_FILL_COLOUR},
};

typedef struct {
    guint64 position; /* row * COLUMN_COUNT + column, both starting at 0. */
    /* The range of the cell's text in OfficeContent.text. */
    size_t start;
    size_t end;
} Cell;

typedef struct {
    Cell cell;
    char *formula;
} FormulaCell;

typedef struct {
    OfficeXml *office;
    OfficeContent *content;
    PackagePart *part;
    guint8 *hidden_columns; /* COLUMN_COUNT flags, or nullptr. */
    GArray *cells;          /* The cells that have text, which Excel stores by position. */
    GArray *formula_cells;  /* The cells that call HYPERLINK(), which may refer to later cells. */
    Cell cell;              /* The current cell. */
    bool has_shared_string; /* The current cell's value is an index into the shared strings. */
    GString *value;         /* The text of the current value or header. */
    GString *formula;
} SheetParser;

/* Parses the first cell name, such as "$B$7", in `name`. Returns false if it is not one. */
[[nodiscard]] static bool parse_position(Bytes name, guint64 *position)
{
    guint64 column = 0;
    guint64 row = 0;
    name = bytes_get_prefix(name, bytes_count_until(name, ":"));
    for (size_t i = 0; i < name.size; i++) {
        char character = name.data[i];
        if (g_ascii_isalpha(character) && !row && column <= COLUMN_COUNT)
            column = 26 * column + (guint64)(bytes_char_to_lower(character) - 'a' + 1);
        else if (g_ascii_isdigit(character) && row <= G_MAXUINT32)
            row = 10 * row + (guint64)(character - '0');
        else if (character != '$')
            return false;
    }
    if (!row || !column || column > COLUMN_COUNT)
        return false;
    *position = (row - 1) * COLUMN_COUNT + column - 1;
    return true;
}

static int compare_positions(const void *first, const void *second)
{
    guint64 first_position = ((const Cell *)first)->position;
    guint64 second_position = ((const Cell *)second)->position;
    return (first_position > second_position) - (first_position < second_position);
}

/* Returns the cell `name` if it has text, or else nullptr. */
static const Cell *find_cell(const SheetParser *parser, Bytes name)
{
    Cell key;
    return parser->cells->len && parse_position(name, &key.position)
               ? bsearch(&key, parser->cells->data, parser->cells->len, sizeof key,
                         compare_positions)
               : nullptr;
}

static Bytes resolve_cell(void *context, Bytes name)
{
    const SheetParser *parser = context;
    const Cell *cell = find_cell(parser, name);
    if (!cell || !work_reserve(parser->content->work, RESOLVED_CELL_COST))
        return (Bytes){};
    return (Bytes){parser->content->text->str + cell->start, cell->end - cell->start};
}

/* Merges item `index` of the style sheet's list `list_kind` into `style`. */
static void apply_style(SheetParser *parser, int list_kind, double index, TextStyle *style)
{
    GArray *list = parser->office->sheet_styles[list_kind - ELEMENT_FONTS];
    if (index < list->len)
        text_style_merge(style, &g_array_index(list, TextStyle, (guint)index));
}

static bool is_style_list(const XmlElement *element)
{
    return element->kind >= ELEMENT_FONTS && element->kind <= ELEMENT_CELL_FORMATS;
}

static guint32 parse_colour(XmlAttributes attributes)
{
    /* The theme is not read. In nearly all themes, colour 0 is white. */
    if (xml_reader_has_value(attributes, "indexed", "1 9") ||
        (xml_reader_has_value(attributes, "theme", "0") &&
         !xml_reader_get_attribute(attributes, "tint")))
        return COLOUR_WHITE;
    return text_style_parse_colour(xml_reader_get_attribute(attributes, "rgb"),
                                   TEXT_STYLE_AUTOMATIC_COLOUR);
}

static void hide_columns(SheetParser *parser, XmlAttributes attributes)
{
    guint first = (guint)CLAMP(xml_reader_get_number(attributes, "min"), 1, COLUMN_COUNT);
    guint last = (guint)CLAMP(xml_reader_get_number(attributes, "max"), first, COLUMN_COUNT);
    if (!parser->hidden_columns)
        parser->hidden_columns = g_malloc0(COLUMN_COUNT);
    memset(parser->hidden_columns + first - 1, 1, last - first + 1);
}

static void begin_cell(SheetParser *parser, XmlElement *element, XmlAttributes attributes)
{
    work_charge(parser->content->work, CELL_COST);
    const char *name = xml_reader_get_attribute(attributes, "r");
    if (!name || !parse_position(bytes_from_string(name), &parser->cell.position))
        parser->cell.position++;
    parser->cell.start = parser->content->text->len;
    parser->has_shared_string = xml_reader_has_value(attributes, "t", "s");
    apply_style(parser, ELEMENT_CELL_FORMATS, xml_reader_get_number(attributes, "s"),
                &element->style);
    if (parser->hidden_columns && parser->hidden_columns[parser->cell.position % COLUMN_COUNT])
        text_style_conceal(&element->style, TEXT_DISPLAY_UNCERTAIN);
}

static void end_cell(SheetParser *parser)
{
    parser->cell.end = parser->content->text->len;
    if (parser->cell.end > parser->cell.start)
        g_array_append_val(parser->cells, parser->cell);
    if (bytes_find(bytes_from_gstring(parser->formula), "hyperlink(")) {
        FormulaCell formula_cell = {parser->cell, g_strdup(parser->formula->str)};
        g_array_append_val(parser->formula_cells, formula_cell);
    }
    g_string_truncate(parser->formula, 0);
    office_content_append_separator(parser->content, ' ');
}

static void append_shared_string(SheetParser *parser, guint64 index, TextStyle style)
{
    const GArray *ends = parser->office->shared_string_ends;
    const OfficeContent *strings = parser->office->shared_strings;
    if (index >= ends->len)
        return;
    SharedString start = index ? g_array_index(ends, SharedString, index - 1) : (SharedString){};
    SharedString end = g_array_index(ends, SharedString, index);
    Bytes text = {strings->text->str + start.text_offset, end.text_offset - start.text_offset};
    Bytes visible_text = {strings->visible_text->str + start.visible_offset,
                          end.visible_offset - start.visible_offset};
    /* Cells can repeat one large string, so its copies are charged in advance. */
    if (!work_reserve(parser->content->work, 4 * text.size))
        return;
    /* The string's own runs may override a cell font that is too small to read. */
    if (text_style_get_display(&style) == TEXT_DISPLAY_HIDDEN)
        style = (TextStyle){.container_display = TEXT_DISPLAY_UNCERTAIN};
    office_content_append_text(parser->content, visible_text, &style);
    if (text.size != visible_text.size) {
        text_style_conceal(&style, TEXT_DISPLAY_UNCERTAIN);
        office_content_append_separator(parser->content, ' ');
        office_content_append_text(parser->content, text, &style);
    }
}

/* Appends a page header or footer without its codes: &C, &12, &"Font" and &KRRGGBB. */
static void append_header(SheetParser *parser, Bytes rest, TextStyle style)
{
    text_style_conceal(&style, TEXT_DISPLAY_UNCERTAIN);
    while (rest.size) {
        office_content_append_text(parser->content, bytes_split(&rest, '&'), &style);
        char code = rest.size ? *rest.data : '\0';
        rest = bytes_skip_utf8(rest, code == 'K' ? strlen("KRRGGBB") : 1);
        if (code == '"')
            bytes_split(&rest, '"');
        while (g_ascii_isdigit(code) && rest.size && g_ascii_isdigit(*rest.data))
            rest = bytes_skip(rest, 1);
        office_content_append_text(parser->content, bytes_from_string(code == '&' ? "&" : " "),
                                   &style);
    }
    office_content_append_separator(parser->content, '\n');
}

static void add_hyperlink(SheetParser *parser, XmlAttributes attributes)
{
    const Relationship *relationship = relationships_use(parser->part, attributes);
    const char *range = xml_reader_get_attribute(attributes, "ref");
    const Cell *cell = range ? find_cell(parser, bytes_from_string(range)) : nullptr;
    if (relationship)
        office_content_add_link(parser->content, relationship->url, cell ? cell->start : 0,
                                cell ? cell->end : 0);
}

static void start_element(void *context, XmlReader *reader, XmlAttributes attributes)
{
    SheetParser *parser = context;
    XmlElement *element = xml_reader_get_element(reader, 0);
    XmlElement *parent = xml_reader_get_element(reader, 1);
    /* A font property is a child of a font, or of the properties of a run. */
    TextStyle *font_style =
        &xml_reader_get_element(reader, parent->kind == ELEMENT_RUN_PROPERTIES ? 2 : 1)->style;
    if (parent->kind == ELEMENT_CELL_FORMATS) {
        apply_style(parser, ELEMENT_FONTS, xml_reader_get_number(attributes, "fontId"),
                    &element->style);
        apply_style(parser, ELEMENT_FILLS, xml_reader_get_number(attributes, "fillId"),
                    &element->style);
    }
    switch ((ElementKind)element->kind) {
    case ELEMENT_SHEET:
        /* A recipient can unhide a sheet, a row or a column, and a formula can display it. */
        const Relationship *relationship = relationships_use(parser->part, attributes);
        if (relationship && relationship->part &&
            xml_reader_has_value(attributes, "state", "hidden veryhidden"))
            relationship->part->display = TEXT_DISPLAY_UNCERTAIN;
        break;
    case ELEMENT_COLUMN:
        if (xml_reader_has_value(attributes, "hidden", "1 true"))
            hide_columns(parser, attributes);
        break;
    case ELEMENT_ROW:
        if (xml_reader_has_value(attributes, "hidden", "1 true"))
            text_style_conceal(&element->style, TEXT_DISPLAY_UNCERTAIN);
        break;
    case ELEMENT_CELL:
        begin_cell(parser, element, attributes);
        break;
    case ELEMENT_PHONETIC_RUN:
        text_style_conceal(&element->style, TEXT_DISPLAY_HIDDEN);
        break;
    case ELEMENT_HYPERLINK:
        add_hyperlink(parser, attributes);
        break;
    case ELEMENT_FONT_SIZE:
        font_style->font_size = (float)xml_reader_get_number(attributes, "val");
        break;
    case ELEMENT_COLOUR:
        font_style->colour = parse_colour(attributes);
        break;
    case ELEMENT_FILL_COLOUR:
        xml_reader_get_element(reader, 2)->style.background = parse_colour(attributes);
        break;
    default:
        break;
    }
}

static void end_element(void *context, XmlReader *reader)
{
    SheetParser *parser = context;
    OfficeXml *office = parser->office;
    const XmlElement *element = xml_reader_get_element(reader, 0);
    const XmlElement *parent = xml_reader_get_element(reader, 1);
    if (is_style_list(parent)) {
        TextStyle style = element->style;
        style.container_display = TEXT_DISPLAY_INHERITED;
        g_array_append_val(office->sheet_styles[parent->kind - ELEMENT_FONTS], style);
    }
    switch ((ElementKind)element->kind) {
    case ELEMENT_ROW:
        office_content_append_separator(parser->content, '\n');
        break;
    case ELEMENT_CELL:
        end_cell(parser);
        break;
    case ELEMENT_VALUE:
        if (parser->has_shared_string)
            append_shared_string(parser, g_ascii_strtoull(parser->value->str, nullptr, 10),
                                 element->style);
        else
            office_content_append_text(parser->content, bytes_from_gstring(parser->value),
                                       &element->style);
        g_string_truncate(parser->value, 0);
        break;
    case ELEMENT_HEADER:
        append_header(parser, bytes_from_gstring(parser->value), element->style);
        g_string_truncate(parser->value, 0);
        break;
    case ELEMENT_SHARED_STRING:
        SharedString end = {office->shared_strings->text->len,
                            office->shared_strings->visible_text->len};
        g_array_append_val(office->shared_string_ends, end);
        break;
    default:
        break;
    }
}

static void add_text(void *context, XmlReader *reader, Bytes text)
{
    SheetParser *parser = context;
    const XmlElement *element = xml_reader_get_element(reader, 0);
    if (element->kind == ELEMENT_VALUE || element->kind == ELEMENT_HEADER) {
        bytes_append(parser->value, text);
    } else if (element->kind == ELEMENT_FORMULA) {
        bytes_append(parser->formula, text);
    } else if (element->kind == ELEMENT_TEXT) {
        bool is_shared =
            xml_reader_find_element(reader, ELEMENT_SHARED_STRING, ELEMENT_SHARED_STRING);
        office_content_append_text(is_shared ? parser->office->shared_strings : parser->content,
                                   text, &element->style);
    }
}

void ooxml_sheet_parse(OfficeXml *office, PackagePart *part, Bytes xml)
{
    static NameIndex index = NAME_INDEX(element_types);
    static const XmlFormat format = {&index, start_element, end_element, add_text,
                                     "sheet row c v f is si r t hyperlink"};
    g_autoptr(GArray) cells = g_array_new(false, false, sizeof(Cell));
    g_autoptr(GArray) formula_cells = g_array_new(false, false, sizeof(FormulaCell));
    g_autoptr(GString) value = g_string_new(nullptr);
    g_autoptr(GString) formula = g_string_new(nullptr);
    SheetParser parser = {
        .office = office,
        .content = office->content,
        .part = part,
        .cells = cells,
        .formula_cells = formula_cells,
        .value = value,
        .formula = formula,
    };
    WorkBudget *work = office->content->work;
    WorkScope outer = work_begin_scope(work, work_get_remaining(work) * 7 / 8);
    xml_reader_parse(xml, &format, &parser, office->content,
                     (TextStyle){.container_display = part->display});
    work_end_scope(work, outer);
    for (guint i = 0; i < formula_cells->len; i++) {
        const FormulaCell *cell = &g_array_index(formula_cells, FormulaCell, i);
        office_content_add_formula_links(office->content, cell->formula, cell->cell.start,
                                         cell->cell.end, resolve_cell, &parser);
        g_free(cell->formula);
    }
    g_free(parser.hidden_columns);
}
