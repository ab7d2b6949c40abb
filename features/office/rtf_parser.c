/* Tokenises RTF, and applies its control words to a stack of groups. */
#include "features/office/rtf_parser.h"

#include "features/html/colour.h"
#include "features/office/embedded_object.h"
#include "features/office/rtf_control_words.h"
#include "features/text/charset.h"

#include <unicode/utf16.h>

/* Deeper groups share the state of the group at this depth. */
constexpr guint MAX_GROUP_DEPTH = 100000;
constexpr size_t MAX_TOKEN_BYTES = 65536;
/* MS-OXRTFEX requires \fromhtml1 within the first 10 tokens. */
constexpr size_t HTML_HEADER_BYTES = 128;

/* Costs in work units. */
constexpr int TOKEN_COST = 35;
constexpr int INPUT_BYTE_COST = 3;
constexpr int CONVERTER_COST = 1500;
constexpr int CONVERTED_BYTE_COST = 10;

typedef struct {
    RtfDestination destination;
    TextStyle style;
    guint32 shading; /* The paragraph's background, or 0. */
    int font;
    int fallback_length; /* Number of characters that follow \u for readers without Unicode. */
    bool is_deleted;
    bool is_rtf_only; /* The text is not part of the encapsulated HTML. */
    /* These three apply to the group itself, and are not inherited. */
    bool is_field;
    bool is_story;
    bool owns_data; /* The group's end completes RtfParser.data. */
} Group;

typedef struct {
    OfficeContent *content;
    GString *html; /* If set, receives the text and the HTML tags instead of `content`. */
    Bytes rest;
    Group group;
    GArray *outer_groups;
    size_t excess_depth;
    bool is_optional;  /* The last token was \*, so an unknown destination is skipped. */
    int skipped_count; /* Fallback characters that remain to be skipped. */
    gunichar high_surrogate;
    GString *pending; /* Text in the current font's code page that is not yet converted. */
    GString *converted;
    GString *data;       /* The content of the current picture, object or target. */
    GString *hex_digits; /* Text of a picture or an object that is not yet decoded into `data`. */
    int default_code_page;
    int default_font;
    GHashTable *font_code_pages;
    GArray *colours;
    guint32 next_colour;
} RtfParser;

static TextStyle get_style(const RtfParser *parser)
{
    TextStyle style = parser->group.style;
    style.background = style.background ? style.background : parser->group.shading;
    if (parser->group.is_deleted)
        text_style_conceal(&style, TEXT_DISPLAY_HIDDEN);
    return style;
}

static void append_utf8(RtfParser *parser, Bytes text)
{
    RtfDestination destination = parser->group.destination;
    if (parser->html) {
        if (destination == RTF_DESTINATION_HTML_TAG ||
            (destination == RTF_DESTINATION_TEXT && !parser->group.is_rtf_only))
            bytes_append(parser->html, text);
    } else if (destination == RTF_DESTINATION_TARGET) {
        bytes_append(parser->data, text);
    } else if (destination == RTF_DESTINATION_TEXT) {
        TextStyle style = get_style(parser);
        office_content_append_text(parser->content, text, &style);
    }
}

/* Converts and appends the pending text. A multibyte character may span several tokens. */
static void flush_text(RtfParser *parser)
{
    Bytes text = bytes_from_gstring(parser->pending);
    if (!text.size)
        return;
    if (bytes_count_leading_ascii(text) < text.size) {
        int code_page = GPOINTER_TO_INT(
            g_hash_table_lookup(parser->font_code_pages, GINT_TO_POINTER(parser->group.font)));
        char label[32];
        g_snprintf(label, sizeof label, "windows-%d",
                   code_page ? code_page : parser->default_code_page);
        work_charge(parser->content->work, CONVERTER_COST + CONVERTED_BYTE_COST * text.size);
        charset_append(g_string_truncate(parser->converted, 0), text, bytes_from_string(label));
        text = bytes_from_gstring(parser->converted);
    }
    append_utf8(parser, text);
    g_string_truncate(parser->pending, 0);
}

static void append_character(RtfParser *parser, gunichar character)
{
    if (U16_IS_TRAIL(character) && parser->high_surrogate)
        character = (gunichar)U16_GET_SUPPLEMENTARY(parser->high_surrogate, character);
    parser->high_surrogate = U16_IS_LEAD(character) ? character : 0;
    char utf8[6];
    if (character && g_unichar_validate(character))
        append_utf8(parser, (Bytes){utf8, (size_t)g_unichar_to_utf8(character, utf8)});
}

