/* Fuzzes the HTML and CSS parsers with an HTML attachment, so that scripts are also scanned. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_parse_message("Content-Type: text/html\nContent-Disposition: attachment\n\n", data, size);
    return 0;
}
