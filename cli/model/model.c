/* phishweir model: describes, installs or rolls back a model. */
#include "base/error.h"
#include "base/json_output.h"
#include "cli/common/commands.h"
#include "cli/model/model_install.h"
#include "settings/invocation.h"

static int show_model(const Invocation *invocation, const char *path, bool json)
{
    g_autoptr(GError) error = nullptr;
    g_autoptr(Model) model = invocation_open_model(invocation, path, &error);
    if (!model)
        return error_report(error);

    json_auto_t *description = json_pack("{ss}", "id", model_get_id(model));
    json_object_update_missing(description, (json_t *)model_get_description(model));
    if (json) {
        json_output_print_line(description);
        return EX_OK;
    }
    g_autoptr(GString) out = g_string_new(nullptr);
    json_output_append_outline(out, description);
    fputs(out->str, stdout);
    return EX_OK;
}

/* Installs `source` as `target`, or rolls back if it is nullptr. Never replaces the default. */
static int replace_model(const char *source, const char *target)
{
    g_autoptr(GError) error = nullptr;
    if (!target)
        error_set(&error, EX_CONFIG,
                  "the settings name no model to replace; add a line such as `model = %s`, "
                  "or pass that path as --model",
                  LOCALSTATEDIR "/lib/phishweir/site.model");
    else if (source)
        (void)model_install(source, target, &error);
    else
        (void)model_roll_back(target, &error);
    return error ? error_report(error) : EX_OK;
}

int command_run_model([[maybe_unused]] int argc, char **argv)
{
    gboolean json = false;
    g_autofree char *model_path = nullptr;
    const GOptionEntry options[] = {
        COMMAND_FLAG("json", 0, &json, "Print one JSON object"),
        INVOCATION_MODEL_OPTION(&model_path),
        {0},
    };
    const CommandSyntax syntax = {
        .summary = "Shows a model's networks, thresholds, training data and metrics.\n"
                   "`install` replaces the settings' model with FILE, and `rollback` undoes that.",
        .operands = "[install FILE | rollback]",
        .options = options,
    };
    g_autoptr(GError) error = nullptr;
    g_autoptr(Invocation) invocation =
        invocation_new_with_lists(&syntax, argv, INVOCATION_NO_LISTS, &error);
    if (!invocation)
        return error_report(error);

    GStrv operands = invocation->operands;
    guint operand_count = g_strv_length(operands);
    if (operand_count == 0)
        return show_model(invocation, model_path, json);
    if (!(operand_count == 2 && g_str_equal(operands[0], "install")) &&
        !(operand_count == 1 && g_str_equal(operands[0], "rollback")))
        return command_report_usage_error("expected `install FILE`, `rollback` or `--model FILE`");
    if (json)
        return command_report_usage_error("%s has no --json", operands[0]);
    return replace_model(operands[1], model_path ? model_path : invocation->settings->model);
}
