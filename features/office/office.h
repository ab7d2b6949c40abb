/* The decoders of office documents: RTF, and in a plugin OOXML and OpenDocument (ODF). */
#pragma once

#include "base/plugin.h"
#include "features/message/decoder.h"
#include "features/office/office_content.h"

/* A media type under which a ZIP file reaches the plugin, whatever its name. */
#define OFFICE_PACKAGE_MEDIA_TYPE "application/vnd.openxmlformats-officedocument.package"

/* Decodes a ZIP package or a flat XML file. */
PLUGIN_DECLARE(DecoderPlugin, office);

DecodeFunction office_decode_rtf;

/* Returns whether a file that starts with `head` is ODF, OOXML or Word 2003 in one XML file. */
bool office_is_flat_xml(Bytes head);

/* Returns ATTACHMENT_ENCRYPTED for an OLE compound file that holds an encrypted OOXML package. */
DecodeFunction office_decode_compound_file;

/* Adds the links, the text and the embedded files of `content` to the message, in that order. */
void office_add_content(ParseContext *parser, PartContext part_context, OfficeContent *content);
