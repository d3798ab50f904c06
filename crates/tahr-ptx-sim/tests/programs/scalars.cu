// Functions of three words, compiled both for the device and, as C++, for the host. The answers must be the same.
typedef unsigned long long u64;
typedef long long i64;
typedef unsigned u32;
typedef unsigned __int128 u128;

#ifdef __CUDA_ARCH__
#define DEVICE __attribute__((device))
#define CONSTANT __attribute__((constant))
#define CASE(name, ...)                                                                  \
  extern "C" __attribute__((global)) void name(const u64 *in, u64 *out) {                \
    int i = __nvvm_read_ptx_sreg_ctaid_x() * 64 + __nvvm_read_ptx_sreg_tid_x();          \
    out[i] = [](u64 a, u64 b, u64 c) -> u64 { __VA_ARGS__; }(in[3 * i], in[3 * i + 1], in[3 * i + 2]); \
  }
#define ROUNDED(mode, on_device, on_host) on_device
#define B(x) __builtin_bit_cast(__bf16, (unsigned short)(x >> 48))
typedef __bf16 bfloat;
#else
#include <fenv.h>
#include <stdio.h>
#define DEVICE
#define CONSTANT const
static u64 in[1 << 16][3], count = fread(in, sizeof *in, 1 << 16, stdin);
static int report(const char *name, u64 (*function)(u64, u64, u64)) {
  printf("%s", name);
  for (u64 i = 0; i < count; i++) printf(" %llx", function(in[i][0], in[i][1], in[i][2]));
  return puts("");
}
int main() {}
// Not every host's C library has bfloat16, so here it is a float with a short fraction.
#define B(x) __builtin_bit_cast(float, (u32)(x >> 48 << 16))
static float bfloat(float x) {
  u32 word = __builtin_bit_cast(u32, x);
  return x != x ? x : __builtin_bit_cast(float, (word + 0x7fff + (word >> 16 & 1)) & 0xffff0000);
}
#define CASE(name, ...) static int name = report(#name, [](u64 a, u64 b, u64 c) -> u64 { __VA_ARGS__; });
#define ROUNDED(mode, on_device, on_host) ({ fesetround(mode); volatile auto r = on_host; fesetround(FE_TONEAREST); r; })
#endif

// NaNs differ between machines.
DEVICE static u64 bits(double x) { return x != x ? 1 : __builtin_bit_cast(u64, x); }
#define F(x) __builtin_bit_cast(float, (u32)(x >> 32))
#define D(x) __builtin_bit_cast(double, x)
#define H(x) __builtin_bit_cast(_Float16, (unsigned short)(x >> 48))

CASE(narrow_integers, return (signed char)a * (short)b + (unsigned char)(c >> 8) - (unsigned short)(a * c))
CASE(division_32, return (int)b > 0 ? (u32)((int)a / (int)b) ^ (u32)((int)c % (int)b) ^ (u32)a / (u32)b : (int)a / 7 + (u32)c % 10)
CASE(division_64, return (i64)b > 0 ? (i64)a / (i64)b + c % b : (u64)((i64)a % 1000003) + c / 11)
CASE(wide, u128 x = (u128)a * b + ((u128)c << (c & 63)) - a; return x >> 64 ^ x ^ (u64)((__int128)(i64)a * (i64)c >> 64))
CASE(shifts, return a << (b & 63) ^ (i64)a >> (c & 63) ^ (int)b >> (c & 31) ^ (u32)c >> (a & 31))
CASE(rotations, return __builtin_rotateleft64(a, b) + __builtin_rotateright32(b, c) + __builtin_bswap64(c) + __builtin_bswap16(a))
CASE(bit_counts, return __builtin_popcountll(a) + 64 * __builtin_clzll(b | 1) + 4096 * __builtin_ctz(c | 1 << 31) + __builtin_bitreverse64(a))
CASE(bit_fields, struct { int x : 5; u32 y : 11; i64 z : 37; } s = {}; s.x = a; s.y = b >> 3; s.z = c >> 9; return s.x + s.y * s.z)
CASE(overflow, int r; i64 s; return __builtin_add_overflow((int)a, (int)b, &r) + 2 * __builtin_mul_overflow((i64)a, (i64)c, &s) + r + s)
CASE(saturation, return __builtin_elementwise_add_sat((int)a, (int)b) + __builtin_elementwise_sub_sat(b, c) + __builtin_elementwise_abs((short)(c | 1)))
CASE(comparisons, return (a < b) + 2 * ((i64)a <= (i64)c) + 4 * ((short)a > (short)b) + 8 * (F(a) < F(b)) + 16 * !(D(a) >= D(c)) + 32 * (H(b) != H(c)))
CASE(single, return bits((F(a) + F(b)) * F(c) - F(a) / F(b)) ^ bits(__builtin_fmaf(F(a), F(b), F(c))))
CASE(doubles, return bits((D(a) - D(b)) / D(c)) ^ bits(__builtin_fma(D(a), D(b), D(c))) ^ bits(__builtin_sqrt(D(c))))
CASE(halves, _Float16 x = H(a) * H(b), y = H(a) + H(c), z = H(b) / H(c); return bits(x) ^ bits(y) << 1 ^ bits(z) >> 9)
CASE(brain_floats, return bits(bfloat(B(a) * B(b))) ^ bits(bfloat(B(a) - B(c))) >> 9 ^ bits(bfloat(F(c))) >> 20)
CASE(signs, return bits(__builtin_copysign(-D(a), D(b))) ^ bits(__builtin_fabsf(F(c))))
CASE(extrema, return bits(__builtin_elementwise_maximum(F(a), F(b))) ^ bits(__builtin_fmin(D(a) * 1.5, D(c) * 1.5) + 0.0))
CASE(integral, return bits(__builtin_floor(D(a))) ^ bits(__builtin_ceilf(F(b))) ^ bits(__builtin_rint(D(c))) << 1 ^ bits(__builtin_truncf(F(a))) >> 1)
CASE(from_integers, return bits((float)a) ^ bits((double)(i64)b) ^ bits((float)(int)c) >> 3 ^ bits((_Float16)(short)a) >> 20)
CASE(to_integers, return (__builtin_fabs(D(a)) < 9e18 ? (i64)D(a) : 0) + (F(b) > -1 && F(b) < 4e9f ? (u32)F(b) : 0))
CASE(narrowing, return bits((float)D(a)) ^ bits((_Float16)F(b)) >> 20 ^ bits((_Float16)D(c)) >> 40)

