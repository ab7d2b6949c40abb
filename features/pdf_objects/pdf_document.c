/*
 * Finds objects by scanning the file, so that a damaged cross-reference table hides none. libqpdf
 * is not used, because it inflates object streams and builds their objects without a size limit.
 */
#include "features/pdf_objects/pdf_document.h"

#include "features/message/budget.h"
#include "features/pdf_objects/pdf_xref.h"

constexpr int OBJECT_STREAM_RATIO = 20;
constexpr int MAX_UNPACKED_ENTRIES = 100000;
constexpr int MAX_ENTRIES = 250000;
constexpr int MAX_REFERENCE_DEPTH = 8;
constexpr int MAX_STRING_BYTES = 65536;
/* A filter that precedes another may have more output than the last one. */
constexpr int FILTER_SLACK_BYTES = 4096;

/* Costs in work units. OBJECT_COST also bounds the memory of the index, at 100 bytes per object. */
constexpr int OBJECT_COST = 400;
constexpr int SKIPPED_OBJECT_COST = 100;
constexpr int LOOKUP_COST = 30;
constexpr int RESOURCE_COST = 400;
constexpr int STREAM_COST = 2000;
constexpr gint64 KEY_COST = 3 * WORK_MILLISECOND;
constexpr int DECRYPTED_BYTE_COST = 4;
constexpr int RETAINED_BYTE_COST = 1;

PdfEntry *pdf_document_find_entry(PdfDocument *document, Bytes reference)
{
    PdfEntry *entry = nullptr;
    for (guint depth = 0; depth < MAX_REFERENCE_DEPTH && pdf_is_reference(reference); depth++) {
        work_charge(document->work, LOOKUP_COST);
        entry = g_hash_table_lookup(document->definitions,
                                    GUINT_TO_POINTER((guint)pdf_parse_integer(reference)));
        if (!entry)
            break;
        reference = entry->value;
    }
    return entry;
}

Bytes pdf_document_resolve(PdfDocument *document, Bytes value)
{
    const PdfEntry *entry = pdf_document_find_entry(document, value);
    value = entry ? entry->value : value;
    if (pdf_is_reference(value) || !work_reserve(document->work, LOOKUP_COST + value.size) ||
        !work_reserve(document->work, pdf_get_syntax_cost(value)))
        value.size = 0;
    return value;
}

Bytes pdf_document_get_raw(PdfDocument *document, Bytes dictionary, const char *names)
{
    return pdf_get_value(pdf_document_resolve(document, dictionary), names);
}

Bytes pdf_document_get(PdfDocument *document, Bytes dictionary, const char *names)
{
    return pdf_document_resolve(document, pdf_document_get_raw(document, dictionary, names));
}

double pdf_document_get_number(PdfDocument *document, Bytes dictionary, const char *names,
                               double default_value)
{
    Bytes value = pdf_document_get(document, dictionary, names);
    return value.size ? pdf_parse_number(value) : default_value;
}

bool pdf_document_get_numbers(PdfDocument *document, Bytes array, double *numbers, guint count)
{
    Bytes rest = pdf_get_elements(array);
    for (guint i = 0; i < count; i++) {
        Bytes value = pdf_document_resolve(document, pdf_consume_value(&rest));
        if (!value.size)
            return false;
        numbers[i] = pdf_parse_number(value);
    }
    return true;
}

Bytes pdf_document_find_resource(PdfDocument *document, Bytes dictionary, Bytes name)
{
    if (!dictionary.size || !work_reserve(document->work, RESOURCE_COST))
        return bytes_from_string("");
    GHashTable *table = g_hash_table_lookup(document->name_tables, dictionary.data);
    if (!table) {
        table = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        g_hash_table_insert(document->name_tables, (void *)dictionary.data, table);
        Bytes rest = pdf_get_elements(pdf_document_resolve(document, dictionary));
        while (rest.size && work_reserve(document->work, RESOURCE_COST)) {
            char *key = pdf_decode_name(pdf_consume_token(&rest));
            Bytes value = pdf_consume_value(&rest);
            g_hash_table_insert(table, key, g_memdup2(&value, sizeof value));
        }
    }
    g_autofree char *key = pdf_decode_name(name);
    const Bytes *value = g_hash_table_lookup(table, key);
    return value ? *value : bytes_from_string("");
}

