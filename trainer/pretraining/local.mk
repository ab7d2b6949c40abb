libtrainer_a_SOURCES += \
	trainer/pretraining/autoencoder.c trainer/pretraining/autoencoder.h \
	trainer/pretraining/fasttext.c \
	trainer/pretraining/glove.c \
	trainer/pretraining/masked_lm.c trainer/pretraining/masked_lm.h \
	trainer/pretraining/rbm.c trainer/pretraining/rbm.h \
	trainer/pretraining/word_vectors.c trainer/pretraining/word_vectors.h
