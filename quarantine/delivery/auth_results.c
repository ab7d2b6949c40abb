/* Renames the site's own Authentication-Results headers in a released message. */
#include "quarantine/delivery/auth_results.h"

#include "base/mail/header_iterator.h"

/* Matches `trusted_ids` as prefixes of the header value, as the MTAs' rules do. */
static bool starts_with_trusted_id(const HeaderIterator *headers, const char *const *trusted_ids)
{
    g_autofree char *value = g_strchug(g_strndup(headers->value, headers->value_size));
    for (; *trusted_ids; trusted_ids++)
        if (g_ascii_strncasecmp(value, *trusted_ids, strlen(*trusted_ids)) == 0)
            return true;
    return false;
}

GBytes *auth_results_rename(GBytes *message, const char *const *trusted_ids)
{
    static const char *const names[] = {"Authentication-Results", nullptr};
    g_autoptr(GString) renamed = g_string_new(nullptr);
    HeaderIterator headers = header_iterator_from_message(message);
    const char *copy_start = headers.cursor;
    while (header_iterator_find_next(&headers, names)) {
        if (!starts_with_trusted_id(&headers, trusted_ids))
            continue;
        g_string_append_len(renamed, copy_start, headers.name - copy_start);
        g_string_append(renamed, "X-Original-");
        copy_start = headers.name;
    }
    if (renamed->len == 0)
        return g_bytes_ref(message);
    g_string_append_len(renamed, copy_start, headers.end - copy_start);
    return g_string_free_to_bytes(g_steal_pointer(&renamed));
}
