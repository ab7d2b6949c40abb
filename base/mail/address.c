/* Canonicalises and validates mail addresses and domains for policy matching. */
#include "base/mail/address.h"

#include "base/error.h"

/* DNS limits names to this length, so only the suffixes of a longer name can match a list. */
constexpr int MAX_DOMAIN_LENGTH = 253;
#define SEPARATORS ">;, \t\r\n"
#define DOMAIN_PUNCTUATION "-_"
/* RFC 5322's atext without % and !, by which MTAs route to another address. */
#define LOCAL_PUNCTUATION DOMAIN_PUNCTUATION "#$&'*+/=?^`{|}~"
#define SPECIALS " \t<>()[]:;,@\"\\"

const char *address_get_domain(const char *address)
{
    const char *at_sign = strrchr(address, '@');
    return at_sign ? at_sign + 1 : address;
}

/* Strips comments, spaces, a display name, a group name and a source route. */
static GString *extract_addr_spec(const char *text)
{
    GString *out = g_string_new(nullptr);
    guint comment_depth = 0;
    /* Closing delimiter of the current quoted string or address literal. */
    char closing_delimiter = '\0';
    for (const char *cursor = text; *cursor; cursor++) {
        if (*cursor == '\\' && cursor[1]) {
            g_string_append_len(out, cursor++, comment_depth ? 0 : 2);
        } else if (closing_delimiter) {
            g_string_append_c(out, *cursor);
            closing_delimiter = *cursor == closing_delimiter ? '\0' : closing_delimiter;
        } else if (comment_depth || *cursor == '(') {
            comment_depth += (*cursor == '(') - (*cursor == ')');
        } else if (*cursor == '<' || *cursor == ':') {
            g_string_truncate(out, 0);
        } else if (!strchr(SEPARATORS, *cursor)) {
            /* Keep a space between two words, so that the first cannot match as the local part. */
            if (out->len && strchr(SEPARATORS ")", cursor[-1]) && !strchr("@.", *cursor) &&
                !strchr("@.", out->str[out->len - 1]))
                g_string_append_c(out, ' ');
            g_string_append_c(out, *cursor);
            closing_delimiter = *cursor == '"' ? '"' : *cursor == '[' ? ']' : '\0';
        }
    }
    return g_string_ascii_down(out);
}

/* Removes unnecessary quotes and backslashes from the local part of `address`. */
static void unquote_local_part(GString *address)
{
    if (!strpbrk(address->str, "\"\\"))
        return;
    size_t length = address_get_domain(address->str) - address->str;
    g_autoptr(GString) unquoted = g_string_new(nullptr);
    for (size_t i = 0; i < (length ? length - 1 : address->len); i++)
        if (!strchr("\"\\", address->str[i]))
            g_string_append_c(unquoted, address->str[i]);
    if (!strpbrk(unquoted->str, SPECIALS))
        g_string_prepend(g_string_erase(address, 0, length ? (gssize)length - 1 : -1),
                         unquoted->str);
}

char *address_get_user(const char *address)
{
    const char *at_sign = strrchr(address, '@');
    char *user = g_strndup(address, at_sign ? (size_t)(at_sign - address) : strlen(address));
    /* If the local part has special characters, its +extension may route to another mailbox. */
    if (!strpbrk(user, SPECIALS "%!"))
        user[strcspn(user, "+")] = '\0';
    return user;
}

char *address_canonicalize(const char *text)
{
    g_autoptr(GString) addr_spec = extract_addr_spec(text);
    unquote_local_part(addr_spec);
    char *address = addr_spec->str + (*addr_spec->str == '@');
    if (g_str_has_suffix(address, "."))
        address[strlen(address) - 1] = '\0';

    const char *domain = address_get_domain(address);
    g_autofree char *ascii = nullptr;
    if (g_hostname_is_non_ascii(domain) && g_utf8_validate(domain, -1, nullptr))
        ascii = g_hostname_to_ascii(domain);
    if (!ascii)
        return g_strdup(address);
    return g_strdup_printf("%.*s%s", (int)(domain - address), address, ascii);
}

