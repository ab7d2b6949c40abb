libtrainer_a_SOURCES += \
	trainer/evaluation/calibration.c trainer/evaluation/calibration.h

phishweir_train_SOURCES += \
	trainer/evaluation/evaluation.c trainer/evaluation/evaluation.h \
	trainer/evaluation/evaluation_page.c \
	trainer/evaluation/forgery.c trainer/evaluation/forgery.h \
	trainer/evaluation/replay.c trainer/evaluation/replay.h
