/* Serialises JSON values as JSON lines or as a human-readable outline. */
#include "base/json_output.h"

#include "base/escape.h"

#include <math.h>
#include <string.h>

constexpr size_t DUMP_FLAGS = JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15);

constexpr int INDENT = 2;
constexpr int MAX_LINE_LENGTH = 100;

json_t *json_output_create_string(const char *bytes)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    return json_string_nocheck(valid);
}

json_t *json_output_create_rounded(double value, int decimals)
{
    double scale = pow(10, decimals);
    json_t *number = json_real(round(value * scale) / scale);
    return number ? number : json_null();
}

static int append_chunk(const char *chunk, size_t size, void *out)
{
    g_string_append_len(out, chunk, (gssize)size);
    return 0;
}

void json_output_append_line(GString *out, const json_t *value)
{
    json_dump_callback(value, append_chunk, out, DUMP_FLAGS);
    g_string_append_c(out, '\n');
}

void json_output_append_fragment(GString *out, const json_t *value)
{
    size_t embed_flag = json_is_object(value) ? JSON_EMBED : 0;
    json_dump_callback(value, append_chunk, out, DUMP_FLAGS | JSON_ENCODE_ANY | embed_flag);
}

void json_output_append_string(GString *out, const char *bytes, size_t length)
{
    guchar needs_escapes = false;
#pragma omp simd reduction(| : needs_escapes)
    for (size_t i = 0; i < length; i++)
        needs_escapes |=
            ((guchar)(bytes[i] - ' ') > '~' - ' ') | (bytes[i] == '"') | (bytes[i] == '\\');
    if (!needs_escapes) {
        g_string_append_c(g_string_append_len(g_string_append_c(out, '"'), bytes, length), '"');
        return;
    }
    g_autofree char *terminated_copy = g_strndup(bytes, length);
    json_auto_t *string = json_output_create_string(terminated_copy);
    json_output_append_fragment(out, string);
}

void json_output_append_number(GString *out, double value)
{
    json_auto_t *number = json_real(value);
    json_output_append_fragment(out, number ? number : json_null());
}

void json_output_append_member(GString *out, const char *prefix, const char *text)
{
    json_output_append_string(g_string_append(out, prefix), text, strlen(text));
}

void json_output_print_line(const json_t *value)
{
    g_autoptr(GString) line = g_string_new(nullptr);
    json_output_append_line(line, value);
    fputs(line->str, stdout);
}

static bool is_container(const json_t *value)
{
    return json_is_object(value) || json_is_array(value);
}

static void append_key(GString *out, const char *key)
{
    g_autofree char *words = g_strdelimit(escape_line(key), "_", ' ');
    g_string_append_printf(out, "%s:", words);
}

static void append_scalar(GString *out, const json_t *value)
{
    if (json_is_string(value)) {
        g_autofree char *text = escape_line(json_string_value(value));
        g_string_append(out, text);
    } else if (json_is_integer(value)) {
        g_string_append_printf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else if (json_is_real(value)) {
        g_string_append_printf(out, "%g", json_real_value(value));
    } else if (json_is_boolean(value)) {
        g_string_append(out, json_is_true(value) ? "yes" : "no");
    } else {
        g_string_append(out, "none");
    }
}

/* Appends `value` on one line. Returns false if it has a nested object or array. */
static bool append_inline_value(GString *out, const json_t *value)
{
    if (json_object_size(value) == 0 && json_array_size(value) == 0) {
        append_scalar(out, value);
        return true;
    }
    size_t index = 0;
    const char *key = nullptr;
    const json_t *child = nullptr;
    json_object_foreach ((json_t *)value, key, child) {
        if (is_container(child))
            return false;
        append_key(g_string_append(out, index++ ? ", " : ""), key);
        append_scalar(g_string_append_c(out, ' '), child);
    }
    json_array_foreach (value, index, child) {
        if (is_container(child))
            return false;
        append_scalar(g_string_append(out, index ? ", " : ""), child);
    }
    return true;
}

static void append_children(GString *out, const json_t *container, int indent);

/*
 * Appends the value after a key or a dash: inline if it fits, otherwise indented on the following
 * lines.
 */
static void append_value(GString *out, const json_t *value, int indent, bool allow_inline)
{
    g_autoptr(GString) inline_text = g_string_new(nullptr);
    bool fits =
        append_inline_value(inline_text, value) && indent + inline_text->len <= MAX_LINE_LENGTH;
    if (!is_container(value) || (fits && allow_inline)) {
        g_string_append_printf(out, " %s\n", inline_text->str);
        return;
    }
    g_string_append_c(out, '\n');
    append_children(out, value, indent + INDENT);
}

static void append_children(GString *out, const json_t *container, int indent)
{
    size_t index = 0;
    const char *key = nullptr;
    const json_t *child = nullptr;
    json_object_foreach ((json_t *)container, key, child) {
        g_string_append_printf(out, "%*s", indent, "");
        append_key(out, key);
        append_value(out, child, indent, json_object_size(child) == 0);
    }
    json_array_foreach (container, index, child) {
        g_string_append_printf(out, "%*s-", indent, "");
        size_t after_dash = out->len;
        append_value(out, child, indent, true);
        /* A multi-line item starts on the same line as its dash. */
        if (out->str[after_dash] == '\n')
            g_string_erase(out, (gssize)after_dash, indent + INDENT);
    }
}

void json_output_append_outline(GString *out, const json_t *object)
{
    append_children(out, object, 0);
}
