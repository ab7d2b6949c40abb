noinst_PROGRAMS += milter-send
milter_send_SOURCES = bench/milter_send.c bench/null_milter.c bench/null_milter.h
milter_send_LDADD = $(BASE_LINK) $(MILTER_LIBS)

# docs/measurements.md lists the variables, such as MAIL_FOLDER and SECTIONS.
bench: all bench/auth_speed bench/fill_store bench/ocr_cost bench/sign_mail \
		tests/support/dkim_sign
	$(AM_TESTS_ENVIRONMENT) $(srcdir)/bench/run.sh
clean-bench:
	rm -rf bench-peers
.PHONY: bench clean-bench
EXTRA_DIST += bench/figures.sh bench/inputs.py bench/offline.sh bench/peers.sh bench/run.sh \
	bench/served.sh bench/site.sh
EXTRA_PROGRAMS += bench/ocr_cost bench/sign_mail
bench_ocr_cost_LDADD = $(CLASSIFIER_LINK)
bench_sign_mail_LDADD = tests/support/libsupport.a $(FEATURES_LINK)
CLEANFILES += bench/ocr_cost bench/sign_mail

# These need root and the mail servers that `./quickstart check` unpacks. See docs/measurements.md.
SOAK_ROUTES = direct postfix sendmail
soak: all
	$(AM_TESTS_ENVIRONMENT) for route in $(SOAK_ROUTES); do \
		$(srcdir)/bench/soak.sh $$route || exit; \
	done
bench-milter: all
	$(AM_TESTS_ENVIRONMENT) for route in direct postfix sendmail; do \
		$(srcdir)/bench/milter_speed.sh $$route || exit; \
	done
.PHONY: soak bench-milter
EXTRA_DIST += bench/load.sh bench/milter_speed.sh bench/soak.sh
EXTRA_DIST += bench/reading.py
EXTRA_DIST += bench/reading_containers.py
EXTRA_DIST += bench/reading_documents.py
EXTRA_DIST += bench/reading_ocr.py
EXTRA_DIST += bench/reading_images.py
EXTRA_DIST += bench/reading_pdf.py
EXTRA_DIST += bench/reading_office.py
EXTRA_DIST += bench/optshqcnn.sh bench/url_service.sh
EXTRA_DIST += bench/history_replay.py
EXTRA_DIST += bench/robustness.py
EXTRA_DIST += bench/url_additions.py bench/url_papers.sh

# These take minutes, so `make check` omits them. docs/measurements.md has their results.
EXTRA_PROGRAMS += bench/fill_store
bench_fill_store_LDADD = $(DAEMON_LINK)
CLEANFILES += bench/fill_store
bench-quarantine: phishweir bench/fill_store
	$(AM_TESTS_ENVIRONMENT) $(srcdir)/bench/quarantine.sh
bench-trace: phishweir bench/fill_store
	$(AM_TESTS_ENVIRONMENT) $(srcdir)/bench/quarantine.sh trace
bench-console: phishweir phishweir-milter bench/fill_store
	$(AM_TESTS_ENVIRONMENT) $(srcdir)/bench/console.sh
.PHONY: bench-console
EXTRA_DIST += bench/console.py bench/console.sh
check-endurance: phishweir phishweir-milter
	$(AM_TESTS_ENVIRONMENT) $(srcdir)/bench/endurance.sh
.PHONY: bench-quarantine bench-trace check-endurance
EXTRA_DIST += bench/endurance.py bench/endurance.sh bench/quarantine.sh bench/recipient_pages.py

# The Postfix route needs root and faketime. FIRM_OPTIONS may be, for example, --seed 2.
bench-firm: all
	$(AM_TESTS_ENVIRONMENT) python3 $(srcdir)/bench/firm import $(FIRM_OPTIONS)
bench-firm-postfix: all
	$(AM_TESTS_ENVIRONMENT) $(srcdir)/bench/firm/postfix.sh $(FIRM_OPTIONS)
.PHONY: bench-firm bench-firm-postfix
EXTRA_DIST += bench/firm

# Compares DKIM results with dkimpy's and OpenDKIM's, on messages that it signs, which are
# from DKIM_CORPUS_DIRECTORY.
DKIM_SCAN_COUNT = 4000
DKIM_MTA_COUNT = 400
check-dkim: phishweir phishweir-milter
	$(AM_TESTS_ENVIRONMENT) for route in scan postfix sendmail; do \
		if [ $$route = scan ]; then count=$(DKIM_SCAN_COUNT); else count=$(DKIM_MTA_COUNT); fi; \
		$(srcdir)/bench/dkim_differential.sh $$route '$(DKIM_CORPUS_DIRECTORY)' $$count || exit; \
	done
.PHONY: check-dkim
EXTRA_DIST += bench/dkim_cases.py bench/dkim_differential.py bench/dkim_differential.sh \
	bench/dkim_references.py

EXTRA_PROGRAMS += bench/auth_speed
bench_auth_speed_LDADD = $(FEATURES_LINK)
CLEANFILES += bench/auth_speed
EXTRA_DIST += bench/auth_speed.sh

bench-feeds: phishweir-milter milter-send
	$(AM_TESTS_ENVIRONMENT) $(srcdir)/bench/feed_memory.py
.PHONY: bench-feeds
EXTRA_DIST += bench/feed_memory.py

bench-rules: phishweir
	$(AM_TESTS_ENVIRONMENT) $(srcdir)/bench/rule_cost.py
.PHONY: bench-rules
EXTRA_DIST += bench/rule_cost.py

bench-history: phishweir phishweir-milter milter-send
	$(AM_TESTS_ENVIRONMENT) $(srcdir)/bench/history_cost.py bench-history 1000000 $(MAIL_FOLDER)
	rm -r bench-history
.PHONY: bench-history
EXTRA_DIST += bench/history_cost.py
