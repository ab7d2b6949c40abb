/* Implements the HTML tree construction rules that determine the parent element of text. */
#include "features/html/html_stack.h"

#include "base/hash.h"
#include "features/html/css_value.h"
#include "features/html/html_entities.h"
#include "features/message/budget.h"

/* Open elements are chained in hash slots by name, so an end tag needs no linear search. */
constexpr int NAME_SLOT_COUNT = TAG_OTHER + 256;
/* Maximum number of elements reopened after a misnested end tag (adoption agency algorithm). */
constexpr int MAX_REOPENED_ELEMENTS = 8;
constexpr int MAX_REOPENED_ATTRIBUTE_BYTES = 256;
constexpr int BODY_INDEX = 1;
constexpr int STYLE_CACHE_SIZE = 128;
constexpr int ELEMENT_COST = 70; /* Work units per element. */

typedef struct {
    HtmlContext context;
    const HtmlKind *kind;
    CssSubject subject;
    CssDeclarations declarations;
    int own_link_index;
    guint slot;
    guint previous_in_slot; /* Index of the previous open element in the same slot, or 0. */
    /* Index of the nearest scope element, which end tags cannot cross, or 0. */
    guint scope_index;
    /* Index of the nearest element that inline end tags cannot cross, or 0. */
    guint block_index;
} Element;

struct HtmlStack {
    Element *elements; /* Indexes 0 and 1 always contain html and body. */
    guint top;
    guint capacity;
    guint slot_heads[NAME_SLOT_COUNT];
    CssSheet *sheet;
    WorkBudget *work;
    GString *buffers[2];
    bool quirks;
    bool has_line_break;
    bool has_overflowed;
    /* Direct-mapped cache of style attributes, which mail templates repeat many times. */
    Bytes raw_styles[STYLE_CACHE_SIZE];
    CssDeclarations *parsed_styles;
};

static guint compute_name_slot(const HtmlToken *tag)
{
    return tag->kind->tag != TAG_OTHER
               ? tag->kind->tag
               : TAG_OTHER + bytes_hash(tag->text) % (NAME_SLOT_COUNT - TAG_OTHER);
}

/*
 * Returns the parent for new content. Table content outside a cell is foster-parented: it is
 * rendered before the table.
 */
static const Element *find_parent(const HtmlStack *stack, const HtmlKind *kind)
{
    const Element *top = &stack->elements[stack->top];
    HtmlTag tag = top->kind->tag;
    if ((tag == TAG_TABLE || tag == TAG_TBODY || tag == TAG_TR) &&
        !(kind && kind->flags & HTML_TABULAR))
        return &stack->elements[stack->slot_heads[TAG_TABLE] - 1];
    return top;
}

static void compute_context(Element *element, const HtmlContext *parent)
{
    style_compute(&element->context.style, &parent->style, element->kind, &element->declarations);
    element->context.depth = parent->depth + 1;
    element->context.width = css_get_value(&element->declarations, CSS_WIDTH, 0);
    element->context.link_index =
        element->own_link_index >= 0 ? element->own_link_index : parent->link_index;
}

/* A block element with display: inline-block forms a separate column, so it also ends a line. */
static bool causes_line_break(const Element *element)
{
    const Style *style = &element->context.style;
    return !style->is_removed &&
           (style->display == CSS_BLOCK || element->kind->tag == TAG_BR ||
            (style->display == CSS_INLINE_BLOCK && element->kind->flags & HTML_BLOCK));
}

/* Pushes the element that the caller has initialised at index `top + 1`. */
static void push_element(HtmlStack *stack)
{
    if (stack->top >= LIMIT_OPEN_ELEMENTS) {
        stack->has_overflowed = true;
        return;
    }
    guint index = ++stack->top;
    Element *element = &stack->elements[index];
    HtmlFlags flags = element->kind->flags;
    element->previous_in_slot = stack->slot_heads[element->slot];
    element->scope_index = flags & HTML_SCOPE ? index : element[-1].scope_index;
    element->block_index = flags & (HTML_SCOPE | HTML_BLOCK) ? index : element[-1].block_index;
    stack->slot_heads[element->slot] = index;
    if (index + 1 == stack->capacity)
        stack->elements = g_renew(Element, stack->elements, stack->capacity *= 2);
}

