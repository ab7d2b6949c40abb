/* Parses the Rich Text Format (RTF specification 1.9.1). */
#pragma once

#include "features/office/office_content.h"

/* Adds the text, links, pictures and objects of `rtf` to `content`, as far as its budget lasts. */
void rtf_parse(OfficeContent *content, Bytes rtf);

/*
 * Returns the UTF-8 HTML that Outlook encapsulated in a message body (MS-OXRTFEX), or nullptr if
 * `rtf` does not encapsulate HTML.
 */
GString *rtf_extract_html(Bytes rtf, WorkBudget *work);
