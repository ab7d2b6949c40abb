/* Decodes the formats that wrap a message: Outlook .msg, TNEF and opaque-signed S/MIME. */
#pragma once

#include "features/message/decoder.h"

/* Returns whether `head` starts an OLE file, and contains the name of a MAPI property stream. */
bool containers_has_msg_header(Bytes head);

/* Returns whether `head` starts a CMS ContentInfo of the type SignedData. */
bool containers_has_signed_data_header(Bytes head);

DecodeFunction containers_decode_msg;
DecodeFunction containers_decode_tnef;
DecodeFunction containers_decode_signed_data;

/* Loads the plugins of these formats, for a process that is about to enter a sandbox. */
[[nodiscard]] bool containers_load_plugins(GError **error);

/*
 * Converts an Outlook .msg `file` to MIME, for MailVisitor.convert_ole_file. Returns nullptr with
 * EX_DATAERR if it contains no message, or with EX_UNAVAILABLE if the plugin cannot be loaded.
 */
[[nodiscard]] GString *containers_convert_msg(GBytes *file, GError **error);
