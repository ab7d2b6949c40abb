/* Extracts the text and links of OpenDocument (ODF 1.3), packaged or flat. */
#include "features/office/embedded_object.h"
#include "features/office/office_xml.h"
#include "features/office/xml_reader.h"

/* Work units per definition or use of a style. */
constexpr int STYLE_COST = 200;

typedef enum {
    ELEMENT_OTHER,
    /* The elements whose character data is text. */
    ELEMENT_PARAGRAPH,
    ELEMENT_SPAN,
    ELEMENT_LINK,

    ELEMENT_SPACE,
    ELEMENT_BREAK,
    ELEMENT_CELL,
    ELEMENT_IMAGE,
    ELEMENT_BINARY_DATA,
    ELEMENT_REFERENCE, /* Its xlink:href is opened on a click or when the document loads. */
    ELEMENT_TEXT_BOX,
    ELEMENT_HIDDEN,
    ELEMENT_UNCERTAIN,
    ELEMENT_MASTER_PAGE,
    ELEMENT_STYLE,
    ELEMENT_TEXT_PROPERTIES,
    ELEMENT_AREA_PROPERTIES,
    ELEMENT_ENCRYPTION_DATA,
} ElementKind;

static const XmlElementType element_types[] = {
    {"p", ELEMENT_PARAGRAPH},
    {"h", ELEMENT_PARAGRAPH},
    {"span", ELEMENT_SPAN},
    {"a", ELEMENT_LINK},
    {"s", ELEMENT_SPACE},
    {"tab", ELEMENT_SPACE},
    {"line-break", ELEMENT_BREAK},
    {"table-cell", ELEMENT_CELL},
    {"image", ELEMENT_IMAGE},
    {"fill-image", ELEMENT_IMAGE},
    {"background-image", ELEMENT_IMAGE},
    {"binary-data", ELEMENT_BINARY_DATA},
    {"event-listener", ELEMENT_REFERENCE},
    {"button", ELEMENT_REFERENCE},
    {"form", ELEMENT_REFERENCE},
    {"area-rectangle", ELEMENT_REFERENCE},
    {"area-circle", ELEMENT_REFERENCE},
    {"area-polygon", ELEMENT_REFERENCE},
    {"floating-frame", ELEMENT_REFERENCE},
    {"object", ELEMENT_REFERENCE},
    {"object-ole", ELEMENT_REFERENCE},
    {"section-source", ELEMENT_REFERENCE},
    {"table-source", ELEMENT_REFERENCE},
    {"template", ELEMENT_REFERENCE},
    {"auto-reload", ELEMENT_REFERENCE},
    {"text-box", ELEMENT_TEXT_BOX},
    {"note-body", ELEMENT_TEXT_BOX},
    {"tracked-changes", ELEMENT_HIDDEN},
    {"hidden-text", ELEMENT_HIDDEN},
    {"note-citation", ELEMENT_HIDDEN},
    {"script", ELEMENT_HIDDEN},
    {"title", ELEMENT_HIDDEN},
    {"desc", ELEMENT_HIDDEN},
    {"creator", ELEMENT_HIDDEN},
    {"sheet-name", ELEMENT_HIDDEN},
    {"page-number", ELEMENT_HIDDEN},
    {"annotation", ELEMENT_UNCERTAIN},
    {"notes", ELEMENT_UNCERTAIN},
    {"covered-table-cell", ELEMENT_UNCERTAIN},
    {"master-page", ELEMENT_MASTER_PAGE},
    {"style", ELEMENT_STYLE},
    {"text-properties", ELEMENT_TEXT_PROPERTIES},
    {"paragraph-properties", ELEMENT_AREA_PROPERTIES},
    {"table-properties", ELEMENT_AREA_PROPERTIES},
    {"table-cell-properties", ELEMENT_AREA_PROPERTIES},
    {"graphic-properties", ELEMENT_AREA_PROPERTIES},
    {"drawing-page-properties", ELEMENT_AREA_PROPERTIES},
    {"encryption-data", ELEMENT_ENCRYPTION_DATA},
};

typedef struct {
    OfficeXml *office;
    OfficeContent *content;
    /* The attributes of the style that is being defined. */
    GString *style_name;
    GString *parent_style_name;
    GString *formula; /* The current cell's formula. */
    size_t cell_start;
    GString *base64; /* The text of the current binary-data element. */
} OdfParser;

