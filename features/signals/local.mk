libfeatures_a_SOURCES += \
	features/signals/auth_signals.c \
	features/signals/content_signals.c \
	features/signals/intent_signals.c \
	features/signals/link_signals.c \
	features/signals/local_signals.c \
	features/signals/message_signals.c features/signals/message_signals.h \
	features/signals/name_signals.c features/signals/recipient_signals.c \
	features/signals/rated_message.c features/signals/rated_message.h \
	features/signals/relay_signals.c \
	features/signals/sender_credit.c \
	features/signals/sender_profile.c features/signals/sender_profile.h \
	features/signals/sender_signals.c \
	features/signals/signal_context.c features/signals/signal_context.h \
	features/signals/signals.c features/signals/signals.h
