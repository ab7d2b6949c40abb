/* The interface of the msg plugin, which reads Outlook .msg files (MS-OXMSG) with libgsf. */
#pragma once

#include "base/plugin.h"
#include "features/containers/conversion.h"

typedef struct {
    /* Converts the message in an OLE compound file to MIME. Thread-safe. */
    ConvertFunction *convert_file;
} MsgPlugin;

PLUGIN_DECLARE(MsgPlugin, msg);
