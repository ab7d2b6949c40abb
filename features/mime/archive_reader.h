/* The interface of the archive plugin. */
#pragma once

#include "base/plugin.h"
#include "features/message/decoder.h"

/*
 * Lists the members and parses those that can contain links. Returns ATTACHMENT_ENCRYPTED if any
 * member requires a password.
 */
PLUGIN_DECLARE(DecoderPlugin, archive);