#define ROUNDING(r, mode)                                                                                    \
  CASE(add_##r, return bits(ROUNDED(mode, __nvvm_add_##r##_f(F(a), F(b)), F(a) + F(b))) ^                    \
                       bits(ROUNDED(mode, __nvvm_add_##r##_d(D(a), D(c)), D(a) + D(c))))                     \
  CASE(mul_##r, return bits(ROUNDED(mode, __nvvm_mul_##r##_f(F(a), F(b)), F(a) * F(b))) ^                    \
                       bits(ROUNDED(mode, __nvvm_div_##r##_d(D(a), D(c)), D(a) / D(c))))                     \
  CASE(fma_##r, return bits(ROUNDED(mode, __nvvm_fma_##r##_f(F(a), F(b), F(c)), __builtin_fmaf(F(a), F(b), F(c)))) ^ \
                       bits(ROUNDED(mode, __nvvm_fma_##r##_d(D(a), D(b), D(c)), __builtin_fma(D(a), D(b), D(c))))) \
  CASE(sqrt_##r, return bits(ROUNDED(mode, __nvvm_sqrt_##r##_f(F(a)), __builtin_sqrtf(F(a)))) ^              \
                        bits(ROUNDED(mode, __nvvm_sqrt_##r##_d(D(b)), __builtin_sqrt(D(b)))))                \
  CASE(cvt_##r, return bits(ROUNDED(mode, __nvvm_d2f_##r(D(a)), (float)D(a))) ^                              \
                       bits(ROUNDED(mode, __nvvm_ll2d_##r(b), (double)(i64)b)))
ROUNDING(rz, FE_TOWARDZERO)
ROUNDING(rm, FE_DOWNWARD)
ROUNDING(rp, FE_UPWARD)

typedef short short4 __attribute__((ext_vector_type(4)));
typedef unsigned char byte8 __attribute__((ext_vector_type(8)));
typedef _Float16 half4 __attribute__((ext_vector_type(4)));
CASE(short_vectors, auto x = __builtin_bit_cast(short4, a), y = __builtin_bit_cast(short4, b);
     return __builtin_bit_cast(u64, __builtin_elementwise_max(x + y, x.wzyx) * y))
CASE(byte_vectors, auto x = __builtin_bit_cast(byte8, a), y = __builtin_bit_cast(byte8, b);
     return __builtin_bit_cast(u64, x.s70615243 - y) + x[c & 7])
CASE(half_vectors, half4 x = __builtin_bit_cast(half4, a) * __builtin_bit_cast(half4, b); return bits(x.x) ^ bits(x.y) >> 9 ^ bits(x.w) >> 18)

CASE(loops, u64 steps = 0; for (u32 n = a % 200 + 1; n != 1; steps++) { if (steps == (b & 127)) break; n = n % 2 ? 3 * n + 1 : n / 2; } return steps)
CASE(switches, switch (a % 11) { case 0: return b * 3; case 1: b += c; case 2: return b ^ c; case 3: return c / 5; case 4: return ~b;
                                 case 5: return b >> 7; case 6: return c * c; case 7: return b % 9; case 8: return -c; default: return 0; })
CASE(local_array, unsigned char s[8]; __builtin_memcpy(s, &a, 8);
     for (int i = 1; i < 8; i++) for (int j = i; j > 0 && s[j - 1] > s[j]; j--) { auto t = s[j]; s[j] = s[j - 1]; s[j - 1] = t; }
     return s[b & 7] << 8 | s[c & 7])

CONSTANT short primes[6] = {2, 3, 5, -7, 11, 13};
CASE(constants, return primes[a % 6] * "mountain"[b & 7])

struct Mixed { char c; double d; short s[3]; };
DEVICE __attribute__((noinline)) Mixed turn(Mixed m, int i) { m.s[i] += m.c; m.d = -m.d; return m; }
CASE(structures, Mixed m = turn({(char)a, (double)(int)b, {1, 2, (short)c}}, a % 3); return bits(m.d) + m.s[b % 3])

DEVICE __attribute__((noinline)) void walk(u64 *total, u32 depth, u64 path) {
  u64 below = path;
  if (depth) walk(&below, depth - 1, path >> 1);
  if (depth && path & 1) walk(&below, depth / 2, path * 3);
  *total = *total * 31 + below;
}
CASE(recursion, walk(&c, a % 7, b); return c)

DEVICE u64 twice(u64 x) { return 2 * x; }
DEVICE u64 square(u64 x) { return x * x; }
DEVICE u64 (*table[])(u64) = {twice, square};
CASE(pointers_to_functions, return table[a & 1](b) + table[a >> 1 & 1](c))
