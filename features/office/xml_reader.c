/* Drives Expat, which loads no external resource unless a handler for it is set. */
#include "features/office/xml_reader.h"

#include "features/text/xml_namespaces.h"

#include <expat.h>

constexpr guint MAX_DEPTH = 4096;
/* Number of ancestors that xml_reader_find_element() examines. */
constexpr guint MAX_SEARCH_LEVELS = 8;
constexpr size_t COST_BLOCK_BYTES = 4096;

/* Costs in work units. They include the handlers of a format. */
constexpr int PARSER_COST = 10000;
constexpr int BYTE_COST = 4;
constexpr int TAG_COST = 70;
constexpr int ATTRIBUTE_COST = 100;
constexpr int NAMESPACE_DECLARATION_COST = 600;
constexpr int TEXT_FRAGMENT_COST = 30;
/* Expat stores each distinct name, and only unknown elements can have many. */
constexpr int UNKNOWN_ELEMENT_COST = 150;

struct XmlReader {
    XML_Parser parser;
    const XmlFormat *format;
    void *context;
    OfficeContent *content;
    GArray *elements; /* Array of XmlElement. The first is a placeholder above the root. */
    XmlNamespaces *namespaces;
    GPtrArray *attributes; /* The result of filter_attributes(). */
    bool is_stopped;
};

static const char *get_local_name(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon ? colon + 1 : name;
}

static size_t get_cost(Bytes xml)
{
    return BYTE_COST * xml.size + TAG_COST * bytes_count(xml, "<") +
           ATTRIBUTE_COST * bytes_count(xml, "=") + TEXT_FRAGMENT_COST * bytes_count(xml, "&\r\n");
}

/* Reserves at most three quarters of the remaining work, and returns the prefix that it covers. */
static Bytes reserve_prefix(WorkBudget *work, Bytes xml)
{
    WorkScope outer = work_begin_scope(work, work_get_remaining(work) * 3 / 4);
    Bytes rest = xml;
    while (rest.size && work_reserve(work, get_cost(bytes_get_prefix(rest, COST_BLOCK_BYTES))))
        rest = bytes_skip(rest, COST_BLOCK_BYTES);
    work_end_scope(work, outer);
    return bytes_from_range(xml.data, rest.data);
}

/* Office applications write no DTD subset. Its entities and default attributes expand the input. */
static void reject_internal_subset(void *data, [[maybe_unused]] const char *name,
                                   [[maybe_unused]] const char *system_id,
                                   [[maybe_unused]] const char *public_id, int has_internal_subset)
{
    if (has_internal_subset)
        XML_StopParser(((XmlReader *)data)->parser, false);
}

/* Parses in one call, because Expat rescans an incomplete token whenever it gets more input. */
static void run_parser(XmlReader *reader, Bytes xml, XML_StartElementHandler handle_start,
                       XML_EndElementHandler handle_end, XML_CharacterDataHandler handle_text)
{
    reader->parser = XML_ParserCreate(nullptr);
    if (!reader->parser)
        return;
    XML_SetUserData(reader->parser, reader);
    XML_SetStartDoctypeDeclHandler(reader->parser, reject_internal_subset);
    XML_SetElementHandler(reader->parser, handle_start, handle_end);
    XML_SetCharacterDataHandler(reader->parser, handle_text);
    XML_Parse(reader->parser, xml.data, (int)MIN(xml.size, G_MAXINT), true);
    XML_ParserFree(reader->parser);
}

static void copy_root_name(void *data, const char *name, [[maybe_unused]] XmlAttributes attributes)
{
    XmlReader *reader = data;
    g_string_assign(reader->context, get_local_name(name));
    XML_StopParser(reader->parser, false);
}

void xml_reader_get_root_name(Bytes xml, WorkBudget *work, char *name, size_t name_size)
{
    g_autoptr(GString) root_name = g_string_new(nullptr);
    XmlReader reader = {.context = root_name};
    /* The prefix grows only if comments or attributes pad the start of the file. */
    for (size_t size = COST_BLOCK_BYTES; !root_name->len; size *= 4) {
        Bytes prefix = bytes_get_prefix(xml, size);
        if (!work_reserve(work, PARSER_COST + get_cost(prefix)))
            break;
        run_parser(&reader, prefix, copy_root_name, nullptr, nullptr);
        if (size >= xml.size)
            break;
    }
    g_strlcpy(name, root_name->str, name_size);
}

XmlElement *xml_reader_get_element(XmlReader *reader, guint level)
{
    guint last_index = reader->elements->len - 1;
    return &g_array_index(reader->elements, XmlElement, last_index - MIN(level, last_index));
}

XmlElement *xml_reader_find_element(XmlReader *reader, int min_kind, int max_kind)
{
    for (guint level = 0; level < MAX_SEARCH_LEVELS; level++) {
        XmlElement *element = xml_reader_get_element(reader, level);
        if (element->kind >= min_kind && element->kind <= max_kind)
            return element;
    }
    return nullptr;
}

