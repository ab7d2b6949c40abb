/* A wrapper for OpenBLAS matrix multiplication. Matrices are row-major and packed. */
#pragma once

#include <glib.h>

/* Specifies which of the two operands is stored transposed. */
typedef enum {
    BLAS_PLAIN,
    BLAS_FIRST_TRANSPOSED,
    BLAS_SECOND_TRANSPOSED,
} BlasLayout;

/* The dimensions of the product of a `rows` x `inner` and an `inner` x `columns` matrix. */
typedef struct {
    guint rows;
    guint inner;
    guint columns;
} BlasShape;

/* Computes out = first * second + beta * out. */
void blas_multiply(BlasLayout layout, BlasShape shape, const float *first, const float *second,
                   float beta, float *out);