static void reopen_element(HtmlStack *stack, guint index)
{
    Element *element = &stack->elements[stack->top + 1];
    *element = stack->elements[index];
    element->subject.classes =
        bytes_get_prefix(element->subject.classes, MAX_REOPENED_ATTRIBUTE_BYTES);
    element->subject.id = bytes_get_prefix(element->subject.id, MAX_REOPENED_ATTRIBUTE_BYTES);
    work_charge(stack->work,
                ELEMENT_COST + 2 * (element->subject.tag.size + element->subject.id.size +
                                    element->subject.classes.size));
    css_sheet_open_element(stack->sheet, stack->top + 1, &element->subject);
    compute_context(element, &find_parent(stack, element->kind)->context);
    push_element(stack);
}

/* Closes the element at `index` and its descendants, then reopens those with `reopen_flags`. */
static void close_element(HtmlStack *stack, guint index, HtmlFlags reopen_flags)
{
    guint top = stack->top;
    for (; stack->top >= index; stack->top--) {
        const Element *element = &stack->elements[stack->top];
        stack->slot_heads[element->slot] = element->previous_in_slot;
        stack->has_line_break |=
            !(element->kind->flags & reopen_flags) && causes_line_break(element);
    }
    for (guint inner = index + 1, count = 0; inner <= top && count < MAX_REOPENED_ELEMENTS;
         inner++) {
        if (stack->elements[inner].kind->flags & reopen_flags) {
            reopen_element(stack, inner);
            count++;
        }
    }
}

/* Closes the innermost open element in `slot`, unless its index is less than `min_index`. */
static void close_element_in_scope(HtmlStack *stack, guint slot, guint min_index)
{
    guint index = stack->slot_heads[slot];
    if (index <= BODY_INDEX || index < min_index)
        return;
    HtmlFlags flags = stack->elements[index].kind->flags;
    close_element(stack, index,
                  flags & (HTML_TABULAR | HTML_SCOPE) ? 0
                  : flags & HTML_FORMATTING           ? HTML_FORMATTING | HTML_BLOCK
                                                      : HTML_FORMATTING);
}

/* Closes the open descendants of the row, section or table that will contain `tag`. */
static void close_previous_table_part(HtmlStack *stack, HtmlTag tag)
{
    guint container_index = stack->slot_heads[TAG_TABLE];
    if (tag == TAG_TR || tag == TAG_TD)
        container_index = MAX(container_index, stack->slot_heads[TAG_TBODY]);
    if (tag == TAG_TD)
        container_index = MAX(container_index, stack->slot_heads[TAG_TR]);
    close_element(stack, container_index + 1, 0);
}

/* Closes the previous list item of type `item`, unless it belongs to an outer list. */
static void close_list_item(HtmlStack *stack, HtmlTag item)
{
    guint min_index = stack->elements[stack->top].block_index;
    for (guint i = 0; i < MAX_REOPENED_ELEMENTS && stack->elements[min_index].kind->tag == TAG_DIV;
         i++)
        min_index = stack->elements[min_index - 1].block_index;
    close_element_in_scope(stack, item, min_index);
}

static void close_implied_elements(HtmlStack *stack, const HtmlKind *kind)
{
    const Element *top = &stack->elements[stack->top];
    guint scope = top->scope_index;
    if (kind->flags & HTML_CLOSES_P && !(kind->tag == TAG_TABLE && stack->quirks))
        close_element_in_scope(stack, TAG_P, scope);
    switch (kind->tag) {
    case TAG_A:
    case TAG_BUTTON:
        close_element_in_scope(stack, kind->tag, scope);
        break;
    case TAG_H1:
    case TAG_OPTION:
        close_element_in_scope(stack, kind->tag, stack->top);
        break;
    case TAG_LI:
        close_list_item(stack, TAG_LI);
        break;
    case TAG_DD:
    case TAG_DT:
        close_list_item(stack, TAG_DD);
        close_list_item(stack, TAG_DT);
        break;
    case TAG_TABLE:
        close_element_in_scope(stack, TAG_TABLE, scope);
        break;
    default:
        if (kind->flags & HTML_TABULAR)
            close_previous_table_part(stack, kind->tag);
    }
}

