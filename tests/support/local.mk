check_LIBRARIES += tests/support/libsupport.a
tests_support_libsupport_a_SOURCES = \
	tests/classifier/default_model.c tests/classifier/default_model.h \
	tests/history/assess/assess_fixture.c tests/history/assess/assess_fixture.h \
	tests/history/correspondence.c tests/history/correspondence.h \
	tests/support/assertions.h \
	tests/support/dkim_signer.c tests/support/dkim_signer.h \
	tests/support/dns/dns_fixture.c tests/support/dns/dns_fixture.h \
	tests/support/dns_zone.c tests/support/dns_zone.h \
	tests/support/files.c tests/support/files.h \
	tests/support/imbalanced_dataset.c tests/support/imbalanced_dataset.h \
	tests/support/message_case.c tests/support/message_case.h \
	tests/support/milter_harness.c tests/support/milter_harness.h \
	tests/support/qr_code.c tests/support/qr_code.h \
	tests/support/random_bytes.c tests/support/random_bytes.h \
	tests/support/store_fixture.c tests/support/store_fixture.h \
	tests/support/tensors.c tests/support/tensors.h \
	tests/support/zip_writer.c tests/support/zip_writer.h
EXTRA_DIST += tests/support/common.sh tests/support/postgres.sh tests/support/scratch.sh
EXTRA_DIST += tests/support/dns_server.py tests/support/milter.sh tests/support/wait.sh
EXTRA_DIST += tests/support/browser/chromium.py tests/support/browser/mail_site.py \
	tests/support/browser/run

check_PROGRAMS += tests/support/dkim_sign
tests_support_dkim_sign_LDADD = tests/support/libsupport.a $(FEATURES_LINK)
