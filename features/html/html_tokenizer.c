/* Tokenizes HTML. Each function implements a group of states in section 13.2.5 of the standard. */
#include "features/html/html_tokenizer.h"

static bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\t' || c == '\f' || c == '\r';
}

static inline SimdVector mark_name_terminators(SimdVector block, const char *extra_terminators)
{
    return simd_match_set(block, " \n\t\f\r/>") | simd_match_set(block, extra_terminators);
}

static bool is_name_terminator(char c)
{
    return is_space(c) || c == '/' || c == '>';
}

static const char *skip_spaces(const char *cursor, const char *end)
{
    while (cursor < end && is_space(*cursor))
        cursor++;
    return cursor;
}

/* Implements the attribute value states. Returns a pointer to the byte after `value`. */
[[gnu::always_inline]] static inline const char *read_value(const char *cursor, const char *end,
                                                            Bytes *value)
{
    if (cursor < end && (*cursor == '"' || *cursor == '\'')) {
        Bytes rest = bytes_from_range(cursor + 1, end);
        *value = bytes_split(&rest, *cursor);
        return rest.data;
    }
    const char *start = cursor;
    while (cursor < end && !is_space(*cursor) && *cursor != '>')
        cursor++;
    *value = bytes_from_range(start, cursor);
    return cursor;
}

/* Implements the attribute name states. Returns a pointer to the byte after the attribute. */
[[gnu::always_inline]] static inline const char *
split_attribute(const char *cursor, const char *end, Bytes *name, Bytes *value)
{
    const char *start = cursor++;
    cursor += simd_search(cursor, (size_t)(end - cursor), mark_name_terminators, "=");
    *name = bytes_from_range(start, cursor);
    *value = bytes_from_range(cursor, cursor);
    cursor = skip_spaces(cursor, end);
    return cursor < end && *cursor == '=' ? read_value(skip_spaces(cursor + 1, end), end, value)
                                          : cursor;
}

bool html_tokenizer_find_attribute(Bytes attribute_text, const char *name, Bytes *value)
{
    const char *end = bytes_get_end(attribute_text);
    for (const char *cursor = attribute_text.data; cursor < end;) {
        if (is_name_terminator(*cursor)) {
            cursor++;
            continue;
        }
        Bytes actual_name;
        cursor = split_attribute(cursor, end, &actual_name, value);
        if (bytes_equal(actual_name, name))
            return true;
    }
    return false;
}

/* Adds the attribute at `cursor` to `token`. Of duplicate attributes, only the first is stored. */
static const char *read_attribute(const char *cursor, const char *end, HtmlToken *token,
                                  bool is_stored)
{
    Bytes name, value;
    cursor = split_attribute(cursor, end, &name, &value);
    if (!is_stored)
        return cursor;
    token->name_length_mask |= html_get_name_length_bit(name);
    int attribute = html_names_find_attribute(name);
    if (attribute < 0) {
        token->has_handler |= value.size && bytes_has_prefix(name, "on");
    } else if (!html_token_has_attribute(token, (HtmlAttribute)attribute)) {
        token->present_mask |= 1U << attribute;
        token->attributes[attribute] = value;
    }
    return cursor;
}

/* Parses from the tag name state through ">". Returns false if the tag is truncated. */
static bool read_tag(HtmlTokenizer *tokenizer, const char *name, HtmlToken *token)
{
    const char *end = bytes_get_end(tokenizer->rest);
    const char *cursor = name + simd_search(name, (size_t)(end - name), mark_name_terminators, "");
    token->text = bytes_from_range(name, cursor);
    token->kind = html_names_find_kind(token->text);
    token->content = bytes_from_range(cursor, cursor);
    token->present_mask = 0;
    token->name_length_mask = 0;
    token->has_handler = false;
    token->is_complete = false;
    bool stores_attributes = !tokenizer->seeks_styles || token->kind->tag == TAG_STYLE;
    while (cursor < end && *cursor != '>') {
        token->is_complete = *cursor == '/';
        cursor = is_name_terminator(*cursor)
                     ? cursor + 1
                     : read_attribute(cursor, end, token, stores_attributes);
    }
    token->attribute_text = bytes_from_range(token->content.data, cursor);
    tokenizer->rest = bytes_skip(bytes_from_range(cursor, end), 1);
    return cursor < end;
}

static bool starts_with_tag(Bytes text, const char *prefix, const char *name)
{
    Bytes rest = bytes_skip(text, strlen(prefix));
    return bytes_has_prefix(text, prefix) && bytes_has_prefix(rest, name) &&
           rest.size > strlen(name) && is_name_terminator(rest.data[strlen(name)]);
}

/*
 * Returns the end of raw `text` (the RCDATA, RAWTEXT and script data states). In a script,
 * "<!--<script>" escapes one end tag.
 */
static const char *find_raw_end(Bytes text, const HtmlKind *kind)
{
    enum {
        PLAIN,
        ESCAPED,
        DOUBLE_ESCAPED
    } state = PLAIN;
    for (const char *cursor = text.data; cursor < bytes_get_end(text); cursor++) {
        if (state == PLAIN &&
            !(cursor = memchr(cursor, '<', (size_t)(bytes_get_end(text) - cursor))))
            break;
        Bytes rest = bytes_from_range(cursor, bytes_get_end(text));
        if (starts_with_tag(rest, "</", kind->name)) {
            if (state != DOUBLE_ESCAPED)
                return cursor;
            state = ESCAPED;
        } else if (state == PLAIN && kind->tag == TAG_SCRIPT && bytes_has_prefix(rest, "<!--")) {
            state = ESCAPED;
        } else if (state == ESCAPED && starts_with_tag(rest, "<", "script")) {
            state = DOUBLE_ESCAPED;
        } else if (bytes_has_prefix(rest, "-->")) {
            state = PLAIN;
        }
    }
    return bytes_get_end(text);
}

