libtrainer_a_SOURCES += \
	trainer/generator/generator.c trainer/generator/generator.h \
	trainer/generator/generator_grammar.c trainer/generator/generator_grammar.h \
	trainer/generator/generator_mime.c trainer/generator/generator_mime.h \
	trainer/generator/template_expander.c trainer/generator/template_expander.h
