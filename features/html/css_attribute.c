/* Implements section 6 of Selectors Level 4, without namespaces. */
#include "features/html/css_attribute.h"

#include "features/html/css_value.h"
#include "features/html/html_entities.h"

/* The common attributes whose values HTML compares without regard to case. */
#define CASE_INSENSITIVE_ATTRIBUTES                                                                \
    "align bgcolor clear color dir face lang media rel scope target text type valign"

static Bytes store_string(GStringChunk *strings, Bytes text, bool to_lower_case)
{
    char *copy = g_string_chunk_insert_len(strings, text.data, (gssize)text.size);
    for (size_t i = 0; to_lower_case && i < text.size; i++)
        copy[i] = bytes_char_to_lower(copy[i]);
    return (Bytes){copy, text.size};
}

bool css_attribute_parse(Bytes text, GStringChunk *strings, CssAttributeSelector *selector)
{
    Bytes name = css_consume_name(&text);
    *selector = (CssAttributeSelector){.name = store_string(strings, name, true)};
    text = bytes_trim(text);
    if (name.size == 0 || text.size == 0)
        return name.size != 0;
    selector->comparison = text.data[0];
    text = bytes_skip(text, bytes_count_until(text, "~|^$*") == 0);
    if (!bytes_has_prefix(text, "="))
        return false;
    text = bytes_trim(bytes_skip(text, 1));
    Bytes value;
    if (bytes_has_prefix(text, "\"") || bytes_has_prefix(text, "'")) {
        char quote = text.data[0];
        text = bytes_skip(text, 1);
        value = bytes_split(&text, quote);
    } else if ((value = css_consume_name(&text)).size == 0 || g_ascii_isdigit(value.data[0])) {
        return false;
    }
    text = bytes_trim(text);
    selector->ignores_case = text.size || bytes_is_in_list(name, CASE_INSENSITIVE_ATTRIBUTES);
    selector->value = store_string(strings, value, selector->ignores_case);
    return text.size == 0 || bytes_equal(text, "i");
}

static bool is_identical(Bytes first, Bytes second)
{
    return first.size == second.size && memcmp(first.data, second.data, first.size) == 0;
}

static bool has_word(Bytes list, Bytes word)
{
    while (list.size) {
        Bytes item = bytes_get_prefix(list, bytes_count_until(list, " \t\n\f"));
        if (is_identical(item, word))
            return true;
        list = bytes_skip(list, item.size + 1);
    }
    return false;
}

static bool compare_value(char comparison, Bytes actual, Bytes expected)
{
    if (actual.size < expected.size || (expected.size == 0 && !strchr("=|", comparison)))
        return false;
    Bytes suffix = bytes_skip(actual, expected.size);
    bool has_prefix = is_identical(bytes_get_prefix(actual, expected.size), expected);
    switch (comparison) {
    case '~':
        return has_word(actual, expected);
    case '|':
        return has_prefix && (suffix.size == 0 || suffix.data[0] == '-');
    case '^':
        return has_prefix;
    case '$':
        return is_identical(bytes_skip(actual, suffix.size), expected);
    case '*':
        return memmem(actual.data, actual.size, expected.data, expected.size) != nullptr;
    default:
        return has_prefix && suffix.size == 0;
    }
}

bool css_attribute_match(const CssAttributeSelector *selector, Bytes attribute_text,
                         GString *buffer)
{
    Bytes value;
    if (!html_tokenizer_find_attribute(attribute_text, selector->name.data, &value))
        return false;
    if (!selector->comparison)
        return true;
    value = html_entities_decode(value, true, buffer);
    g_autofree char *lower_case =
        selector->ignores_case ? g_ascii_strdown(value.data, (gssize)value.size) : nullptr;
    return compare_value(selector->comparison, lower_case ? bytes_from_string(lower_case) : value,
                         selector->value);
}
