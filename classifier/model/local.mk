libclassifier_a_SOURCES += \
	classifier/model/adaptation.c classifier/model/adaptation.h \
	classifier/model/ensemble.h \
	classifier/model/fusion.c classifier/model/fusion.h \
	classifier/model/model.c classifier/model/model.h \
	classifier/model/text_model.c classifier/model/text_model.h \
	classifier/model/url_model.c classifier/model/url_model.h
