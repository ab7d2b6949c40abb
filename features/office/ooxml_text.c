/* Extracts the text and links of WordprocessingML, PresentationML, DrawingML and VML. */
#include "features/html/colour.h"
#include "features/office/embedded_object.h"
#include "features/office/office_xml.h"
#include "features/office/xml_reader.h"

/* The name under which the document's default style is defined. No XML value contains U+0001. */
#define DEFAULT_STYLE_NAME "\1"

/* Costs in work units. */
constexpr int STYLE_COST = 300;

typedef enum {
    ELEMENT_OTHER,
    /* The elements to which a DrawingML link or fill applies. */
    ELEMENT_RUN,
    ELEMENT_SHAPE,
    ELEMENT_SLIDE,

    ELEMENT_PARAGRAPH,
    ELEMENT_TEXT,
    ELEMENT_SPACE,
    ELEMENT_BREAK,
    ELEMENT_HYPHEN,
    ELEMENT_IMAGE,
    ELEMENT_BINARY_DATA,
    ELEMENT_WORD_ART,
    ELEMENT_TEXT_BOX,
    ELEMENT_HIDDEN,
    ELEMENT_UNCERTAIN,
    ELEMENT_PLACEHOLDER,
    ELEMENT_SHAPE_NAME,

    ELEMENT_HYPERLINK,
    ELEMENT_DRAWING_LINK,
    ELEMENT_SIMPLE_FIELD,
    ELEMENT_FIELD_CHARACTER,
    ELEMENT_FIELD_INSTRUCTION,

    ELEMENT_STYLE,
    ELEMENT_DEFAULT_STYLE,
    ELEMENT_BASED_ON,
    ELEMENT_STYLE_REFERENCE,
    ELEMENT_RUN_PROPERTIES,
    ELEMENT_FILL_PROPERTIES,
    ELEMENT_PAGE_BACKGROUND,
    ELEMENT_VANISH,
    ELEMENT_FONT_SIZE,
    ELEMENT_COLOUR,
    ELEMENT_HIGHLIGHT,
    ELEMENT_SHADING,
    ELEMENT_SOLID_FILL,
    ELEMENT_DRAWING_COLOUR,
} ElementKind;

static const XmlElementType element_types[] = {
    {"r", ELEMENT_RUN},
    {"fld", ELEMENT_RUN},
    {"sp", ELEMENT_SHAPE},
    {"pic", ELEMENT_SHAPE},
    {"wsp", ELEMENT_SHAPE},
    {"cxnsp", ELEMENT_SHAPE},
    {"grpsp", ELEMENT_SHAPE},
    {"graphicframe", ELEMENT_SHAPE},
    {"inline", ELEMENT_SHAPE},
    {"anchor", ELEMENT_SHAPE},
    {"shape", ELEMENT_SHAPE},
    {"rect", ELEMENT_SHAPE},
    {"roundrect", ELEMENT_SHAPE},
    {"oval", ELEMENT_SHAPE},
    {"sld", ELEMENT_SLIDE},
    {"p", ELEMENT_PARAGRAPH},
    {"comment", ELEMENT_PARAGRAPH},
    {"cm", ELEMENT_PARAGRAPH},
    {"threadedcomment", ELEMENT_PARAGRAPH},
    {"t", ELEMENT_TEXT},
    {"text", ELEMENT_TEXT},
    {"tab", ELEMENT_SPACE},
    {"ptab", ELEMENT_SPACE},
    {"br", ELEMENT_BREAK},
    {"cr", ELEMENT_BREAK},
    {"nobreakhyphen", ELEMENT_HYPHEN},
    {"blip", ELEMENT_IMAGE},
    {"imagedata", ELEMENT_IMAGE},
    {"bindata", ELEMENT_BINARY_DATA},
    {"textpath", ELEMENT_WORD_ART},
    {"txbxcontent", ELEMENT_TEXT_BOX},
    {"del", ELEMENT_HIDDEN},
    {"movefrom", ELEMENT_HIDDEN},
    {"fallback", ELEMENT_UNCERTAIN},
    {"ph", ELEMENT_PLACEHOLDER},
    {"cnvpr", ELEMENT_SHAPE_NAME},
    {"docpr", ELEMENT_SHAPE_NAME},
    {"hyperlink", ELEMENT_HYPERLINK},
    {"hlink", ELEMENT_HYPERLINK},
    {"hlinkclick", ELEMENT_DRAWING_LINK},
    {"fldsimple", ELEMENT_SIMPLE_FIELD},
    {"fldchar", ELEMENT_FIELD_CHARACTER},
    {"instrtext", ELEMENT_FIELD_INSTRUCTION},
    {"style", ELEMENT_STYLE},
    {"rprdefault", ELEMENT_DEFAULT_STYLE},
    {"basedon", ELEMENT_BASED_ON},
    {"pstyle", ELEMENT_STYLE_REFERENCE},
    {"rstyle", ELEMENT_STYLE_REFERENCE},
    {"rpr", ELEMENT_RUN_PROPERTIES},
    {"sppr", ELEMENT_FILL_PROPERTIES},
    {"bgpr", ELEMENT_FILL_PROPERTIES},
    {"background", ELEMENT_PAGE_BACKGROUND},
    {"vanish", ELEMENT_VANISH},
    {"sz", ELEMENT_FONT_SIZE},
    {"color", ELEMENT_COLOUR},
    {"highlight", ELEMENT_HIGHLIGHT},
    {"shd", ELEMENT_SHADING},
    {"solidfill", ELEMENT_SOLID_FILL},
    {"srgbclr", ELEMENT_DRAWING_COLOUR},
    {"schemeclr", ELEMENT_DRAWING_COLOUR},
    {"prstclr", ELEMENT_DRAWING_COLOUR},
};

