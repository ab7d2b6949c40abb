/* Which images are read by OCR, and the text and links that they add. */
#include "config.h"
#include "features/mime/message_parser.h"
#include "features/ocr/text_lines.h"
#include "features/signals/rated_message.h"
#include "tests/support/message_case.h"

#include <time.h>

#define CALLBACK_START "Your antivirus subscription has been renewed today"
#define CALLBACK_END "1-888-555-0142 for a refund"

constexpr int NO_CLOCK_JUMP = -1;
static int reads_before_clock_jump = NO_CLOCK_JUMP;

/* The linker redirects clock_gettime() here. The clock is frozen, except for a scheduled jump. */
// NOLINTBEGIN(bugprone-reserved-identifier,misc-use-internal-linkage)
int __wrap_clock_gettime(clockid_t clock, struct timespec *now);
int __wrap_clock_gettime([[maybe_unused]] clockid_t clock, struct timespec *now)
// NOLINTEND(bugprone-reserved-identifier,misc-use-internal-linkage)
{
    *now = (struct timespec){.tv_sec = reads_before_clock_jump == 0 ? 3600 : 0};
    reads_before_clock_jump -= reads_before_clock_jump > 0;
    return 0;
}

/* OCR reads the clock once to set its deadline, and once before each line. */
static bool schedule_clock_jump([[maybe_unused]] const Message *message,
                                [[maybe_unused]] void *data)
{
    reads_before_clock_jump = 10;
    return true;
}

/* Returns a message that has the MIME part `body`, followed by the nullptr-terminated `names`. */
static GString *build_mail(const char *body, const char *const *names)
{
    if (!WITH_OCR)
        skip();
    if (!WITH_QR)
        skip();
    GString *mail = g_string_new(MULTIPART("mixed"));
    g_string_append(mail, body);
    for (; *names; names++)
        case_append_file(g_string_append(mail, NEXT), "application/octet-stream", *names,
                         case_get_file(*names));
    return g_string_append(mail, END);
}

static Message *parse_with_files(const char *body, const char *const *names)
{
    g_autoptr(GString) mail = build_mail(body, names);
    return case_parse_message(bytes_from_gstring(mail));
}

static char *join_documents(const Message *message)
{
    g_autoptr(GString) text = g_string_new(nullptr);
    for (guint i = 0; i < message->documents->len; i++)
        g_string_append_printf(text, "%s\n",
                               ((const Document *)message->documents->pdata[i])->text->str);
    return case_collapse_whitespace(text->str);
}

static char *read_file_text(const char *body, const char *name)
{
    g_autoptr(Message) message = parse_with_files(body, (const char *[]){name, nullptr});
    return join_documents(message);
}

static char *append_filler(const char *opening)
{
    GString *body = g_string_new(opening);
    for (int i = 0; i < 100; i++)
        g_string_append(body, "The seed potatoes go in after the last frost. ");
    return g_string_free(body, false);
}

static void test_text_becomes_document([[maybe_unused]] void **state)
{
    const char *names[] = {"ocr-callback.jpg", "ocr-dark.png", "ocr-skewed.jpg", "ocr-scan.pdf"};
    for (size_t i = 0; i < G_N_ELEMENTS(names) - !WITH_PDF; i++) {
        g_autofree char *text = read_file_text(PLAIN "See attached.", names[i]);
        assert_contains(text, CALLBACK_START);
        assert_contains(text, CALLBACK_END);
    }
}

static void test_data_url_is_read_despite_filler([[maybe_unused]] void **state)
{
    Bytes image = case_get_file("ocr-callback.jpg");
    g_autofree char *encoded = g_base64_encode((const guchar *)image.data, image.size);
    g_autofree char *opening = g_strdup_printf(HTML "<img src='data:;base64,%s'>", encoded);
    g_autofree char *body = append_filler(opening);
    g_autoptr(Message) message = parse_with_files(body, (const char *[]){nullptr});
    g_autofree char *text = join_documents(message);
    assert_contains(text, CALLBACK_END);
}

static void test_text_after_cover_note_is_ignored([[maybe_unused]] void **state)
{
    const char *openings[] = {PLAIN "Your order\n-- \n", PLAIN "Your invoice is attached.\n",
                              PLAIN "Order 12\nKind regards, Al\n",
                              PLAIN "Order 12. This message is CONFIDENTIAL. "};
    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++) {
        g_autofree char *body = append_filler(openings[i]);
        g_autofree char *text = read_file_text(body, "ocr-callback.jpg");
        assert_contains(text, CALLBACK_END);
    }
}

static void test_long_body_disables_ocr([[maybe_unused]] void **state)
{
    g_autofree char *body = append_filler(PLAIN "Dear Al,\n");
    g_autofree char *text = read_file_text(body, "ocr-callback.jpg");
    assert_string_equal(text, "");
}

static void test_signature_and_qr_code_are_not_read([[maybe_unused]] void **state)
{
    g_autoptr(Message) message =
        parse_with_files(PLAIN, (const char *[]){"ocr-signature.png", "qr-page.png", nullptr});
    assert_int_equal(message->documents->len, 0);
}

