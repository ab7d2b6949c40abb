/* The office plugin: recognises each XML part by its root element, and parses them in order. */
#include "features/office/office.h"
#include "features/office/office_xml.h"
#include "features/office/xml_reader.h"

typedef struct {
    const char *root_names;
    PartParser *parse;
    TextDisplay display;
} PartType;

/* A part precedes the parts that depend on it. */
static const PartType part_types[] = {
    {"relationships", relationships_parse, TEXT_DISPLAY_VISIBLE},
    {"manifest document-meta document-styles", odf_parse, TEXT_DISPLAY_VISIBLE},
    {"document-content", odf_parse, TEXT_DISPLAY_VISIBLE},
    {"styles", ooxml_text_parse, TEXT_DISPLAY_VISIBLE},
    {"workbook stylesheet sst", ooxml_sheet_parse, TEXT_DISPLAY_VISIBLE},
    {"worksheet macrosheet", ooxml_sheet_parse, TEXT_DISPLAY_VISIBLE},
    {"document sld", ooxml_text_parse, TEXT_DISPLAY_VISIBLE},
    {"hdr ftr footnotes endnotes wsdr chartspace datamodel xml", ooxml_text_parse,
     TEXT_DISPLAY_VISIBLE},
    {"comments threadedcomments cmlst notes", ooxml_text_parse, TEXT_DISPLAY_UNCERTAIN},
    {"sldlayout sldmaster", ooxml_text_parse_layout, TEXT_DISPLAY_UNCERTAIN},
};

typedef struct {
    PackagePart *part;
    const PartType *type;
} TypedPart;

constexpr size_t MAX_ROOT_NAME_BYTES = 32;
/* The least work for finding the root element of a part. */
constexpr gint64 MIN_ROOT_WORK = WORK_MILLISECOND / 10;
/* The least fraction of the remaining work that a part may use. */
constexpr double MIN_PART_SHARE = 0.125;

static const PartType *find_part_type(Bytes xml, WorkBudget *work)
{
    char root_name[MAX_ROOT_NAME_BYTES];
    xml_reader_get_root_name(xml, work, root_name, sizeof root_name);
    for (size_t i = 0; *root_name && i < G_N_ELEMENTS(part_types); i++)
        if (bytes_is_in_list(bytes_from_string(root_name), part_types[i].root_names))
            return &part_types[i];
    return nullptr;
}

static int compare_part_types(const void *first, const void *second)
{
    return (int)(((const TypedPart *)first)->type - ((const TypedPart *)second)->type);
}

/* Returns the array of TypedPart that `package` has a parser for, in the order of `part_types`. */
static GArray *list_typed_parts(Package *package)
{
    WorkBudget *work = package->content->work;
    GArray *typed_parts = g_array_new(false, false, sizeof(TypedPart));
    gint64 max_work = work_get_remaining(work) / 4;
    for (guint i = 0; i < package->parts->len; i++) {
        PackagePart *part = package->parts->pdata[i];
        if (!part->xml)
            continue;
        WorkScope outer =
            work_begin_scope(work, MAX(max_work / package->parts->len, MIN_ROOT_WORK));
        TypedPart typed_part = {part, find_part_type(bytes_from_gstring(part->xml), work)};
        work_end_scope(work, outer);
        if (typed_part.type)
            g_array_append_val(typed_parts, typed_part);
    }
    g_array_sort(typed_parts, compare_part_types);
    return typed_parts;
}

/* Parses each part with a share of the work that is proportional to its size. */
static void parse_parts(OfficeXml *office)
{
    WorkBudget *work = office->content->work;
    g_autoptr(GArray) typed_parts = list_typed_parts(office->package);
    size_t remaining_size = 0;
    for (guint i = 0; i < typed_parts->len; i++)
        remaining_size += g_array_index(typed_parts, TypedPart, i).part->xml->len;
    bool has_root_relationships = package_find_part(office->package, "/", "_rels/.rels");
    for (guint i = 0; i < typed_parts->len; i++) {
        TypedPart typed_part = g_array_index(typed_parts, TypedPart, i);
        PackagePart *part = typed_part.part;
        part->display = MAX(part->display, typed_part.type->display);
        if (has_root_relationships && !part->is_referenced)
            part->display = TEXT_DISPLAY_UNCERTAIN;
        /* A small part may need more than its share, because its markup is denser. */
        double share = MAX((double)part->xml->len / (double)remaining_size, MIN_PART_SHARE);
        WorkScope outer =
            work_begin_scope(work, (gint64)(share * (double)work_get_remaining(work)));
        typed_part.type->parse(office, part, bytes_from_gstring(part->xml));
        work_end_scope(work, outer);
        remaining_size -= part->xml->len;
    }
}

static AttachmentFlags read_package(OfficeXml *office, Bytes zip)
{
    WorkBudget *work = office->content->work;
    WorkScope outer = work_begin_scope(work, work_get_remaining(work) * 3 / 5);
    g_autoptr(Package) package = office->package = package_open(zip, office->content);
    parse_parts(office);
    work_end_scope(work, outer);

    outer = work_begin_scope(work, work_get_remaining(work) / 2);
    relationships_add_unused_links(package);
    package_add_files(package);
    work_end_scope(work, outer);
    office->package = nullptr;
    return package->is_encrypted ? ATTACHMENT_ENCRYPTED : 0;
}

static void read_flat_xml(OfficeXml *office, Bytes xml)
{
    WorkBudget *work = office->content->work;
    WorkScope outer = work_begin_scope(work, work_get_remaining(work) * 3 / 5);
    char root_name[MAX_ROOT_NAME_BYTES];
    xml_reader_get_root_name(xml, work, root_name, sizeof root_name);
    char name[] = "/";
    PackagePart part = {.name = name};
    (strcmp(root_name, "document") == 0 ? odf_parse : ooxml_text_parse)(office, &part, xml);
    work_end_scope(work, outer);
}

static AttachmentFlags decode_document(ParseContext *parser, PartContext part_context,
                                       const AttachedFile *file)
{
    g_autoptr(OfficeContent) content = office_content_new(&parser->work);
    OfficeXml office = {
        .content = content,
        .styles = text_style_create_table(),
        .shared_strings = office_content_new(&parser->work),
        .shared_string_ends = g_array_new(false, false, sizeof(SharedString)),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(office.sheet_styles); i++)
        office.sheet_styles[i] = g_array_new(false, false, sizeof(TextStyle));
    AttachmentFlags flags = 0;
    if (bytes_has_prefix(file->body, "pk"))
        flags = read_package(&office, file->body);
    else
        read_flat_xml(&office, file->body);
    g_hash_table_unref(office.styles);
    office_content_free(office.shared_strings);
    g_array_unref(office.shared_string_ends);
    for (size_t i = 0; i < G_N_ELEMENTS(office.sheet_styles); i++)
        g_array_unref(office.sheet_styles[i]);
    office_add_content(parser, part_context, content);
    return flags;
}

const DecoderPlugin office_plugin = {.decode = decode_document};
