libhistory_a_SOURCES += \
	history/assess/assess.c history/assess/assess.h \
	history/assess/assess_context.c history/assess/assess_context.h \
	history/assess/change_signals.c \
	history/assess/content_credit.c \
	history/assess/credit.c \
	history/assess/firm_name.c history/assess/firm_name.h \
	history/assess/first_contact_signals.c \
	history/assess/history_reasons.c history/assess/history_reasons.h \
	history/assess/impersonation_signals.c \
	history/assess/known_name.c history/assess/known_name.h \
	history/assess/new_link_signals.c