static void test_texture_has_no_lines([[maybe_unused]] void **state)
{
    constexpr int SIDE = 600;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree guint8 *pixels = g_malloc_n(SIDE, SIDE);
    for (int grain = 1; grain <= 16; grain *= 2) {
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++)
                pixels[y * SIDE + x] = x % grain || y % grain
                                           ? pixels[(y - y % grain) * SIDE + x - x % grain]
                                           : (guint8)g_rand_int(random);
        g_autoptr(GArray) lines = text_lines_find((PixelView){pixels, SIDE, SIDE}).lines;
        assert_int_equal(lines->len, 0);
    }
}

static void test_noise_bands_are_not_lines([[maybe_unused]] void **state)
{
    constexpr int SIDE = 600;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autofree guint8 *pixels = g_malloc_n(SIDE, SIDE);
    for (int i = 0; i < SIDE * SIDE; i++)
        pixels[i] = i / SIDE % 20 < 10 && g_rand_int_range(random, 0, 3) == 0 ? 0 : 255;
    g_autoptr(GArray) lines = text_lines_find((PixelView){pixels, SIDE, SIDE}).lines;
    assert_int_equal(lines->len, 0);
}

static void test_two_distinct_images_are_read([[maybe_unused]] void **state)
{
    g_autoptr(Message) duplicates =
        parse_with_files(PLAIN, (const char *[]){"ocr-dark.png", "ocr-dark.png", nullptr});
    assert_int_equal(duplicates->documents->len, 1);
    g_autoptr(Message) distinct = parse_with_files(
        PLAIN, (const char *[]){"ocr-dark.png", "ocr-skewed.jpg", "ocr-links.png", nullptr});
    assert_int_equal(distinct->documents->len, 2);
}

static void test_budget_prefers_large_text([[maybe_unused]] void **state)
{
    g_autofree char *text = read_file_text(PLAIN, "ocr-small-print.png");
    assert_contains(text, CALLBACK_END);
    assert_in_range(strlen(text), 1000, 2500);
    g_autofree char *repeated_text = read_file_text(PLAIN, "ocr-small-print.png");
    assert_string_equal(repeated_text, text);
}

/* The tallest lines of this image are its last ones. */
static void test_deadline_prefers_large_text([[maybe_unused]] void **state)
{
    g_autoptr(GString) mail = build_mail(PLAIN, (const char *[]){"ocr-small-print.png", nullptr});
    g_autoptr(Message) message =
        message_read_with_filter((const guint8 *)mail->str, mail->len, MESSAGE_SCOPE_ALL,
                                 &(OcrFilter){schedule_clock_jump, nullptr}, nullptr);
    reads_before_clock_jump = NO_CLOCK_JUMP;
    g_autofree char *text = join_documents(message);
    assert_contains(text, CALLBACK_START);
    assert_contains(text, CALLBACK_END);
    assert_in_range(strlen(text), 100, 999);
}

static void test_only_explicit_urls_become_links([[maybe_unused]] void **state)
{
    g_autoptr(Message) message =
        parse_with_files(PLAIN, (const char *[]){"ocr-links.png", nullptr});
    assert_int_equal(message->links->len, 2);
    const Link *link = message->links->pdata[0];
    assert_string_equal(link->url->text, "https://agenda.example/march");
    assert_int_equal(link->source, LINK_OCR);
}

static void test_recognised_lookalike_is_not_scored([[maybe_unused]] void **state)
{
    g_autoptr(Url) url = url_parse_lenient("examp1e.example", strlen("examp1e.example"));
    HostReputation lookalike = {.impersonation.kind = IMPERSONATION_LOOKALIKE};
    RatedLink rated = rated_link_from_link(&(Link){.url = url, .source = LINK_OCR}, lookalike);
    assert_false(rated.is_scored);
    assert_int_equal(rated.host.impersonation.kind, IMPERSONATION_NONE);
    assert_true(rated_link_from_link(&(Link){.url = url, .source = LINK_QR}, lookalike).is_scored);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_text_becomes_document),
        cmocka_unit_test(test_data_url_is_read_despite_filler),
        cmocka_unit_test(test_text_after_cover_note_is_ignored),
        cmocka_unit_test(test_long_body_disables_ocr),
        cmocka_unit_test(test_signature_and_qr_code_are_not_read),
        cmocka_unit_test(test_texture_has_no_lines),
        cmocka_unit_test(test_noise_bands_are_not_lines),
        cmocka_unit_test(test_two_distinct_images_are_read),
        cmocka_unit_test(test_budget_prefers_large_text),
        cmocka_unit_test(test_deadline_prefers_large_text),
        cmocka_unit_test(test_only_explicit_urls_become_links),
        cmocka_unit_test(test_recognised_lookalike_is_not_scored),
    };
    return cmocka_run_group_tests(tests, case_set_up_group, case_tear_down_group);
}
