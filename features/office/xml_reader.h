/* Parses XML with Expat, and keeps the stack of open elements with their inherited text style. */
#pragma once

#include "features/office/office_content.h"
#include "features/util/name_index.h"

/* A row of a format's table of elements. Names are matched without their namespace prefix. */
typedef struct {
    const char *name;
    int kind; /* Defined by the format. An element that is not in the table has kind 0. */
} XmlElementType;

typedef struct {
    int kind;
    TextStyle style;
    OfficeLinkId link_id; /* A link that ends with the element. */
    bool is_foreign; /* The element or an ancestor is in a namespace that applications ignore. */
} XmlElement;

typedef struct XmlReader XmlReader;

/* The attributes of an element: names and values in alternation, and then nullptr. */
typedef const char **XmlAttributes;

typedef struct {
    NameIndex *element_types; /* Index of a table of XmlElementType. */
    /* The handlers receive the `context` of xml_reader_parse(). The last two may be nullptr. */
    void (*handle_start)(void *context, XmlReader *reader, XmlAttributes attributes);
    void (*handle_end)(void *context, XmlReader *reader);
    void (*handle_text)(void *context, XmlReader *reader, Bytes text);
    /*
     * The space-separated names of the elements that only add text or links. Any other
     * foreign element has kind 0, so it cannot hide text. The text of a foreign element is
     * uncertain.
     */
    const char *content_names;
} XmlFormat;

/* Copies the local name of the root element of `xml` to `name`, or "" if there is none. */
void xml_reader_get_root_name(Bytes xml, WorkBudget *work, char *name, size_t name_size);

/*
 * Parses `xml` up to its first error, unless it has a DTD subset, and as far as the work budget
 * of `content` lasts. `style` is the style of the root element. Every element that starts also
 * ends.
 */
void xml_reader_parse(Bytes xml, const XmlFormat *format, void *context, OfficeContent *content,
                      TextStyle style);

/*
 * Returns the current element for `level` 0, its parent for 1, and so on. Above the root, it
 * returns an element of kind 0.
 */
XmlElement *xml_reader_get_element(XmlReader *reader, guint level);

/* Returns the innermost open element whose kind is from `min_kind` to `max_kind`, or nullptr. */
XmlElement *xml_reader_find_element(XmlReader *reader, int min_kind, int max_kind);

/* Returns the value of the attribute whose local name is `name`, or nullptr. */
const char *xml_reader_get_attribute(XmlAttributes attributes, const char *name);

/* Returns whether the attribute `name` has one of the space-separated, lower-case `values`. */
bool xml_reader_has_value(XmlAttributes attributes, const char *name, const char *values);

/* Returns the number that starts the attribute `name`, clamped to the range from 0 to 1e9. */
double xml_reader_get_number(XmlAttributes attributes, const char *name);

/* Sets `out` to the value of the attribute `name`, or to "". */
void xml_reader_copy_attribute(XmlAttributes attributes, const char *name, GString *out);
