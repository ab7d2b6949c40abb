/* Property tests of the message and URL parsers on seeded random input. */
#include "features/mime/message_parser.h"
#include "tests/support/message_case.h"

#include <unicode/ucnv.h>

constexpr int SEED = 3;

static void append_random_fragments(GString *out, GRand *random, const char *choices,
                                    gint32 max_count)
{
    g_auto(GStrv) fragments = g_strsplit(choices, "|", -1);
    gint32 count = (gint32)g_strv_length(fragments);
    for (gint32 remaining = g_rand_int_range(random, 1, max_count + 1); remaining > 0; remaining--)
        g_string_append(out, fragments[g_rand_int_range(random, 0, count)]);
}

static GString *convert_charset(const char *text, const char *charset)
{
    GString *out = g_string_set_size(g_string_new(nullptr), 8 * strlen(text) + 8);
    UErrorCode status = U_ZERO_ERROR;
    int32_t size = ucnv_convert(charset, "utf-8", out->str, (int32_t)out->len, text, -1, &status);
    assert_true(U_SUCCESS(status));
    return g_string_truncate(out, (gsize)size);
}

/* Appends `body` as quoted-printable, with random redundant escapes and soft line breaks. */
static void append_quoted_printable(GString *mail, GRand *random, Bytes body, const char *newline)
{
    for (size_t i = 0; i < body.size; i++) {
        if (g_rand_int_range(random, 0, 9) == 0)
            g_string_append(g_string_append_c(mail, '='), newline);
        if (g_ascii_isgraph(body.data[i]) && body.data[i] != '=' && g_rand_int_range(random, 0, 9))
            g_string_append_c(mail, body.data[i]);
        else
            g_string_append_printf(mail, "=%02X", (guchar)body.data[i]);
    }
}

static char *describe_encoded_message(GRand *random, const char *type, const char *text,
                                      const char *charset, const char *encoding,
                                      const char *newline)
{
    g_autoptr(GString) lines = g_string_new(text);
    g_string_replace(lines, "\n", newline, 0);
    g_autoptr(GString) body = convert_charset(lines->str, charset);
    g_autoptr(GString) mail = g_string_new(nullptr);
    g_string_printf(mail, "Content-Type: %s;%s charset=%s%sContent-Transfer-Encoding: %s%s%s", type,
                    newline, charset, newline, encoding, newline, newline);
    g_autofree char *base64 = g_base64_encode((const guchar *)body->str, body->len);
    if (strcmp(encoding, "quoted-printable") == 0)
        append_quoted_printable(mail, random, bytes_from_gstring(body), newline);
    else
        bytes_append(mail, strcmp(encoding, "base64") == 0 ? bytes_from_string(base64)
                                                           : bytes_from_gstring(body));
    g_autoptr(Message) message = case_parse_message(bytes_from_gstring(mail));
    g_autofree char *description = case_describe_message(message);
    return g_strconcat(message->text->str, "\n", description, nullptr);
}

static void test_parse_result_is_independent_of_encoding([[maybe_unused]] void **state)
{
    static const char fragments[] =
        "Konto|geprüft|€5|café|pa\xc2\xadss|“x”| |  "
        "|\n|\n\n|=|.|https://a.example/é?a=1|www.b.example|"
        "<p>|</p>|<b>|</b>|<br>|<a\nhref='https://bücher.example/'>|</a>|&amp;|&#8203;|<!--|-->|"
        "<i style='display:none'>|</i>|<font color=white>|<img alt=Öl>|<form><input type=password>";
    static const char *const charsets[] = {"utf-8", "windows-1252", "gb18030", "utf-16be", "utf-7"};
    static const char *const encodings[] = {"binary", "base64", "quoted-printable"};
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (guint iteration = 0; iteration < 600; iteration++) {
        g_autoptr(GString) text = g_string_new("Hi ");
        append_random_fragments(text, random, fragments, 40);
        const char *type = g_rand_boolean(random) ? "text/html" : "text/plain";
        g_autofree char *first =
            describe_encoded_message(random, type, text->str, "utf-8", "8bit", "\n");
        g_autofree char *second =
            describe_encoded_message(random, type, text->str, charsets[iteration % 5],
                                     encodings[iteration % 3], iteration % 2 ? "\r\n" : "\n");
        assert_string_equal(first, second);
    }
}

static void test_url_canonicalisation_is_idempotent([[maybe_unused]] void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    guint parsed_count = 0;
    for (guint iteration = 0; iteration < 5000; iteration++) {
        g_autoptr(GString) text = g_string_new(nullptr);
        append_random_fragments(text, random, "http://|HTTPS:\\\\|//|ftp:|", 1);
        append_random_fragments(
            text, random, "a|B|example|.|.|0|0x1|255|é|ß|。|\u200b|xn--|%41|%2e|@|:80|[::1]|\t", 5);
        append_random_fragments(text, random, "/|/|\\|.|..|%2E|a|?|#|%| |'|\"|é|\xff|@|:", 8);
        g_autoptr(Url) url = url_parse_lenient(text->str, text->len);
        if (!url)
            continue;
        g_autoptr(Url) reparsed = url_parse(url->text, strlen(url->text), nullptr);
        assert_string_equal(reparsed ? reparsed->text : text->str, url->text);
        assert_string_equal(reparsed ? reparsed->registrable_domain : text->str,
                            url->registrable_domain);
        parsed_count++;
    }
    assert_in_range(parsed_count, 1000, 5000);
}

static void test_invisible_insertions_are_removed_from_text([[maybe_unused]] void **state)
{
    static const char expected[] = "Please confirm your password today";
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (guint iteration = 0; iteration < 200; iteration++) {
        g_autoptr(GString) mail = g_string_new(HTML);
        for (const char *cursor = expected; *cursor; cursor++)
            append_random_fragments(
                g_string_append_c(mail, *cursor), random,
                "|||\u200b|&zwj;|&shy;|\ufeff|<b></b>|<!--x-->|<i hidden>x</i>|<u "
                "style=font-size:0>x</u>",
                2);
        g_autoptr(Message) message = case_parse_message(bytes_from_gstring(mail));
        assert_string_equal(message->text->str, expected);
    }
}

static void test_corrupt_attachments_do_not_affect_body_text([[maybe_unused]] void **state)
{
    static const char *const names[] = {"packed.pdf", "aes-128.pdf", "qr.pdf",     "qr.png",
                                        "qr.jpg",     "qr.gif",      "nested.zip", "lure.7z"};
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (guint iteration = 0; iteration < 400; iteration++) {
        g_autoptr(GString) file = bytes_append(
            g_string_new(nullptr), case_get_file(names[iteration % G_N_ELEMENTS(names)]));
        for (guint i = 0; i < 3; i++)
            file->str[g_rand_int_range(random, 32, (gint32)file->len)] = (char)g_rand_int(random);
        g_autoptr(GString) mail = g_string_new(MULTIPART("mixed"));
        case_append_file(mail, "application/octet-stream", "a", bytes_from_gstring(file));
        g_autoptr(Message) message =
            case_parse_message(bytes_from_gstring(g_string_append(mail, NEXT PLAIN "Pay")));
        assert_string_equal(message->text->str, "Pay");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_parse_result_is_independent_of_encoding),
        cmocka_unit_test(test_url_canonicalisation_is_idempotent),
        cmocka_unit_test(test_invisible_insertions_are_removed_from_text),
        cmocka_unit_test(test_corrupt_attachments_do_not_affect_body_text),
    };
    return cmocka_run_group_tests(tests, case_set_up_group, case_tear_down_group);
}