typedef struct {
    OfficeXml *office;
    OfficeContent *content;
    PackagePart *part;
    bool hides_placeholders;
    /* The attributes of the style that is being defined. */
    GString *style_name;
    GString *parent_style_name;
    bool is_default_style;
    GString *base64; /* The text of the current binData element. */
} TextParser;

static guint32 parse_colour_name(const char *name)
{
    guint32 colour;
    return name && colour_parse(bytes_from_string(name), &colour) ? colour | COLOUR_BLACK
                                                                  : TEXT_STYLE_AUTOMATIC_COLOUR;
}

/* Applies a colour inside solidFill to the text of a run, or to a shape's or slide's background. */
static void apply_drawing_colour(XmlReader *reader, XmlAttributes attributes)
{
    XmlElement *owner = xml_reader_find_element(reader, ELEMENT_RUN, ELEMENT_SLIDE);
    if (!owner || xml_reader_get_element(reader, 1)->kind != ELEMENT_SOLID_FILL)
        return;
    /* The theme is not read. In nearly all themes, these colours are white. */
    guint32 colour = xml_reader_has_value(attributes, "val", "bg1 lt1 white")
                         ? COLOUR_WHITE
                         : text_style_parse_colour(xml_reader_get_attribute(attributes, "val"),
                                                   TEXT_STYLE_AUTOMATIC_COLOUR);
    int properties_kind = xml_reader_get_element(reader, 2)->kind;
    if (properties_kind == ELEMENT_RUN_PROPERTIES && owner->kind == ELEMENT_RUN)
        owner->style.colour = colour;
    else if (properties_kind == ELEMENT_FILL_PROPERTIES)
        for (XmlElement *element = owner; element < xml_reader_get_element(reader, 0); element++)
            element->style.background = colour;
}

/* Applies a property such as w:vanish to the run, paragraph, cell or style two levels above it. */
static void apply_property(TextParser *parser, XmlReader *reader, XmlAttributes attributes)
{
    TextStyle *style = &xml_reader_get_element(reader, 2)->style;
    const char *value = xml_reader_get_attribute(attributes, "val");
    switch (xml_reader_get_element(reader, 0)->kind) {
    case ELEMENT_STYLE_REFERENCE:
        work_charge(parser->content->work, STYLE_COST);
        text_style_apply(parser->office->styles, value, style);
        break;
    case ELEMENT_VANISH:
        style->display = xml_reader_has_value(attributes, "val", "0 false off")
                             ? TEXT_DISPLAY_VISIBLE
                             : TEXT_DISPLAY_HIDDEN;
        break;
    case ELEMENT_FONT_SIZE:
        /* The size is in half points, unless it has a unit. */
        style->font_size = (float)xml_reader_get_number(attributes, "val") /
                           (value && g_str_has_suffix(value, "pt") ? 1.0F : 2.0F);
        break;
    case ELEMENT_COLOUR:
        style->colour = text_style_parse_colour(value, TEXT_STYLE_AUTOMATIC_COLOUR);
        break;
    case ELEMENT_HIGHLIGHT:
        style->background = parse_colour_name(value);
        break;
    case ELEMENT_SHADING:
        style->background = text_style_parse_colour(xml_reader_get_attribute(attributes, "fill"),
                                                    style->background);
        break;
    default:
        break;
    }
}

