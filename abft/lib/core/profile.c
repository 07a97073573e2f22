#include "abft/lib/core/profile.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { VERSION = 1, LONGEST_FILE = 1 << 16 };
// Those from CONSTANT on mean nothing to the guard of tensor cores.
enum { FORMAT, RESULT, THRESHOLD, FACTOR, CONSTANT, TOLERANCE, PARTITION, SUMMATION, KEYS };

const char *const abft_threshold_names[3] = {"adaptive", "rigorous", "constant"};
static const char *const format_names[] = {"binary64", "binary32", "any"};
// By abft_cuda_format. No word is empty, so those formats cannot be named.
static const char *const guarded_names[ABFT_CUDA_FORMATS] = {"", "bfloat16", "binary16", "binary32",
                                                             "", "e4m3",     "e5m2"};
static const char *const key_names[KEYS] = {"format",   "result",    "threshold", "factor",
                                            "constant", "tolerance", "partition", "summation"};
static const char *const key_values[KEYS] = {
    "binary64, binary32, any, bfloat16, binary16, e4m3 or e5m2",
    "bfloat16, binary16 or binary32",
    "adaptive, rigorous or constant",
    "a finite number above 0",
    "a finite number, 0 or more",
    "a finite number, 0 or more",
    "a whole number",
    "auto, sequential or a whole number above 0"};

typedef struct {
    abft_profile profile;
    bool started, seen[KEYS];
    char cause[200];
} parser;

#define REFUSE(state, ...) (snprintf((state)->cause, sizeof(state)->cause, __VA_ARGS__), false)

abft_profile abft_profile_default(void) {
    return (abft_profile){.format = ABFT_FORMATS,
                          .threshold = ABFT_THRESHOLD_ADAPTIVE,
                          .value = 1,
                          .partition = ABFT_DEFAULT_PARTITION,
                          .summation = ABFT_SUMMATION_AUTO};
}

static unsigned find_name(const char *text, const char *const *names, unsigned count) {
    unsigned index = 0;
    while (index < count && strcasecmp(text, names[index]) != 0) {
        index++;
    }
    return index;
}

static bool parse_real(const char *text, double *value) {
    char *end = NULL;
    *value = strtod(text, &end);
    return end != text && !*end && isfinite(*value) && *value >= 0;
}

static bool parse_count(const char *text, size_t *value) {
    char *end = NULL;
    errno = 0;
    *value = strtoul(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end && !errno;
}

static bool parse_value(unsigned key, const char *text, abft_profile *profile) {
    static const char *const summations[] = {"auto", "sequential"};
    unsigned choice = 0;
    switch (key) {
    case FORMAT:
        choice = find_name(text, format_names, 3);
        if (choice < 3) {
            profile->format = (abft_format)choice;
            return true;
        }
        profile->guarded_input =
            (abft_cuda_format)find_name(text, guarded_names, ABFT_CUDA_FORMATS);
        return profile->guarded_input < ABFT_CUDA_FORMATS;
    case RESULT:
        profile->guarded_result =
            (abft_cuda_format)find_name(text, guarded_names, ABFT_CUDA_FORMATS);
        return profile->guarded_result <= ABFT_CUDA_BINARY32;
    case THRESHOLD:
        choice = find_name(text, abft_threshold_names, 3);
        profile->threshold = (abft_threshold)choice;
        return choice < 3;
    case CONSTANT:
    case FACTOR:
        return parse_real(text, &profile->value) && (key == CONSTANT || profile->value > 0);
    case TOLERANCE:
        return parse_real(text, &profile->tolerance);
    case PARTITION:
        return parse_count(text, &profile->partition);
    default:
        choice = find_name(text, summations, 2);
        profile->summation = choice ? ABFT_SUMMATION_SEQUENTIAL : ABFT_SUMMATION_AUTO;
        return choice < 2 || (parse_count(text, &profile->summation) && profile->summation);
    }
}

static bool parse_heading(parser *state, const char *name, const char *value) {
    size_t version = 0;
    if (strcasecmp(name, "abft-profile") != 0 || !value || !parse_count(value, &version)) {
        return REFUSE(state, "not a profile: it must start with 'abft-profile %d'", VERSION);
    }
    if (version != VERSION) {
        return REFUSE(state, "profile version %zu; this library reads version %d", version,
                      VERSION);
    }
    state->started = true;
    return true;
}

static bool parse_line(parser *state, char *line) {
    static const char separators[] = " \t=:";
    char *rest = NULL;
    line[strcspn(line, "#")] = '\0';
    const char *name = strtok_r(line, separators, &rest);
    if (!name) {
        return true;
    }
    const char *value = strtok_r(NULL, separators, &rest);
    if (!state->started) {
        return parse_heading(state, name, value);
    }
    unsigned key = find_name(name, key_names, KEYS);
    if (key == KEYS) {
        return REFUSE(state, "unknown key '%.40s'", name);
    }
    if (state->seen[key]) {
        return REFUSE(state, "'%s' is given twice", key_names[key]);
    }
    state->seen[key] = true;
    if (!value || strtok_r(NULL, separators, &rest)) {
        return REFUSE(state, "'%s' takes one value: %s", key_names[key], key_values[key]);
    }
    return parse_value(key, value, &state->profile) ||
           REFUSE(state, "'%s' must be %s, not '%.40s'", key_names[key], key_values[key], value);
}

static bool suits_guard(parser *state) {
    if (!state->profile.guarded_input || !state->profile.guarded_result) {
        return REFUSE(state, "'result' goes together with a 'format' of tensor cores: bfloat16, "
                             "binary16, e4m3 or e5m2");
    }
    for (unsigned key = CONSTANT; key < KEYS; key++) {
        if (state->seen[key]) {
            return REFUSE(state, "a profile for tensor cores takes no '%s'", key_names[key]);
        }
    }
    return state->profile.threshold == ABFT_THRESHOLD_ADAPTIVE ||
           REFUSE(state, "a profile for tensor cores takes only 'threshold adaptive'");
}

static bool is_complete(parser *state) {
    bool constant = state->profile.threshold == ABFT_THRESHOLD_CONSTANT;
    if (!state->started) {
        return REFUSE(state, "the profile is empty");
    }
    if (state->profile.guarded_input || state->profile.guarded_result) {
        return suits_guard(state);
    }
    if (constant != state->seen[CONSTANT]) {
        return REFUSE(state, "'threshold constant' and 'constant VALUE' go together");
    }
    return !(constant && state->seen[FACTOR]) ||
           REFUSE(state, "a constant threshold takes no 'factor'");
}

// On failure, `line` is the line at fault, or 0 for the file as a whole.
static bool parse_text(parser *state, char *text, unsigned *line) {
    text += strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    for (*line = 1; *text; ++*line) {
        char *end = text + strcspn(text, "\r\n");
        char *next = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        if (!parse_line(state, text)) {
            return false;
        }
        text = next;
    }
    *line = 0;
    return is_complete(state);
}

static bool read_text(parser *state, const char *path, char *text) {
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        return REFUSE(state, "%s", strerror(errno));
    }
    size_t size = fread(text, 1, LONGEST_FILE, stream);
    int error = ferror(stream) ? errno : 0;
    fclose(stream);
    text[size] = '\0';
    if (error) {
        return REFUSE(state, "%s", strerror(error));
    }
    return (size < LONGEST_FILE && strlen(text) == size) ||
           REFUSE(state, "not a profile, which is a short UTF-8 text (not UTF-16)");
}