/* Returns the font size in points, or 0 if it is relative or missing. */
static float get_font_size(XmlAttributes attributes)
{
    const char *value = xml_reader_get_attribute(attributes, "font-size");
    return value && g_str_has_suffix(value, "pt")
               ? (float)xml_reader_get_number(attributes, "font-size")
               : 0;
}

static void apply_properties(const XmlElement *element, XmlAttributes attributes, TextStyle *style)
{
    const char *background = xml_reader_has_value(attributes, "fill", "solid")
                                 ? xml_reader_get_attribute(attributes, "fill-color")
                                 : xml_reader_get_attribute(attributes, "background-color");
    style->background = text_style_parse_colour(background, style->background);
    if (element->kind == ELEMENT_AREA_PROPERTIES) {
        if (xml_reader_has_value(attributes, "display", "false") ||
            xml_reader_has_value(attributes, "visibility", "hidden"))
            text_style_conceal(style, TEXT_DISPLAY_UNCERTAIN);
        return;
    }
    style->font_size = get_font_size(attributes);
    style->colour = xml_reader_has_value(attributes, "use-window-font-color", "true")
                        ? TEXT_STYLE_AUTOMATIC_COLOUR
                        : text_style_parse_colour(xml_reader_get_attribute(attributes, "color"), 0);
    if (xml_reader_get_attribute(attributes, "display"))
        style->display = xml_reader_has_value(attributes, "display", "none") ? TEXT_DISPLAY_HIDDEN
                         : xml_reader_has_value(attributes, "display", "true")
                             ? TEXT_DISPLAY_VISIBLE
                             : TEXT_DISPLAY_UNCERTAIN;
}

/* Applies the attributes that any element of the body or of a master page may have. */
static void apply_common_attributes(OdfParser *parser, XmlReader *reader, XmlAttributes attributes)
{
    TextStyle *style = &xml_reader_get_element(reader, 0)->style;
    const char *style_name = xml_reader_get_attribute(attributes, "style-name");
    if (style_name) {
        work_charge(parser->content->work, STYLE_COST);
        text_style_apply(parser->office->styles, style_name, style);
    }
    /* A hidden section, a header that is switched off, or a placeholder of a master page. */
    if (xml_reader_has_value(attributes, "display", "none false") ||
        (xml_reader_get_attribute(attributes, "class") &&
         xml_reader_find_element(reader, ELEMENT_MASTER_PAGE, ELEMENT_MASTER_PAGE)))
        text_style_conceal(style, TEXT_DISPLAY_HIDDEN);
    else if (xml_reader_has_value(attributes, "display", "condition") ||
             xml_reader_has_value(attributes, "visibility", "collapse filter"))
        text_style_conceal(style, TEXT_DISPLAY_UNCERTAIN);
}

/* Adds the link of an element that has no text, or marks the part that it embeds. */
static void add_reference(OdfParser *parser, const XmlElement *element, XmlAttributes attributes)
{
    const char *reference = xml_reader_get_attribute(attributes, "href");
    Package *package = parser->office->package;
    PackagePart *part = reference && package ? package_find_part(package, "/", reference) : nullptr;
    size_t offset = parser->content->text->len;
    if (part)
        part->media_type = "";
    /* As in HTML, the source of a remote picture is not a link. */
    else if (element->kind != ELEMENT_IMAGE)
        office_content_add_link(parser->content, reference, offset, offset);
}

