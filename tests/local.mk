# Tests mirror the source tree. A new test file needs one line in one of these two lists.
test_programs = \
	tests/base/dns/test_dns_resolver \
	tests/base/html/test_chart \
	tests/base/html/test_html_writer \
	tests/base/i18n/test_catalog \
	tests/base/i18n/test_language \
	tests/base/i18n/test_sentence \
	tests/base/i18n/test_translate \
	tests/base/mail/test_address \
	tests/base/mail/test_feedback \
	tests/base/system/test_endpoint \
	tests/base/test_command \
	tests/base/test_escape \
	tests/base/test_json_output \
	tests/base/test_parallel \
	tests/base/test_pipeline \
	tests/classifier/model/test_model \
	tests/classifier/networks/test_component_network \
	tests/classifier/networks/test_shqcnn \
	tests/classifier/nn/test_attention \
	tests/classifier/nn/test_bin_edges \
	tests/classifier/nn/test_circuit \
	tests/classifier/nn/test_convolution \
	tests/classifier/nn/test_kernel \
	tests/classifier/nn/test_openblas_workarounds \
	tests/classifier/nn/test_qubits \
	tests/classifier/test_reasons \
	tests/classifier/test_scan \
	tests/cli/history/test_history \
	tests/cli/quarantine/test_quarantine \
	tests/cli/quarantine/test_trace \
	tests/consistency/test_documented_settings \
	tests/consistency/test_reason_codes \
	tests/features/auth/test_auth \
	tests/features/auth/test_dmarc \
	tests/features/auth/test_received \
	tests/features/auth/test_sender_identity \
	tests/features/blocklist/test_link_key \
	tests/features/dkim/test_dkim \
	tests/features/dkim/test_dkim_hash \
	tests/features/dkim/test_dkim_selection \
	tests/features/facts/test_bank_accounts \
	tests/features/facts/test_display_name \
	tests/features/facts/test_fact_extractor \
	tests/features/html/test_html_document \
	tests/features/html/test_html_drawing \
	tests/features/image/test_block_text \
	tests/features/image/test_image \
	tests/features/image/test_row_runs \
	tests/features/message/test_budget \
	tests/features/message/test_decoder \
	tests/features/message/test_links \
	tests/features/mime/test_attachment \
	tests/features/mime/test_mime \
	tests/features/pdf/test_pdf \
	tests/features/text/test_transfer_encoding \
	tests/features/ocr/test_ocr \
	tests/features/intent/test_callback_request \
	tests/features/intent/test_intent \
	tests/features/office/test_office \
	tests/features/signals/test_signals \
	tests/features/spf/test_spf \
	tests/features/test_properties \
	tests/features/text/test_bidi \
	tests/features/text/test_charset \
	tests/features/text/test_normalise \
	tests/features/text/test_stemmer \
	tests/features/text/test_tokeniser \
	tests/features/url/test_public_suffixes \
	tests/features/url/test_unwrap \
	tests/features/url/test_url \
	tests/features/util/test_base64 \
	tests/features/util/test_bytes \
	tests/features/util/test_fuse_filter \
	tests/features/util/test_name_index \
	tests/features/vectors/test_passage \
	tests/features/vectors/test_tfidf \
	tests/features/vectors/test_url_columns \
	tests/features/vectors/test_url_lexical \
	tests/history/index/test_fingerprint_map \
	tests/history/store/test_learning \
	tests/history/assess/test_assess \
	tests/history/assess/test_credit \
	tests/history/lookalike/test_lookalike \
	tests/milter/metrics/test_store_metrics \
	tests/milter/process/test_service \
	tests/milter/protocol/test_libmilter_workarounds \
	tests/milter/protocol/test_mail_auth \
	tests/milter/protocol/test_mail_history \
	tests/milter/protocol/test_storage \
	tests/milter/protocol/test_tag \
	tests/milter/workers/test_pool \
	tests/milter/workers/test_sandbox \
	tests/milter/workers/test_scan_queue \
	tests/policy/test_policy \
	tests/policy/test_rule_set \
	tests/policy/test_scan_summary \
	tests/quarantine/db/test_schema \
	tests/quarantine/delivery/test_digest \
	tests/quarantine/format/test_display \
	tests/quarantine/format/test_explanation \
	tests/quarantine/format/test_tables \
	tests/quarantine/login/test_login_limiter \
	tests/quarantine/login/test_session \
	tests/quarantine/response/test_report_decision \
	tests/quarantine/search/test_mail_search \
	tests/quarantine/store/test_confirmation \
	tests/quarantine/store/test_store \
	tests/quarantine/store/test_token \
	tests/quarantine/web/test_web \
	tests/settings/test_setting_type \
	tests/settings/test_settings \
	tests/trainer/corpus/test_corpus \
	tests/trainer/corpus/test_csv \
	tests/trainer/corpus/test_placeholders \
	tests/trainer/evaluation/test_calibration \
	tests/trainer/fusion/test_fusion_fit \
	tests/trainer/fusion/test_thresholds \
	tests/trainer/mail/test_logistic \
	tests/trainer/metrics/test_metrics \
	tests/trainer/metrics/test_ranking \
	tests/trainer/metrics/test_statistics \
	tests/trainer/nn/test_backward \
	tests/trainer/pretraining/test_masked_lm \
	tests/trainer/pretraining/test_rbm \
	tests/trainer/pretraining/test_word_vectors \
	tests/trainer/search/test_search \
	tests/trainer/tabular/test_columns \
	tests/trainer/tabular/test_rank_transform \
	tests/trainer/tabular/test_resample

