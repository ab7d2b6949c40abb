/* Renders expanded template lines as plain text and HTML, and serialises a MIME message. */
#include "trainer/generator/generator_mime.h"

#include <gmime/gmime.h>
#include <string.h>

typedef struct {
    /* A style name, or a header name if it starts with an uppercase letter. */
    char *style;
    char *text;
} Line;

static void line_clear(gpointer line)
{
    g_free(((Line *)line)->style);
    g_free(((Line *)line)->text);
}

static GArray *parse_lines(const char *text)
{
    GArray *lines = g_array_new(false, false, sizeof(Line));
    g_array_set_clear_func(lines, line_clear);
    g_auto(GStrv) parts = g_strsplit(text, "\n", -1);
    for (char **part = parts; *part; part++) {
        if (!*g_strstrip(*part))
            continue;
        size_t length = **part == '@' ? strcspn(*part, " ") : 0;
        Line line = {length ? g_strndup(*part + 1, length - 1) : g_strdup("p"),
                     g_strchug(g_strdup(*part + length))};
        g_array_append_val(lines, line);
    }
    return lines;
}

static void append_rule_expansion(GString *out, TemplateExpander *expander, const char *format,
                                  const char *style)
{
    g_autofree char *rule = g_strconcat(format, ".", style, nullptr);
    g_autofree char *text = template_expander_expand_rule(expander, rule);
    g_string_append(out, text);
}

static void set_variable_from_span(TemplateExpander *expander, const char *name, const char *start,
                                   const char *end)
{
    g_autofree char *value = g_strndup(start, end - start);
    template_expander_set_variable(expander, name, value);
}

/*
 * Replaces each [label](url), [!image](url) and ~ in `text` with the expansion of the matching rule
 * for `format`.
 */
static char *render_inline_markup(TemplateExpander *expander, const char *format, const char *text)
{
    GString *out = g_string_new(nullptr);
    for (const char *cursor = text; *cursor; cursor++) {
        const char *label_end = *cursor == '[' ? strpbrk(cursor + 1, "[]") : nullptr;
        const char *end =
            label_end && g_str_has_prefix(label_end, "](") ? strchr(label_end, ')') : nullptr;
        if (end) {
            bool is_image = cursor[1] == '!';
            set_variable_from_span(expander, "label", cursor + 1 + is_image, label_end);
            set_variable_from_span(expander, "url", label_end + 2, end);
            append_rule_expansion(out, expander, format, is_image ? "image" : "link");
            cursor = end;
        } else if (*cursor == '~') {
            append_rule_expansion(out, expander, format, "cell");
        } else {
            g_string_append_c(out, *cursor);
        }
    }
    return g_string_free(out, false);
}

/* Renders the non-header `lines` as a text part. `format` is "plain" or "html". */
static GMimeObject *render_part(TemplateExpander *expander, const GArray *lines, const char *format)
{
    g_autoptr(GString) body = g_string_new(nullptr);
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = &g_array_index(lines, Line, i);
        if (g_ascii_isupper(*line->style))
            continue;
        g_autofree char *escaped =
            g_str_equal(format, "html") ? g_markup_escape_text(line->text, -1) : nullptr;
        g_autofree char *text =
            render_inline_markup(expander, format, escaped ? escaped : line->text);
        template_expander_set_variable(expander, "text", text);
        append_rule_expansion(body, expander, format, line->style);
    }
    template_expander_set_variable(expander, "text", body->str);
    append_rule_expansion(g_string_truncate(body, 0), expander, format, "page");

    GMimeTextPart *part = g_mime_text_part_new_with_subtype(format);
    g_mime_text_part_set_text(part, body->str);
    g_mime_part_set_content_encoding(
        GMIME_PART(part),
        g_mime_content_encoding_from_string(template_expander_get_variable(expander, "encoding")));
    return GMIME_OBJECT(part);
}

/*
 * Returns a multipart that owns `first` and `second`. The boundary comes from the grammar, because
 * GMime's random boundaries do not depend on the seed.
 */
static GMimeObject *create_multipart(TemplateExpander *expander, const char *subtype,
                                     GMimeObject *first, GMimeObject *second)
{
    GMimeMultipart *multipart = g_mime_multipart_new_with_subtype(subtype);
    g_autofree char *boundary = template_expander_expand_rule(expander, "boundary");
    g_mime_multipart_set_boundary(multipart, boundary);
    g_mime_multipart_add(multipart, first);
    g_mime_multipart_add(multipart, second);
    g_object_unref(first);
    g_object_unref(second);
    return GMIME_OBJECT(multipart);
}

/* Returns a PDF part with a filename and no content, like the attachments in the corpora. */
static GMimeObject *create_empty_pdf_part(const char *name)
{
    GMimePart *part = g_mime_part_new_with_type("application", "pdf");
    g_mime_part_set_filename(part, name);
    return GMIME_OBJECT(part);
}

static GMimeObject *render_body(TemplateExpander *expander, const GArray *lines)
{
    g_autofree char *format = g_strdup(template_expander_get_variable(expander, "format"));
    bool has_both_formats = g_str_equal(format, "both");
    GMimeObject *body = render_part(expander, lines, has_both_formats ? "plain" : format);
    if (has_both_formats)
        body =
            create_multipart(expander, "alternative", body, render_part(expander, lines, "html"));
    const char *pdf_filename = template_expander_get_variable(expander, "pdf");
    return *pdf_filename
               ? create_multipart(expander, "mixed", body, create_empty_pdf_part(pdf_filename))
               : body;
}

GBytes *template_expander_render_mime(TemplateExpander *expander, const char *lines)
{
    static gsize is_initialised;
    if (g_once_init_enter(&is_initialised)) {
        g_mime_init();
        g_once_init_leave(&is_initialised, 1);
    }
    g_autoptr(GArray) parsed = parse_lines(lines);
    GMimeMessage *message = g_mime_message_new(false);
    for (guint i = 0; i < parsed->len; i++) {
        const Line *line = &g_array_index(parsed, Line, i);
        if (g_ascii_isupper(*line->style))
            g_mime_object_set_header(GMIME_OBJECT(message), line->style, line->text, "utf-8");
    }
    GMimeObject *body = render_body(expander, parsed);
    g_mime_message_set_mime_part(message, body);
    char *text = g_mime_object_to_string(GMIME_OBJECT(message), nullptr);
    g_object_unref(body);
    g_object_unref(message);
    return g_bytes_new_take(text, strlen(text));
}
