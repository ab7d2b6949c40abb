/* Parses TNEF attributes and their MAPI property lists. Checksums are ignored. */
#include "features/containers/tnef.h"

#include "features/containers/little_endian.h"
#include "features/containers/mapi_mime.h"
#include "features/message/budget.h"

/* The signature and a legacy key. */
constexpr size_t HEADER_BYTES = 6;
constexpr size_t GUID_BYTES = 16;
constexpr guint FIRST_NAMED_PROPERTY = 0x8000;
constexpr guint MULTIPLE_VALUE_FLAG = 0x1000;

/* Work units for an attribute, a property or a value. */
constexpr int FIELD_COST = 40;

typedef enum : guint16 {
    ATTRIBUTE_SUBJECT = 0x8004,
    ATTRIBUTE_BODY = 0x800c,
    ATTRIBUTE_ATTACHMENT_DATA = 0x800f,
    ATTRIBUTE_ATTACHMENT_TITLE = 0x8010,
    ATTRIBUTE_ATTACHMENT_RENDERING = 0x9002, /* The first attribute of each attachment. */
    ATTRIBUTE_MESSAGE_PROPERTIES = 0x9003,
    ATTRIBUTE_ATTACHMENT_PROPERTIES = 0x9005,
    ATTRIBUTE_CODE_PAGE = 0x9007,
} AttributeId;

/* Consumes a 32-bit size, that many bytes, and their padding to a multiple of 4 bytes. */
static Bytes consume_sized_value(Bytes *rest)
{
    size_t size = little_endian_consume_integer(rest, 4);
    Bytes value = little_endian_consume_bytes(rest, size);
    *rest = bytes_skip(*rest, -size % 4);
    return value;
}

/* Returns the padded size of a value of `type`, or 0 if the size precedes the value. */
static size_t get_value_size(guint type)
{
    switch (type) {
    case MAPI_TYPE_OBJECT:
    case MAPI_TYPE_STRING8:
    case MAPI_TYPE_UNICODE:
    case MAPI_TYPE_BINARY:
        return 0;
    case 0x0005: /* Double. */
    case 0x0006: /* Currency. */
    case 0x0007: /* Application time. */
    case 0x0014: /* 64-bit integer. */
    case MAPI_TYPE_TIME:
        return 8;
    case 0x0048:
        return GUID_BYTES;
    default:
        return 4;
    }
}

static void skip_property_name(Bytes *rest)
{
    *rest = bytes_skip(*rest, GUID_BYTES);
    bool is_string = little_endian_consume_integer(rest, 4) != 0;
    if (is_string)
        consume_sized_value(rest);
    else
        *rest = bytes_skip(*rest, 4);
}

static void read_property(MapiObject *object, Bytes *rest, WorkBudget *work)
{
    MapiType type = (MapiType)little_endian_consume_integer(rest, 2);
    MapiId id = (MapiId)little_endian_consume_integer(rest, 2);
    if (id >= FIRST_NAMED_PROPERTY)
        skip_property_name(rest);
    size_t size = get_value_size(type & ~MULTIPLE_VALUE_FLAG);
    size_t count =
        size == 0 || type & MULTIPLE_VALUE_FLAG ? little_endian_consume_integer(rest, 4) : 1;
    for (; count && rest->size && work_reserve(work, FIELD_COST); count--) {
        Bytes value = size ? little_endian_consume_bytes(rest, size) : consume_sized_value(rest);
        /* An object starts with the identifier of its interface. */
        value = bytes_skip(value, type == MAPI_TYPE_OBJECT ? GUID_BYTES : 0);
        mapi_set_property(object, (MapiProperty){id, type, value});
    }
}

static void read_properties(MapiObject *object, Bytes rest, WorkBudget *work)
{
    for (size_t count = little_endian_consume_integer(&rest, 4);
         count && rest.size && work_reserve(work, FIELD_COST); count--)
        read_property(object, &rest, work);
}

/* Stores the value of an attribute, unless a MAPI property has already supplied it. */
static void set_legacy_property(MapiObject *object, MapiProperty property)
{
    if (mapi_get_property(object, property.id).value.size == 0)
        mapi_set_property(object, property);
}