/* Returns the number of unpacked objects whose body starts before `position`. */
static guint count_entries_before(const PdfDocument *document, const char *position)
{
    guint low = 0;
    for (guint high = document->unpacked_count; low < high;) {
        guint middle = low + (high - low) / 2;
        const PdfEntry *entry = document->entries->pdata[middle];
        if (entry->object.text.data < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

PdfEntry *pdf_document_find_next_entry(const PdfDocument *document, const char *position)
{
    guint index = count_entries_before(document, position);
    return index < document->unpacked_count ? document->entries->pdata[index] : nullptr;
}

void pdf_document_append_string(PdfDocument *document, const PdfObject *owner, Bytes token,
                                GString *out)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    g_autoptr(GString) buffer = g_string_new(nullptr);
    pdf_append_string(text, bytes_get_prefix(token, MAX_STRING_BYTES));
    Bytes bytes = bytes_from_gstring(text);
    /* A string in an object stream was decrypted with that stream. */
    bool is_in_file = (guintptr)token.data - (guintptr)document->file.data < document->file.size;
    guint count = is_in_file ? count_entries_before(document, token.data + 1) : 0;
    if (!owner && count)
        owner = &((const PdfEntry *)document->entries->pdata[count - 1])->object;
    bytes_append(out, owner ? pdf_cipher_decrypt(&document->cipher, owner, bytes, buffer) : bytes);
}

Bytes pdf_document_get_stream_data(PdfDocument *document, const PdfEntry *entry)
{
    Bytes rest = bytes_from_range(entry->stream, bytes_get_end(document->file));
    rest = bytes_skip(rest, bytes_has_prefix(rest, " \r") || bytes_has_prefix(rest, " \n"));
    rest = bytes_skip(rest, bytes_has_prefix(rest, "\r"));
    rest = bytes_skip(rest, bytes_has_prefix(rest, "\n"));
    size_t length = (guint32)pdf_parse_integer(pdf_document_get(document, entry->value, "Length"));
    if (bytes_has_prefix(bytes_trim(bytes_get_prefix(bytes_skip(rest, length), 16)), "endstream"))
        return bytes_get_prefix(rest, length);
    rest = bytes_from_range(rest.data, MAX(rest.data, bytes_get_end(entry->object.text)));
    if (!work_reserve(document->work, rest.size))
        return bytes_get_prefix(rest, 0);
    const char *end = memmem(rest.data, rest.size, "endstream", strlen("endstream"));
    return end ? bytes_from_range(rest.data, end) : rest;
}

static guint get_parameter(PdfDocument *document, Bytes parameters, const char *name,
                           guint default_value, guint max_value)
{
    double value = pdf_document_get_number(document, parameters, name, default_value);
    return (guint)CLAMP(value, 1, max_value);
}

static PdfFilter parse_filter(PdfDocument *document, Bytes name, Bytes parameters)
{
    return (PdfFilter){
        .name = name,
        .predictor = get_parameter(document, parameters, "Predictor", 1, G_MAXUINT8),
        .channel_count = get_parameter(document, parameters, "Colors", 1, G_MAXUINT8),
        .bit_depth = get_parameter(document, parameters, "BitsPerComponent", 8, G_MAXUINT8),
        .column_count = get_parameter(document, parameters, "Columns", 1, G_MAXINT),
        .has_early_change = pdf_document_get_number(document, parameters, "EarlyChange", 1) != 0,
    };
}

PdfStreamState pdf_document_apply_filters(PdfDocument *document, Bytes dictionary, Bytes data,
                                          size_t max_size, GString *out)
{
    Bytes names = pdf_get_elements(pdf_document_get(document, dictionary, "Filter F"));
    Bytes parameters = pdf_document_get(document, dictionary, "DecodeParms DP");
    if (bytes_has_prefix(parameters, "["))
        parameters = pdf_get_elements(parameters);
    g_autoptr(GString) input = g_string_new(nullptr);
    g_string_truncate(out, 0);
    PdfStreamState state = PDF_STREAM_COMPLETE;
    bool is_decoded = false;
    for (Bytes name; (name = pdf_document_resolve(document, pdf_consume_value(&names))).size;) {
        PdfFilter filter = parse_filter(document, name, pdf_consume_value(&parameters));
        if (pdf_is_name(name, "DCTDecode DCT")) {
            state = PDF_STREAM_JPEG;
            break;
        }
        if (pdf_is_keyword(name, "null") || pdf_is_name(name, "Crypt"))
            continue;
        if (is_decoded)
            data = bytes_from_gstring(
                bytes_append(g_string_truncate(input, 0), bytes_from_gstring(out)));
        size_t capacity = bytes_trim(names).size ? 3 * max_size + FILTER_SLACK_BYTES : max_size;
        PdfStreamState result =
            pdf_filter_decode(&filter, data, capacity, document->work, g_string_truncate(out, 0));
        if (result == PDF_STREAM_UNDECODED)
            return result;
        state = result == PDF_STREAM_TRUNCATED ? result : state;
        is_decoded = true;
    }
    if (!is_decoded && work_reserve(document->work, MIN(data.size, max_size) / 2))
        bytes_append(out, bytes_get_prefix(data, max_size));
    bool is_truncated = (is_decoded ? out->len : data.size) > max_size;
    g_string_truncate(out, max_size);
    return state == PDF_STREAM_COMPLETE && is_truncated ? PDF_STREAM_TRUNCATED : state;
}

PdfStreamState pdf_document_decode_stream(PdfDocument *document, PdfEntry *entry, size_t max_size,
                                          GString *out)
{
    g_string_truncate(out, 0);
    if (!entry || !entry->stream || !work_reserve(document->work, STREAM_COST))
        return PDF_STREAM_UNDECODED;
    entry->is_decoded = true;
    Bytes data = pdf_document_get_stream_data(document, entry);
    if (document->cipher.method != PDF_UNENCRYPTED &&
        !work_reserve(document->work, DECRYPTED_BYTE_COST * data.size))
        return PDF_STREAM_UNDECODED;
    g_autoptr(GString) buffer = g_string_new(nullptr);
    data = pdf_cipher_decrypt(&document->cipher, &entry->object, data, buffer);
    return pdf_document_apply_filters(document, entry->value, data, max_size, out);
}

/* Appends an entry for `object`. Returns nullptr if the budget is exhausted. */
static PdfEntry *add_entry(PdfDocument *document, const PdfObject *object, bool is_packed)
{
    WorkBudget *work = document->work;
    if (!work_reserve(work, OBJECT_COST))
        return nullptr;
    Bytes rest =
        bytes_get_prefix(object->text, (size_t)work_get_remaining(work) / PDF_MAX_SYNTAX_BYTE_COST);
    PdfEntry *entry = g_new(PdfEntry, 1);
    *entry = (PdfEntry){*object, pdf_consume_value(&rest), .is_packed = is_packed};
    if (!is_packed && pdf_is_keyword(pdf_consume_token(&rest), "stream"))
        entry->stream = rest.data;
    work_charge(work, pdf_get_syntax_cost(bytes_from_range(object->text.data, rest.data)));
    g_ptr_array_add(document->entries, entry);
    return entry;
}

/*
 * Makes `entry` the definition of its number, unless the cross-reference table selects an earlier
 * one. `location` is `entry`, or its object stream.
 */
static void define_entry(PdfDocument *document, PdfEntry *entry, const PdfEntry *location)
{
    void *key = GUINT_TO_POINTER(entry->object.number);
    if (g_hash_table_contains(document->definitions, key)) {
        if (!document->locations)
            document->locations = pdf_xref_read_locations(document);
        const PdfEntry *expected_location = g_hash_table_lookup(document->locations, key);
        if (expected_location && expected_location != location)
            return;
    }
    g_hash_table_insert(document->definitions, key, entry);
}

/* Indexes the objects in the decoded object stream `text`, whose first object is at `offset`. */
static void add_packed_entries(PdfDocument *document, const PdfEntry *container, Bytes text,
                               size_t offset)
{
    if (document->entries->len >= MAX_ENTRIES)
        return;
    Bytes header = pdf_document_resolve(document, bytes_get_prefix(text, offset));
    Bytes objects = bytes_skip(text, offset);
    Bytes number = pdf_consume_token(&header);
    size_t start = (guint32)pdf_parse_integer(pdf_consume_token(&header));
    while (number.size && document->entries->len < MAX_ENTRIES) {
        PdfObject object = {(guint)pdf_parse_integer(number), 0, bytes_skip(objects, start)};
        number = pdf_consume_token(&header);
        size_t end = (guint32)pdf_parse_integer(pdf_consume_token(&header));
        if (end > start)
            object.text = bytes_get_prefix(object.text, end - start);
        start = end;
        PdfEntry *entry = add_entry(document, &object, true);
        if (!entry)
            return;
        define_entry(document, entry, container);
    }
}

static void read_object_streams(PdfDocument *document)
{
    size_t capacity = LIMIT_OBJECT_STREAM_BYTES + OBJECT_STREAM_RATIO * document->file.size;
    for (guint i = 0; i < document->unpacked_count; i++) {
        PdfEntry *entry = document->entries->pdata[i];
        Bytes first = entry->stream ? pdf_document_get(document, entry->value, "First")
                                    : bytes_from_string("");
        if (!first.size)
            continue;
        g_autoptr(GString) buffer = g_string_new(nullptr);
        size_t max_size = capacity ? LIMIT_STREAM_BYTES : OVERFLOW_STREAM_BYTES;
        if (pdf_document_decode_stream(document, entry, max_size, buffer) == PDF_STREAM_TRUNCATED)
            document->has_inflation_limit = true;
        capacity -= MIN(capacity, buffer->len);
        Bytes trimmed = bytes_trim(bytes_from_gstring(buffer));
        size_t size = trimmed.size ? (size_t)(bytes_get_end(trimmed) - buffer->str) : 0;
        /* The text is retained, so charge for the page faults, which also bounds its total size. */
        if (!size || !work_reserve(document->work, RETAINED_BYTE_COST * size))
            continue;
        GBytes *text = g_bytes_new(buffer->str, size);
        g_ptr_array_add(document->object_streams, text);
        add_packed_entries(document, entry, (Bytes){g_bytes_get_data(text, nullptr), size},
                           (guint32)pdf_parse_integer(first));
    }
}

/* Returns the work units for locating the objects and trailer keys in `bytes`. */
static size_t get_search_cost(Bytes bytes)
{
    return bytes.size / 2 + 50 * bytes_count(bytes, "jE") + 10 * bytes_count(bytes, "/");
}

/* Beyond MAX_UNPACKED_ENTRIES, only streams are indexed, so that small objects are cheap to skip.
 */
static void add_entries(PdfDocument *document, Bytes rest)
{
    for (PdfObject object; pdf_consume_object(&rest, &object);) {
        if (document->unpacked_count < MAX_UNPACKED_ENTRIES ||
            memmem(object.text.data, object.text.size, "stream", strlen("stream"))) {
            if (!add_entry(document, &object, false))
                return;
            document->unpacked_count++;
        } else if (!work_reserve(document->work, SKIPPED_OBJECT_COST)) {
            return;
        } else if (bytes_count_until(object.text, "(<") < object.text.size) {
            g_array_append_val(document->unindexed_objects, object);
        }
    }
}

PdfDocument *pdf_document_new(Bytes file, WorkBudget *work)
{
    WorkSlices slices = work_reserve_slices(work, file, get_search_cost, file.size);
    PdfDocument *document = g_new(PdfDocument, 1);
    *document = (PdfDocument){
        .file = file,
        .work = work,
        .cipher = pdf_cipher_from_file(slices.head),
        .root = pdf_find_trailer_value(slices.is_truncated ? slices.tail : slices.head, "/Root",
                                       "123456789"),
        .entries = g_ptr_array_new_with_free_func(g_free),
        .unindexed_objects = g_array_new(false, false, sizeof(PdfObject)),
        .definitions = g_hash_table_new(nullptr, nullptr),
        .name_tables =
            g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_hash_table_unref),
        .object_streams = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
    };
    work_charge(work, document->cipher.method == PDF_UNENCRYPTED ? 0 : KEY_COST);
    if (document->cipher.method == PDF_LOCKED)
        return document;
    /* The other half of the budget remains for the links in the objects that were indexed. */
    WorkScope scope = work_begin_scope(work, work_get_remaining(work) / 2);
    add_entries(document, slices.head);
    add_entries(document, slices.tail);
    /* The cross-reference table refers to object streams by number, so define each number first. */
    for (guint i = 0; i < document->unpacked_count; i++) {
        PdfEntry *entry = document->entries->pdata[i];
        g_hash_table_insert(document->definitions, GUINT_TO_POINTER(entry->object.number), entry);
    }
    bool has_duplicates = g_hash_table_size(document->definitions) < document->unpacked_count;
    for (guint i = 0; has_duplicates && i < document->unpacked_count; i++)
        define_entry(document, document->entries->pdata[i], document->entries->pdata[i]);
    read_object_streams(document);
    work_end_scope(work, scope);
    return document;
}

void pdf_document_free(PdfDocument *document)
{
    g_ptr_array_unref(document->entries);
    g_array_unref(document->unindexed_objects);
    g_hash_table_unref(document->definitions);
    g_clear_pointer(&document->locations, g_hash_table_unref);
    g_hash_table_unref(document->name_tables);
    g_ptr_array_unref(document->object_streams);
    g_free(document);
}
