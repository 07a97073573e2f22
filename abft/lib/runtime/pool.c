#include "abft/lib/runtime/pool.h"

#include "abft/lib/runtime/clock.h"

#include <fenv.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

// The passes of one call follow each other faster than a sleeping thread wakes.
enum { SPIN_NANOSECONDS = 100000 };

static struct {
    atomic_bool taken;
    size_t workers;
    pthread_t threads[ABFT_MOST_THREADS];
    atomic_bool pinned;
    atomic_int callers_cpu;
    abft_task *task;
    void *context;
    fenv_t environment;
    atomic_uint round;     // workers sleep on it
    atomic_int unclaimed;  // shares; whoever is awake takes the next
    atomic_int unfinished; // shares
} pool;

static void take_shares(bool adopt_mode) {
    for (int left = pool.unclaimed; left > 0;) {
        if (atomic_compare_exchange_weak(&pool.unclaimed, &left, left - 1)) {
            if (adopt_mode) {
                fesetenv(&pool.environment);
            }
            pool.task(pool.context, (size_t)left - 1);
            pool.unfinished--;
            left = pool.unclaimed;
        }
    }
}

static void *work(void *unused) {
    for (;;) {
        unsigned round = pool.round;
        if (!pool.pinned || sched_getcpu() != pool.callers_cpu) {
            take_shares(true);
        }
        for (uint64_t until = abft_nanoseconds() + SPIN_NANOSECONDS;
             pool.round == round && abft_nanoseconds() < until;) {
            sched_yield();
        }
        syscall(SYS_futex, &pool.round, FUTEX_WAIT_PRIVATE, round, NULL);
    }
    return unused;
}

static void forget_workers(void) {
    pool.workers = 0;
    pool.pinned = false;
    pool.unclaimed = 0;
    pool.taken = false;
}

__attribute__((constructor)) static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_workers);
}

// A thread that cannot be started leaves its shares to the others.
static void start_workers(size_t count) {
    while (pool.workers < count &&
           pthread_create(&pool.threads[pool.workers], NULL, work, NULL) == 0) {
        pthread_detach(pool.threads[pool.workers++]);
    }
}

// A BLAS's threads spin between its calls. If they fill every processor, the scheduler finds no
// idle one and wakes our workers on top of each other. So each processor then gets its own.
static void pin_workers(size_t shares) {
    cpu_set_t allowed, one;
    if (pool.pinned || sched_getaffinity(0, sizeof allowed, &allowed) != 0 ||
        CPU_COUNT(&allowed) < 2 || (size_t)CPU_COUNT(&allowed) > shares) {
        return;
    }
    start_workers((size_t)CPU_COUNT(&allowed));
    for (size_t cpu = 0, worker = 0; cpu < CPU_SETSIZE && worker < pool.workers; cpu++) {
        if (CPU_ISSET(cpu, &allowed)) {
            CPU_ZERO(&one);
            CPU_SET(cpu, &one);
            pthread_setaffinity_np(pool.threads[worker++], sizeof one, &one); // only for speed
        }
    }
    pool.pinned = true;
}

void abft_run_shares(abft_task *task, void *context, size_t shares) {
    sigset_t blocked, previous;
    bool pooled = shares > 1;
    if (pooled) {
        // A handler that jumped out of the call would leave the workers on the caller's memory.
        sigfillset(&blocked);
        sigdelset(&blocked, SIGSEGV);
        sigdelset(&blocked, SIGBUS);
        pthread_sigmask(SIG_BLOCK, &blocked, &previous);
    }
    if (pooled && !atomic_exchange(&pool.taken, true)) {
        pin_workers(shares);
        pool.callers_cpu = sched_getcpu();
        pool.task = task;
        pool.context = context;
        fegetenv(&pool.environment);
        pool.unfinished = (int)shares;
        pool.unclaimed = (int)shares;
        pool.round++;
        syscall(SYS_futex, &pool.round, FUTEX_WAKE_PRIVATE, (int)shares - !pool.pinned);
        start_workers(shares - 1);
        take_shares(false);
        while (pool.unfinished) {
            sched_yield();
        }
        pool.taken = false;
    } else {
        for (size_t share = 0; share < shares; share++) {
            task(context, share);
        }
    }
    if (pooled) {
        pthread_sigmask(SIG_SETMASK, &previous, NULL);
    }
}
