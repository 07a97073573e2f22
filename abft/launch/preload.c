#include "abft/launch/preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// The tally's descriptor is inherited, so it stays clear of those that shell scripts use.
enum { DESCRIPTOR_PATH_SIZE = 48, LOWEST_TALLY_DESCRIPTOR = 40 };

// Takes over "NAME=value".
static bool put_variable(lf_preload *preload, char *text, lf_error *err) {
    if (!text ||
        !LF_RESERVE(preload->environment, preload->capacity, preload->variables + 2, err)) {
        free(text);
        return false;
    }
    size_t at = 0, length = strcspn(text, "=") + 1;
    while (at < preload->variables && strncmp(preload->environment[at], text, length) != 0) {
        at++;
    }
    if (at < preload->variables) {
        free(preload->environment[at]);
    } else {
        preload->environment[++preload->variables] = NULL;
    }
    preload->environment[at] = text;
    return true;
}

bool lf_preload_set(lf_preload *preload, const char *name, const char *value, lf_error *err) {
    return put_variable(preload, lf_sprintf(err, "%s=%s", name, value), err);
}

// In a build with AddressSanitizer the library needs that runtime, which must be loaded first.
static const char *sanitizer_runtime(void) {
    void *entry = dlsym(RTLD_DEFAULT, "__asan_init");
    Dl_info info;
    return entry && dladdr(entry, &info) && strstr(info.dli_fname, ".so") ? info.dli_fname : "";
}

// Ours goes first, since a BLAS that is preloaded too would hide it.
static bool list_library(lf_preload *preload, const char *library, lf_error *err) {
    preload->library_file = open(library, O_RDONLY | O_CLOEXEC);
    if (preload->library_file < 0) {
        return LF_FAIL(err, "cannot open %s: %s", library, strerror(errno));
    }
    // LD_PRELOAD cannot quote its separators.
    char alias[DESCRIPTOR_PATH_SIZE];
    snprintf(alias, sizeof alias, "/proc/%ld/fd/%d", (long)getpid(), preload->library_file);
    const char *runtime = sanitizer_runtime(), *others = getenv("LD_PRELOAD");
    return put_variable(preload,
                        lf_sprintf(err, "LD_PRELOAD=%s%s%s%s%s", runtime, *runtime ? ":" : "",
                                   strpbrk(library, " :") ? alias : library, others ? ":" : "",
                                   others ? others : ""),
                        err);
}

static bool pass_profile(lf_preload *preload, const char *path, lf_error *err) {
    abft_profile profile;
    char message[ABFT_MESSAGE_SIZE];
    if (!path || !*path) {
        return true;
    }
    if (!abft_profile_read(path, &profile, message)) {
        return LF_FAIL(err, "%s", message);
    }
    char *absolute = realpath(path, NULL);
    bool ok = absolute ? lf_preload_set(preload, "ABFT_PROFILE", absolute, err)
                       : LF_FAIL(err, "%s: the profile must be a regular file", path);
    free(absolute);
    return ok;
}

static void drop_tally(lf_preload *preload) {
    if (preload->tally) {
        munmap(preload->tally, sizeof *preload->tally);
    }
    if (preload->tally_file >= 0) {
        close(preload->tally_file);
    }
    preload->tally = NULL;
    preload->tally_file = -1;
}

// A new file, since a process that the last command left behind may still write to the old one.
bool lf_preload_reset(lf_preload *preload, lf_error *err) {
    drop_tally(preload);
    int made = memfd_create("abft-tally", MFD_CLOEXEC);
    int file = preload->tally_file = made < 0 ? -1 : fcntl(made, F_DUPFD, LOWEST_TALLY_DESCRIPTOR);
    struct stat status;
    void *mapped = MAP_FAILED;
    if (file >= 0 && ftruncate(file, sizeof(abft_tally)) == 0 && fstat(file, &status) == 0) {
        mapped = mmap(NULL, sizeof(abft_tally), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    }
    int error = errno;
    if (made >= 0) {
        close(made);
    }
    if (mapped == MAP_FAILED) {
        return LF_FAIL(err, "cannot share the counts: %s", strerror(error));
    }
    preload->tally = mapped;
    return put_variable(
        preload,
        lf_sprintf(err, ABFT_TALLY_VARIABLE "=%d %d %ju", getpid(), file, (uintmax_t)status.st_ino),
        err);
}

bool lf_preload_open(lf_preload *preload, const char *profile, lf_error *err) {
    *preload = (lf_preload){.tally_file = -1, .library_file = -1};
    bool ok = true;
    for (char **variable = environ; ok && *variable; variable++) {
        ok = put_variable(preload, lf_strdup(*variable, err), err);
    }
    char *library = ok ? lf_installed_path("lib/libabft_blas.so", err) : NULL;
    ok = library && list_library(preload, library, err) &&
         pass_profile(preload, profile ? profile : getenv("ABFT_PROFILE"), err) &&
         lf_preload_set(preload, ABFT_RECORD_VARIABLE, "", err) && lf_preload_reset(preload, err);
    free(library);
    return ok;
}

void lf_preload_close(lf_preload *preload) {
    drop_tally(preload);
    if (preload->library_file >= 0) {
        close(preload->library_file);
    }
    for (size_t i = 0; i < preload->variables; i++) {
        free(preload->environment[i]);
    }
    free(preload->environment);
}
