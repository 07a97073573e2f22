// Knows nothing of libabft. Makes 4 * 25 products on threads and 25 in a forked child, and prints
// how many elements were wrong.
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void cblas_dgemm(int, int, int, int, int, int, double, const double *, int, const double *, int,
                 double, double *, int);

enum { N = 12, THREADS = 4, PRODUCTS = 25 };

static atomic_int wrong;

static void *multiply(void *argument) {
    double a[N * N], twice[N * N] = {0}, c[N * N];
    for (int i = 0; i < N * N; i++) {
        a[i] = 1.0 / (i + 1);
        twice[i] = i % (N + 1) ? 0 : 2;
    }
    for (int product = 0; product < PRODUCTS; product++) {
        cblas_dgemm(102, 111, 111, N, N, N, 1, a, N, twice, N, 0, c, N);
        for (int i = 0; i < N * N; i++) {
            wrong += c[i] != 2 * a[i];
        }
    }
    return argument;
}

// Against the rules of BLAS, yet harmless at this size.
static int square_in_place(void) {
    double x = 3;
    cblas_dgemm(102, 111, 111, 1, 1, 1, 1, &x, 1, &x, 1, 0, &x, 1);
    printf("%g\n", x);
    return 0;
}

int main(void) {
    if (getenv("IN_PLACE")) {
        return square_in_place();
    }
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        if (pthread_create(&threads[i], NULL, multiply, NULL) != 0) {
            abort();
        }
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    pid_t child = fork();
    if (child == 0) {
        multiply(NULL);
        return 0;
    }
    printf("%d wrong\n", wrong);
    return child < 0 || waitpid(child, NULL, 0) < 0 || chdir("/") != 0;
}
