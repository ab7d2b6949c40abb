/* Tests JSON lines and the outline format. */
#include "base/json_output.h"
#include "tests/support/assertions.h"

#include <math.h>

static void test_json_line_is_ascii_for_any_bytes([[maybe_unused]] void **state)
{
    json_auto_t *value =
        json_pack("[ooo]", json_output_create_string("é\n\xff"),
                  json_output_create_rounded(1.23456, 2), json_output_create_rounded(NAN, 2));
    g_autoptr(GString) out = g_string_new(nullptr);
    json_output_append_line(out, value);
    assert_string_equal(out->str, "[\"\\u00E9\\n\\uFFFD\", 1.23, null]\n");
}

static void test_outline_indents_objects_and_joins_short_lists([[maybe_unused]] void **state)
{
    json_auto_t *value = json_loads(
        "{\"hidden_layers\":[4,2],\"run\":{\"on\":true,\"steps\":[{\"a\":1},{\"b\":[0.5]}]}}", 0,
        nullptr);
    g_autoptr(GString) out = g_string_new(nullptr);
    json_output_append_outline(out, value);
    assert_string_equal(out->str, "hidden layers: 4, 2\n"
                                  "run:\n"
                                  "  on: yes\n"
                                  "  steps:\n"
                                  "    - a: 1\n"
                                  "    - b: 0.5\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_json_line_is_ascii_for_any_bytes),
        cmocka_unit_test(test_outline_indents_objects_and_joins_short_lists),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
