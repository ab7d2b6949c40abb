libbase_a_SOURCES += \
	base/system/account.c base/system/account.h \
	base/system/channel.c base/system/channel.h \
	base/system/endpoint.c base/system/endpoint.h \
	base/system/heap.c base/system/heap.h \
	base/system/log.c base/system/log.h \
	base/system/spool.c base/system/spool.h