static void start_element(void *context, XmlReader *reader, XmlAttributes attributes)
{
    OdfParser *parser = context;
    OfficeContent *content = parser->content;
    XmlElement *element = xml_reader_get_element(reader, 0);
    /* An annotation has display="false" unless it is permanently open. */
    if (*attributes && element->kind < ELEMENT_UNCERTAIN)
        apply_common_attributes(parser, reader, attributes);
    switch ((ElementKind)element->kind) {
    case ELEMENT_OTHER:
        /* A field, such as a date or a variable, displays its character data. */
        int parent_kind = xml_reader_get_element(reader, 1)->kind;
        if (parent_kind >= ELEMENT_PARAGRAPH && parent_kind <= ELEMENT_LINK)
            element->kind = ELEMENT_SPAN;
        break;
    case ELEMENT_PARAGRAPH:
        office_content_append_separator(content, '\n');
        break;
    case ELEMENT_LINK:
        element->link_id = office_content_begin_link(
            content, xml_reader_get_attribute(attributes, "href"), &element->style);
        break;
    case ELEMENT_SPACE:
    case ELEMENT_BREAK:
        office_content_append_separator(content, element->kind == ELEMENT_SPACE ? ' ' : '\n');
        break;
    case ELEMENT_CELL:
        xml_reader_copy_attribute(attributes, "formula", parser->formula);
        parser->cell_start = content->text->len;
        break;
    case ELEMENT_IMAGE:
        content->image_count++;
        add_reference(parser, element, attributes);
        break;
    case ELEMENT_REFERENCE:
        add_reference(parser, element, attributes);
        break;
    case ELEMENT_TEXT_BOX:
        /* A text box does not inherit the font of the paragraph that anchors it. */
        element->style.font_size = 0;
        element->style.colour = 0;
        break;
    case ELEMENT_HIDDEN:
        text_style_conceal(&element->style, TEXT_DISPLAY_HIDDEN);
        break;
    case ELEMENT_UNCERTAIN:
        text_style_conceal(&element->style, TEXT_DISPLAY_UNCERTAIN);
        break;
    case ELEMENT_STYLE:
        xml_reader_copy_attribute(attributes, "name", parser->style_name);
        xml_reader_copy_attribute(attributes, "parent-style-name", parser->parent_style_name);
        element->style = (TextStyle){};
        break;
    case ELEMENT_TEXT_PROPERTIES:
    case ELEMENT_AREA_PROPERTIES:
        apply_properties(element, attributes, &xml_reader_get_element(reader, 1)->style);
        break;
    case ELEMENT_ENCRYPTION_DATA:
        if (parser->office->package)
            parser->office->package->is_encrypted = true;
        break;
    default:
        break;
    }
}

static void end_element(void *context, XmlReader *reader)
{
    OdfParser *parser = context;
    OfficeContent *content = parser->content;
    const XmlElement *element = xml_reader_get_element(reader, 0);
    if (element->kind == ELEMENT_PARAGRAPH) {
        office_content_append_separator(content, '\n');
    } else if (element->kind == ELEMENT_CELL) {
        office_content_add_formula_links(content, parser->formula->str, parser->cell_start,
                                         content->text->len, nullptr, nullptr);
        g_string_truncate(parser->formula, 0);
    } else if (element->kind == ELEMENT_STYLE) {
        work_charge(content->work, STYLE_COST);
        text_style_define(parser->office->styles, parser->style_name->str,
                          parser->parent_style_name->str, &element->style);
        g_string_truncate(parser->style_name, 0);
    } else if (element->kind == ELEMENT_BINARY_DATA) {
        embedded_object_add_base64(content, bytes_from_gstring(parser->base64));
        g_string_truncate(parser->base64, 0);
    }
}

static void add_text(void *context, XmlReader *reader, Bytes text)
{
    OdfParser *parser = context;
    const XmlElement *element = xml_reader_get_element(reader, 0);
    if (element->kind == ELEMENT_BINARY_DATA)
        bytes_append(parser->base64, text);
    /* Inside a paragraph, the content of a foreign element is processed. */
    else if ((element->kind >= ELEMENT_PARAGRAPH && element->kind <= ELEMENT_LINK) ||
             (element->is_foreign &&
              xml_reader_find_element(reader, ELEMENT_PARAGRAPH, ELEMENT_LINK)))
        office_content_append_text(parser->content, text, &element->style);
}

void odf_parse(OfficeXml *office, PackagePart *part, Bytes xml)
{
    static NameIndex index = NAME_INDEX(element_types);
    static const XmlFormat format = {&index, start_element, end_element, add_text,
                                     "p h span a s tab line-break image binary-data"};
    g_autoptr(GString) style_name = g_string_new(nullptr);
    g_autoptr(GString) parent_style_name = g_string_new(nullptr);
    g_autoptr(GString) formula = g_string_new(nullptr);
    g_autoptr(GString) base64 = g_string_new(nullptr);
    OdfParser parser = {
        .office = office,
        .content = office->content,
        .style_name = style_name,
        .parent_style_name = parent_style_name,
        .formula = formula,
        .base64 = base64,
    };
    /* A part in a subdirectory belongs to an embedded object, which the document may not use. */
    bool is_embedded = strchr(part->name + 1, '/') != nullptr;
    TextStyle style = {.container_display =
                           is_embedded ? TEXT_DISPLAY_UNCERTAIN : TEXT_DISPLAY_VISIBLE};
    xml_reader_parse(xml, &format, &parser, office->content, style);
}
