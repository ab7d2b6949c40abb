/* Fuzzes the PDF parser. Its seeds are uncompressed, so that mutations reach the page content. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_parse_message("Content-Type: application/pdf; name=a.pdf\n\n%PDF-1.7\n", data, size);
    return 0;
}
