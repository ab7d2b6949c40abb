/* Invariant checks, which abort so that libFuzzer reports incorrect output as a crash. */
#include "tests/fuzz/fuzz.h"

#include "features/mime/file_formats.h"
#include "features/mime/message_parser.h"
#include "features/text/tokeniser.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void check_text(const char *text)
{
    g_assert(g_utf8_validate(text, -1, nullptr));
}

void fuzz_check_url(const Url *url)
{
    g_assert(g_str_is_ascii(url->text));
    g_assert(g_str_has_suffix(url->host, url->registrable_domain));
    g_assert(url->path[0] == '/');
    g_autoptr(Url) reparsed = url_parse(url->text, strlen(url->text), nullptr);
    g_assert_cmpstr(reparsed ? reparsed->text : nullptr, ==, url->text);
    g_assert_cmpstr(reparsed ? reparsed->host : nullptr, ==, url->host);
}

void fuzz_parse_message(const char *headers, const uint8_t *data, size_t size)
{
    static Tokeniser *tokeniser;
    if (!tokeniser)
        tokeniser = tokeniser_new(&TOKENISER_DEFAULTS);
    message_init();
    /* Load the decoders first, or every input that needs one would fail before reaching it. */
    g_autoptr(GError) error = nullptr;
    if (!file_formats_load_plugins(&error))
        g_error("%s", error->message);
    g_autoptr(GString) bytes = g_string_append_len(g_string_new(headers), (char *)data, size);
    /* The copy has no spare capacity, so AddressSanitizer detects a read past its end. */
    g_autofree guint8 *exact_copy = g_memdup2(bytes->str, bytes->len);
    g_autoptr(Message) message = message_read(exact_copy, bytes->len, MESSAGE_SCOPE_ALL, nullptr);
    if (!message)
        return;
    g_assert(g_utf8_validate_len(message->text->str, message->text->len, nullptr));
    check_text(message->hidden_text->str);
    check_text(message->uncertain_text->str);
    for (guint i = 0; i < message->documents->len; i++)
        check_text(((const Document *)message->documents->pdata[i])->text->str);
    check_text(message->subject);
    check_text(message->from.name);
    check_text(message->from.address);
    for (guint i = 0; i < message->links->len; i++) {
        const Link *link = message->links->pdata[i];
        fuzz_check_url(link->url);
        check_text(link->visible_text);
    }
    for (guint i = 0; i < message->attachments->len; i++)
        check_text(((Attachment *)message->attachments->pdata[i])->name);
    g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(Token));
    tokeniser_run(tokeniser, message->text->str, message->text->len, tokens);
}

const char *fuzz_write_file(const uint8_t *data, size_t size)
{
    static int fd = -1;
    static char path[32];
    if (fd < 0) {
        fd = memfd_create("input", 0);
        g_snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    }
    if (ftruncate(fd, 0) != 0 || pwrite(fd, data, size, 0) != (ssize_t)size)
        g_error("cannot write %s", path);
    return path;
}
