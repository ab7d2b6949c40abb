/* Builds an OfficeContent: sorts text by its visibility, and tracks the open links and fields. */
#include "features/office/office_content.h"

/* Word nests fields at most 20 deep. */
constexpr guint MAX_FIELD_DEPTH = 32;

/* Costs in work units. */
constexpr int TEXT_BYTE_COST = 4;
constexpr int FIELD_COST = 200;
constexpr int INSTRUCTION_BYTE_COST = 30;
constexpr int LINK_COST = 500;
constexpr int FILE_COST = 1000;

typedef struct {
    GString *instruction; /* nullptr once the result has started. */
    OfficeLinkId link_id;
} Field;

static void clear_link(void *link)
{
    g_free(((OfficeLink *)link)->target);
}

static void free_file(void *data)
{
    OfficeFile *file = data;
    g_free(file->name);
    g_string_free(file->body, true);
    g_free(file);
}

OfficeContent *office_content_new(WorkBudget *work)
{
    OfficeContent *content = g_new(OfficeContent, 1);
    *content = (OfficeContent){
        .work = work,
        .text = g_string_new(nullptr),
        .visible_text = g_string_new(nullptr),
        .uncertain_text = g_string_new(nullptr),
        .links = g_array_new(false, false, sizeof(OfficeLink)),
        .files = g_ptr_array_new_with_free_func(free_file),
        .fields = g_array_new(false, false, sizeof(Field)),
    };
    g_array_set_clear_func(content->links, clear_link);
    return content;
}

void office_content_free(OfficeContent *content)
{
    office_content_end_all_fields(content);
    g_string_free(content->text, true);
    g_string_free(content->visible_text, true);
    g_string_free(content->uncertain_text, true);
    g_array_unref(content->links);
    g_ptr_array_unref(content->files);
    g_array_unref(content->fields);
    g_free(content);
}

/* Returns the innermost instruction that is still open, or nullptr. */
static GString *find_open_instruction(const OfficeContent *content)
{
    for (guint i = content->fields->len; i > 0; i--)
        if (g_array_index(content->fields, Field, i - 1).instruction)
            return g_array_index(content->fields, Field, i - 1).instruction;
    return nullptr;
}

static void append_separator(GString *text, char separator)
{
    char last = text->len ? text->str[text->len - 1] : '\n';
    if (last == ' ')
        text->str[text->len - 1] = separator;
    else if (last != '\n')
        g_string_append_c(text, separator);
}

void office_content_append_text(OfficeContent *content, Bytes text, const TextStyle *style)
{
    work_charge(content->work, TEXT_BYTE_COST * text.size + content->fields->len);
    GString *instruction = find_open_instruction(content);
    if (instruction) {
        bytes_append(instruction, text);
        return;
    }
    TextDisplay display = text_style_get_display(style);
    if (display == TEXT_DISPLAY_HIDDEN) {
        content->hidden_bytes += text.size;
        return;
    }
    bytes_append(content->text, text);
    bytes_append(display == TEXT_DISPLAY_VISIBLE ? content->visible_text : content->uncertain_text,
                 text);
    /* A space in the background colour still separates the visible words. */
    if (display != TEXT_DISPLAY_VISIBLE && memchr(text.data, ' ', text.size))
        append_separator(content->visible_text, ' ');
}

void office_content_append_separator(OfficeContent *content, char separator)
{
    append_separator(content->text, separator);
    append_separator(content->visible_text, separator);
    append_separator(content->uncertain_text, separator);
}

static OfficeLink *get_link(const OfficeContent *content, OfficeLinkId id)
{
    return &g_array_index(content->links, OfficeLink, id - 1);
}

/* Returns the URL in `reference`, or an empty range if there is none or the budget is exhausted. */
static Bytes reserve_target(OfficeContent *content, const char *reference)
{
    if (!reference || !work_reserve(content->work, LINK_COST))
        return (Bytes){};
    Bytes bytes = bytes_from_string(reference);
    work_charge(content->work, TEXT_BYTE_COST * bytes.size);
    return link_target_from_reference(bytes);
}

