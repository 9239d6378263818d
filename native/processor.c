// Which builds this processor can run. Python asks the plain one.
#include <string.h>

#include "latentmt.h"

#if defined(__x86_64__)
#include <cpuid.h>

// The processor is asked directly, as __builtin_cpu_supports needs a library that not every compiler has.
static int has_vectors(const char *name) {
    enum { SAVES_AVX = 0x06, SAVES_AVX512 = 0xe6, AVX_VNNI = 1 << 4, AVX512_VNNI = 1 << 11 };
    unsigned basic = 0, extended = 0, further = 0, newest = 0, saved = 0, unused;
    __get_cpuid(1, &unused, &unused, &basic, &unused);
    __get_cpuid_count(7, 0, &unused, &extended, &further, &unused);
    __get_cpuid_count(7, 1, &newest, &unused, &unused, &unused);
    // Wide registers are of use only if the operating system saves them when it switches threads.
    if (basic & bit_OSXSAVE) __asm__ volatile("xgetbv" : "=a"(saved), "=d"(unused) : "c"(0));
    unsigned avx512_parts = bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL;
    int avx2 = (saved & SAVES_AVX) == SAVES_AVX && extended & bit_AVX2 && basic & bit_FMA;
    int avx512 = avx2 && (saved & SAVES_AVX512) == SAVES_AVX512 && (extended & avx512_parts) == avx512_parts;
    if (!strcmp(name, "ssse3")) return (basic & bit_SSSE3) != 0;
    if (!strcmp(name, "avx2")) return avx2;
    if (!strcmp(name, "avxvnni")) return avx2 && newest & AVX_VNNI;
    if (!strcmp(name, "avx512")) return avx512;
    return !strcmp(name, "avx512vnni") && avx512 && further & AVX512_VNNI;
}

#elif defined(__aarch64__)
#if defined(__linux__)
#include <sys/auxv.h>
#define HAS_DOT_PRODUCTS (getauxval(AT_HWCAP) >> 20 & 1)  // HWCAP_ASIMDDP, which old headers lack
#elif defined(__APPLE__)
#define HAS_DOT_PRODUCTS 1
#else
#define HAS_DOT_PRODUCTS 0
#endif

static int has_vectors(const char *name) {
    return !strcmp(name, "armv8") || (!strcmp(name, "neon") && HAS_DOT_PRODUCTS);
}

#else
static int has_vectors(const char *name) { return (void)name, 0; }
#endif

Index supports(const char *name) { return !strcmp(name, "plain") || has_vectors(name); }
