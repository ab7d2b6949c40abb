/*
 * Fuzzes the parsers of RTF, flat XML and packages. An input that starts with a form feed lists
 * names and contents, which are stored in a ZIP file so that mutations reach the XML.
 */
#include "tests/fuzz/fuzz.h"
#include "tests/support/zip_writer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Bytes input = {(const char *)data, size};
    g_autoptr(GString) zip = bytes_has_prefix(input, "\f") ? zip_writer_pack(input) : nullptr;
    Bytes file = zip ? bytes_from_gstring(zip) : input;
    fuzz_parse_message("Content-Type: application/octet-stream; name=file.docx\n\n",
                       (const uint8_t *)file.data, file.size);
    return 0;
}
