/* A wrapper for OpenBLAS matrix multiplication. */
#include "classifier/nn/blas.h"

#include "classifier/nn/openblas_workarounds.h"

#include <cblas.h>
#include <string.h>

/* Makes the linker extract the workarounds from the archive whenever it extracts this object. */
[[gnu::used]] static const char *const workarounds_reference = &openblas_workarounds_anchor;

void blas_multiply(BlasLayout layout, BlasShape shape, const float *first, const float *second,
                   float beta, float *out)
{
    bool is_first_transposed = layout == BLAS_FIRST_TRANSPOSED;
    bool is_second_transposed = layout == BLAS_SECOND_TRANSPOSED;
    if (shape.rows == 1) {
        if (beta == 0) /* sgemv scales `out` by `beta`, which would preserve a NaN. */
            memset(out, 0, shape.columns * sizeof *out);
        cblas_sgemv(is_second_transposed ? CblasColMajor : CblasRowMajor, CblasTrans, shape.inner,
                    shape.columns, 1, second, is_second_transposed ? shape.inner : shape.columns,
                    first, 1, beta, out, 1);
        return;
    }
    cblas_sgemm(CblasRowMajor, is_first_transposed ? CblasTrans : CblasNoTrans,
                is_second_transposed ? CblasTrans : CblasNoTrans, shape.rows, shape.columns,
                shape.inner, 1, first, is_first_transposed ? shape.rows : shape.inner, second,
                is_second_transposed ? shape.inner : shape.columns, beta, out, shape.columns);
}
