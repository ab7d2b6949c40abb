/* The subcommands of phishweir-train. Each returns an exit status. */
#pragma once

int command_adapt(int argc, char **argv);
int command_train_all(int argc, char **argv);
int command_calibrate(int argc, char **argv);
int command_compare(int argc, char **argv);
int command_eval(int argc, char **argv);
int command_generate(int argc, char **argv);
int command_train_text(int argc, char **argv);
int command_train_url(int argc, char **argv);
