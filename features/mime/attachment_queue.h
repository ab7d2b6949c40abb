/* Distributes the work budget among the attachments that are decoded last. */
#pragma once

#include "features/mime/attachment.h"

/* Copies the strings of `file`; its Bytes must outlive the queue. `attachment` may be nullptr. */
void attachment_queue_add(ParseContext *parser, PartContext part_context, const AttachedFile *file,
                          const FileFormat *format, Attachment *attachment);

/* Decodes as many of the queued files as the budget allows, and frees the queue. */
void attachment_queue_run(ParseContext *parser);