OfficeLinkId office_content_begin_link(OfficeContent *content, const char *reference,
                                       const TextStyle *style)
{
    Bytes target = reserve_target(content, reference);
    if (!target.size)
        return 0;
    OfficeLink link = {
        .target = g_strndup(target.data, target.size),
        .start = content->text->len,
        .end = content->text->len,
        .is_hidden = style->container_display == TEXT_DISPLAY_HIDDEN,
        .initial_hidden_bytes = content->hidden_bytes,
        .initial_image_count = content->image_count,
    };
    /* A presentation repeats the link in each run of its text. */
    guint count = content->links->len;
    const OfficeLink *previous = count ? get_link(content, count) : nullptr;
    if (previous && previous->end == link.start && previous->start < previous->end &&
        strcmp(previous->target, link.target) == 0) {
        g_free(link.target);
        return count;
    }
    g_array_append_val(content->links, link);
    return count + 1;
}

void office_content_end_link(OfficeContent *content, OfficeLinkId id)
{
    if (!id)
        return;
    OfficeLink *link = get_link(content, id);
    link->end = content->text->len;
    /* A link around a picture may contain the separator of one paragraph. */
    bool has_text = link->end - link->start > 1 ||
                    (link->end > link->start && !g_ascii_isspace(content->text->str[link->start]));
    link->is_image_link = !has_text && content->image_count > link->initial_image_count;
    link->is_hidden |=
        !has_text && !link->is_image_link && content->hidden_bytes > link->initial_hidden_bytes;
}

void office_content_add_link(OfficeContent *content, const char *reference, size_t start,
                             size_t end)
{
    Bytes target = reserve_target(content, reference);
    if (!target.size)
        return;
    OfficeLink link = {.target = g_strndup(target.data, target.size), .start = start, .end = end};
    g_array_append_val(content->links, link);
}

void office_content_add_formula_links(OfficeContent *content, const char *formula, size_t start,
                                      size_t end, CellResolver *resolve_cell, void *context)
{
    Bytes rest = bytes_from_string(formula);
    if (!bytes_find(rest, "hyperlink(") ||
        !work_reserve(content->work, INSTRUCTION_BYTE_COST * rest.size))
        return;
    for (char *target; (target = link_target_from_formula(&rest, resolve_cell, context));
         g_free(target))
        office_content_add_link(content, target, start, end);
}

void office_content_begin_field(OfficeContent *content)
{
    work_charge(content->work, FIELD_COST);
    if (content->fields->len == MAX_FIELD_DEPTH) {
        /* Dropping the outermost field keeps nested padding from hiding the innermost link. */
        GString *instruction = g_array_index(content->fields, Field, 0).instruction;
        if (instruction)
            g_string_free(instruction, true);
        g_array_remove_index(content->fields, 0);
    }
    Field field = {.instruction = g_string_new(nullptr)};
    g_array_append_val(content->fields, field);
}

void office_content_begin_field_result(OfficeContent *content, const TextStyle *style)
{
    if (!content->fields->len)
        return;
    Field *field = &g_array_index(content->fields, Field, content->fields->len - 1);
    g_autoptr(GString) instruction = g_steal_pointer(&field->instruction);
    if (!instruction || !work_reserve(content->work, INSTRUCTION_BYTE_COST * instruction->len))
        return;
    g_autofree char *target = link_target_from_field(bytes_from_gstring(instruction));
    field->link_id = office_content_begin_link(content, target, style);
}

void office_content_end_field(OfficeContent *content, const TextStyle *style)
{
    if (!content->fields->len)
        return;
    office_content_begin_field_result(content, style);
    guint index = content->fields->len - 1;
    office_content_end_link(content, g_array_index(content->fields, Field, index).link_id);
    g_array_set_size(content->fields, index);
}

void office_content_end_all_fields(OfficeContent *content)
{
    while (content->fields->len)
        office_content_end_field(content, &(TextStyle){});
}

OfficeFile *office_content_add_file(OfficeContent *content, const char *name,
                                    const char *media_type, GString *body)
{
    work_charge(content->work, FILE_COST);
    OfficeFile *file = g_new(OfficeFile, 1);
    *file = (OfficeFile){.name = g_strdup(name), .media_type = media_type, .body = body};
    g_ptr_array_add(content->files, file);
    return file;
}