/* Applies the state changes that tree construction makes after a start tag. */
static void update_state_after_start_tag(HtmlTokenizer *tokenizer, HtmlToken *token)
{
    const HtmlKind *kind = token->kind;
    bool is_foreign_root = kind->tag == TAG_SVG || kind->tag == TAG_MATH;
    if (kind->flags & HTML_CLOSES_P)
        tokenizer->foreign_depth = 0;
    /* Outside foreign content, the self-closing flag is ignored, so "<div/>" opens a div. */
    token->is_complete = (token->is_complete && (tokenizer->foreign_depth || is_foreign_root)) ||
                         kind->flags & HTML_VOID;
    tokenizer->foreign_depth += is_foreign_root && !token->is_complete;
    if (token->is_complete || !(kind->flags & HTML_RAW) ||
        (tokenizer->foreign_depth && kind->tag != TAG_SCRIPT && kind->tag != TAG_STYLE))
        return;

    Bytes rest = tokenizer->rest;
    bool is_unterminated = kind->tag == TAG_PLAINTEXT ||
                           (tokenizer->foreign_depth && tokenizer->unclosed_mask >> kind->tag & 1);
    const char *end = is_unterminated ? bytes_get_end(rest) : find_raw_end(rest, kind);
    /* In foreign content, an unclosed style or script does not consume the remaining input. */
    if (tokenizer->foreign_depth && end == bytes_get_end(rest)) {
        tokenizer->unclosed_mask |= 1ULL << kind->tag;
        tokenizer->foreign_depth = 0;
        end = rest.data;
    }
    token->content = bytes_from_range(rest.data, end);
    token->is_complete = true;
    tokenizer->rest = bytes_from_range(end, bytes_get_end(rest));
    HtmlToken end_tag;
    if (starts_with_tag(tokenizer->rest, "</", kind->name))
        read_tag(tokenizer, end + 2, &end_tag);
}

/* Implements the comment states. `rest` starts after "<!--". Returns the comment's text. */
static Bytes consume_comment(Bytes *rest)
{
    Bytes input = *rest;
    while (rest->size) {
        const char *close = bytes_get_end(bytes_split(rest, '>'));
        /* The hyphens of "<!--" also match the terminator, so "<!-->" is a complete comment. */
        if (close < bytes_get_end(input) && close[-1] == '-' && close[-2] == '-')
            return bytes_from_range(input.data, MAX(close - 2, input.data));
        if (close < bytes_get_end(input) && close - input.data >= 3 &&
            memcmp(close - 3, "--!", 3) == 0)
            return bytes_from_range(input.data, close - 3);
    }
    return input;
}

/* Implements the markup declaration open, bogus comment, DOCTYPE and CDATA states. */
static void read_declaration(HtmlTokenizer *tokenizer, HtmlToken *token)
{
    Bytes *rest = &tokenizer->rest;
    token->type = bytes_has_prefix(*rest, "<!doctype") ? HTML_DOCTYPE : HTML_COMMENT;
    if (bytes_has_prefix(*rest, "<!--")) {
        *rest = bytes_skip(*rest, strlen("<!--"));
        token->text = consume_comment(rest);
    } else if (tokenizer->foreign_depth && bytes_has_prefix(*rest, "<![cdata[")) {
        *rest = bytes_skip(*rest, strlen("<![cdata["));
        const char *close = bytes_find(*rest, "]]>");
        token->type = HTML_TEXT;
        token->text = close ? bytes_from_range(rest->data, close) : *rest;
        *rest = bytes_skip(*rest, token->text.size + strlen("]]>"));
    } else {
        token->text = bytes_split(rest, '>');
    }
}

bool html_tokenizer_read_token(HtmlTokenizer *tokenizer, HtmlToken *token)
{
    Bytes rest = tokenizer->rest;
    if (rest.size == 0)
        return false;
    char second = rest.size > 1 && rest.data[0] == '<' ? rest.data[1] : '\0';
    if (g_ascii_isalpha(second)) {
        token->type = HTML_START_TAG;
        if (!read_tag(tokenizer, rest.data + 1, token))
            return false;
        update_state_after_start_tag(tokenizer, token);
    } else if (second == '/' && rest.size > 2 && g_ascii_isalpha(rest.data[2])) {
        token->type = HTML_END_TAG;
        if (!read_tag(tokenizer, rest.data + 2, token))
            return false;
        if (token->kind->tag == TAG_SVG || token->kind->tag == TAG_MATH)
            tokenizer->foreign_depth -= tokenizer->foreign_depth > 0;
    } else if (second == '!' || second == '?' || (second == '/' && rest.size > 2)) {
        read_declaration(tokenizer, token);
    } else {
        const char *next = bytes_find_byte(bytes_skip(rest, 1), '<');
        token->type = HTML_TEXT;
        token->text = next ? bytes_from_range(rest.data, next) : rest;
        tokenizer->rest = bytes_skip(rest, token->text.size);
    }
    return true;
}
