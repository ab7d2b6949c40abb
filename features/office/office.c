/* Passes the content of an office document to the message. */
#include "features/office/office.h"

#include "features/message/links.h"
#include "features/office/rtf_parser.h"

/* Longer text is not the label of its link, so URLs are searched in it. */
constexpr size_t MAX_LABEL_BYTES = 1024;

static int compare_link_starts(const void *first, const void *second)
{
    size_t first_start = ((const OfficeLink *)first)->start;
    size_t second_start = ((const OfficeLink *)second)->start;
    return (first_start > second_start) - (first_start < second_start);
}

static int compare_file_sizes(const void *first, const void *second)
{
    size_t first_size = (*(OfficeFile *const *)first)->body->len;
    size_t second_size = (*(OfficeFile *const *)second)->body->len;
    return (first_size > second_size) - (first_size < second_size);
}

/* Adds the explicit links, and then the URLs that are written in the text outside them. */
static void add_links(ParseContext *parser, PartContext part_context, OfficeContent *content)
{
    WorkScope outer = work_begin_scope(&parser->work, work_get_remaining(&parser->work) / 2);
    Bytes text = bytes_from_gstring(content->text);
    g_autoptr(GString) unlinked_text = g_string_new(nullptr);
    size_t offset = 0;
    g_array_sort(content->links, compare_link_starts);
    for (guint i = 0; i < content->links->len; i++) {
        const OfficeLink *link = &g_array_index(content->links, OfficeLink, i);
        Bytes link_text = bytes_skip(bytes_get_prefix(text, link->end), link->start);
        LinkOrigin origin = {
            .source = LINK_ANCHOR,
            .visible_text = bytes_get_utf8_prefix(link_text, MAX_LABEL_BYTES),
            .is_hidden = link->is_hidden,
            .is_image_link = link->is_image_link,
        };
        links_add(parser, part_context, bytes_from_string(link->target), nullptr, &origin);
        /* A link on a whole shape has several paragraphs, in which URLs may be written too. */
        Bytes label = bytes_trim(origin.visible_text);
        if (!label.size || link_text.size > MAX_LABEL_BYTES || bytes_find_byte(label, '\n'))
            continue;
        bytes_append(unlinked_text, bytes_skip(bytes_get_prefix(text, link->start), offset));
        g_string_append_c(unlinked_text, '\n');
        offset = MAX(offset, link->end);
    }
    bytes_append(unlinked_text, bytes_skip(text, offset));
    links_add_from_text(parser, part_context, bytes_from_gstring(unlinked_text), LINK_TEXT);
    work_end_scope(&parser->work, outer);
}

/* Reads the smallest files first, so that photographs do not use up the budget of a QR code. */
static void add_files(ParseContext *parser, PartContext part_context, OfficeContent *content)
{
    g_ptr_array_sort(content->files, compare_file_sizes);
    for (guint i = 0; i < content->files->len; i++) {
        const OfficeFile *file = content->files->pdata[i];
        AttachedFile attached_file = {
            .name = file->name,
            .type = file->media_type,
            .charset = "",
            .body = bytes_from_gstring(file->body),
            .encoding = bytes_from_string(""),
        };
        decoder_read_embedded(parser, part_context, &attached_file,
                              file->is_listed ? EMBEDDED_ATTACHMENT : EMBEDDED_RESOURCE);
    }
}

void office_add_content(ParseContext *parser, PartContext part_context, OfficeContent *content)
{
    add_links(parser, part_context, content);
    decoder_add_text(parser, part_context, bytes_from_gstring(content->visible_text));
    decoder_add_uncertain_text(parser, part_context, bytes_from_gstring(content->uncertain_text));
    add_files(parser, part_context, content);
}

AttachmentFlags office_decode_rtf(ParseContext *parser, PartContext part_context,
                                  const AttachedFile *file)
{
    g_autoptr(OfficeContent) content = office_content_new(&parser->work);
    /* The rest of the work is left for the links, the text and the pictures. */
    WorkScope outer = work_begin_scope(&parser->work, work_get_remaining(&parser->work) * 3 / 5);
    rtf_parse(content, file->body);
    work_end_scope(&parser->work, outer);
    office_add_content(parser, part_context, content);
    return 0;
}

bool office_is_flat_xml(Bytes head)
{
    constexpr char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
    head = bytes_skip(head, bytes_has_prefix(head, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
    return bytes_has_prefix(head, "<?xml") &&
           (bytes_find(head, "<office:document ") || bytes_find(head, "<w:worddocument "));
}

AttachmentFlags office_decode_compound_file(ParseContext *parser,
                                            [[maybe_unused]] PartContext part_context,
                                            const AttachedFile *file)
{
    /* A directory entry is aligned to its size, and starts with its name (MS-CFB 2.6.1). */
    constexpr size_t ENTRY_BYTES = 128;
    static const char name[] = "E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0a\0c\0k\0a\0g\0e\0\0";
    work_charge(&parser->work, file->body.size / 8);
    for (Bytes rest = file->body; rest.size >= ENTRY_BYTES; rest = bytes_skip(rest, ENTRY_BYTES))
        if (memcmp(rest.data, name, sizeof name) == 0)
            return ATTACHMENT_ENCRYPTED;
    return 0;
}
