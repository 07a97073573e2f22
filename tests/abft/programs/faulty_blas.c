// A BLAS to put behind libabft_blas.so. FAULT=once spoils the first product, FAULT=always each.
// As in netlib's, the C routine calls the Fortran one.
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

void dgemm_(const char *, const char *, const int *m, const int *n, const int *k, const double *,
            const double *a, const int *lda, const double *b, const int *ldb, const double *,
            double *c, const int *ldc);
void cblas_dgemm(int, int, int, int m, int n, int k, double alpha, const double *a, int lda,
                 const double *b, int ldb, double beta, double *c, int ldc);

// Only for alpha = 1, beta = 0 and no transposition.
void dgemm_(const char *trans_a, const char *trans_b, const int *m, const int *n, const int *k,
            const double *alpha, const double *a, const int *lda, const double *b, const int *ldb,
            const double *beta, double *c, const int *ldc) {
    static atomic_int calls;
    if (*trans_a != 'N' || *trans_b != 'N' || *alpha != 1 || *beta != 0) {
        abort();
    }
    for (int at = 0; at < *m * *n; at++) {
        int i = at % *m, j = at / *m;
        double sum = 0;
        for (int l = 0; l < *k; l++) {
            sum += a[i + l * *lda] * b[l + j * *ldb];
        }
        c[i + j * *ldc] = sum;
    }
    const char *fault = getenv("FAULT");
    if (fault && (strcmp(fault, "always") == 0 || calls++ == 0)) {
        c[0] += 0.5;
    }
}

// Only for column-major matrices.
void cblas_dgemm(int layout, int trans_a, int trans_b, int m, int n, int k, double alpha,
                 const double *a, int lda, const double *b, int ldb, double beta, double *c,
                 int ldc) {
    (void)layout;
    dgemm_(&"NT"[trans_a != 111], &"NT"[trans_b != 111], &m, &n, &k, &alpha, a, &lda, b, &ldb,
           &beta, c, &ldc);
}
