libfeatures_a_SOURCES += \
	features/image/block_text.c features/image/block_text.h \
	features/image/gray_image.c features/image/gray_image.h \
	features/image/module_grid.c features/image/module_grid.h

if WITH_QR
libfeatures_a_SOURCES += \
	features/image/bmp.c features/image/bmp.h \
	features/image/image.c features/image/image.h \
	features/image/qr.c features/image/qr.h \
	features/image/qr_finder.c features/image/qr_finder.h \
	features/image/row_runs.c features/image/row_runs.h \
	features/image/split_image.c features/image/split_image.h

pluginexec_PROGRAMS += plugins/qr.so
PLUGIN_OBJECTS += $(plugins_qr_so_OBJECTS)
plugins_qr_so_SOURCES = features/image/qr_plugin.c features/image/qr_plugin.h
plugins_qr_so_CFLAGS = $(PLUGIN_CFLAGS)
plugins_qr_so_LDFLAGS = $(PLUGIN_LINK_OPTIONS)
plugins_qr_so_LDADD = $(PLUGIN_LINK) $(ZBAR_LIBS)

pluginexec_PROGRAMS += plugins/webp.so
PLUGIN_OBJECTS += $(plugins_webp_so_OBJECTS)
plugins_webp_so_SOURCES = features/image/webp_plugin.c features/image/webp_plugin.h
plugins_webp_so_CFLAGS = $(PLUGIN_CFLAGS)
plugins_webp_so_LDFLAGS = $(PLUGIN_LINK_OPTIONS)
plugins_webp_so_LDADD = $(PLUGIN_LINK) $(WEBP_LIBS)
endif