static bool has_binary_destination(const RtfParser *parser)
{
    return parser->group.destination == RTF_DESTINATION_PICTURE ||
           parser->group.destination == RTF_DESTINATION_OBJECT;
}

static void flush_hex_digits(RtfParser *parser)
{
    work_charge(parser->content->work, INPUT_BYTE_COST * parser->hex_digits->len);
    bytes_decode_hex(parser->data, bytes_from_gstring(parser->hex_digits));
    g_string_truncate(parser->hex_digits, 0);
}

/* Handles literal `text`, which contains no NUL. */
static void append_text(RtfParser *parser, Bytes text)
{
    size_t skipped_size = MIN(text.size, (size_t)parser->skipped_count);
    parser->skipped_count -= (int)skipped_size;
    text = bytes_skip(text, skipped_size);
    switch (parser->group.destination) {
    case RTF_DESTINATION_COLOUR_TABLE:
        for (size_t count = bytes_count(text, ";"); count > 0; count--) {
            work_charge(parser->content->work, TOKEN_COST);
            g_array_append_val(parser->colours, parser->next_colour);
            parser->next_colour = 0;
        }
        break;
    case RTF_DESTINATION_PICTURE:
    case RTF_DESTINATION_OBJECT:
        bytes_append(parser->hex_digits, text);
        break;
    case RTF_DESTINATION_TEXT:
    case RTF_DESTINATION_HTML_TAG:
    case RTF_DESTINATION_TARGET:
        bytes_append(parser->pending, text);
        break;
    default:
        break;
    }
}

/* Adds `data` to the document as the link or the file that `destination` calls for. */
static void complete_data(RtfParser *parser, RtfDestination destination)
{
    OfficeContent *content = parser->content;
    flush_hex_digits(parser);
    Bytes data = bytes_from_gstring(parser->data);
    if (destination == RTF_DESTINATION_TARGET) {
        office_content_add_link(content, parser->data->str, content->text->len, content->text->len);
    } else if (destination == RTF_DESTINATION_OBJECT) {
        embedded_object_add_ole1(content, data);
    } else {
        embedded_object_add_picture(content, data);
    }
    g_string_truncate(parser->data, 0);
}

static void set_destination(RtfParser *parser, RtfDestination destination)
{
    Group *group = &parser->group;
    if (group->owns_data)
        complete_data(parser, group->destination);
    group->destination = destination;
    group->owns_data = destination == RTF_DESTINATION_TARGET || has_binary_destination(parser);
    parser->content->image_count += destination == RTF_DESTINATION_PICTURE;
}

static void begin_group(RtfParser *parser)
{
    if (parser->outer_groups->len == MAX_GROUP_DEPTH) {
        parser->excess_depth++;
        return;
    }
    g_array_append_val(parser->outer_groups, parser->group);
    parser->group.is_field = parser->group.is_story = parser->group.owns_data = false;
}

static void end_group(RtfParser *parser)
{
    GArray *outer_groups = parser->outer_groups;
    if (parser->excess_depth) {
        parser->excess_depth--;
        return;
    }
    if (parser->group.owns_data)
        complete_data(parser, parser->group.destination);
    if (parser->group.is_field)
        office_content_end_field(parser->content, &parser->group.style);
    if (parser->group.is_story)
        office_content_append_separator(parser->content, '\n');
    if (outer_groups->len) {
        parser->group = g_array_index(outer_groups, Group, outer_groups->len - 1);
        g_array_set_size(outer_groups, outer_groups->len - 1);
    } else {
        parser->group = (Group){.fallback_length = 1};
    }
    /* Word ignores whatever follows the outermost group, but other readers display it. */
    if (!outer_groups->len)
        text_style_conceal(&parser->group.style, TEXT_DISPLAY_UNCERTAIN);
}

/* Returns entry `index` of the colour table, or 0 for the automatic colour. */
static guint32 get_colour(const RtfParser *parser, int index)
{
    return (guint)index < parser->colours->len ? g_array_index(parser->colours, guint32, index) : 0;
}

static void set_font_code_page(RtfParser *parser, int code_page)
{
    work_charge(parser->content->work, 4 * TOKEN_COST);
    if (parser->group.destination == RTF_DESTINATION_FONT_TABLE)
        g_hash_table_insert(parser->font_code_pages, GINT_TO_POINTER(parser->group.font),
                            GINT_TO_POINTER(code_page));
}

