if WITH_PDF
libfeatures_a_SOURCES += \
	features/pdf_objects/pdf_cipher.c features/pdf_objects/pdf_cipher.h \
	features/pdf_objects/pdf_document.c features/pdf_objects/pdf_document.h \
	features/pdf_objects/pdf_filter.c features/pdf_objects/pdf_filter.h \
	features/pdf_objects/pdf_syntax.c features/pdf_objects/pdf_syntax.h \
	features/pdf_objects/pdf_xref.c features/pdf_objects/pdf_xref.h
endif
