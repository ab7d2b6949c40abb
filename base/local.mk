noinst_LIBRARIES += libbase.a

libbase_a_SOURCES = \
	base/bom.h \
	base/command.c base/command.h \
	base/error.c base/error.h \
	base/escape.c base/escape.h \
	base/file_format.c base/file_format.h \
	base/hash.c base/hash.h \
	base/input.c base/input.h \
	base/install_path.c base/install_path.h \
	base/json_output.c base/json_output.h \
	base/parallel.c base/parallel.h \
	base/pipeline.c base/pipeline.h \
	base/plugin.c base/plugin.h \
	base/sanitizer.h \
	base/vectorised.h

include base/plugin.mk
include base/dns/local.mk
include base/html/local.mk
include base/http/local.mk
include base/i18n/local.mk
include base/mail/local.mk
include base/system/local.mk