// The program around the library may have chosen a locale with a decimal comma.
static locale_t enter_c_locale(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : plain;
}

static void leave_c_locale(locale_t previous) {
    if (previous) {
        freelocale(uselocale(previous));
    }
}

bool abft_profile_read(const char *path, abft_profile *profile, char message[ABFT_MESSAGE_SIZE]) {
    parser state = {.profile = abft_profile_default(), .cause = "out of memory"};
    unsigned line = 0;
    char *text = malloc(LONGEST_FILE + 1);
    locale_t previous = enter_c_locale();
    bool ok = text && previous && read_text(&state, path, text) && parse_text(&state, text, &line);
    leave_c_locale(previous);
    free(text);
    if (ok) {
        *profile = state.profile;
    } else if (line) {
        snprintf(message, ABFT_MESSAGE_SIZE, "%.280s:%u: %s", path, line, state.cause);
    } else {
        snprintf(message, ABFT_MESSAGE_SIZE, "%.280s: %s", path, state.cause);
    }
    return ok;
}

bool abft_profiles_load(const char *path, abft_profile profiles[ABFT_FORMATS],
                        abft_guard_factors *factors, char message[ABFT_MESSAGE_SIZE]) {
    abft_profile profile;
    if (!abft_profile_read(path, &profile, message)) {
        return false;
    }
    if (profile.guarded_input) {
        factors->of[profile.guarded_input][profile.guarded_result] = profile.value;
        return true;
    }
    for (abft_format format = 0; format < ABFT_FORMATS; format++) {
        if (profile.format == format || profile.format == ABFT_FORMATS) {
            profiles[format] = profile;
        }
    }
    return true;
}

static int write_keys(FILE *stream, const abft_profile *profile) {
    if (profile->guarded_input) {
        return fprintf(stream, "abft-profile %d\nformat %s\nresult %s\nfactor %.17g\n", VERSION,
                       guarded_names[profile->guarded_input],
                       guarded_names[profile->guarded_result], profile->value);
    }
    char summation[24] = "auto";
    if (profile->summation == ABFT_SUMMATION_SEQUENTIAL) {
        snprintf(summation, sizeof summation, "sequential");
    } else if (profile->summation != ABFT_SUMMATION_AUTO) {
        snprintf(summation, sizeof summation, "%zu", profile->summation);
    }
    return fprintf(stream,
                   "abft-profile %d\nformat %s\nthreshold %s\n%s %.17g\ntolerance %.17g\n"
                   "partition %zu\nsummation %s\n",
                   VERSION, format_names[profile->format], abft_threshold_names[profile->threshold],
                   key_names[profile->threshold == ABFT_THRESHOLD_CONSTANT ? CONSTANT : FACTOR],
                   profile->value, profile->tolerance, profile->partition, summation);
}

bool abft_profile_write(FILE *stream, const abft_profile *profile) {
    locale_t previous = enter_c_locale();
    bool ok = previous && write_keys(stream, profile) > 0;
    leave_c_locale(previous);
    return ok;
}
