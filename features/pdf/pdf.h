/* Extracts the text, links, QR codes and embedded files of a PDF. */
#pragma once

#include "features/message/decoder.h"

/* The DecodeFunction for PDF. Returns ATTACHMENT_ENCRYPTED if `file` requires a password, or 0. */
AttachmentFlags pdf_decode(ParseContext *parser, PartContext part_context,
                           const AttachedFile *file);
