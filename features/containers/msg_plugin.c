/* Maps the storages and streams of an Outlook .msg file to MAPI objects and properties. */
#include "features/containers/msg_plugin.h"

#include "features/containers/little_endian.h"
#include "features/containers/mapi_mime.h"
#include "features/containers/ole_file.h"
#include "features/message/budget.h"

#include <gsf/gsf-msole-utils.h>

/* The prefix is followed by the identifier and the type of the property, in hexadecimal. */
#define VALUE_PREFIX "__substg1.0_"

/* Size of the header of the property stream, by the kind of storage. */
constexpr size_t ROOT_HEADER_BYTES = 32;
constexpr size_t EMBEDDED_HEADER_BYTES = 24;
constexpr size_t CHILD_HEADER_BYTES = 8;

/* Costs in work units. */
constexpr size_t STREAM_BYTE_COST = 1;
constexpr size_t PROPERTY_COST = 40;
constexpr size_t LIST_STEP_COST = 8; /* libgsf finds a child by its index in a linked list. */

typedef struct {
    WorkBudget *work;
    GPtrArray *buffers; /* The stream contents that the properties point into. */
    size_t max_stream_size;
    /* Streams may share sectors, so the file size alone does not limit their total size. */
    size_t remaining_bytes;
} MsgReader;

static void read_storage(MsgReader *reader, GsfInfile *storage, MapiObject *object,
                         size_t header_size, guint depth);

static Bytes read_stream(MsgReader *reader, GsfInput *stream)
{
    size_t size = MIN((size_t)gsf_input_size(stream), reader->remaining_bytes);
    size = MIN(size, reader->max_stream_size);
    if (size == 0 || gsf_infile_num_children(GSF_INFILE(stream)) >= 0 ||
        !work_reserve(reader->work, STREAM_BYTE_COST * size))
        return bytes_from_string("");
    reader->remaining_bytes -= size;
    /* A read that fails at a missing sector leaves the preceding sectors in `buffer`. */
    guint8 *buffer = g_malloc0(size);
    g_ptr_array_add(reader->buffers, buffer);
    gsf_input_read(stream, size, buffer);
    return (Bytes){(const char *)buffer, size};
}

/* Each entry has a type, an identifier, 4 bytes of flags and 8 bytes for a fixed-size value. */
static void read_fixed_properties(MapiObject *object, Bytes rest, WorkBudget *work)
{
    while (rest.size && work_reserve(work, PROPERTY_COST)) {
        MapiType type = (MapiType)little_endian_consume_integer(&rest, 2);
        MapiId id = (MapiId)little_endian_consume_integer(&rest, 2);
        Bytes value = bytes_skip(little_endian_consume_bytes(&rest, 12), 4);
        if (type == MAPI_TYPE_INTEGER || type == MAPI_TYPE_TIME)
            mapi_set_property(object, (MapiProperty){id, type, value});
    }
}

/* Outlook often omits the code page of 8-bit strings, which then follows from the locale. */
static void derive_code_page(MsgReader *reader, MapiObject *message)
{
    guint locale = (guint)mapi_get_integer(message, MAPI_LOCALE);
    if (!locale || mapi_get_integer(message, MAPI_MESSAGE_CODE_PAGE))
        return;
    guint32 code_page = GUINT32_TO_LE((guint32)gsf_msole_lid_to_codepage(locale));
    char *value = g_memdup2(&code_page, sizeof code_page);
    g_ptr_array_add(reader->buffers, value);
    mapi_set_property(
        message,
        (MapiProperty){MAPI_MESSAGE_CODE_PAGE, MAPI_TYPE_INTEGER, {value, sizeof code_page}});
}

static void read_value(MsgReader *reader, GsfInput *child, MapiObject *object, guint32 tag,
                       guint depth)
{
    MapiId id = (MapiId)(tag >> 16);
    MapiType type = (MapiType)tag;
    if (type != MAPI_TYPE_OBJECT) {
        mapi_set_property(object, (MapiProperty){id, type, read_stream(reader, child)});
    } else if (id == MAPI_ATTACHMENT_DATA && !object->embedded_message) {
        object->embedded_message = mapi_object_new();
        read_storage(reader, GSF_INFILE(child), object->embedded_message, EMBEDDED_HEADER_BYTES,
                     depth + 1);
    }
}

static void read_child(MsgReader *reader, GsfInfile *storage, int index, MapiObject *object,
                       size_t header_size, guint depth)
{
    const char *name = gsf_infile_name_by_index(storage, index);
    Bytes name_bytes = bytes_from_string(name ? name : "");
    guint32 tag = bytes_has_prefix(name_bytes, VALUE_PREFIX)
                      ? (guint32)g_ascii_strtoull(name + strlen(VALUE_PREFIX), nullptr, 16)
                      : 0;
    bool is_value = mapi_is_used_property((MapiId)(tag >> 16));
    bool is_property_stream = bytes_equal(name_bytes, "__properties_version1.0");
    GPtrArray *siblings = bytes_has_prefix(name_bytes, "__attach_version1.0_") ? object->attachments
                          : bytes_has_prefix(name_bytes, "__recip_version1.0_") ? object->recipients
                                                                                : nullptr;
    if (!is_value && !is_property_stream && !siblings)
        return;
    g_autoptr(GObject) child = (GObject *)ole_file_open_child(storage, index, reader->work);
    if (!child)
        return;
    if (is_value) {
        read_value(reader, GSF_INPUT(child), object, tag, depth);
    } else if (is_property_stream) {
        Bytes entries = bytes_skip(read_stream(reader, GSF_INPUT(child)), header_size);
        read_fixed_properties(object, entries, reader->work);
    } else {
        MapiObject *sibling = mapi_append_object(siblings, reader->work);
        if (sibling)
            read_storage(reader, GSF_INFILE(child), sibling, CHILD_HEADER_BYTES, depth + 1);
    }
}

/* Each level of embedded messages has two storages: the attachment and its data. */
static void read_storage(MsgReader *reader, GsfInfile *storage, MapiObject *object,
                         size_t header_size, guint depth)
{
    int count = depth <= 2 * LIMIT_NESTING ? gsf_infile_num_children(storage) : 0;
    for (int i = 0; i < count && work_reserve(reader->work, LIST_STEP_COST * (size_t)i); i++)
        read_child(reader, storage, i, object, header_size, depth);
    derive_code_page(reader, object);
}

static GString *convert_file(Bytes file, size_t max_size, WorkBudget *work)
{
    WorkScope outer = work_begin_scope(work, work_get_remaining(work) / 2);
    g_autoptr(GObject) root = (GObject *)ole_file_open(file, work);
    work_end_scope(work, outer);
    if (!root)
        return nullptr;
    g_autoptr(GPtrArray) buffers = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(MapiObject) message = mapi_object_new();
    outer = work_begin_scope(work, work_get_remaining(work) / 2);
    read_storage(&(MsgReader){work, buffers, max_size, MIN(file.size, 2 * max_size)},
                 GSF_INFILE(root), message, ROOT_HEADER_BYTES, 0);
    work_end_scope(work, outer);
    return message->properties->len || message->attachments->len
               ? mapi_mime_write(message, max_size, work)
               : nullptr;
}

const MsgPlugin msg_plugin = {.convert_file = convert_file};