test_scripts = \
	tests/base/test_plugin.sh \
	tests/classifier/model/test_adaptation.sh \
	tests/classifier/test_text_parts.sh \
	tests/cli/doctor/test_doctor_authentication.sh \
	tests/cli/feeds/test_feeds.sh \
	tests/cli/history/test_firm.sh \
	tests/cli/common/test_forwarded_input.sh \
	tests/cli/model/test_learn.sh \
	tests/cli/scan/test_scan.sh \
	tests/cli/scan/test_url_service.sh \
	tests/cli/test_completion.sh \
	tests/consistency/test_layers.sh \
	tests/consistency/test_manual.sh \
	tests/consistency/test_same_scores.sh \
	tests/consistency/test_translations.sh \
	tests/milter/process/test_upgrade.sh \
	tests/features/containers/test_containers.sh \
	tests/milter/test_store_check.sh \
	tests/milter/workers/test_ocr_credit.sh \
	tests/milter/workers/test_ocr_flood.sh \
	tests/quarantine/db/test_db_postgres.sh \
	tests/quarantine/db/test_full_disk.sh \
	tests/settings/test_lists.sh \
	tests/settings/test_site_rule.sh \
	tests/trainer/commands/test_command_all.sh \
	tests/trainer/commands/test_command_eval.sh \
	tests/trainer/commands/test_command_url.sh \
	tests/trainer/generator/test_generator.sh \
	tests/trainer/url/test_url_shqcnn.sh

# These Python programs use the private site and the headless Chromium of tests/support/browser.
browser_tests = \
	tests/quarantine/console/test_console_access.py \
	tests/quarantine/console/test_console_browser.py \
	tests/quarantine/web/test_recipient_browser.py
TEST_EXTENSIONS = .py
PY_LOG_COMPILER = $(srcdir)/tests/support/browser/run

check_PROGRAMS += $(test_programs)
TESTS += $(test_programs) $(test_scripts) $(browser_tests)
EXTRA_DIST += $(test_scripts) $(browser_tests) \
	tests/classifier/check_documents.py \
	tests/classifier/documents.txt \
	tests/cli/feeds/check_feeds.py \
	tests/cli/scan/url_service_client.py \
	tests/consistency/check_layers.py \
	tests/features/containers/check_containers.py \
	tests/features/containers/container_files.py \
	tests/features/html/chromium.js \
	tests/features/html/chromium.py \
	tests/features/html/pages.txt \
	tests/quarantine/console/console_site.py

# The default for programs without an _LDADD of their own, which are the tests. The linker takes only
# the objects that a test uses.
LDADD = tests/support/libsupport.a libtrainer.a $(DAEMON_LINK) $(CMOCKA_LIBS)
tests_features_ocr_test_ocr_LDFLAGS = $(AM_LDFLAGS) -Wl,--wrap=clock_gettime

include tests/fixtures/local.mk
include tests/fuzz/local.mk
include tests/mta/local.mk
include tests/support/local.mk

# Needs chromium, so it is no part of `make check`.
.PHONY: check-chromium
check-chromium:
	$(srcdir)/tests/features/html/chromium.py

# Needs python3-yaml and openspf.org's rfc7208-tests.yml, so it is no part of `make check`.
EXTRA_PROGRAMS += tests/features/spf/spf_query
EXTRA_DIST += tests/features/spf/check_suite.py
tests_features_spf_spf_query_SOURCES = tests/features/spf/spf_query.c tests/support/dns_zone.c
tests_features_spf_spf_query_LDADD = $(FEATURES_LINK)
.PHONY: check-spf-suite
check-spf-suite: tests/features/spf/spf_query
	@test -f '$(SPF_SUITE)' || { echo 'Set SPF_SUITE to the path of rfc7208-tests.yml.' >&2; exit 2; }
	$(srcdir)/tests/features/spf/check_suite.py tests/features/spf/spf_query '$(SPF_SUITE)'

# Needs LibreOffice, so it is no part of `make check`.
.PHONY: check-libreoffice
check-libreoffice: all
	$(srcdir)/tests/classifier/check_documents.py --libreoffice ./phishweir

# Runs THREAD_TESTS against a milter that is built in threads/ with ThreadSanitizer. Only the
# single-threaded workers run features/ and classifier/, so those are not built again.
THREAD_TESTS = tests/milter/process/test_service tests/policy/test_policy \
	tests/milter/protocol/test_mail_auth
single_threaded = libfeatures.a libclassifier.a
check-threads: $(THREAD_TESTS) $(single_threaded) phishweir
	$(MKDIR_P) threads
	ln -sf ../phishweir threads/phishweir
	cp $(single_threaded) threads/
	rm -f threads/phishweir-milter
	cd threads && { test -f Makefile || '$(abs_srcdir)/configure' --quiet CC='$(CC)' \
		--enable-precompiled-header \
		CFLAGS='-O0 -g1 -fsanitize=thread'; }
	$(MAKE) -C threads config.h precompiled.h.gch
	$(MAKE) -C threads $(single_threaded:%=-o %) phishweir-milter
	for test in $(THREAD_TESTS); do \
		G_SLICE=always-malloc BUILD_DIR='$(abs_builddir)/threads' SOURCE_DIR='$(abs_srcdir)' \
			./$$test || exit; \
	done
.PHONY: check-threads

clean-local:
	rm -rf threads
