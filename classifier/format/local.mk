libclassifier_a_SOURCES += \
	classifier/format/model_file.c classifier/format/model_file.h