static const CssDeclarations *parse_style(HtmlStack *stack, Bytes raw_style)
{
    size_t slot = hash_bytes(raw_style.data, raw_style.size, 0) % STYLE_CACHE_SIZE;
    Bytes *cached_style = &stack->raw_styles[slot];
    CssDeclarations *parsed = &stack->parsed_styles[slot];
    if (cached_style->size != raw_style.size ||
        memcmp(cached_style->data, raw_style.data, raw_style.size) != 0) {
        *cached_style = raw_style;
        parsed->present_mask = 0;
        if (!work_reserve(stack->work, CSS_BYTE_COST * raw_style.size))
            return parsed;
        Bytes text = html_entities_decode(raw_style, true, stack->buffers[0]);
        css_parse(parsed, css_normalise(text, stack->buffers[1]), CSS_RANK_INLINE, stack->quirks);
    }
    return parsed;
}

static void collect_declarations(HtmlStack *stack, const HtmlToken *tag, guint depth,
                                 Element *element)
{
    element->subject = (CssSubject){tag->text, html_token_get_attribute(tag, ATTRIBUTE_ID),
                                    html_token_get_attribute(tag, ATTRIBUTE_CLASS),
                                    tag->attribute_text, tag->name_length_mask};
    work_charge(stack->work, ELEMENT_COST);
    style_declare_hints(&element->declarations, tag, stack->quirks);
    CssSubject decoded = {tag->text,
                          html_entities_decode(element->subject.id, true, stack->buffers[0]),
                          html_entities_decode(element->subject.classes, true, stack->buffers[1]),
                          tag->attribute_text, tag->name_length_mask};
    css_sheet_open_element(stack->sheet, depth, &decoded);
    css_sheet_match_element(stack->sheet, &element->declarations);
    Bytes style = html_token_get_attribute(tag, ATTRIBUTE_STYLE);
    if (style.size)
        css_merge(&element->declarations, parse_style(stack, style), 0);
}

/*
 * Computes the style of html or body. Templates hide these elements until a script runs or webmail
 * strips the tag, so only their colour, background, font size and direction are applied.
 */
static void compute_root_style(HtmlStack *stack, const HtmlToken *tag, guint index)
{
    Element *element = &stack->elements[index];
    element->kind = tag->kind;
    element->own_link_index = -1;
    collect_declarations(stack, tag, index, element);
    element->declarations.present_mask &= 1U << CSS_COLOUR | 1U << CSS_BACKGROUND |
                                          1U << CSS_BACKGROUND_IMAGE | 1U << CSS_FONT_SIZE |
                                          1U << CSS_RIGHT_TO_LEFT | 1U << CSS_UNICODE_BIDI;
    HtmlContext initial_context = {style_initial, .link_index = -1};
    compute_context(element, index ? &element[-1].context : &initial_context);
    element->context.style.display = CSS_BLOCK;
}

static HtmlToken create_implied_tag(const char *name)
{
    return (HtmlToken){.type = HTML_START_TAG,
                       .text = bytes_from_string(name),
                       .kind = html_names_find_kind(bytes_from_string(name))};
}

static void open_implied_element(HtmlStack *stack, const char *name)
{
    HtmlToken tag = create_implied_tag(name);
    html_stack_open_element(stack, &tag, -1);
}

/* Applies the attributes of a later html or body `tag` to the existing element. */
static void restyle_root(HtmlStack *stack, const HtmlToken *tag)
{
    if (stack->top > MAX_REOPENED_ELEMENTS)
        return;
    compute_root_style(stack, tag, tag->kind->tag == TAG_BODY);
    guint top = stack->top;
    close_element(stack, BODY_INDEX + 1, 0);
    if (tag->kind->tag == TAG_HTML) {
        HtmlToken body = create_implied_tag("body");
        compute_root_style(stack, &body, BODY_INDEX);
    }
    for (guint index = BODY_INDEX + 1; index <= top; index++)
        reopen_element(stack, index);
}

