// Compiles a function once for each of some instruction sets, and picks one when the program loads.
#ifndef BASE_CLONES_H
#define BASE_CLONES_H

// The arguments are x86-64's names, as GCC's target_clones takes them; the baseline is added.
#ifdef __x86_64__
#define LF_CLONED_FOR(...) __attribute__((target_clones(__VA_ARGS__, "default")))
#else
#define LF_CLONED_FOR(...)
#endif

#endif
