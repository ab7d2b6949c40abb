libfeatures_a_SOURCES += \
	features/reputation/brand.c features/reputation/brand.h \
	features/reputation/display_name.c features/reputation/display_name.h \
	features/reputation/host_reputation.c features/reputation/host_reputation.h \
	features/reputation/local_config.c features/reputation/local_config.h \
	features/reputation/phrase.c features/reputation/phrase.h \
	features/reputation/platform.c features/reputation/platform.h \
	features/reputation/reputation_table.c features/reputation/reputation_table.h
