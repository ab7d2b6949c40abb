/* Reads what a recipient can click in a PDF: link actions, scripts and embedded files. */
#pragma once

#include "features/message/decoder.h"
#include "features/pdf_objects/pdf_document.h"

/* Adds the links of all actions, whether or not a page references them. */
void pdf_actions_read_links(ParseContext *parser, PartContext part_context, PdfDocument *document);

/* Reads the files of the /EmbeddedFiles tree and of file attachment annotations. */
void pdf_actions_read_files(ParseContext *parser, PartContext part_context, PdfDocument *document);
