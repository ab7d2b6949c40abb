libdaemon_a_SOURCES += \
	milter/process/service.c milter/process/service.h

phishweir_milter_SOURCES += \
	milter/process/child.c milter/process/child.h \
	milter/process/protocol_server.c milter/process/protocol_server.h \
	milter/process/supervisor.c milter/process/supervisor.h
