// Which builds this processor can run. Python asks the plain one.
#include <string.h>

#include "latentmt.h"

#if defined(__x86_64__)
#include <cpuid.h>

Index supports(const char *name) {
    __builtin_cpu_init();
    // These also check that the operating system saves the registers.
    int avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    int avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                 __builtin_cpu_supports("avx512vl");
    unsigned features = 0, unused;
    __get_cpuid_count(7, 1, &features, &unused, &unused, &unused);  // not every compiler can name AVX-VNNI
    if (!strcmp(name, "avx2")) return avx2;
    if (!strcmp(name, "avxvnni")) return avx2 && features >> 4 & 1;
    if (!strcmp(name, "avx512")) return avx512;
    if (!strcmp(name, "avx512vnni")) return avx512 && __builtin_cpu_supports("avx512vnni");
    return !strcmp(name, "plain");
}

#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

Index supports(const char *name) {
    return !strcmp(name, "neon") ? (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0 : !strcmp(name, "plain");
}

#elif defined(__aarch64__) && defined(__APPLE__)
Index supports(const char *name) { return !strcmp(name, "neon") || !strcmp(name, "plain"); }

#else
Index supports(const char *name) { return !strcmp(name, "plain"); }
#endif
