libquarantine_a_SOURCES += \
	quarantine/delivery/approval.h \
	quarantine/delivery/auth_results.c quarantine/delivery/auth_results.h \
	quarantine/delivery/digest.c quarantine/delivery/digest.h \
	quarantine/delivery/digest_mail.c quarantine/delivery/digest_mail.h \
	quarantine/delivery/release.c quarantine/delivery/release.h \
	quarantine/delivery/smtp.c quarantine/delivery/smtp.h