static void apply_formatting(RtfParser *parser, const RtfControlWord *word, int parameter)
{
    Group *group = &parser->group;
    switch (word->action) {
    case RTF_SET_FALLBACK_LENGTH:
        group->fallback_length = MAX(parameter, 0);
        break;
    case RTF_SET_DEFAULT_CODE_PAGE:
        parser->default_code_page = word->value ? word->value : parameter;
        break;
    case RTF_SET_DEFAULT_FONT:
        group->font = parser->default_font = parameter;
        break;
    case RTF_SET_FONT:
        group->font = parameter;
        break;
    case RTF_SET_FONT_CHARSET:
        set_font_code_page(parser, rtf_get_charset_code_page(parameter));
        break;
    case RTF_SET_FONT_CODE_PAGE:
        set_font_code_page(parser, parameter);
        break;
    case RTF_SET_FONT_SIZE:
        group->style.font_size = (float)parameter / 2;
        break;
    case RTF_SET_COLOUR_CHANNEL:
        parser->next_colour |= COLOUR_BLACK | ((guint32)parameter & 0xff) << word->value;
        break;
    case RTF_SET_COLOUR:
        group->style.colour = get_colour(parser, parameter);
        break;
    case RTF_SET_BACKGROUND:
        group->style.background = get_colour(parser, parameter);
        break;
    case RTF_SET_SHADING:
        group->shading = get_colour(parser, parameter);
        break;
    case RTF_SET_HIDDEN:
        group->style.display = parameter ? TEXT_DISPLAY_HIDDEN : TEXT_DISPLAY_VISIBLE;
        break;
    case RTF_SET_DELETED:
        group->is_deleted = parameter != 0;
        break;
    case RTF_SET_RTF_ONLY:
        group->is_rtf_only = parameter != 0;
        break;
    case RTF_RESET_CHARACTER:
        group->style = (TextStyle){.container_display = group->style.container_display};
        group->font = parser->default_font;
        group->is_deleted = false;
        break;
    case RTF_RESET_PARAGRAPH:
        group->shading = 0;
        break;
    default:
        break;
    }
}

static void apply_control_word(RtfParser *parser, const RtfControlWord *word, int parameter)
{
    Group *group = &parser->group;
    flush_text(parser);
    switch (word->action) {
    case RTF_SET_DESTINATION:
        set_destination(parser, (RtfDestination)word->value);
        break;
    case RTF_BEGIN_STORY:
        set_destination(parser, RTF_DESTINATION_TEXT);
        group->is_story = true;
        text_style_conceal(&group->style, (TextDisplay)word->value);
        office_content_append_separator(parser->content, '\n');
        break;
    case RTF_BEGIN_FIELD:
        if (!group->is_field)
            office_content_begin_field(parser->content);
        group->is_field = true;
        break;
    case RTF_BEGIN_FIELD_RESULT:
        office_content_begin_field_result(parser->content, &group->style);
        break;
    case RTF_APPEND_CHARACTER:
        append_character(parser, (gunichar)word->value);
        break;
    case RTF_APPEND_UNICODE:
        append_character(parser, (guint16)parameter);
        parser->skipped_count = group->fallback_length;
        break;
    default:
        apply_formatting(parser, word, parameter);
        break;
    }
}

/* Consumes a control word's parameter and delimiter. A missing parameter is 1, which means "on". */
static int consume_parameter(Bytes *rest)
{
    size_t start = bytes_has_prefix(*rest, "-");
    size_t end = start;
    gint64 value = 0;
    for (; end < rest->size && g_ascii_isdigit(rest->data[end]); end++)
        value = MIN(10 * value + (rest->data[end] - '0'), G_MAXINT);
    bool has_digits = end > start;
    *rest = bytes_skip(*rest, has_digits ? end : 0);
    *rest = bytes_skip(*rest, bytes_has_prefix(*rest, " "));
    return has_digits ? (int)(start ? -value : value) : 1;
}

/* Consumes the `size` raw bytes of \bin, in which braces and backslashes have no meaning. */
static void consume_binary_data(RtfParser *parser, int size)
{
    Bytes data = bytes_get_prefix(parser->rest, (size_t)MAX(size, 0));
    parser->rest = bytes_skip(parser->rest, data.size);
    if (has_binary_destination(parser)) {
        flush_hex_digits(parser);
        bytes_append(parser->data, data);
    }
}