/* Returns `attributes` without the foreign ones. An attribute without a prefix is never foreign. */
static XmlAttributes filter_attributes(XmlReader *reader, XmlAttributes attributes)
{
    g_ptr_array_set_size(reader->attributes, 0);
    for (; *attributes; attributes += 2) {
        if (strchr(*attributes, ':') && xml_namespaces_is_foreign(reader->namespaces, *attributes))
            continue;
        g_ptr_array_add(reader->attributes, (char *)attributes[0]);
        g_ptr_array_add(reader->attributes, (char *)attributes[1]);
    }
    g_ptr_array_add(reader->attributes, nullptr);
    return (XmlAttributes)reader->attributes->pdata;
}

static void start_element(void *data, const char *name, XmlAttributes attributes)
{
    XmlReader *reader = data;
    WorkBudget *work = reader->content->work;
    if (reader->elements->len > MAX_DEPTH || !work_has_capacity(work, 0) ||
        !work_poll_deadline(work, TAG_COST)) {
        reader->is_stopped = true;
        XML_StopParser(reader->parser, false);
        return;
    }
    NameIndex *types = reader->format->element_types;
    Bytes local_name = bytes_from_string(get_local_name(name));
    int row = name_index_find(types, local_name);
    size_t declaration_count =
        xml_namespaces_begin_element(reader->namespaces, name, attributes, reader->elements->len);
    work_charge(work, NAMESPACE_DECLARATION_COST * declaration_count);
    work_charge(work, row < 0 ? UNKNOWN_ELEMENT_COST : 0);
    XmlElement element = {
        .kind = row >= 0 ? ((const XmlElementType *)types->rows)[row].kind : 0,
        .style = xml_reader_get_element(reader, 0)->style,
        .is_foreign = xml_reader_get_element(reader, 0)->is_foreign ||
                      xml_namespaces_is_foreign(reader->namespaces, name),
    };
    if (element.is_foreign) {
        text_style_conceal(&element.style, TEXT_DISPLAY_UNCERTAIN);
        if (!bytes_is_in_list(local_name, reader->format->content_names))
            element.kind = 0;
    }
    g_array_append_val(reader->elements, element);
    reader->format->handle_start(reader->context, reader, filter_attributes(reader, attributes));
}

static void pop_element(XmlReader *reader)
{
    office_content_end_link(reader->content, xml_reader_get_element(reader, 0)->link_id);
    if (reader->format->handle_end)
        reader->format->handle_end(reader->context, reader);
    g_array_set_size(reader->elements, reader->elements->len - 1);
    xml_namespaces_end_element(reader->namespaces, reader->elements->len);
}

static void end_element(void *data, [[maybe_unused]] const char *name)
{
    XmlReader *reader = data;
    /* Expat still reports the end of an empty element whose start handler stopped it. */
    if (!reader->is_stopped)
        pop_element(reader);
}

static void add_text(void *data, const char *text, int size)
{
    XmlReader *reader = data;
    if (reader->format->handle_text)
        reader->format->handle_text(reader->context, reader, (Bytes){text, (size_t)size});
}

void xml_reader_parse(Bytes xml, const XmlFormat *format, void *context, OfficeContent *content,
                      TextStyle style)
{
    if (!work_reserve(content->work, PARSER_COST))
        return;
    g_autoptr(GArray) elements = g_array_new(false, false, sizeof(XmlElement));
    XmlElement placeholder = {.style = style};
    g_array_append_val(elements, placeholder);
    g_autoptr(XmlNamespaces) namespaces = xml_namespaces_new();
    g_autoptr(GPtrArray) attributes = g_ptr_array_new();
    XmlReader reader = {
        .format = format,
        .context = context,
        .content = content,
        .elements = elements,
        .namespaces = namespaces,
        .attributes = attributes,
    };
    run_parser(&reader, reserve_prefix(content->work, xml), start_element, end_element, add_text);
    while (elements->len > 1)
        pop_element(&reader);
}

const char *xml_reader_get_attribute(XmlAttributes attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(get_local_name(*attributes), name) == 0 &&
            !g_str_has_prefix(*attributes, "xmlns:"))
            return attributes[1];
    return nullptr;
}

bool xml_reader_has_value(XmlAttributes attributes, const char *name, const char *values)
{
    const char *value = xml_reader_get_attribute(attributes, name);
    return value && bytes_is_in_list(bytes_from_string(value), values);
}

double xml_reader_get_number(XmlAttributes attributes, const char *name)
{
    constexpr double MAX_NUMBER = 1e9;
    const char *value = xml_reader_get_attribute(attributes, name);
    double number = value ? g_ascii_strtod(value, nullptr) : 0;
    return number > 0 ? MIN(number, MAX_NUMBER) : 0;
}

void xml_reader_copy_attribute(XmlAttributes attributes, const char *name, GString *out)
{
    const char *value = xml_reader_get_attribute(attributes, name);
    g_string_assign(out, value ? value : "");
}
