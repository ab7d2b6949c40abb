libfeatures_a_SOURCES += \
	features/mime/attachment.c features/mime/attachment.h \
	features/mime/attachment_queue.c features/mime/attachment_queue.h \
	features/mime/calendar.c features/mime/calendar.h \
	features/mime/file_formats.c features/mime/file_formats.h \
	features/mime/file_type.c features/mime/file_type.h \
	features/mime/header.c features/mime/header.h \
	features/mime/message_parser.c features/mime/message_parser.h \
	features/mime/mime.c features/mime/mime.h \
	features/mime/mime_walk.c features/mime/mime_walk.h \
	features/mime/text.c features/mime/text.h \
	features/mime/text_file.c features/mime/text_file.h

if WITH_ARCHIVES
pluginexec_PROGRAMS += plugins/archive.so
PLUGIN_OBJECTS += $(plugins_archive_so_OBJECTS)
plugins_archive_so_SOURCES = \
	features/archive/archive_input.c features/archive/archive_input.h \
	features/archive/rar5.c features/archive/rar5.h \
	features/archive/sevenzip.c features/archive/sevenzip.h \
	features/mime/archive_reader.c features/mime/archive_reader.h
plugins_archive_so_CFLAGS = $(PLUGIN_CFLAGS)
plugins_archive_so_LDFLAGS = $(PLUGIN_LINK_OPTIONS)
plugins_archive_so_LDADD = $(PLUGIN_LINK) $(LIBARCHIVE_LIBS)
endif
