/* Fuzzes the BMP decoder, and the QR codes that markup, characters or adjacent images draw. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t first = size ? data[0] : 0;
    const char *headers = first == 'B' || first == 'R' ? "Content-Type: image/bmp\n\n"
                          : first == '<'               ? "Content-Type: text/html\n\n"
                                                       : "Content-Type: text/plain\n\n";
    fuzz_parse_message(headers, data, size);
    return 0;
}
