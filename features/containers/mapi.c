/* Stores the properties of MAPI objects, and converts their strings. */
#include "features/containers/mapi.h"

#include "features/containers/little_endian.h"
#include "features/message/budget.h"
#include "features/text/charset.h"

MapiObject *mapi_object_new(void)
{
    MapiObject *object = g_new0(MapiObject, 1);
    object->properties = g_array_new(false, false, sizeof(MapiProperty));
    object->attachments = g_ptr_array_new_with_free_func((GDestroyNotify)mapi_object_free);
    object->recipients = g_ptr_array_new_with_free_func((GDestroyNotify)mapi_object_free);
    return object;
}

void mapi_object_free(MapiObject *object)
{
    if (!object)
        return;
    g_array_unref(object->properties);
    g_ptr_array_unref(object->attachments);
    g_ptr_array_unref(object->recipients);
    mapi_object_free(object->embedded_message);
    g_free(object);
}

MapiObject *mapi_append_object(GPtrArray *objects, WorkBudget *work)
{
    if (!work_reserve(work, MAPI_OBJECT_COST))
        return nullptr;
    MapiObject *object = mapi_object_new();
    g_ptr_array_add(objects, object);
    return object;
}

bool mapi_is_used_property(MapiId id)
{
    /* The compiler reports an enumerator that has no case. */
    switch (id) {
    case MAPI_SUBJECT:
    case MAPI_SUBMIT_TIME:
    case MAPI_AUTHOR_NAME:
    case MAPI_AUTHOR_ADDRESS:
    case MAPI_TRANSPORT_HEADERS:
    case MAPI_RECIPIENT_TYPE:
    case MAPI_SENDER_NAME:
    case MAPI_SENDER_ADDRESS:
    case MAPI_PLAIN_BODY:
    case MAPI_RTF_BODY:
    case MAPI_HTML_BODY:
    case MAPI_MESSAGE_ID:
    case MAPI_DISPLAY_NAME:
    case MAPI_RECIPIENT_ADDRESS:
    case MAPI_ATTACHMENT_DATA:
    case MAPI_SHORT_FILE_NAME:
    case MAPI_LONG_FILE_NAME:
    case MAPI_MEDIA_TYPE:
    case MAPI_RECIPIENT_SMTP_ADDRESS:
    case MAPI_INTERNET_CODE_PAGE:
    case MAPI_LOCALE:
    case MAPI_MESSAGE_CODE_PAGE:
    case MAPI_SENDER_SMTP_ADDRESS:
    case MAPI_AUTHOR_SMTP_ADDRESS:
        return true;
    }
    return false;
}

bool mapi_is_content_property(MapiId id)
{
    return id == MAPI_PLAIN_BODY || id == MAPI_RTF_BODY || id == MAPI_HTML_BODY ||
           id == MAPI_ATTACHMENT_DATA;
}

static MapiProperty *find_property(const MapiObject *object, MapiId id)
{
    for (guint i = 0; i < object->properties->len; i++)
        if (g_array_index(object->properties, MapiProperty, i).id == id)
            return &g_array_index(object->properties, MapiProperty, i);
    return nullptr;
}

void mapi_set_property(MapiObject *object, MapiProperty property)
{
    if (property.value.size == 0 || !mapi_is_used_property(property.id))
        return;
    if (!mapi_is_content_property(property.id))
        property.value = bytes_get_prefix(property.value, 2 * LIMIT_HEADER_BYTES);
    MapiProperty *existing = find_property(object, property.id);
    if (existing)
        *existing = property;
    else
        g_array_append_val(object->properties, property);
}

MapiProperty mapi_get_property(const MapiObject *object, MapiId id)
{
    const MapiProperty *property = find_property(object, id);
    return property ? *property : (MapiProperty){id, MAPI_TYPE_BINARY, bytes_from_string("")};
}

guint64 mapi_get_integer(const MapiObject *object, MapiId id)
{
    MapiProperty property = mapi_get_property(object, id);
    return little_endian_consume_integer(&property.value, property.type == MAPI_TYPE_TIME ? 8 : 4);
}

char *mapi_get_charset(guint code_page)
{
    switch (code_page) {
    case 0:
    case 20127:
        return g_strdup("");
    case 1200:
        return g_strdup("utf-16le");
    case 28591:
        return g_strdup("iso-8859-1");
    case 50220:
    case 50221:
    case 50222:
        return g_strdup("iso-2022-jp");
    case 65001:
        return g_strdup("utf-8");
    default:
        /* ICU has an alias of this form for the other code pages. */
        return g_strdup_printf("windows-%u", code_page);
    }
}

char *mapi_convert_string(MapiProperty property, guint code_page)
{
    GString *text = g_string_new(nullptr);
    if (property.type == MAPI_TYPE_UNICODE) {
        /* charset_append() ignores a UTF-16 label unless the text has a NUL, so terminate it. */
        g_autoptr(GString) units =
            g_string_new_len(property.value.data, (gssize)(property.value.size / 2 * 2));
        g_string_append_len(units, "\0\0", 2);
        charset_append(text, bytes_from_gstring(units), bytes_from_string("utf-16le"));
    } else {
        /* Outlook declares UTF-8 for messages whose 8-bit strings are in windows-1252. */
        g_autofree char *charset = mapi_get_charset(code_page == 65001 ? 0 : code_page);
        charset_append(text, property.value, bytes_from_string(charset));
    }
    return g_string_free(text, false);
}

char *mapi_get_string(const MapiObject *object, MapiId id, guint code_page)
{
    return mapi_convert_string(mapi_get_property(object, id), code_page);
}