/* Starts the link that `attributes` describe. It ends with `owner`. */
static void begin_link(TextParser *parser, XmlElement *owner, XmlAttributes attributes)
{
    const Relationship *relationship = relationships_use(parser->part, attributes);
    const char *url =
        relationship ? relationship->url : xml_reader_get_attribute(attributes, "dest");
    const char *anchor = xml_reader_get_attribute(attributes, "anchor");
    if (!url || !work_reserve(parser->content->work, strlen(url)))
        return;
    g_autofree char *target = g_strconcat(url, anchor && *anchor ? "#" : nullptr, anchor, nullptr);
    owner->link_id = office_content_begin_link(parser->content, target, &owner->style);
}

static void handle_field_character(TextParser *parser, const XmlElement *element,
                                   XmlAttributes attributes)
{
    if (xml_reader_has_value(attributes, "fldCharType", "begin"))
        office_content_begin_field(parser->content);
    else if (xml_reader_has_value(attributes, "fldCharType", "separate"))
        office_content_begin_field_result(parser->content, &element->style);
    else
        office_content_end_field(parser->content, &element->style);
}

static void append_attribute(TextParser *parser, const XmlElement *element, const char *value)
{
    if (value)
        office_content_append_text(parser->content, bytes_from_string(value), &element->style);
}

static void begin_style(TextParser *parser, XmlElement *element, XmlAttributes attributes)
{
    xml_reader_copy_attribute(attributes, "styleId", parser->style_name);
    g_string_truncate(parser->parent_style_name, 0);
    parser->is_default_style = xml_reader_has_value(attributes, "default", "1 true on") &&
                               xml_reader_has_value(attributes, "type", "paragraph");
    element->style = (TextStyle){};
}

static void define_style(TextParser *parser, const XmlElement *element)
{
    GHashTable *styles = parser->office->styles;
    work_charge(parser->content->work, STYLE_COST);
    if (element->kind == ELEMENT_STYLE)
        text_style_define(styles, parser->style_name->str, parser->parent_style_name->str,
                          &element->style);
    g_string_truncate(parser->style_name, 0);
    if (element->kind == ELEMENT_DEFAULT_STYLE || parser->is_default_style) {
        TextStyle style = {};
        text_style_apply(styles, DEFAULT_STYLE_NAME, &style);
        text_style_merge(&style, &element->style);
        text_style_define(styles, DEFAULT_STYLE_NAME, nullptr, &style);
    }
}

static void start_element(void *context, XmlReader *reader, XmlAttributes attributes)
{
    TextParser *parser = context;
    OfficeContent *content = parser->content;
    XmlElement *element = xml_reader_get_element(reader, 0);
    XmlElement *parent = xml_reader_get_element(reader, 1);
    XmlElement *owner;
    switch ((ElementKind)element->kind) {
    case ELEMENT_SHAPE:
        element->link_id = office_content_begin_link(
            content, xml_reader_get_attribute(attributes, "href"), &element->style);
        break;
    case ELEMENT_SLIDE:
        if (xml_reader_has_value(attributes, "show", "0 false"))
            text_style_conceal(&element->style, TEXT_DISPLAY_UNCERTAIN);
        break;
    case ELEMENT_SPACE:
    case ELEMENT_BREAK:
        office_content_append_separator(content, element->kind == ELEMENT_SPACE ? ' ' : '\n');
        break;
    case ELEMENT_HYPHEN:
        append_attribute(parser, element, "-");
        break;
    case ELEMENT_IMAGE:
        content->image_count++;
        break;
    case ELEMENT_WORD_ART:
        append_attribute(parser, element, xml_reader_get_attribute(attributes, "string"));
        office_content_append_separator(content, '\n');
        break;
    case ELEMENT_TEXT_BOX:
        /* A text box does not inherit the font of the run that anchors it. */
        element->style.font_size = 0;
        element->style.colour = 0;
        office_content_append_separator(content, '\n');
        break;
    case ELEMENT_HIDDEN:
        text_style_conceal(&element->style, TEXT_DISPLAY_HIDDEN);
        break;
    case ELEMENT_UNCERTAIN:
        text_style_conceal(&element->style, TEXT_DISPLAY_UNCERTAIN);
        break;
    case ELEMENT_PLACEHOLDER:
    case ELEMENT_SHAPE_NAME:
        owner = xml_reader_find_element(reader, ELEMENT_SHAPE, ELEMENT_SHAPE);
        if (owner && (element->kind == ELEMENT_PLACEHOLDER
                          ? parser->hides_placeholders
                          : xml_reader_has_value(attributes, "hidden", "1 true")))
            text_style_conceal(&owner->style, TEXT_DISPLAY_HIDDEN);
        break;
    case ELEMENT_HYPERLINK:
        begin_link(parser, element, attributes);
        break;
    case ELEMENT_DRAWING_LINK:
        owner = xml_reader_find_element(reader, ELEMENT_RUN, ELEMENT_SHAPE);
        /* The properties of a paragraph's end mark may name a link, which covers no text. */
        if (owner && (owner->kind == ELEMENT_RUN || parent->kind == ELEMENT_SHAPE_NAME))
            begin_link(parser, owner, attributes);
        break;
    case ELEMENT_SIMPLE_FIELD:
        office_content_begin_field(content);
        append_attribute(parser, element, xml_reader_get_attribute(attributes, "instr"));
        office_content_begin_field_result(content, &element->style);
        break;
    case ELEMENT_FIELD_CHARACTER:
        handle_field_character(parser, element, attributes);
        break;
    case ELEMENT_STYLE:
    case ELEMENT_DEFAULT_STYLE:
        begin_style(parser, element, attributes);
        break;
    case ELEMENT_BASED_ON:
        xml_reader_copy_attribute(attributes, "val", parser->parent_style_name);
        break;
    case ELEMENT_RUN_PROPERTIES:
        /* DrawingML gives the size as an attribute, in hundredths of a point. */
        if (xml_reader_get_attribute(attributes, "sz"))
            parent->style.font_size = (float)xml_reader_get_number(attributes, "sz") / 100;
        break;
    case ELEMENT_PAGE_BACKGROUND:
        parent->style.background =
            text_style_parse_colour(xml_reader_get_attribute(attributes, "color"), 0);
        break;
    case ELEMENT_DRAWING_COLOUR:
        apply_drawing_colour(reader, attributes);
        break;
    default:
        if (element->kind >= ELEMENT_STYLE_REFERENCE)
            apply_property(parser, reader, attributes);
        break;
    }
}

