#ifndef ABFT_LIB_CBLAS_H
#define ABFT_LIB_CBLAS_H

#include "abft/lib/core/call.h"

// The linked BLAS, unprotected.
void abft_cblas_gemm(const abft_call *call);

#endif