/*
 * Returns true if `text` is non-empty atoms separated by single dots, and each atom consists of
 * letters, digits, `punctuation` or non-ASCII bytes.
 */
static bool is_dot_atom(const char *text, const char *punctuation)
{
    char previous = '.';
    for (; *text; previous = *text++) {
        bool is_atom_byte =
            (guchar)*text > 127 || g_ascii_isalnum(*text) || strchr(punctuation, *text);
        if (!is_atom_byte && (*text != '.' || previous == '.'))
            return false;
    }
    return previous != '.';
}

bool address_is_plain(const char *text)
{
    size_t length = strlen(text);
    bool has_brackets = *text == '<' && text[length - 1] == '>';
    g_autofree char *local = has_brackets ? g_strndup(text + 1, length - 2) : g_strdup(text);
    if (!g_utf8_validate(local, -1, nullptr))
        return false;
    char *separator = strchr(local, '@');
    if (!separator)
        return is_dot_atom(local, LOCAL_PUNCTUATION);
    *separator = '\0';
    const char *domain = separator + 1;
    /* IDNA maps compatibility characters to ASCII punctuation, such as U+FF20 to @. */
    g_autofree char *normalized =
        g_str_is_ascii(domain) ? nullptr : g_utf8_normalize(domain, -1, G_NORMALIZE_NFKC);
    return is_dot_atom(local, LOCAL_PUNCTUATION) &&
           is_dot_atom(normalized ? normalized : domain, DOMAIN_PUNCTUATION);
}

char *address_canonicalize_if_plain(const char *text)
{
    return address_is_plain(text) ? address_canonicalize(text) : g_strdup(text);
}

static void add_mailbox_keys(GPtrArray *keys, const char *address)
{
    const char *domain = address_get_domain(address);
    g_ptr_array_add(keys, g_strdup(address));
    g_autofree char *user = address_get_user(address);
    if (address + strlen(user) + 1 != domain)
        g_ptr_array_add(keys, g_strconcat(user, "@", domain, nullptr));
}

GStrv address_build_lookup_keys(const char *address)
{
    GPtrArray *keys = g_ptr_array_new();
    const char *domain = address_get_domain(address);
    if (domain != address)
        add_mailbox_keys(keys, address);
    /* Postfix case-folds UTF-8 in look-ups, so U+017F matches a mailbox spelled with s. */
    if (domain != address && !g_str_is_ascii(address) && g_utf8_validate(address, -1, nullptr)) {
        g_autofree char *folded = g_utf8_casefold(address, -1);
        if (!g_str_equal(folded, address))
            add_mailbox_keys(keys, folded);
    }
    for (const char *end = strchr(domain, '\0'); *domain; domain += *domain == '.') {
        if (end - domain <= MAX_DOMAIN_LENGTH)
            g_ptr_array_add(keys, g_strdup(domain));
        domain += strcspn(domain, ".");
    }
    g_ptr_array_add(keys, nullptr);
    return (GStrv)g_ptr_array_free(keys, false);
}

static bool is_domain(const char *domain)
{
    return *domain && *domain != '.' &&
           !domain[strspn(domain, G_CSET_a_2_z G_CSET_DIGITS DOMAIN_PUNCTUATION ".")];
}

/*
 * Returns true if `text` has a wildcard, or a character that address_canonicalize() would silently
 * discard.
 */
static bool has_forbidden_characters(const char *text)
{
    g_autofree char *copy = g_strdup(text);
    return strpbrk(g_strstrip(copy), "* \t:;,()") != nullptr;
}

bool address_check(const char *text, GError **error)
{
    g_autofree char *address = address_canonicalize(text);
    if (!is_domain(address_get_domain(address)) || has_forbidden_characters(text))
        return error_set(error, EX_CONFIG,
                         "expected an address, or a domain, which covers its subdomains");
    return true;
}

bool address_check_domain(const char *text, GError **error)
{
    g_autofree char *domain = address_canonicalize(text);
    if (!is_domain(domain) || has_forbidden_characters(text))
        return error_set(error, EX_CONFIG,
                         "expected a domain such as example.com, which covers its subdomains");
    return true;
}
