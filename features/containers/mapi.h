/* The MAPI object model, which Outlook .msg files and TNEF streams both serialise (MS-OXPROPS). */
#pragma once

#include "features/util/work.h"

/* The identifiers of the properties that the MIME conversion uses. */
typedef enum : guint16 {
    MAPI_SUBJECT = 0x0037,
    MAPI_SUBMIT_TIME = 0x0039,
    MAPI_AUTHOR_NAME = 0x0042, /* The author is the "sent representing" address. */
    MAPI_AUTHOR_ADDRESS = 0x0065,
    MAPI_TRANSPORT_HEADERS = 0x007d,
    MAPI_RECIPIENT_TYPE = 0x0c15,
    MAPI_SENDER_NAME = 0x0c1a,
    MAPI_SENDER_ADDRESS = 0x0c1f,
    MAPI_PLAIN_BODY = 0x1000,
    MAPI_RTF_BODY = 0x1009,
    MAPI_HTML_BODY = 0x1013,
    MAPI_MESSAGE_ID = 0x1035,
    MAPI_DISPLAY_NAME = 0x3001,
    MAPI_RECIPIENT_ADDRESS = 0x3003,
    MAPI_ATTACHMENT_DATA = 0x3701,
    MAPI_SHORT_FILE_NAME = 0x3704,
    MAPI_LONG_FILE_NAME = 0x3707,
    MAPI_MEDIA_TYPE = 0x370e,
    MAPI_RECIPIENT_SMTP_ADDRESS = 0x39fe,
    MAPI_INTERNET_CODE_PAGE = 0x3fde,
    MAPI_LOCALE = 0x3ff1,
    MAPI_MESSAGE_CODE_PAGE = 0x3ffd,
    MAPI_SENDER_SMTP_ADDRESS = 0x5d01,
    MAPI_AUTHOR_SMTP_ADDRESS = 0x5d02,
} MapiId;

typedef enum : guint16 {
    MAPI_TYPE_INTEGER = 0x0003,
    MAPI_TYPE_OBJECT = 0x000d,
    MAPI_TYPE_STRING8 = 0x001e, /* A string in the message's code page. */
    MAPI_TYPE_UNICODE = 0x001f, /* A string in UTF-16LE. */
    MAPI_TYPE_TIME = 0x0040,
    MAPI_TYPE_BINARY = 0x0102,
} MapiType;

typedef struct {
    MapiId id;
    MapiType type;
    Bytes value;
} MapiProperty;

/* A message, an attachment or a recipient. */
typedef struct MapiObject {
    GArray *properties;     /* Array of MapiProperty, whose values the object does not own. */
    GPtrArray *attachments; /* Array of MapiObject. */
    GPtrArray *recipients;  /* Array of MapiObject. */
    struct MapiObject *embedded_message; /* The content of an attachment, or nullptr. */
} MapiObject;

/* Work units for creating and converting one object. This also bounds their memory. */
constexpr int MAPI_OBJECT_COST = 10000;

MapiObject *mapi_object_new(void);
void mapi_object_free(MapiObject *object);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MapiObject, mapi_object_free)

/* Appends a new object to `objects` and returns it, or nullptr if `work` is exhausted. */
MapiObject *mapi_append_object(GPtrArray *objects, WorkBudget *work);

/* Returns whether `id` is an enumerator of MapiId. */
bool mapi_is_used_property(MapiId id);

/* Returns whether `id` is a body or the data of an attachment. */
bool mapi_is_content_property(MapiId id);

/*
 * Stores `property` if it is used and not empty, replacing an earlier value. A value that is not
 * content is truncated to twice LIMIT_HEADER_BYTES, which is that limit in UTF-16.
 */
void mapi_set_property(MapiObject *object, MapiProperty property);

/* Returns the property `id`, with an empty value if `object` does not have it. */
MapiProperty mapi_get_property(const MapiObject *object, MapiId id);

/* Returns the value of the integer or time property `id`, or 0. */
guint64 mapi_get_integer(const MapiObject *object, MapiId id);

/* Returns the value of `property` as UTF-8. `code_page` applies to an 8-bit string. */
char *mapi_convert_string(MapiProperty property, guint code_page);

/* Returns the result of mapi_convert_string() for the property `id`, or "". */
char *mapi_get_string(const MapiObject *object, MapiId id, guint code_page);

/* Returns the charset label of a Windows `code_page`, or "" if the content must determine it. */
char *mapi_get_charset(guint code_page);
