/* Parses Word's field instructions (ECMA-376 part 1, 17.16) and HYPERLINK() formulas. */
#include "features/office/link_target.h"

/* A formula's result is not extended beyond this size, because it can repeat a large cell. */
constexpr size_t MAX_FORMULA_RESULT_BYTES = 8192;

Bytes link_target_from_reference(Bytes reference)
{
    static const char *const handlers[] = {"mhtml:", "microsoft-edge:", "url:"};
    static const char *const prefixes[] = {"http:", "https:", "ftp:", "mailto:", "www."};
    reference = bytes_trim(reference);
    for (size_t i = 0; i < G_N_ELEMENTS(handlers); i++)
        if (bytes_has_prefix(reference, handlers[i])) {
            Bytes rest = bytes_skip(reference, strlen(handlers[i]));
            reference = bytes_split(&rest, '!');
        }
    /* An Office URI scheme has the form "ms-word:ofe|u|URL". */
    const char *marker =
        bytes_has_prefix(reference, "ms-") ? bytes_find(reference, "|u|") : nullptr;
    if (marker)
        reference = bytes_from_range(marker + strlen("|u|"), bytes_get_end(reference));
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (bytes_has_prefix(reference, prefixes[i]))
            return reference;
    return bytes_get_prefix(reference, 0);
}

/* Removes and returns the next word or quoted argument of a field instruction. */
static Bytes consume_field_argument(Bytes *rest)
{
    *rest = bytes_skip(*rest, bytes_count_leading_space(*rest));
    if (bytes_has_prefix(*rest, "\"")) {
        *rest = bytes_skip(*rest, 1);
        return bytes_split(rest, '"');
    }
    Bytes word = bytes_get_prefix(*rest, bytes_count_until(*rest, " \t\n\""));
    *rest = bytes_skip(*rest, word.size);
    return word;
}

char *link_target_from_field(Bytes instruction)
{
    Bytes keyword = consume_field_argument(&instruction);
    if (!bytes_is_in_list(keyword, "hyperlink includetext link"))
        return nullptr;
    Bytes target = {};
    Bytes fragment = {};
    while (instruction.size) {
        Bytes argument = consume_field_argument(&instruction);
        if (bytes_equal(argument, "\\l"))
            fragment = consume_field_argument(&instruction);
        else if (bytes_equal(argument, "\\o") || bytes_equal(argument, "\\t"))
            consume_field_argument(&instruction);
        else if (!target.size)
            target = link_target_from_reference(argument);
    }
    if (!target.size)
        return nullptr;
    GString *url = bytes_append(g_string_new(nullptr), target);
    if (fragment.size)
        bytes_append(g_string_append_c(url, '#'), fragment);
    return g_string_free(url, false);
}

/* Appends the string whose opening quote starts `rest`. A doubled quote stands for one. */
static void consume_string(Bytes *rest, GString *out)
{
    do {
        *rest = bytes_skip(*rest, 1);
        bytes_append(out, bytes_split(rest, '"'));
    } while (bytes_has_prefix(*rest, "\"") && g_string_append_c(out, '"'));
}

/* Appends the value of the argument that starts `rest`. Returns false at an unknown operand. */
static bool evaluate_argument(Bytes *rest, CellResolver *resolve_cell, void *context, GString *out)
{
    for (int depth = 0; rest->size && out->len < MAX_FORMULA_RESULT_BYTES;) {
        char first = *rest->data;
        if (first == '"') {
            consume_string(rest, out);
            continue;
        }
        if (depth == 0 && (first == ',' || first == ';' || first == ')'))
            return true;
        depth += (first == '(') - (first == ')');
        Bytes name = bytes_get_prefix(*rest, bytes_count_until(*rest, "\"(),;& \n"));
        *rest = bytes_skip(*rest, MAX(name.size, 1));
        if (!name.size ||
            bytes_is_in_list(name, "concatenate concat _xlfn.concat com.microsoft.concat trim"))
            continue;
        Bytes value = resolve_cell ? resolve_cell(context, name) : (Bytes){};
        if (!value.data)
            return false;
        bytes_append(out, bytes_get_utf8_prefix(value, MAX_FORMULA_RESULT_BYTES));
    }
    return false;
}

char *link_target_from_formula(Bytes *formula, CellResolver *resolve_cell, void *context)
{
    const char *call = bytes_find(*formula, "hyperlink(");
    if (!call)
        return nullptr;
    *formula = bytes_from_range(call + strlen("hyperlink("), bytes_get_end(*formula));
    GString *target = g_string_new(nullptr);
    if (!evaluate_argument(formula, resolve_cell, context, target)) {
        /* A prefix of the URL is a link only if it includes the whole host. */
        const char *authority = strstr(target->str, "//");
        if (!authority || !strpbrk(authority + 2, "/?#"))
            g_string_truncate(target, 0);
    }
    return g_string_free(target, false);
}
