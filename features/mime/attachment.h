/* Lists attachments and parses those that can contain links. */
#pragma once

#include "features/mime/file_formats.h"

/* The implementation of decoder_read_embedded(). */
extern const EmbeddedReader attachment_embedded_reader;

/* Appends `file` to Message.attachments, and decodes or queues it as its FileFormat specifies. */
void attachment_read(ParseContext *parser, PartContext part_context, const AttachedFile *file);

/* Decodes `file` as `format`. Returns the flags that its content adds. */
AttachmentFlags attachment_decode(ParseContext *parser, PartContext part_context,
                                  const AttachedFile *file, const FileFormat *format);

/* Parses the image or HTML document in the data: URL `url`, without listing an attachment. */
void attachment_read_data_url(ParseContext *parser, PartContext part_context, Bytes url);

void attachment_free(Attachment *attachment);
