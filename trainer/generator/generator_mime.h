/* Renders expanded template lines as plain text and HTML, and serialises a MIME message. */
#pragma once

#include "trainer/generator/template_expander.h"

/*
 * Returns `lines` as a MIME message. Each line is "@Header value", "@style text" or a paragraph.
 * The caller must then call template_expander_check_error().
 */
GBytes *template_expander_render_mime(TemplateExpander *expander, const char *lines);
