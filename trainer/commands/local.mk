phishweir_train_SOURCES += \
	trainer/commands/command_adapt.c \
	trainer/commands/command_all.c \
	trainer/commands/command_calibrate.c \
	trainer/commands/command_compare.c \
	trainer/commands/command_eval.c \
	trainer/commands/command_generate.c \
	trainer/commands/command_runner.c trainer/commands/command_runner.h \
	trainer/commands/command_text.c \
	trainer/commands/command_url.c \
	trainer/commands/commands.h \
	trainer/commands/main.c \
	trainer/commands/replay_command.c trainer/commands/replay_command.h
