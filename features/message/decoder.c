/* Routes the results of a decoder to the message. */
#include "features/message/decoder.h"

#include "features/message/message_text.h"

void decoder_add_text(ParseContext *parser, PartContext part_context, Bytes text)
{
    if (!part_context.document)
        part_context.document = message_text_add_document(parser, "");
    message_text_append_to_document(parser, part_context.document, text);
}

void decoder_add_uncertain_text(ParseContext *parser, PartContext part_context, Bytes text)
{
    Document *document = part_context.document;
    if (!part_context.is_bulk || !document) {
        message_text_append(parser, parser->message->uncertain_text, text, TEXT_UNCERTAIN);
        return;
    }
    if (!document->uncertain_document)
        document->uncertain_document = message_text_add_document(parser, document->name);
    message_text_append_to_document(parser, document->uncertain_document, text);
}

void decoder_read_embedded(ParseContext *parser, PartContext part_context, const AttachedFile *file,
                           EmbeddedRole role)
{
    parser->embedded_reader->read(parser, part_context, file, role);
}
