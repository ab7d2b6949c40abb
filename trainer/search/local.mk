libtrainer_a_SOURCES += \
	trainer/search/afsa.c \
	trainer/search/bbo.c \
	trainer/search/checkpoint.c trainer/search/checkpoint.h \
	trainer/search/ffgwo.c \
	trainer/search/poa.c \
	trainer/search/rkoa.c \
	trainer/search/search.c trainer/search/search.h \
	trainer/search/ssoa.c \
	trainer/search/tuning.c trainer/search/tuning.h
