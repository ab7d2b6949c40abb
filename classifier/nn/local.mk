libclassifier_a_SOURCES += \
	classifier/nn/attention.c classifier/nn/attention.h \
	classifier/nn/bin_edges.c classifier/nn/bin_edges.h \
	classifier/nn/blas.c classifier/nn/blas.h \
	classifier/nn/circuit.c classifier/nn/circuit.h \
	classifier/nn/convolution.c classifier/nn/convolution.h \
	classifier/nn/graph.c classifier/nn/graph.h \
	classifier/nn/kernel.c classifier/nn/kernel.h \
	classifier/nn/openblas_workarounds.c classifier/nn/openblas_workarounds.h \
	classifier/nn/qubits.c classifier/nn/qubits.h \
	classifier/nn/sequence.c classifier/nn/sequence.h