HtmlStack *html_stack_new(CssSheet *sheet, bool quirks, WorkBudget *work)
{
    HtmlStack *stack = g_new0(HtmlStack, 1);
    stack->capacity = 64;
    stack->elements = g_new(Element, stack->capacity);
    memset(stack->elements, 0, (BODY_INDEX + 1) * sizeof(Element));
    stack->parsed_styles = g_new(CssDeclarations, STYLE_CACHE_SIZE);
    stack->top = BODY_INDEX;
    stack->sheet = sheet;
    stack->work = work;
    stack->quirks = quirks;
    for (size_t i = 0; i < G_N_ELEMENTS(stack->buffers); i++)
        stack->buffers[i] = g_string_new(nullptr);
    HtmlToken html = create_implied_tag("html");
    restyle_root(stack, &html);
    return stack;
}

void html_stack_free(HtmlStack *stack)
{
    for (size_t i = 0; i < G_N_ELEMENTS(stack->buffers); i++)
        g_string_free(stack->buffers[i], true);
    g_free(stack->parsed_styles);
    g_free(stack->elements);
    g_free(stack);
}

const HtmlContext *html_stack_open_element(HtmlStack *stack, const HtmlToken *tag, int link_index)
{
    const HtmlKind *kind = tag->kind;
    bool is_root = kind->tag == TAG_HTML || kind->tag == TAG_BODY;
    if (is_root)
        restyle_root(stack, tag);
    if (is_root || kind->tag == TAG_HEAD ||
        (kind->flags & HTML_TABULAR && kind->tag != TAG_TABLE && !stack->slot_heads[TAG_TABLE]))
        return html_stack_get_context(stack);
    close_implied_elements(stack, kind);
    HtmlTag parent_tag = stack->elements[stack->top].kind->tag;
    if (kind->tag == TAG_TD && parent_tag != TAG_TR)
        open_implied_element(stack, "tr");
    else if (kind->tag == TAG_TR && parent_tag != TAG_TBODY)
        open_implied_element(stack, "tbody");

    guint index = stack->top + 1;
    Element *element = &stack->elements[index];
    element->kind = kind;
    element->slot = compute_name_slot(tag);
    element->own_link_index = link_index;
    element->declarations.present_mask = 0;
    collect_declarations(stack, tag, index, element);
    /* In quirks mode, a table inherits its text colour from the body. */
    if (kind->tag == TAG_TABLE && stack->quirks)
        css_declare(&element->declarations, CSS_COLOUR,
                    stack->elements[BODY_INDEX].context.style.colour, CSS_RANK_HINT);
    compute_context(element, &find_parent(stack, kind)->context);
    stack->has_line_break |= causes_line_break(element);
    if (!tag->is_complete)
        push_element(stack);
    return &stack->elements[index].context;
}

void html_stack_close_element(HtmlStack *stack, const HtmlToken *tag)
{
    const Element *top = &stack->elements[stack->top];
    HtmlFlags flags = tag->kind->flags;
    guint slot = compute_name_slot(tag);
    const Element *candidate = &stack->elements[stack->slot_heads[slot]];
    if (tag->kind->tag == TAG_OTHER &&
        (candidate->subject.tag.size != tag->text.size ||
         bytes_hash(candidate->subject.tag) != bytes_hash(tag->text)))
        return;
    /* An unmatched "</p>" creates an empty paragraph, and "</br>" creates a line break. */
    if (tag->kind->tag == TAG_BR ||
        (tag->kind->tag == TAG_P && stack->slot_heads[TAG_P] <= top->scope_index))
        stack->has_line_break |= !top->context.style.is_removed;
    guint min_index = top->block_index;
    if (flags & HTML_TABULAR)
        min_index = stack->slot_heads[TAG_TABLE];
    else if (flags & (HTML_BLOCK | HTML_FORMATTING | HTML_SCOPE) || tag->kind->tag == TAG_SVG)
        min_index = top->scope_index;
    close_element_in_scope(stack, slot, min_index);
}

const HtmlContext *html_stack_get_context(const HtmlStack *stack)
{
    return &find_parent(stack, nullptr)->context;
}

bool html_stack_consume_line_break(HtmlStack *stack)
{
    bool had_line_break = stack->has_line_break;
    stack->has_line_break = false;
    return had_line_break;
}

bool html_stack_has_overflowed(const HtmlStack *stack)
{
    return stack->has_overflowed;
}
