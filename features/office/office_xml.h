/* The parsers of the XML vocabularies in a package. Each one reads one part. */
#pragma once

#include "features/office/package.h"

/* The state that the parts of one document share. */
typedef struct {
    Package *package; /* nullptr for a flat XML file. */
    OfficeContent *content;
    GHashTable *styles; /* See text_style_create_table(). */
    /* A workbook's shared strings, and an array of the SharedString at which each one ends. */
    OfficeContent *shared_strings;
    GArray *shared_string_ends;
    GArray *sheet_styles[3]; /* Arrays of TextStyle: the fonts, fills and cell formats. */
} OfficeXml;

/* Offsets in the `text` and the `visible_text` of OfficeXml.shared_strings. */
typedef struct {
    size_t text_offset;
    size_t visible_offset;
} SharedString;

typedef void PartParser(OfficeXml *office, PackagePart *part, Bytes xml);

/* A .rels part. It sets the relationships of the part that it describes. */
PartParser relationships_parse;

/*
 * Returns the relationship of `part` that the attribute r:id in `attributes` names, or nullptr.
 * The relationship is marked as used.
 */
Relationship *relationships_use(const PackagePart *part, const char **attributes);

/* Adds the external targets that no part has used, such as a remote template or an OLE link. */
void relationships_add_unused_links(Package *package);

/* WordprocessingML, PresentationML, DrawingML, VML and Word 2003 XML: styles and text. */
PartParser ooxml_text_parse;
/* As ooxml_text_parse(), but the placeholders of a slide master or layout are hidden. */
PartParser ooxml_text_parse_layout;

/* SpreadsheetML: the workbook, styles, shared strings and worksheets. */
PartParser ooxml_sheet_parse;

/* OpenDocument: the manifest, styles and content. */
PartParser odf_parse;
