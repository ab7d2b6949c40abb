/* Fuzzes URL parsing: lenient, relative to the input's first line, wrapped, and in plain text. */
#include "features/url/unwrap.h"
#include "features/util/bytes.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Bytes reference = {(const char *)data, size};
    Bytes first_line = bytes_split(&reference, '\n');
    g_autoptr(Url) base = url_parse_lenient(first_line.data, first_line.size);
    g_autoptr(Url) url = url_parse(reference.data, reference.size, base);
    g_auto(UnwrapResult) unwrapping = base ? unwrap_url(base, G_MAXSIZE) : (UnwrapResult){0};
    const Url *target = unwrap_find_hop(&unwrapping, HOP_TARGET);
    const Url *urls[] = {base, url, target};
    for (size_t i = 0; i < G_N_ELEMENTS(urls); i++) {
        if (!urls[i])
            continue;
        fuzz_check_url(urls[i]);
        g_autofree char *unicode_host = host_to_unicode(urls[i]->host);
        g_free(normalise_to_ascii(unicode_host));
    }
    fuzz_parse_message("Content-Type: text/plain\n\n", data, size);
    return 0;
}
