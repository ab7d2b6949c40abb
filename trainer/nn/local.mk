libtrainer_a_SOURCES += \
	trainer/nn/adam.c trainer/nn/adam.h \
	trainer/nn/backward.c trainer/nn/backward.h \
	trainer/nn/backward_attention.c \
	trainer/nn/backward_circuit.c \
	trainer/nn/backward_convolution.c \
	trainer/nn/backward_hybrid.h \
	trainer/nn/backward_sequence.c trainer/nn/backward_sequence.h \
	trainer/nn/fit.c trainer/nn/fit.h
