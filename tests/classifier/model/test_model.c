/* Tests that model_open rejects corrupt and incompatible files. */
#include "classifier/model/fusion.h"
#include "classifier/model/model.h"
#include "tests/support/files.h"

#include <glib/gstdio.h>

static void assert_open_fails(const char *path, const char *cause)
{
    g_autoptr(GError) error = nullptr;
    assert_null(model_open(path, &error));
    g_unlink(path);
    if (!strstr(error->message, path) || !strstr(error->message, cause))
        fail_msg("\"%s\" does not name the file and \"%s\"", error->message, cause);
}

static void test_corrupt_file_is_rejected([[maybe_unused]] void **state)
{
    static const struct {
        size_t flip_offset;
        size_t max_size;
        const char *cause;
    } cases[] = {{0, G_MAXSIZE, "not a Phishweir model"},
                 {16, G_MAXSIZE, "format version"},
                 {100000, G_MAXSIZE, "checksum"},
                 {99, 5000, "truncated"},
                 {0, 0, "not a Phishweir model"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        size_t size;
        g_autofree char *data =
            g_bytes_unref_to_data(read_source_file("models/default.model"), &size);
        const char *path = "test.model";
        data[cases[i].flip_offset] ^= 4;
        assert_true(g_file_set_contents_full(path, data, MIN(size, cases[i].max_size),
                                             G_FILE_SET_CONTENTS_NONE, 0600, nullptr));
        assert_open_fails(path, cases[i].cause);
    }
}

static void test_incompatible_model_is_rejected([[maybe_unused]] void **state)
{
    g_autofree char *default_path = get_source_path("models/default.model");
    g_autoptr(Model) model = model_open(default_path, nullptr);
    static const char *const cases[][2] = {
        {"{\"features\": 99}", "features of version 99"},
        {"{\"fusion\": {\"signals\": [\"moon-phase\"]}}", "moon-phase"},
        {"{\"networks\": {\"text\": {\"shape\": {\"sparse_inputs\": 7}}}}", "text network"},
        {"{\"thresholds\": {\"phish\": 0.01}}", "thresholds"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        json_auto_t *description = json_deep_copy(model_get_description(model));
        json_auto_t *change = json_loads(cases[i][0], 0, nullptr);
        json_object_update_recursive(description, change);
        g_autoptr(ModelWriter) writer = model_writer_new();
        model_writer_copy_sections(writer, model_get_file(model));
        const char *path = "test.model";
        assert_true(model_writer_save(writer, description, path, nullptr));
        assert_open_fails(path, cases[i][1]);
    }
}

static void test_excess_signal_count_is_reported([[maybe_unused]] void **state)
{
    json_auto_t *description =
        json_pack("{s:[], s:i, s:f, s:f}", "signals", "depth", 1, "scale", 1.0, "offset", 0.0);
    for (int i = 0; i < SIGNAL_COUNT + 2; i++)
        json_array_append_new(json_object_get(description, "signals"),
                              json_string(signal_table[i % SIGNAL_COUNT].name));
    g_autofree char *default_path = get_source_path("models/default.model");
    g_autoptr(Model) model = model_open(default_path, nullptr);
    g_autoptr(GError) error = nullptr;
    assert_null(fusion_load(model_get_file(model), description, &error));
    g_autofree char *expected = g_strdup_printf("the model lists %d signals, but the maximum is %d",
                                                SIGNAL_COUNT + 2, SIGNAL_COUNT);
    assert_string_equal(error->message, expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(test_corrupt_file_is_rejected),
        IN_SCRATCH(test_incompatible_model_is_rejected),
        cmocka_unit_test(test_excess_signal_count_is_reported),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
