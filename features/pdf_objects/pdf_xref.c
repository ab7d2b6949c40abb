/* Implements ISO 32000, sections 7.5.4 to 7.5.8. */
#include "features/pdf_objects/pdf_xref.h"

constexpr int MAX_SECTIONS = 64;
constexpr size_t MAX_SECTION_BYTES = (size_t)4 * 1024 * 1024;
constexpr int MAX_FIELD_BYTES = 8;
constexpr int MAX_HEADER_OFFSET = 1024;

/* Cost in work units. */
constexpr int ROW_COST = 250;

typedef struct {
    PdfDocument *document;
    Bytes file; /* Starts at the header, to which offsets are relative. */
    GHashTable *locations;
} XrefReader;

/* Sections are read from newest to oldest, so the first location of `number` is kept. */
static void add_location(XrefReader *reader, guint number, PdfEntry *entry)
{
    if (entry && !g_hash_table_contains(reader->locations, GUINT_TO_POINTER(number)))
        g_hash_table_insert(reader->locations, GUINT_TO_POINTER(number), entry);
}

static PdfEntry *find_entry_at(const XrefReader *reader, guint64 offset)
{
    return pdf_document_find_next_entry(reader->document, bytes_skip(reader->file, offset).data);
}

static void add_offset(XrefReader *reader, guint number, guint64 offset)
{
    PdfEntry *entry = find_entry_at(reader, offset);
    if (entry && entry->object.number == number)
        add_location(reader, number, entry);
}

/* Reads the table that follows the "xref" keyword. Returns its trailer dictionary. */
static Bytes read_table(XrefReader *reader, Bytes rest)
{
    for (guint number = 0; rest.size && work_reserve(reader->document->work, ROW_COST);) {
        Bytes first = pdf_consume_token(&rest);
        if (pdf_is_keyword(first, "trailer"))
            break;
        pdf_consume_token(&rest);
        Bytes lookahead = rest;
        Bytes type = pdf_consume_token(&lookahead);
        work_charge(reader->document->work,
                    pdf_get_syntax_cost(bytes_from_range(first.data, lookahead.data)));
        if (pdf_is_keyword(type, "n"))
            add_offset(reader, number, (guint64)pdf_parse_integer(first));
        if (pdf_is_keyword(type, "n") || pdf_is_keyword(type, "f")) {
            rest = lookahead;
            number++;
        } else {
            number = (guint)pdf_parse_integer(first);
        }
    }
    rest = bytes_get_prefix(rest, PDF_MAX_TRAILER_BYTES);
    return pdf_consume_value(&rest);
}

static guint64 consume_field(Bytes *rest, size_t size)
{
    guint64 value = 0;
    for (size_t i = 0; i < MIN(size, rest->size); i++)
        value = value << 8 | (guchar)rest->data[i];
    *rest = bytes_skip(*rest, size);
    return value;
}

static void read_stream(XrefReader *reader, const PdfEntry *entry)
{
    PdfDocument *document = reader->document;
    double widths[3];
    if (!entry->stream || !pdf_document_get_numbers(
                              document, pdf_document_get(document, entry->value, "W"), widths, 3))
        return;
    size_t sizes[3];
    for (guint i = 0; i < 3; i++)
        sizes[i] = (size_t)CLAMP(widths[i], 0, MAX_FIELD_BYTES);
    g_autoptr(GString) rows = g_string_new(nullptr);
    /* Cross-reference streams are never encrypted. */
    pdf_document_apply_filters(document, entry->value,
                               pdf_document_get_stream_data(document, entry), MAX_SECTION_BYTES,
                               rows);
    Bytes ranges = pdf_get_elements(pdf_document_get(document, entry->value, "Index"));
    gint64 row_count = ranges.size ? 0 : G_MAXUINT32;
    guint number = 0;
    for (Bytes rest = bytes_from_gstring(rows);
         rest.size && sizes[1] && work_reserve(document->work, ROW_COST); number++, row_count--) {
        while (row_count <= 0 && ranges.size) {
            number = (guint)pdf_parse_integer(pdf_consume_token(&ranges));
            row_count = pdf_parse_integer(pdf_consume_token(&ranges));
        }
        guint64 type = sizes[0] ? consume_field(&rest, sizes[0]) : 1;
        guint64 field = consume_field(&rest, sizes[1]);
        consume_field(&rest, sizes[2]);
        if (row_count > 0 && type == 1)
            add_offset(reader, number, field);
        else if (row_count > 0 && type == 2)
            add_location(
                reader, number,
                g_hash_table_lookup(document->definitions, GUINT_TO_POINTER((guint)field)));
    }
}

/* Reads the section at `offset`. Returns the offset of the previous section, or 0. */
static gint64 read_section(XrefReader *reader, gint64 offset)
{
    Bytes rest = bytes_get_prefix(bytes_skip(reader->file, (size_t)offset), MAX_SECTION_BYTES);
    Bytes trailer = bytes_get_prefix(rest, 0);
    if (pdf_is_keyword(pdf_consume_token(&rest), "xref")) {
        trailer = read_table(reader, rest);
        offset = pdf_parse_integer(pdf_document_get(reader->document, trailer, "XRefStm"));
    }
    const PdfEntry *entry = offset > 0 ? find_entry_at(reader, (guint64)offset) : nullptr;
    if (entry) {
        read_stream(reader, entry);
        trailer = trailer.size ? trailer : entry->value;
    }
    return pdf_parse_integer(pdf_document_get(reader->document, trailer, "Prev"));
}

GHashTable *pdf_xref_read_locations(PdfDocument *document)
{
    Bytes file = document->file;
    const char *header = bytes_find(bytes_get_prefix(file, MAX_HEADER_OFFSET), "%pdf-");
    XrefReader reader = {document, header ? bytes_from_range(header, bytes_get_end(file)) : file,
                         g_hash_table_new(nullptr, nullptr)};
    Bytes tail = bytes_skip(file, file.size - MIN(file.size, PDF_MAX_TRAILER_BYTES));
    gint64 offset = pdf_parse_integer(pdf_find_trailer_value(tail, "startxref", "0123456789"));
    for (guint i = 0; i < MAX_SECTIONS && offset > 0 &&
                      work_reserve(document->work, MIN(file.size, MAX_SECTION_BYTES) / 2);
         i++)
        offset = read_section(&reader, offset);
    return reader.locations;
}
