/* Maintains the stack of open elements and their computed styles without building a DOM tree. */
#pragma once

#include "features/html/css_sheet.h"
#include "features/html/style.h"

typedef struct HtmlStack HtmlStack;

/* The state that an element's content inherits. */
typedef struct {
    Style style;
    int link_index; /* The caller's index of the enclosing link, or -1. */
    guint depth;    /* The number of ancestors. */
    double width;   /* The declared CSS width in pixels, or 0. */
} HtmlContext;

HtmlStack *html_stack_new(CssSheet *sheet, bool quirks, WorkBudget *work);
void html_stack_free(HtmlStack *stack);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HtmlStack, html_stack_free)

/*
 * Closes the elements that `tag` implicitly ends, and pushes its element unless `tag->is_complete`.
 * `link_index` identifies the link that it starts, or is -1. The result is valid until the next
 * call.
 */
const HtmlContext *html_stack_open_element(HtmlStack *stack, const HtmlToken *tag, int link_index);

void html_stack_close_element(HtmlStack *stack, const HtmlToken *tag);

/* Returns the context for text at the current position. */
const HtmlContext *html_stack_get_context(const HtmlStack *stack);

/* Returns whether a line break occurred since the previous call, and clears the flag. */
bool html_stack_consume_line_break(HtmlStack *stack);

/* Returns whether elements were dropped because the depth reached LIMIT_OPEN_ELEMENTS. */
bool html_stack_has_overflowed(const HtmlStack *stack);