static void end_element(void *context, XmlReader *reader)
{
    TextParser *parser = context;
    const XmlElement *element = xml_reader_get_element(reader, 0);
    if (element->kind == ELEMENT_PARAGRAPH) {
        office_content_append_separator(parser->content, '\n');
    } else if (element->kind == ELEMENT_SIMPLE_FIELD) {
        office_content_end_field(parser->content, &element->style);
    } else if (element->kind == ELEMENT_STYLE || element->kind == ELEMENT_DEFAULT_STYLE) {
        define_style(parser, element);
    } else if (element->kind == ELEMENT_BINARY_DATA) {
        embedded_object_add_base64(parser->content, bytes_from_gstring(parser->base64));
        g_string_truncate(parser->base64, 0);
    }
}

static void add_text(void *context, XmlReader *reader, Bytes text)
{
    TextParser *parser = context;
    const XmlElement *element = xml_reader_get_element(reader, 0);
    if (element->kind == ELEMENT_TEXT)
        office_content_append_text(parser->content, text, &element->style);
    /* An instruction is never displayed, even outside a field. */
    else if (element->kind == ELEMENT_FIELD_INSTRUCTION)
        office_content_append_text(parser->content, text,
                                   &(TextStyle){.display = TEXT_DISPLAY_HIDDEN});
    else if (element->kind == ELEMENT_BINARY_DATA)
        bytes_append(parser->base64, text);
}

static void parse_part(OfficeXml *office, PackagePart *part, Bytes xml, bool hides_placeholders)
{
    static NameIndex index = NAME_INDEX(element_types);
    static const XmlFormat format = {&index, start_element, end_element, add_text,
                                     "p r t text tab br textpath hyperlink hlinkclick instrtext"};
    g_autoptr(GString) base64 = g_string_new(nullptr);
    g_autoptr(GString) style_name = g_string_new(nullptr);
    g_autoptr(GString) parent_style_name = g_string_new(nullptr);
    TextParser parser = {
        .office = office,
        .content = office->content,
        .part = part,
        .hides_placeholders = hides_placeholders,
        .style_name = style_name,
        .parent_style_name = parent_style_name,
        .base64 = base64,
    };
    TextStyle style = {.container_display = part->display};
    text_style_apply(office->styles, DEFAULT_STYLE_NAME, &style);
    xml_reader_parse(xml, &format, &parser, office->content, style);
    office_content_end_all_fields(office->content);
}

void ooxml_text_parse(OfficeXml *office, PackagePart *part, Bytes xml)
{
    parse_part(office, part, xml, false);
}

void ooxml_text_parse_layout(OfficeXml *office, PackagePart *part, Bytes xml)
{
    parse_part(office, part, xml, true);
}
