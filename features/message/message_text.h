/* Appends normalised text to the parts of a message, each within its own budget. */
#pragma once

#include "features/message/parse_context.h"

/* Appends the UTF-8 `text` to `out` as a separate line, and charges the budget of `kind`. */
void message_text_append(ParseContext *parser, GString *out, Bytes text, TextKind kind);

/* Appends an empty Document to Message.documents, and returns it. */
Document *message_text_add_document(ParseContext *parser, const char *name);

/* As message_text_append(), within BUDGET_DOCUMENT_TEXT_BYTES. */
void message_text_append_to_document(ParseContext *parser, Document *document, Bytes text);

/* Deletes the text of `document`, and returns its share of the budget. */
void message_text_clear_document(ParseContext *parser, Document *document);

void document_free(Document *document);