/* Consumes \'hh, \\, \{ or \} after the backslash. Returns false for any other control. */
static bool consume_escaped_byte(RtfParser *parser)
{
    Bytes rest = parser->rest;
    char byte = *rest.data;
    if (byte != '\'' && byte != '\\' && byte != '{' && byte != '}')
        return false;
    parser->rest = bytes_skip(rest, 1);
    if (byte == '\'') {
        if (rest.size < 3 || !g_ascii_isxdigit(rest.data[1]) || !g_ascii_isxdigit(rest.data[2]))
            return true;
        byte = (char)(g_ascii_xdigit_value(rest.data[1]) << 4 | g_ascii_xdigit_value(rest.data[2]));
        parser->rest = bytes_skip(rest, 3);
    }
    byte = byte ? byte : ' ';
    append_text(parser, (Bytes){&byte, 1});
    return true;
}

/* Consumes the control word or control symbol that follows a backslash. */
static void consume_control(RtfParser *parser)
{
    bool is_optional = parser->is_optional;
    parser->is_optional = bytes_has_prefix(parser->rest, "*");
    if (!parser->rest.size || consume_escaped_byte(parser))
        return;
    size_t length = 0;
    while (length < parser->rest.size && g_ascii_isalpha(parser->rest.data[length]))
        length++;
    Bytes name = bytes_get_prefix(parser->rest, MAX(length, 1));
    parser->rest = bytes_skip(parser->rest, name.size);
    int parameter = length ? consume_parameter(&parser->rest) : 1;
    const RtfControlWord *word = rtf_find_control_word(name);
    if (word && word->action == RTF_APPEND_BINARY) {
        consume_binary_data(parser, parameter);
    } else if (parser->skipped_count) {
        parser->skipped_count--;
    } else if (word && parser->group.destination != RTF_DESTINATION_SKIPPED) {
        apply_control_word(parser, word, parameter);
    } else if (is_optional) {
        flush_text(parser);
        set_destination(parser, RTF_DESTINATION_SKIPPED);
    }
}

static void consume_token(RtfParser *parser)
{
    Bytes rest = parser->rest;
    char first = *rest.data;
    parser->rest = bytes_skip(rest, 1);
    if (first == '\\') {
        consume_control(parser);
    } else if (first == '{' || first == '}') {
        flush_text(parser);
        parser->skipped_count = 0;
        parser->is_optional = false;
        (first == '{' ? begin_group : end_group)(parser);
    } else if (first != '\r' && first != '\n' && first != '\0') {
        Bytes text = bytes_get_prefix(rest, MAX_TOKEN_BYTES);
        text.size = strnlen(text.data, bytes_count_until(text, "\\{}\r\n"));
        parser->rest = bytes_skip(rest, text.size);
        append_text(parser, text);
    }
}

static void parse_tokens(OfficeContent *content, Bytes rtf, GString *html)
{
    g_autoptr(GArray) outer_groups = g_array_new(false, false, sizeof(Group));
    g_autoptr(GArray) colours = g_array_new(false, false, sizeof(guint32));
    g_autoptr(GHashTable) font_code_pages = g_hash_table_new(nullptr, nullptr);
    g_autoptr(GString) pending = g_string_new(nullptr);
    g_autoptr(GString) converted = g_string_new(nullptr);
    g_autoptr(GString) data = g_string_new(nullptr);
    g_autoptr(GString) hex_digits = g_string_new(nullptr);
    RtfParser parser = {
        .content = content,
        .html = html,
        .rest = rtf,
        .group = {.fallback_length = 1},
        .outer_groups = outer_groups,
        .pending = pending,
        .converted = converted,
        .data = data,
        .hex_digits = hex_digits,
        .default_code_page = 1252,
        .font_code_pages = font_code_pages,
        .colours = colours,
    };
    while (parser.rest.size && work_reserve(content->work, TOKEN_COST)) {
        size_t initial_size = parser.rest.size;
        consume_token(&parser);
        work_charge(content->work, INPUT_BYTE_COST * (initial_size - parser.rest.size));
    }
    flush_text(&parser);
    parser.excess_depth = 0;
    while (outer_groups->len)
        end_group(&parser);
}

void rtf_parse(OfficeContent *content, Bytes rtf)
{
    parse_tokens(content, rtf, nullptr);
    office_content_end_all_fields(content);
}

GString *rtf_extract_html(Bytes rtf, WorkBudget *work)
{
    if (!bytes_find(bytes_get_prefix(rtf, HTML_HEADER_BYTES), "\\fromhtml1"))
        return nullptr;
    g_autoptr(OfficeContent) content = office_content_new(work);
    GString *html = g_string_new(nullptr);
    parse_tokens(content, rtf, html);
    return html;
}
