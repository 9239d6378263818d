// For processors with no fused multiply-add. A double holds the product exactly, and rounding twice differs
// from rounding once about one time in 2^29.
INLINE Floats fused(Floats a, Floats b, Floats c) {
    typedef double Doubles __attribute__((vector_size(8 * LANES)));
    Doubles product = __builtin_convertvector(a, Doubles) * __builtin_convertvector(b, Doubles);
    return __builtin_convertvector(product + __builtin_convertvector(c, Doubles), Floats);
}
