/* Implements ISO 32000, sections 7.11 (file specifications) and 12.6 (actions). */
#include "features/pdf/pdf_actions.h"

#include "features/message/budget.h"
#include "features/message/links.h"
#include "features/text/charset.h"

constexpr int MAX_VALUE_DEPTH = 32;

/* Cost in work units. */
constexpr int STRING_COST = 1500;

typedef struct {
    ParseContext *parser;
    PartContext part_context;
    PdfDocument *document;
    const PdfObject *object; /* The owner of the strings being read, if it is not indexed. */
    size_t file_bytes;       /* Use of BUDGET_PDF_FILE_BYTES. */
} ActionReader;

/* Returns the string `token` as UTF-8. It is empty if the budget is exhausted. */
static GString *decode_text(const ActionReader *reader, Bytes token)
{
    PdfDocument *document = reader->document;
    GString *text = g_string_new(nullptr);
    if (!work_reserve(document->work, STRING_COST + PDF_MAX_SYNTAX_BYTE_COST * token.size))
        return text;
    g_autoptr(GString) bytes = g_string_new(nullptr);
    pdf_document_append_string(document, reader->object, token, bytes);
    charset_append(text, bytes_from_gstring(bytes), bytes_from_string(""));
    return text;
}

static void read_target(const ActionReader *reader, Bytes key, Bytes token)
{
    static const LinkOrigin origin = {.source = LINK_PDF, .visible_text = {"", 0}};
    g_autoptr(GString) text = decode_text(reader, token);
    Bytes target = bytes_trim(bytes_from_gstring(text));
    if (pdf_is_name(key, "JS"))
        links_add_from_script(reader->parser, reader->part_context, target, LINK_PDF);
    else if (pdf_is_name(key, "URI") || bytes_has_prefix(target, "http"))
        links_add(reader->parser, reader->part_context, target, nullptr, &origin);
}

/* Reads action targets, and top-level strings, which an action may reference indirectly. */
static void read_slice(const ActionReader *reader, Bytes rest)
{
    Bytes previous = bytes_get_prefix(rest, 0);
    for (gint64 depth = 0; rest.size;) {
        Bytes token = pdf_consume_token(&rest);
        if (pdf_is_string(token) && (depth <= 0 || pdf_is_name(previous, "URI F JS")))
            read_target(reader, previous, token);
        depth += pdf_get_depth_change(token);
        previous = token;
    }
}

static void read_targets(const ActionReader *reader, Bytes text)
{
    WorkSlices slices =
        work_reserve_slices(&reader->parser->work, text, pdf_get_syntax_cost, text.size);
    read_slice(reader, slices.head);
    read_slice(reader, slices.tail);
}

void pdf_actions_read_links(ParseContext *parser, PartContext part_context, PdfDocument *document)
{
    ActionReader reader = {parser, part_context, .document = document};
    for (guint i = 0; i < document->unpacked_count; i++) {
        const PdfEntry *entry = document->entries->pdata[i];
        if (!entry->stream)
            read_targets(&reader, entry->object.text);
    }
    /* An object stream is read whole, so that an incorrect header cannot hide a link. */
    for (guint i = 0; i < document->object_streams->len; i++) {
        size_t size;
        const char *data = g_bytes_get_data(document->object_streams->pdata[i], &size);
        read_targets(&reader, (Bytes){data, size});
    }
    for (guint i = 0; i < document->unindexed_objects->len; i++) {
        reader.object = &g_array_index(document->unindexed_objects, PdfObject, i);
        read_targets(&reader, reader.object->text);
    }
}

/* Reads the streams of the /EF dictionary `streams` in the file `specification`. */
static void read_file(ActionReader *reader, Bytes specification, Bytes streams)
{
    PdfDocument *document = reader->document;
    Bytes name_token = pdf_document_get(document, specification, "UF");
    g_autoptr(GString) name = decode_text(
        reader, name_token.size ? name_token : pdf_document_get(document, specification, "F"));
    for (Bytes rest = pdf_get_elements(pdf_document_resolve(document, streams)); rest.size;) {
        PdfEntry *entry = pdf_document_find_entry(document, pdf_consume_value(&rest));
        if (!entry || !entry->stream || entry->is_extracted)
            continue;
        entry->is_extracted = true;
        g_autoptr(GString) body = g_string_new(nullptr);
        size_t capacity = BUDGET_PDF_FILE_BYTES - MIN(reader->file_bytes, BUDGET_PDF_FILE_BYTES);
        pdf_document_decode_stream(document, entry, MAX(capacity / 2, OVERFLOW_STREAM_BYTES), body);
        reader->file_bytes += body->len;
        AttachedFile file = {name->str, "", "", bytes_from_gstring(body),
                             .encoding = bytes_from_string("")};
        decoder_read_embedded(reader->parser, reader->part_context, &file, EMBEDDED_ATTACHMENT);
    }
}

/* Finds the file specifications in the direct `value`. */
static void find_files(ActionReader *reader, Bytes value, guint depth)
{
    /* "#" may start an escape in the name /EF. */
    if (depth == MAX_VALUE_DEPTH ||
        !(bytes_has_prefix(value, "<<") || bytes_has_prefix(value, "[")) ||
        !work_reserve(reader->document->work, value.size) ||
        !(memmem(value.data, value.size, "/EF", 3) || memchr(value.data, '#', value.size)))
        return;
    Bytes previous = bytes_get_prefix(value, 0);
    for (Bytes rest = pdf_get_elements(pdf_document_resolve(reader->document, value)); rest.size;) {
        Bytes element = pdf_consume_value(&rest);
        if (pdf_is_name(previous, "EF"))
            read_file(reader, value, element);
        else
            find_files(reader, element, depth + 1);
        previous = element;
    }
}

void pdf_actions_read_files(ParseContext *parser, PartContext part_context, PdfDocument *document)
{
    ActionReader reader = {parser, part_context, .document = document};
    for (guint i = 0; i < document->entries->len; i++)
        find_files(&reader, ((const PdfEntry *)document->entries->pdata[i])->value, 0);
}
