libbase_a_SOURCES += \
	base/mail/address.c base/mail/address.h \
	base/mail/feedback.c base/mail/feedback.h \
	base/mail/header_iterator.c base/mail/header_iterator.h \
	base/mail/libmilter.h \
	base/mail/mail_walk.c base/mail/mail_walk.h \
	base/mail/milter_client.c base/mail/milter_client.h
