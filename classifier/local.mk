noinst_LIBRARIES += libclassifier.a

libclassifier_a_SOURCES = \
	classifier/attribution.c classifier/attribution.h \
	classifier/extract.c classifier/extract.h \
	classifier/identity_lookup.c classifier/identity_lookup.h \
	classifier/inference.c classifier/inference.h \
	classifier/reason_codes.c classifier/reason_codes.h \
	classifier/reasons.c classifier/reasons.h \
	classifier/scan.c classifier/scan.h \
	classifier/scan_result.c classifier/scan_result.h \
	classifier/score.c classifier/score.h \
	classifier/text_parts.c classifier/text_parts.h \
	classifier/url_scorer.c classifier/url_scorer.h \
	classifier/verdict.c classifier/verdict.h

include classifier/format/local.mk
include classifier/model/local.mk
include classifier/networks/local.mk
include classifier/nn/local.mk
