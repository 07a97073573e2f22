// A preloaded library has no caller to return errors to, so this file alone prints them.
#include "abft/lib/preload/process.h"

#include "abft/lib/preload/record.h"
#include "abft/lib/runtime/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    abft_profile profiles[ABFT_FORMATS];
    abft_guard_factors guard_factors;
    int threads;
    bool abort_on_failure, has_key, forked;
    bool cut_off; // from the `lineflip run` that started it
    pthread_key_t key;
    char log[PATH_MAX], record[PATH_MAX];
    _Atomic uint64_t counts[ABFT_COUNTS];
    _Atomic uint64_t birth;    // until a thread takes it for its own
    _Atomic uint64_t gpu_seen; // when its lifetime was last added to that of the GPU's users
    abft_tally *shared;
} process;

static _Thread_local struct {
    abft_stripe *stripe;
    uint64_t last_seen;
} thread;

static pthread_once_t started = PTHREAD_ONCE_INIT;

static const char *setting(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

// Running on with other settings than were asked for would look like protection.
static _Noreturn void refuse(const char *variable, const char *cause) {
    fprintf(stderr, "libabft_blas: cannot use %s: %s\n", variable, cause);
    _exit(EXIT_FAILURE);
}

// The program may change its directory before the file is written.
static void read_path(const char *name, char path[PATH_MAX]) {
    const char *value = setting(name);
    if (value && *value != '/' && !getcwd(path, PATH_MAX)) {
        path[0] = '\0';
    }
    size_t used = strlen(path);
    if (value && (size_t)snprintf(path + used, PATH_MAX - used, "%s%s", used ? "/" : "", value) >=
                     PATH_MAX - used) {
        refuse(name, "the path is too long");
    }
}

static void read_profile(const char *name) {
    const char *path = setting(name);
    char message[ABFT_MESSAGE_SIZE];
    if (path && !abft_profiles_load(path, process.profiles, &process.guard_factors, message)) {
        refuse(name, message);
    }
}

static void read_options(void) {
    const char *threads = setting("ABFT_THREADS"), *failure = setting("ABFT_ON_FAILURE");
    char *end = NULL;
    long count = threads ? strtol(threads, &end, 10) : 0;
    if (threads && (*end || count < 0 || count > INT_MAX)) {
        refuse("ABFT_THREADS", "it must be a count");
    }
    process.threads = (int)count;
    process.abort_on_failure = !failure || strcmp(failure, "abort") == 0;
    if (!process.abort_on_failure && strcmp(failure, "warn") != 0) {
        refuse("ABFT_ON_FAILURE", "it must be abort or warn");
    }
}

static abft_tally *map_tally(int file, uintmax_t inode) {
    struct stat status;
    if (fstat(file, &status) != 0 || status.st_ino != inode ||
        status.st_size != sizeof(abft_tally)) {
        return NULL;
    }
    void *mapped = mmap(NULL, sizeof(abft_tally), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return mapped == MAP_FAILED ? NULL : mapped;
}

// The inherited descriptor reaches into other namespaces; /proc, past a parent that has closed it.
static void map_shared_tally(void) {
    const char *place = setting(ABFT_TALLY_VARIABLE);
    if (!place) {
        return;
    }
    char *rest = NULL, path[64];
    long owner = strtol(place, &rest, 10), inherited = strtol(rest, &rest, 10);
    uintmax_t inode = strtoumax(rest, NULL, 10);
    process.shared = map_tally((int)inherited, inode);
    snprintf(path, sizeof path, "/proc/%ld/fd/%ld", owner, inherited);
    int file = process.shared ? -1 : open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (file >= 0) {
        process.shared = map_tally(file, inode);
        close(file);
    }
    process.cut_off = !process.shared;
}

// Otherwise the parent's calls would be logged twice.
static void forget_parent(void) {
    process.forked = true;
    process.gpu_seen = process.birth = abft_nanoseconds();
    thread.stripe = NULL;
    thread.last_seen = 0;
    for (unsigned i = 0; i < ABFT_COUNTS; i++) {
        process.counts[i] = 0;
    }
}

static void release_handle(void *handle) {
    abft_destroy(handle);
}

static void start(void) {
    process.profiles[ABFT_BINARY64] = process.profiles[ABFT_BINARY32] = abft_profile_default();
    process.gpu_seen = process.birth = abft_nanoseconds();
    read_profile("ABFT_PROFILE");
    read_path("ABFT_LOG", process.log);
    read_path(ABFT_RECORD_VARIABLE, process.record);
    read_options();
    map_shared_tally();
    process.has_key = pthread_key_create(&process.key, release_handle) == 0;
    pthread_atfork(NULL, NULL, forget_parent);
}

// Another library's constructor may multiply matrices before this one runs.
__attribute__((constructor)) static void start_once(void) {
    pthread_once(&started, start);
}

// One write, so that the lines of processes that end together do not mix.
__attribute__((destructor)) static void write_log(void) {
    if (!process.log[0] || (process.forked && !process.counts[ABFT_COUNT_CALLS])) {
        return;
    }
    char line[ABFT_COUNTS * 48];
    size_t size = 0;
    for (unsigned i = 0; i < ABFT_COUNTS; i++) {
        size += (size_t)snprintf(line + size, sizeof line - size, "%s\"%s\": %" PRIu64 "%s",
                                 i ? ", " : "{", abft_count_name(i), process.counts[i],
                                 i + 1 < ABFT_COUNTS ? "" : "}\n");
    }
    int file = open(process.log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    bool written = file >= 0 && write(file, line, size) == (ssize_t)size;
    if (file < 0 || close(file) != 0 || !written) {
        fprintf(stderr, "libabft_blas: cannot write %s: %s\n", process.log, strerror(errno));
    }
}

static void require_tally(void) {
    start_once();
    if (process.cut_off) {
        refuse(ABFT_TALLY_VARIABLE, "this process's counts cannot reach 'lineflip run'; on another "
                                    "host or in a container, use LD_PRELOAD and ABFT_LOG");
    }
}

abft_handle *abft_borrow_handle(void) {
    require_tally();
    abft_handle *handle = process.has_key ? pthread_getspecific(process.key) : NULL;
    if (handle) {
        pthread_setspecific(process.key, NULL);
    } else if ((handle = abft_handle_new((abft_blas){0}))) {
        memcpy(handle->profiles, process.profiles, sizeof process.profiles);
        handle->guard_factors = process.guard_factors;
        handle->threads = process.threads;
    }
    return handle;
}

void abft_return_handle(abft_handle *handle) {
    if (!process.has_key || pthread_getspecific(process.key) ||
        pthread_setspecific(process.key, handle) != 0) {
        abft_destroy(handle);
    }
}

// Returns how many this process had counted before.
static uint64_t count(unsigned what) {
    if (process.shared) {
        atomic_fetch_add_explicit(&process.shared->counts[what], 1, memory_order_relaxed);
    }
    return atomic_fetch_add_explicit(&process.counts[what], 1, memory_order_relaxed);
}

static void fail(const abft_entry *entry, const abft_arguments *call, const abft_handle *handle) {
    if (count(ABFT_COUNT_FAILED) == 0 || process.abort_on_failure) {
        const abft_routine *routine = &abft_routines[entry->routine];
        const int64_t sizes[] = {call->m, call->n, call->k};
        char shape[96] = "";
        for (size_t i = 0, used = 0; i < 3; i++) {
            if (strchr(routine->signature, "mnk"[i])) {
                used += (size_t)snprintf(shape + used, sizeof shape - used, "%s%c = %" PRId64,
                                         used ? ", " : "", "mnk"[i], sizes[i]);
            }
        }
        fprintf(stderr, "libabft_blas: %c%s with %s returns a wrong result: %s\n",
                abft_type_letter(entry->type), routine->stem, shape, handle->message);
    }
    if (process.abort_on_failure) {
        write_log();
        abort();
    }
}

void abft_account_unprotected(void) {
    require_tally();
    count(ABFT_COUNT_CALLS);
    count(ABFT_COUNT_UNCHECKED);
    if (process.shared) {
        process.shared->passed_on++;
    }
}

void abft_account(const abft_entry *entry, const abft_arguments *call, abft_status status,
                  const abft_handle *handle) {
    count(ABFT_COUNT_CALLS);
    const abft_report *report = &handle->report;
    bool alarm = report->alarms || report->checksums;
    if (alarm || report->suspected) {
        count(alarm ? ABFT_COUNT_ALARMS : ABFT_COUNT_SUSPECTED);
    }
    if (status == ABFT_FAILED) {
        fail(entry, call, handle);
    } else if (alarm) {
        count(ABFT_COUNT_CORRECTED);
    }
    if (report->unchecked) {
        count(ABFT_COUNT_UNCHECKED);
    }
}

bool abft_is_watched(void) {
    start_once();
    return process.shared;
}

uint64_t abft_start_timing(void) {
    return abft_is_watched() ? abft_nanoseconds() : 0;
}

static void add(_Atomic uint64_t *counter, uint64_t amount) {
    atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

// The first thread of a process to get here has lived as long as the process.
static void account_time(abft_routine_counts *counts, uint64_t start) {
    uint64_t now = abft_nanoseconds();
    thread.last_seen = thread.last_seen ? thread.last_seen : atomic_exchange(&process.birth, 0);
    add(&counts->protected_nanoseconds, now - start);
    add(&thread.stripe->lifetime_nanoseconds, now - (thread.last_seen ? thread.last_seen : start));
    thread.last_seen = now;
}

void abft_account_routine(const abft_entry *entry, uint64_t flops, bool checked, uint64_t start) {
    if (!thread.stripe) {
        thread.stripe = &process.shared->stripes[process.shared->threads++ % ABFT_STRIPES];
    }
    abft_routine_counts *counts = &thread.stripe->routines[entry->routine][entry->type];
    add(&counts->calls[checked], 1);
    add(&counts->flops[checked], flops);
    if (checked) {
        account_time(counts, start);
    }
}

static void share_gpu_counts(abft_routine_counts *counts, const abft_cuda_counts *more) {
    uint64_t now = abft_nanoseconds();
    add(&process.shared->gpu_lifetime_nanoseconds, now - atomic_exchange(&process.gpu_seen, now));
    add(&process.shared->passed_on, more->passed_on);
    add(&counts->calls[false], more->unchecked);
    add(&counts->calls[true], more->calls - more->unchecked);
    add(&counts->flops[false], more->unchecked_flops);
    add(&counts->flops[true], more->flops - more->unchecked_flops);
    add(&counts->protected_nanoseconds, more->nanoseconds);
}

void abft_account_gpu(abft_cuda_format format, const abft_cuda_counts *more) {
    require_tally();
    const uint64_t amounts[ABFT_COUNTS] = {[ABFT_COUNT_CALLS] = more->calls,
                                           [ABFT_COUNT_ALARMS] = more->corrected + more->failed,
                                           [ABFT_COUNT_SUSPECTED] = more->suspected,
                                           [ABFT_COUNT_CORRECTED] = more->corrected,
                                           [ABFT_COUNT_UNCHECKED] = more->unchecked,
                                           [ABFT_COUNT_FAILED] = more->failed};
    if (more->failed && (!process.counts[ABFT_COUNT_FAILED] || process.abort_on_failure)) {
        fprintf(stderr, "libabft_blas: a product on the GPU has returned a wrong result: its "
                        "recomputations disagree\n");
    }
    for (unsigned i = 0; i < ABFT_COUNTS; i++) {
        add(&process.counts[i], amounts[i]);
        if (process.shared) {
            add(&process.shared->counts[i], amounts[i]);
        }
    }
    if (process.shared) {
        share_gpu_counts(&process.shared->gpu[format], more);
    }
    if (more->failed && process.abort_on_failure) {
        write_log();
        abort();
    }
}

abft_fault_plan *abft_planned_faults(void) {
    return abft_is_watched() && process.shared->faults.mode ? &process.shared->faults : NULL;
}

void abft_abandon_faults(void) {
    process.shared->faults_lost = true;
    refuse(ABFT_TALLY_VARIABLE,
           "'lineflip inject' has ended, memory is short, or a GPU's cannot be read");
}

bool abft_is_recording(void) {
    return process.record[0] && process.shared;
}

void abft_record_call(const abft_arguments *call, const abft_arguments *before) {
    abft_record(process.record, process.shared, call, before);
}
