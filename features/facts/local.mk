libfeatures_a_SOURCES += \
	features/facts/account_label.c features/facts/account_label.h \
	features/facts/bank_accounts.c features/facts/bank_accounts.h \
	features/facts/display_name.c features/facts/display_name.h \
	features/facts/fact_extractor.c features/facts/fact_extractor.h \
	features/facts/header_facts.c features/facts/header_facts.h \
	features/facts/message_facts.c features/facts/message_facts.h \
	features/facts/own_text.c features/facts/own_text.h
