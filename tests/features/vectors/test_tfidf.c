/* Tests the terms and weights of TF-IDF vectors. */
#include "features/mime/message_parser.h"
#include "features/vectors/tfidf.h"
#include "tests/support/assertions.h"

#include <math.h>

static void test_tfidf_is_sublinear_and_normalised([[maybe_unused]] void **state)
{
    const Vocabulary vocabulary = {.idf = (const float[]){1, 2, 3}, .size = 3};
    const Terms terms[] = {{1, 0}, {0, 0}, {1, 0}, {2, 0}};
    guint32 term_counts[4] = {0};
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
    tfidf_append(&vocabulary, terms, G_N_ELEMENTS(terms), term_counts, entries);
    float repeated_tf = 1 + logf(2);
    assert_int_equal(entries->len, 2);
    assert_float_equal(g_array_index(entries, Entry, 0).value, repeated_tf / hypotf(repeated_tf, 2),
                       1e-5);
    assert_float_equal(g_array_index(entries, Entry, 1).value, 2 / hypotf(repeated_tf, 2), 1e-5);
}

static void test_all_addresses_map_to_one_token([[maybe_unused]] void **state)
{
    static const char *const mails[] = {"Subject: x\n\nDear kim.lee@north.example, welcome\n",
                                        "Subject: x\n\nDear al@south.example, welcome\n"};
    message_init();
    g_autoptr(Tokeniser) tokeniser = tokeniser_new(&TOKENISER_DEFAULTS);
    guint64 hashes[2][3];
    for (size_t i = 0; i < 2; i++) {
        g_autoptr(Message) message =
            message_read((const guint8 *)mails[i], strlen(mails[i]), MESSAGE_SCOPE_ALL, nullptr);
        g_autoptr(GArray) tokens = g_array_new(false, false, sizeof(Token));
        words_read(&(Words){tokens, 0}, tokeniser, message);
        assert_int_equal(tokens->len, 3);
        for (guint j = 0; j < 3; j++)
            hashes[i][j] = g_array_index(tokens, Token, j).hash;
    }
    assert_memory_equal(hashes[0], hashes[1], sizeof hashes[0]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_tfidf_is_sublinear_and_normalised),
        cmocka_unit_test(test_all_addresses_map_to_one_token),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
