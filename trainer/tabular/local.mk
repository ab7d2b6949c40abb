libtrainer_a_SOURCES += \
	trainer/tabular/acgan.c \
	trainer/tabular/columns.c trainer/tabular/columns.h \
	trainer/tabular/rank_transform.c trainer/tabular/rank_transform.h \
	trainer/tabular/resample.c trainer/tabular/resample.h \
	trainer/tabular/selection.c trainer/tabular/selection.h \
	trainer/tabular/self_paced.c
