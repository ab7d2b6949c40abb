libfeatures_a_SOURCES += \
	features/ocr/cover_note.c features/ocr/cover_note.h \
	features/ocr/edge_components.c features/ocr/edge_components.h \
	features/ocr/ocr.c features/ocr/ocr.h features/ocr/ocr_plugin.h \
	features/ocr/text_box.h \
	features/ocr/text_lines.c features/ocr/text_lines.h

if WITH_OCR
pluginexec_PROGRAMS += plugins/ocr.so
PLUGIN_OBJECTS += $(plugins_ocr_so_OBJECTS)
plugins_ocr_so_SOURCES = features/ocr/ocr_plugin.c features/ocr/ocr_plugin.h
plugins_ocr_so_CFLAGS = $(PLUGIN_CFLAGS) $(TESSERACT_CFLAGS)
plugins_ocr_so_LDFLAGS = $(PLUGIN_LINK_OPTIONS)
plugins_ocr_so_LDADD = $(PLUGIN_LINK) $(TESSERACT_LIBS)
endif
