/* The entry point of phishweir-train, the offline trainer. */
#include "base/command.h"
#include "trainer/commands/commands.h"

static const Command commands[] = {
    {"text", command_train_text, "Train the text network on labelled mail"},
    {"url", command_train_url, "Train a URL network on labelled URLs"},
    {"all", command_train_all,
     "Train a complete model: networks, lists, fusion stage and thresholds"},
    {"generate", command_generate, "Generate synthetic ham and phishing messages for training"},
    {"adapt", command_adapt, "Adapt a model to the mail that it misclassified"},
    {"eval", command_eval, "Evaluate a model on labelled mail"},
    {"calibrate", command_calibrate, "Set thresholds from ham and a false positive budget"},
    {"compare", command_compare, "Replay mail under an old and a new model"},
    {0},
};

int main(int argc, char **argv)
{
    return command_dispatch("phishweir-train", commands, argc, argv);
}
