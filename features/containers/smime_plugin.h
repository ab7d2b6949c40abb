/* The interface of the smime plugin, which reads CMS SignedData (RFC 5652) with libtasn1. */
#pragma once

#include "base/plugin.h"
#include "features/containers/conversion.h"

/* The object identifier 1.2.840.113549.1.7.2 of CMS SignedData. */
#define SMIME_SIGNED_DATA_OID "\x2a\x86\x48\x86\xf7\x0d\x01\x07\x02"

typedef struct {
    /*
     * Extracts the content of SignedData in BER or DER. A detached signature has none, and nor has
     * another type, such as EnvelopedData. No signature is verified.
     */
    ConvertFunction *extract_content;
} SmimePlugin;

PLUGIN_DECLARE(SmimePlugin, smime);
