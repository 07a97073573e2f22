// The settings that decide when a check fires, and the text file that carries them.
#ifndef ABFT_LIB_CORE_PROFILE_H
#define ABFT_LIB_CORE_PROFILE_H

#include "abft/lib/core/view.h"

#include <lineflip/abft_cuda.h>
#include <stdint.h>
#include <stdio.h>

enum { ABFT_DEFAULT_PARTITION = 4096, ABFT_MESSAGE_SIZE = 512 };

// `summation` is how many products the back end adds up in a row before it starts a new sum.
// Unknown counts as sequential, which gives the widest thresholds, until a probe finds out.
#define ABFT_SUMMATION_AUTO ((size_t)0)
#define ABFT_SUMMATION_SEQUENTIAL SIZE_MAX

typedef struct {
    abft_format format; // ABFT_FORMATS: the profile holds for both
    abft_threshold threshold;
    double value;     // the constant, or a factor on the adaptive or rigorous threshold
    double tolerance; // added to every threshold
    size_t partition; // 0: whole rows and columns
    size_t summation;
    // Set in a profile for the guard of tensor cores. It holds for products from and into these
    // formats and for no others, and only its `value` counts.
    abft_cuda_format guarded_input, guarded_result;
} abft_profile;

// The factors on the guard's thresholds, by the formats of A and B and of the result; 0 if unset.
typedef struct {
    double of[ABFT_CUDA_FORMATS][ABFT_CUDA_FORMATS];
} abft_guard_factors;

// `lineflip tune` models one chain of sums, so 8-bit sums that move to binary32 keep the default.
static inline double abft_guard_factor(const abft_guard_factors *factors,
                                       const abft_cuda_product *product) {
    abft_cuda_format input = product->a.format;
    bool promotes = product->promotes && (input == ABFT_CUDA_E4M3 || input == ABFT_CUDA_E5M2);
    double factor = factors->of[input][product->d.format];
    return factor > 0 && product->b.format == input && !promotes ? factor : 1;
}

// The settings of a handle with no profile.
abft_profile abft_profile_default(void);

// "adaptive", "rigorous", "constant", by abft_threshold.
extern const char *const abft_threshold_names[3];

// On failure, `message` names the file, line and cause, and the profile is unchanged.
bool abft_profile_read(const char *path, abft_profile *profile, char message[ABFT_MESSAGE_SIZE]);

// Reads the file into the profile of each format that it holds for, or into the guard's factor.
bool abft_profiles_load(const char *path, abft_profile profiles[ABFT_FORMATS],
                        abft_guard_factors *factors, char message[ABFT_MESSAGE_SIZE]);

// Numbers read back exactly. Lines that start with # may be written before or after.
bool abft_profile_write(FILE *stream, const abft_profile *profile);

#endif
