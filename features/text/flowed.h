/* Joins the lines of format=flowed text (RFC 3676). */
#pragma once

#include <glib.h>

/*
 * Removes the soft line breaks of `text`, which has DelSp=yes, together with the quote marks and
 * the stuffed space of each continuation line. Lines end in LF.
 */
void flowed_join_lines(GString *text);
