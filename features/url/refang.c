/* Replaces the bracketed delimiters of defanged URLs and mail addresses. */
#include "features/url/refang.h"

constexpr int BRACKET_COST = 40; /* Work units per opening bracket. */
/* The longest bracketed delimiter is "[ dot ]". */
constexpr size_t MAX_BRACKETED_BYTES = 7;
/* The number of bytes on each side of a delimiter that are searched for an instruction. */
constexpr size_t INSTRUCTION_CONTEXT_BYTES = 160;

/* "@" is included so that the domain of an obfuscated mail address does not become a link. */
static const char *const delimiters[][2] = {
    {".", "."}, {"dot", "."}, {":", ":"}, {"://", "://"}, {"/", "/"}, {"@", "@"}, {"at", "@"},
};

/* "[" and "{" differ only in bit 5. */
static inline SimdVector mark_opening_brackets(SimdVector block, [[maybe_unused]] const char *set)
{
    return ((block | 0x20) == '{') | (block == '(');
}

/* If `rest` starts with a bracketed delimiter, consumes it and returns the delimiter. */
static const char *consume_delimiter(Bytes *rest)
{
    if (rest->size < 3 || !strchr(" .:/@da", bytes_char_to_lower(rest->data[1])))
        return nullptr;
    Bytes window = bytes_get_prefix(*rest, MAX_BRACKETED_BYTES);
    size_t close_offset = bytes_count_until(window, "])}");
    if (close_offset == window.size)
        return nullptr;
    Bytes content = bytes_trim((Bytes){window.data + 1, close_offset - 1});
    for (size_t i = 0; i < G_N_ELEMENTS(delimiters); i++) {
        if (bytes_equal(content, delimiters[i][0])) {
            *rest = bytes_skip(*rest, close_offset + 1);
            return delimiters[i][1];
        }
    }
    return nullptr;
}

GString *refang_delimiters(Bytes text, WorkBudget *work)
{
    GString *out = nullptr;
    for (Bytes rest = text;
         (rest = bytes_skip(rest, simd_search(rest.data, rest.size, mark_opening_brackets, "")))
             .size;) {
        if (work && !work_reserve(work, BRACKET_COST))
            break;
        Bytes before = bytes_from_range(text.data, rest.data);
        const char *delimiter = consume_delimiter(&rest);
        if (!delimiter) {
            rest = bytes_skip(rest, 1);
            continue;
        }
        /* A space after the bracket belongs to it if one precedes it, or if a word is spelt out. */
        bool has_leading_space = before.size && bytes_get_end(before)[-1] == ' ';
        if (has_leading_space || g_ascii_isalpha(bytes_get_end(before)[1]))
            rest = bytes_skip(rest, bytes_has_prefix(rest, " "));
        before.size -= has_leading_space;
        out = out ? out : g_string_sized_new(text.size);
        g_string_append(bytes_append(out, before), delimiter);
        text = rest;
    }
    return out ? bytes_append(out, text) : nullptr;
}

bool refang_is_requested(Bytes text)
{
    static const char *const instructions[] = {
        "browser",   "navigateur", "navegador", "address bar", "bracket",
        "parenthes", "klammer",    "crochet",   "corchete",    "colchete",
        "retype",    "type th",    "type in",   "paste",       "copy th",
    };
    Bytes rest = text;
    while ((rest = bytes_skip(rest, simd_search(rest.data, rest.size, mark_opening_brackets, "")))
               .size &&
           !consume_delimiter(&rest))
        rest = bytes_skip(rest, 1);
    size_t offset = text.size - rest.size;
    Bytes context = bytes_skip(bytes_get_prefix(text, offset + INSTRUCTION_CONTEXT_BYTES),
                               offset - MIN(offset, INSTRUCTION_CONTEXT_BYTES));
    for (size_t i = 0; i < G_N_ELEMENTS(instructions); i++)
        if (bytes_find(context, instructions[i]))
            return true;
    return false;
}
