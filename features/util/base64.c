/* Base64 decoding that tolerates missing padding and characters outside the alphabet. */
#include "features/util/base64.h"

#include <gmime/gmime.h>

/* GMime stops at padding and drops an unpadded tail, so each segment is padded separately. */
void base64_decode_standard(GString *out, Bytes encoded)
{
    while (encoded.size) {
        Bytes segment = bytes_split(&encoded, '=');
        guint32 saved_bits = 0;
        int state = 0;
        size_t size = out->len;
        g_string_set_size(out, size + segment.size / 4 * 3 + 8);
        guchar *decoded = (guchar *)out->str;
        size += g_mime_encoding_base64_decode_step((const guchar *)segment.data, segment.size,
                                                   decoded + size, &state, &saved_bits);
        if (state >= 2)
            size += g_mime_encoding_base64_decode_step((const guchar *)"==", (size_t)(4 - state),
                                                       decoded + size, &state, &saved_bits);
        g_string_truncate(out, size);
    }
}

void base64_decode_any_alphabet(GString *out, Bytes encoded)
{
    g_autoptr(GString) standard = g_string_sized_new(encoded.size + 1);
    for (size_t i = 0; i < encoded.size; i++) {
        char c = encoded.data[i];
        if (g_ascii_isalnum(c) || c == '+' || c == '/')
            g_string_append_c(standard, c);
        else if (c == '-' || c == '_')
            g_string_append_c(standard, c == '-' ? '+' : '/');
    }
    /* A final group of one character is extended with zero bits to one byte. */
    if (standard->len % 4 == 1)
        g_string_append_c(standard, 'A');
    base64_decode_standard(out, bytes_from_gstring(standard));
}
