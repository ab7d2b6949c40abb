libtrainer_a_SOURCES += \
	trainer/util/argsort.c trainer/util/argsort.h \
	trainer/util/choice.c trainer/util/choice.h \
	trainer/util/progress.c trainer/util/progress.h \
	trainer/util/shuffle.c trainer/util/shuffle.h