static void read_attachment_attribute(GPtrArray *attachments, AttributeId id, Bytes value,
                                      WorkBudget *work)
{
    MapiObject *attachment = attachments->len ? attachments->pdata[attachments->len - 1] : nullptr;
    /* If the rendering attribute is missing, further data also starts an attachment. */
    if (!attachment || id == ATTRIBUTE_ATTACHMENT_RENDERING ||
        (id == ATTRIBUTE_ATTACHMENT_DATA &&
         mapi_get_property(attachment, MAPI_ATTACHMENT_DATA).value.size))
        attachment = mapi_append_object(attachments, work);
    if (!attachment)
        return;
    if (id == ATTRIBUTE_ATTACHMENT_DATA)
        mapi_set_property(attachment,
                          (MapiProperty){MAPI_ATTACHMENT_DATA, MAPI_TYPE_BINARY, value});
    if (id == ATTRIBUTE_ATTACHMENT_TITLE)
        set_legacy_property(attachment,
                            (MapiProperty){MAPI_SHORT_FILE_NAME, MAPI_TYPE_STRING8, value});
    if (id == ATTRIBUTE_ATTACHMENT_PROPERTIES)
        read_properties(attachment, value, work);
}

static void read_attribute(MapiObject *message, AttributeId id, Bytes value, WorkBudget *work)
{
    switch (id) {
    case ATTRIBUTE_SUBJECT:
        set_legacy_property(message, (MapiProperty){MAPI_SUBJECT, MAPI_TYPE_STRING8, value});
        break;
    case ATTRIBUTE_BODY:
        set_legacy_property(message, (MapiProperty){MAPI_PLAIN_BODY, MAPI_TYPE_STRING8, value});
        break;
    case ATTRIBUTE_CODE_PAGE:
        mapi_set_property(message,
                          (MapiProperty){MAPI_MESSAGE_CODE_PAGE, MAPI_TYPE_INTEGER, value});
        break;
    case ATTRIBUTE_MESSAGE_PROPERTIES:
        read_properties(message, value, work);
        break;
    case ATTRIBUTE_ATTACHMENT_DATA:
    case ATTRIBUTE_ATTACHMENT_TITLE:
    case ATTRIBUTE_ATTACHMENT_RENDERING:
    case ATTRIBUTE_ATTACHMENT_PROPERTIES:
        read_attachment_attribute(message->attachments, id, value, work);
        break;
    }
}

/* Returns the message in `stream`, whose values point into `stream`, or nullptr if it is not TNEF.
 */
static MapiObject *read_message(Bytes stream, guint depth, WorkBudget *work)
{
    if (stream.size < HEADER_BYTES ||
        memcmp(stream.data, TNEF_SIGNATURE, strlen(TNEF_SIGNATURE)) != 0)
        return nullptr;
    MapiObject *message = mapi_object_new();
    for (Bytes rest = bytes_skip(stream, HEADER_BYTES);
         rest.size && work_reserve(work, FIELD_COST);) {
        /* The fields are the level, identifier, type, size, value and checksum. */
        rest = bytes_skip(rest, 1);
        AttributeId id = (AttributeId)little_endian_consume_integer(&rest, 2);
        rest = bytes_skip(rest, 2);
        size_t size = little_endian_consume_integer(&rest, 4);
        read_attribute(message, id, little_endian_consume_bytes(&rest, size), work);
        rest = bytes_skip(rest, 2);
    }
    for (guint i = 0; depth < LIMIT_NESTING && i < message->attachments->len; i++) {
        MapiObject *attachment = message->attachments->pdata[i];
        MapiProperty data = mapi_get_property(attachment, MAPI_ATTACHMENT_DATA);
        if (data.type == MAPI_TYPE_OBJECT)
            attachment->embedded_message = read_message(data.value, depth + 1, work);
    }
    return message;
}

GString *tnef_convert(Bytes stream, size_t max_size, WorkBudget *work)
{
    WorkScope outer = work_begin_scope(work, work_get_remaining(work) / 2);
    g_autoptr(MapiObject) message = read_message(stream, 0, work);
    work_end_scope(work, outer);
    return message ? mapi_mime_write(message, max_size, work) : nullptr;
}
