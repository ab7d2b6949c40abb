libhistory_a_SOURCES += \
	history/lookalike/domain_label.c history/lookalike/domain_label.h \
	history/lookalike/domain_pool.c history/lookalike/domain_pool.h \
	history/lookalike/letter_filter.c history/lookalike/letter_filter.h \
	history/lookalike/lookalike.c history/lookalike/lookalike.h \
	history/lookalike/lookalike_index.c history/lookalike/lookalike_index.h
