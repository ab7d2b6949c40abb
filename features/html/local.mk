libfeatures_a_SOURCES += \
	features/html/colour.c features/html/colour.h \
	features/html/css.c features/html/css.h \
	features/html/css_attribute.c features/html/css_attribute.h \
	features/html/css_length.c \
	features/html/css_sheet.c features/html/css_sheet.h \
	features/html/css_value.c features/html/css_value.h \
	features/html/html_document.c features/html/html_document.h \
	features/html/html_drawing.c features/html/html_drawing.h \
	features/html/html_entities.c \
	features/html/html_entities.h \
	features/html/html_entities.inc \
	features/html/html_names.c features/html/html_names.h \
	features/html/html_stack.c features/html/html_stack.h \
	features/html/html_tokenizer.c features/html/html_tokenizer.h \
	features/html/style.c features/html/style.h
