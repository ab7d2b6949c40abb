if WITH_PDF
libfeatures_a_SOURCES += \
	features/pdf/pdf.c features/pdf/pdf.h \
	features/pdf/pdf_actions.c features/pdf/pdf_actions.h \
	features/pdf/pdf_canvas.c features/pdf/pdf_canvas.h \
	features/pdf/pdf_content.c features/pdf/pdf_content.h \
	features/pdf/pdf_encoding.c features/pdf/pdf_encoding.h \
	features/pdf/pdf_font.c features/pdf/pdf_font.h \
	features/pdf/pdf_geometry.h \
	features/pdf/pdf_image.c features/pdf/pdf_image.h \
	features/pdf/pdf_interpreter.h \
	features/pdf/pdf_path_operators.c \
	features/pdf/pdf_text.c \
	features/pdf/pdf_text_operators.c
if WITH_QR
libfeatures_a_SOURCES += features/pdf/pdf_raster.c
endif
endif
