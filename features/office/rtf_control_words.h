/* The RTF control words that affect the text, the links or the embedded files. */
#pragma once

#include "features/util/bytes.h"

/* What the text of a group is. */
typedef enum {
    RTF_DESTINATION_TEXT,
    RTF_DESTINATION_SKIPPED, /* The group and all groups in it are ignored. */
    RTF_DESTINATION_WRAPPER, /* The text is ignored, but a nested destination is not. */
    RTF_DESTINATION_FONT_TABLE,
    RTF_DESTINATION_COLOUR_TABLE,
    RTF_DESTINATION_HTML_TAG,
    RTF_DESTINATION_TARGET, /* The URL of a shape's link or of a template. */
    RTF_DESTINATION_PICTURE,
    RTF_DESTINATION_OBJECT,
} RtfDestination;

typedef enum {
    RTF_SET_DESTINATION, /* `value` is an RtfDestination. */
    RTF_BEGIN_STORY,     /* Text outside the main flow starts. `value` is its TextDisplay. */
    RTF_BEGIN_FIELD,
    RTF_BEGIN_FIELD_RESULT,
    RTF_APPEND_CHARACTER, /* `value` is a code point. */
    RTF_APPEND_UNICODE,
    RTF_APPEND_BINARY,
    RTF_SET_FALLBACK_LENGTH,
    RTF_SET_DEFAULT_CODE_PAGE, /* `value` is the code page, or 0 if the parameter is. */
    RTF_SET_DEFAULT_FONT,
    RTF_SET_FONT,
    RTF_SET_FONT_CHARSET,
    RTF_SET_FONT_CODE_PAGE,
    RTF_SET_FONT_SIZE,
    RTF_SET_COLOUR_CHANNEL, /* `value` is the channel's bit offset. */
    RTF_SET_COLOUR,
    RTF_SET_BACKGROUND,
    RTF_SET_SHADING,
    RTF_SET_HIDDEN,
    RTF_SET_DELETED,
    RTF_SET_RTF_ONLY,
    RTF_RESET_CHARACTER,
    RTF_RESET_PARAGRAPH,
} RtfAction;

typedef struct {
    const char *name;
    RtfAction action;
    int value;
} RtfControlWord;

/* Returns the control word or control symbol `name`, or nullptr if it has no effect. */
const RtfControlWord *rtf_find_control_word(Bytes name);

/* Returns the code page of the parameter of \fcharset, or 0 for the document's code page. */
int rtf_get_charset_code_page(int charset);
