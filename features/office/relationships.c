/* Parses the relationships of the Open Packaging Conventions. */
#include "base/hash.h"
#include "features/office/office_xml.h"
#include "features/office/xml_reader.h"

/* Work units per relationship. */
constexpr int RELATIONSHIP_COST = 500;

typedef struct {
    Package *package;
    PackagePart *source;   /* nullptr for the relationships of the package itself. */
    const char *directory; /* The directory against which targets are resolved. */
} RelationshipsParser;

static void start_element(void *context, XmlReader *reader, XmlAttributes attributes)
{
    RelationshipsParser *parser = context;
    const char *id = xml_reader_get_attribute(attributes, "Id");
    const char *type_uri = xml_reader_get_attribute(attributes, "Type");
    const char *target = xml_reader_get_attribute(attributes, "Target");
    if (!xml_reader_get_element(reader, 0)->kind || !target)
        return;
    const char *slash = type_uri ? strrchr(type_uri, '/') : nullptr;
    Bytes type = bytes_from_string(slash ? slash + 1 : "");
    work_charge(parser->package->content->work, RELATIONSHIP_COST);
    Relationship *relationship = g_new0(Relationship, 1);
    g_ptr_array_add(parser->package->relationships, relationship);
    if (xml_reader_has_value(attributes, "TargetMode", "external") || strstr(target, "://")) {
        relationship->url = g_strdup(target);
        /* As in HTML, the source of a remote picture is not a link. */
        relationship->is_used = bytes_equal(type, "image");
    } else {
        relationship->part = package_find_part(parser->package, parser->directory, target);
    }
    PackagePart *part = relationship->part;
    if (part) {
        part->is_referenced = true;
        /* An altChunk that has no signature is plain text. */
        if (bytes_equal(type, "afchunk"))
            part->media_type = "text/plain";
        else if (bytes_is_in_list(type, "image package oleobject"))
            part->media_type = "";
    }
    if (!parser->source || !id)
        return;
    if (!parser->source->relationships)
        parser->source->relationships =
            g_hash_table_new_full(hash_string, g_str_equal, g_free, nullptr);
    g_hash_table_replace(parser->source->relationships, g_strdup(id), relationship);
}

void relationships_parse(OfficeXml *office, PackagePart *part, Bytes xml)
{
    static const XmlElementType types[] = {{"relationship", 1}};
    static NameIndex index = NAME_INDEX(types);
    static const XmlFormat format = {
        .element_types = &index, .handle_start = start_element, .content_names = "relationship"};
    if (!g_str_has_suffix(part->name, ".rels"))
        return;
    /* The relationships of /DIRECTORY/NAME are in /DIRECTORY/_rels/NAME.rels. */
    g_autofree char *rels_directory = g_path_get_dirname(part->name);
    g_autofree char *directory = g_path_get_dirname(rels_directory);
    g_autofree char *source_name = g_path_get_basename(part->name);
    *strrchr(source_name, '.') = '\0';
    RelationshipsParser parser = {
        .package = office->package,
        .source = package_find_part(office->package, directory, source_name),
        .directory = directory,
    };
    xml_reader_parse(xml, &format, &parser, office->content, (TextStyle){});
}

Relationship *relationships_use(const PackagePart *part, const char **attributes)
{
    const char *id = xml_reader_get_attribute(attributes, "id");
    Relationship *relationship =
        id && part->relationships ? g_hash_table_lookup(part->relationships, id) : nullptr;
    if (relationship)
        relationship->is_used = true;
    return relationship;
}

void relationships_add_unused_links(Package *package)
{
    size_t offset = package->content->text->len;
    for (guint i = 0; i < package->relationships->len; i++) {
        const Relationship *relationship = package->relationships->pdata[i];
        if (!relationship->is_used)
            office_content_add_link(package->content, relationship->url, offset, offset);
    }
}
