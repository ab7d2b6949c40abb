libbase_a_SOURCES += \
	base/html/chart.c base/html/chart.h \
	base/html/html_writer.c base/html/html_writer.h
