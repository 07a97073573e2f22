#include "abft/inject/program.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { POLL_NANOSECONDS = 1000000 };

// What the program is allowed for following one operation of a faulty unit.
#define SECONDS_TO_ASK 1e-6

bool lf_program_open(lf_program *program, const char *const *command, const char *profile,
                     lf_error *err) {
    // Trials fill the cores already, and a BLAS's rounding may depend on its threads.
    static const char *const thread_counts[] = {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS",
                                                "MKL_NUM_THREADS", "BLIS_NUM_THREADS"};
    *program = (lf_program){.command = command};
    bool ok = lf_preload_open(&program->preload, profile, err) &&
              lf_preload_set(&program->preload, "ABFT_ON_FAILURE", "abort", err) &&
              lf_preload_set(&program->preload, "ABFT_LOG", "", err);
    for (size_t i = 0; ok && i < LF_COUNT_OF(thread_counts); i++)
        ok = getenv(thread_counts[i]) ||
             lf_preload_set(&program->preload, thread_counts[i], "1", err);
    return ok && (program->folder = lf_make_temporary_directory(err)) &&
           (program->output = lf_sprintf(err, "%s/output", program->folder)) &&
           (program->log = lf_sprintf(err, "%s/log", program->folder));
}

void lf_program_close(lf_program *program) {
    lf_error ignored;
    if (program->command)
        lf_preload_close(&program->preload);
    if (program->folder)
        lf_remove_tree(program->folder, &ignored);
    free(program->folder);
    free(program->output);
    free(program->log);
}

abft_fault_plan *lf_program_plan(lf_program *program, abft_fault_mode mode, lf_error *err) {
    if (!lf_preload_reset(&program->preload, err))
        return NULL;
    abft_fault_plan *plan = &program->preload.tally->faults;
    abft_mailbox *mailbox = &plan->mailbox;
    plan->mode = mode;
    pthread_mutexattr_t shared;
    if (pthread_mutexattr_init(&shared) ||
        pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED) ||
        pthread_mutexattr_setrobust(&shared, PTHREAD_MUTEX_ROBUST) ||
        pthread_mutex_init(&mailbox->turn, &shared) ||
        pthread_mutex_init(&mailbox->server, &shared) || sem_init(&mailbox->asked, true, 0) ||
        sem_init(&mailbox->answered, true, 0)) {
        lf_error_set(err, LF_ERROR_FAILED, "cannot share a lock with the program");
        return NULL;
    }
    return plan;
}

static bool has_ended(pid_t child) {
    siginfo_t ending = {0};
    return waitid(P_PID, (id_t)child, &ending, WEXITED | WNOHANG | WNOWAIT) != 0 || ending.si_pid;
}

static uint64_t size_of(const char *path) {
    struct stat status;
    return path && stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

// Waits a moment for a question. The time that the answer takes moves `start` on.
static bool serve(abft_mailbox *mailbox, const lf_supervision *supervision, double *start,
                  bool *hangs, lf_error *err) {
    struct timespec until = {0};
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += POLL_NANOSECONDS;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    sem_clockwait(&mailbox->asked, CLOCK_MONOTONIC, &until);
    if (!supervision->answer || mailbox->question == mailbox->answer)
        return true;
    *hangs = mailbox->count == 0;
    if (*hangs)
        return true;
    double asked = lf_seconds();
    if (!supervision->answer(supervision->context, mailbox->operations,
                             LF_MIN(mailbox->count, ABFT_MOST_ASKED), err))
        return false;
    *start += lf_seconds() - asked + SECONDS_TO_ASK * (double)mailbox->count;
    mailbox->answer++;
    return sem_post(&mailbox->answered) == 0 ||
           LF_FAIL(err, "cannot answer the program: %s", strerror(errno));
}

static bool supervise(abft_mailbox *mailbox, const lf_process *process,
                      const lf_supervision *supervision, lf_exit *ended, lf_error *err) {
    pid_t child = 0;
    double start = lf_seconds();
    *ended = (lf_exit){0};
    if (!lf_process_start(process, &child, err))
        return false;
    bool ok = true;
    while (ok && !ended->hung && !has_ended(child)) {
        ok = serve(mailbox, supervision, &start, &ended->hung, err) &&
             (!supervision->goes_on || supervision->goes_on(supervision->context) ||
              LF_FAIL(err, "interrupted"));
        ended->hung |=
            (supervision->seconds > 0 && lf_seconds() - start > supervision->seconds) ||
            (supervision->output_bytes > 0 &&
             size_of(process->output) + size_of(process->log) > supervision->output_bytes);
    }
    if (!ok || ended->hung)
        lf_kill_with_descendants(child);
    lf_error ignored;
    ok = lf_process_wait(process, child, &ended->status, ok ? err : &ignored) && ok;
    ended->seconds = lf_seconds() - start;
    ended->output_bytes = size_of(process->output) + size_of(process->log);
    // No fault sends these: the terminal or a batch system has reached the program before us.
    int number = ended->status - 128;
    return ok &&
           ((number != SIGINT && number != SIGTERM && number != SIGHUP && number != SIGQUIT) ||
            LF_FAIL(err, "interrupted: %s got a signal to stop", process->argv[0]));
}

bool lf_program_run(lf_program *program, const lf_supervision *supervision, lf_exit *ended,
                    lf_error *err) {
    abft_mailbox *mailbox = &program->preload.tally->faults.mailbox;
    lf_process process = {program->command, .log = program->log, .output = program->output,
                          .environment = program->preload.environment};
    pthread_mutex_lock(&mailbox->server);
    bool ok = supervise(mailbox, &process, supervision, ended, err);
    pthread_mutex_unlock(&mailbox->server);
    return ok;
}

bool lf_program_last_output(const lf_program *program, char *text, size_t size, lf_error *err) {
    uint64_t total = size_of(program->output);
    size_t kept = (size_t)LF_MIN(total, size - 1);
    FILE *file = fopen(program->output, "rbe");
    bool ok = file && fseeko(file, (off_t)(total - kept), SEEK_SET) == 0 &&
              fread(text, 1, kept, file) == kept;
    if ((file && fclose(file) != 0) || !ok)
        return LF_FAIL(err, "cannot read %s: %s", program->output, strerror(errno));
    for (size_t i = 0; i < kept; i++)
        if ((text[i] < ' ' || text[i] > '~') && text[i] != '\n' && text[i] != '\t')
            text[i] = '?';
    text[kept] = '\0';
    return true;
}

bool lf_program_check(lf_program *program, const char *check, const lf_supervision *supervision,
                      lf_exit *ended, lf_error *err) {
    lf_process process = {(const char *const[]){"sh", "-c", check, NULL}, .log = program->log,
                          .input = program->output};
    lf_supervision alone = *supervision;
    alone.answer = NULL;
    return supervise(&program->preload.tally->faults.mailbox, &process, &alone, ended, err);
}
