libtrainer_a_SOURCES += \
	trainer/url/url_ann.c \
	trainer/url/url_link.c \
	trainer/url/url_mail.c trainer/url/url_mail.h \
	trainer/url/url_network.c trainer/url/url_network.h \
	trainer/url/url_recurrent.c \
	trainer/url/url_sampler.c trainer/url/url_sampler.h \
	trainer/url/url_shqcnn.c
