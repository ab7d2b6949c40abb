/* Implements the character reference states of the WHATWG tokenizer. */
#include "features/html/html_entities.h"

#include "features/text/charset.h"

#include <stdlib.h>

constexpr int MAX_NAME_LENGTH = 32;
/* Maximum length of the legacy entity names that may omit the semicolon. */
constexpr int MAX_UNTERMINATED_NAME_LENGTH = 6;
constexpr int REPLACEMENT_CHARACTER = 0xfffd;
constexpr int C1_CONTROL_COUNT = 32;

typedef struct {
    const char *name;
    gunichar characters[2];
} Entity;

static const Entity entities[] = {
#include "features/html/html_entities.inc"
};

static int compare_name(const void *key, const void *row)
{
    const Bytes *name = key;
    const char *other = ((const Entity *)row)->name;
    int order = strncmp(name->data, other, name->size);
    return order ? order : -(other[name->size] != '\0');
}

static const Entity *find_entity(Bytes name)
{
    return bsearch(&name, entities, G_N_ELEMENTS(entities), sizeof *entities, compare_name);
}

/* Decodes a named reference from `text`, which follows "&". Returns the bytes consumed, or 0. */
static size_t append_named_reference(GString *out, Bytes text, bool in_attribute)
{
    /* These few references are nearly all that mail has, so they bypass the binary search. */
    static const char common[][2][8] = {{"nbsp;", "\u00a0"}, {"amp;", "&"}, {"quot;", "\""},
                                        {"zwnj;", "\u200c"}, {"gt;", ">"},  {"lt;", "<"}};
#pragma GCC unroll 6
    for (size_t i = 0; i < G_N_ELEMENTS(common); i++) {
        size_t name_length = strlen(common[i][0]);
        if (text.size >= name_length && memcmp(text.data, common[i][0], name_length) == 0) {
            bytes_append(out, bytes_from_string(common[i][1]));
            return name_length;
        }
    }
    size_t length = 0;
    while (length < MIN(text.size, MAX_NAME_LENGTH) && g_ascii_isalnum(text.data[length]))
        length++;
    const Entity *entity = nullptr;
    if (length < text.size && text.data[length] == ';')
        entity = find_entity(bytes_get_prefix(text, length + 1));
    for (length = MIN(length, MAX_UNTERMINATED_NAME_LENGTH); !entity && length >= 2; length--) {
        /* In an attribute, "&copy=1" is a URL query parameter and is not decoded. */
        if (in_attribute && length < text.size &&
            (text.data[length] == '=' || g_ascii_isalnum(text.data[length])))
            return 0;
        entity = find_entity(bytes_get_prefix(text, length));
    }
    if (!entity)
        return 0;
    g_string_append_unichar(out, entity->characters[0]);
    if (entity->characters[1])
        g_string_append_unichar(out, entity->characters[1]);
    return strlen(entity->name);
}

/*
 * Maps `code` in 0x80..0x9f through windows-1252. The table is cached, because opening a converter
 * for each reference is too slow.
 */
static gunichar convert_c1_control(gunichar code)
{
    static gunichar *characters;
    if (g_once_init_enter(&characters)) {
        char codes[C1_CONTROL_COUNT];
        for (size_t i = 0; i < sizeof codes; i++)
            codes[i] = (char)(0x80 + i);
        g_autoptr(GString) text = g_string_new(nullptr);
        charset_append(text, (Bytes){codes, sizeof codes}, bytes_from_string("windows-1252"));
        g_once_init_leave(&characters, g_utf8_to_ucs4_fast(text->str, -1, nullptr));
    }
    return characters[code - 0x80];
}

static size_t append_numeric_reference(GString *out, Bytes text)
{
    bool is_hex = bytes_has_prefix(text, "#x");
    size_t first = is_hex ? 2 : 1;
    size_t length = first;
    gunichar c = 0;
    for (; length < text.size; length++) {
        int digit = (is_hex ? g_ascii_xdigit_value : g_ascii_digit_value)(text.data[length]);
        if (digit < 0)
            break;
        c = MIN(c * (is_hex ? 16 : 10) + (guint)digit, 0x110000);
    }
    if (length == first)
        return 0;
    if (c >= 0x80 && c < 0xa0)
        c = convert_c1_control(c);
    g_string_append_unichar(out, c && g_unichar_validate(c) ? c : REPLACEMENT_CHARACTER);
    return length + bytes_has_prefix(bytes_skip(text, length), ";");
}

[[gnu::noinline]] static Bytes decode_references(Bytes text, bool in_attribute, GString *buffer)
{
    g_string_truncate(buffer, 0);
    while (text.size) {
        size_t size = text.size;
        Bytes literal = bytes_split(&text, '&');
        bytes_append(buffer, literal);
        if (literal.size == size)
            break;
        size_t consumed_size = bytes_has_prefix(text, "#")
                                   ? append_numeric_reference(buffer, text)
                                   : append_named_reference(buffer, text, in_attribute);
        if (!consumed_size)
            g_string_append_c(buffer, '&');
        text = bytes_skip(text, consumed_size);
    }
    return bytes_from_gstring(buffer);
}

Bytes html_entities_decode(Bytes text, bool in_attribute, GString *buffer)
{
    return text.size && bytes_find_byte(text, '&') ? decode_references(text, in_attribute, buffer)
                                                   : text;
}
