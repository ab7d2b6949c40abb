libfeatures_a_SOURCES += \
	features/office/embedded_object.c features/office/embedded_object.h \
	features/office/link_target.c features/office/link_target.h \
	features/office/office.c features/office/office.h \
	features/office/office_content.c features/office/office_content.h \
	features/office/rtf_control_words.c features/office/rtf_control_words.h \
	features/office/rtf_parser.c features/office/rtf_parser.h \
	features/office/text_style.c features/office/text_style.h

if WITH_OFFICE
pluginexec_PROGRAMS += plugins/office.so
PLUGIN_OBJECTS += $(plugins_office_so_OBJECTS)
plugins_office_so_SOURCES = \
	features/archive/archive_input.c features/archive/archive_input.h \
	features/office/odf.c \
	features/office/office_plugin.c features/office/office_xml.h \
	features/office/ooxml_sheet.c \
	features/office/ooxml_text.c \
	features/office/package.c features/office/package.h \
	features/office/relationships.c \
	features/office/xml_reader.c features/office/xml_reader.h \
	features/text/xml_namespaces.c features/text/xml_namespaces.h
plugins_office_so_CFLAGS = $(PLUGIN_CFLAGS)
plugins_office_so_LDFLAGS = $(PLUGIN_LINK_OPTIONS)
plugins_office_so_LDADD = $(PLUGIN_LINK) $(OFFICE_LIBS)
endif
