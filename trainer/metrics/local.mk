libtrainer_a_SOURCES += \
	trainer/metrics/metrics.c trainer/metrics/metrics.h \
	trainer/metrics/ranking.c trainer/metrics/ranking.h \
	trainer/metrics/statistics.c trainer/metrics/statistics.h
