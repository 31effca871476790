// Each kernel computes one expression on 8 sets of operands, three times over: lane by lane, on
// values that all lanes share (which takes the scalar unit where it can), and on constants, which
// LLVM folds while compiling. All three must agree.
typedef unsigned char u8;
typedef signed char i8;
typedef unsigned short u16;
typedef short i16;
typedef unsigned u32;
typedef int i32;
typedef unsigned long u64;
typedef long i64;
typedef _Float16 f16;
typedef __bf16 bf16;
typedef float f32;
typedef double f64;
typedef u16 u16x2 __attribute__((ext_vector_type(2)));
typedef i16 i16x2 __attribute__((ext_vector_type(2)));
typedef f16 f16x2 __attribute__((ext_vector_type(2)));
typedef bf16 bf16x2 __attribute__((ext_vector_type(2)));
typedef f32 f32x2 __attribute__((ext_vector_type(2)));

#define DEVICE static inline __attribute__((device, always_inline))
constexpr int sets = 8;

DEVICE constexpr u64 noise(u64 n) {
  n = (n + 1) * 0x9e3779b97f4a7c15;
  n = (n ^ n >> 30) * 0xbf58476d1ce4e5b9;
  return n ^ n >> 27;
}

template <class T> DEVICE u64 bits(T value) {
  u64 result = 0;
  __builtin_memcpy(&result, &value, sizeof value);
  return result;
}

template <class T> DEVICE T as(u64 pattern) {
  T value;
  __builtin_memcpy(&value, &pattern, sizeof value);
  return value;
}

// Operands are noise, with some edge values. Floats stay finite, and every other set is modest.
template <class T> DEVICE constexpr u64 operand(int set, int position) {
  u64 n = noise(set * 3 + position);
  if constexpr (__is_same(T, f16) || __is_same(T, f16x2))
    return set % 2 ? n & 0x8fff8fff | 0x40003000 : n & 0xfbfffbff;
  else if constexpr (__is_same(T, f32) || __is_same(T, f32x2))
    return set % 2 ? n & 0x83ffffff83ffffff | 0x3c00000040000000 : set == 0 ? n & 0x807fffff807fffff : n & 0xfeffffff'feffffff;
  else if constexpr (__is_same(T, f64))
    return set % 2 ? n & 0x807fffffffffffff | 0x4000000000000000 : set == 0 ? n >> 13 : n & 0xfeffffffffffffff;
  else
    return set == position ? 0 : set == position + 1 ? ~0ul : set == 4 ? noise(0) : set == 5 ? n & 15 : n;
}

template <class T> struct Table {
  u64 values[3 * sets];
  constexpr __attribute__((device)) Table() {
    for (int i = 0; i < 3 * sets; i++)
      values[i] = operand<T>(i / 3, i % 3);
  }
};
template <class T> static constexpr __attribute__((constant)) Table<T> table;

template <class T, class F> DEVICE void evaluate(u64 *buffer, F f) {
  u64 *operands = buffer + 3 * sets;
  int lane = __builtin_amdgcn_workitem_id_x();
#pragma unroll
  for (int set = 0; set < sets; set++) {
    const u64 *x = table<T>.values + 3 * set;
    u64 folded = bits(f(as<T>(x[0]), as<T>(x[1]), as<T>(x[2])));
    buffer[set] = __builtin_constant_p(folded) ? folded : 0xbad;
  }
  __builtin_memcpy(operands + 3 * lane, table<T>.values + 3 * lane, 3 * sizeof(u64));
  asm volatile("" ::: "memory");
  buffer[sets + lane] = bits(f(as<T>(operands[3 * lane]), as<T>(operands[3 * lane + 1]), as<T>(operands[3 * lane + 2])));
  auto shared = [&](int i) {
    u64 x = operands[i];
    return as<T>(u32(__builtin_amdgcn_readfirstlane(x)) | u64(__builtin_amdgcn_readfirstlane(x >> 32)) << 32);
  };
#pragma nounroll
  for (int set = 0; set < sets; set++)
    buffer[2 * sets + set] = bits(f(shared(3 * set), shared(3 * set + 1), shared(3 * set + 2)));
}

#define CASE(T, name, ...)                                                                         \
  extern "C" __attribute__((global)) void T##_##name(u64 *buffer) {                                \
    evaluate<T>(buffer, [](T a, T b, T c) __attribute__((always_inline)) { return __VA_ARGS__; }); \
  }
#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define FMA __builtin_elementwise_fma

#define INTEGER(T)                                                                                 \
  CASE(T, arithmetic, T(u64(a) * b + c - (a ^ ~b)))                                                \
  CASE(T, shifts, T((u64(a) << (c & (8 * sizeof(T) - 1))) ^ (b >> (a & (8 * sizeof(T) - 1)))))     \
  CASE(T, order, T(MIN(T(MAX(a, b)), c) ^ MAX(T(MAX(a, b)), c) ^ (a < b ? c : a >= c ? b : 5)))    \
  CASE(T, divide, T(a / T(b >> (c & 15) | 2) ^ c % T(b & ~4 | 1)))
INTEGER(u16) INTEGER(i16) INTEGER(u32) INTEGER(i32) INTEGER(u64) INTEGER(i64)

CASE(u32, bitwise, (a & b | c & ~a) + (a & b | c) + ~(a ^ c) + (a | b | c))
CASE(u32, fields, (a >> 5 & 0x7ff) + (i32(b << 7) >> 20) + (c << 3 | a) + i8(b) + i16(c) * u8(a >> 16))
CASE(u32, counts, __builtin_popcount(a) + 64 * __builtin_clzg(b, 32) + 4096 * __builtin_ctzg(c, 32) + __builtin_bitreverse32(a))
CASE(u64, counts, __builtin_popcountl(a) + 128 * __builtin_clzg(b, 64) + 16384 * __builtin_ctzg(c, 64) + __builtin_bitreverse64(a))
CASE(u32, rotate, __builtin_rotateright32(a, b) + __builtin_bswap32(c))
CASE(u32, permute, __builtin_amdgcn_perm(a, b, c & 0x0f0f0f0f))
CASE(u32, extract, __builtin_amdgcn_ubfe(a, b & 15, c & 15) + __builtin_amdgcn_sbfe(a, c & 15, b & 15))
CASE(u32, wide, u64(a) * b + c + (i64(i32(a)) * i32(c) >> 32))
CASE(u32, narrow, (a & 0xffffff) * (b >> 8) + u32(i64(i32(a) >> 8) * (i32(c) >> 8)))
CASE(u32, saturate, __builtin_elementwise_add_sat(a, b) ^ __builtin_elementwise_sub_sat(a, c) ^ __builtin_elementwise_add_sat(i32(b), i32(c)))
CASE(i32, dot, i8(a) * i8(b) + i8(a >> 8) * i8(b >> 8) + i8(a >> 16) * i8(b >> 16) + i8(a >> 24) * i8(b >> 24) + u32(c))
CASE(i32, convert, bits(f32(a)) + bits(f32(u32(b))) + bits(f64(c)) + bits(f64(u32(a))) + bits(f32(u8(b >> 8))) + bits(f16(i16(c))))
CASE(i64, convert, bits(f32(a)) + bits(f32(u64(b))) + bits(f64(c)))
CASE(u16x2, packed, (a * b + c) ^ MIN(a, c.yx) ^ (b >> (c & 15)) ^ __builtin_elementwise_sub_sat(a, b))
CASE(i16x2, packed, MAX(a, b) ^ (b >> (c & 15)) ^ __builtin_elementwise_add_sat(a, c))

#define REAL(T)                                                                                    \
  CASE(T, add, T(a - __builtin_elementwise_abs(b)))                                                \
  CASE(T, multiply, T(a * -b))                                                                     \
  CASE(T, fma, FMA(a, b, -c))                                                                      \
  CASE(T, divide, T(a / b))                                                                        \
  CASE(T, order, bits(MIN(MAX(a, b), c)) + (a < b) + 2 * !(b >= c) + 4 * (a != c))                 \
  CASE(T, round, bits(__builtin_elementwise_floor(a)) + bits(__builtin_elementwise_ceil(b)) +      \
       bits(__builtin_elementwise_trunc(c)) + 3 * bits(__builtin_elementwise_roundeven(a)))        \
  CASE(T, classify, __builtin_isfpclass(a, 0x90) + 2 * __builtin_isfpclass(b, 0x108) + 4 * __builtin_isfpclass(T(a * c), 0x224)) \
  CASE(T, convert, bits(f32(a)) + bits(f64(b)) + bits(f16(f32(c))) + i32(MAX(MIN(a, T(30000)), T(-30000))))
REAL(f16) REAL(f32) REAL(f64)

CASE(f32, root, __builtin_sqrtf(__builtin_fabsf(a)))
CASE(f64, root, __builtin_sqrt(__builtin_fabs(a)))
CASE(f32, exponent, bits(__builtin_ldexpf(a, i8(bits(b)))) + __builtin_amdgcn_frexp_expf(b) + bits(__builtin_amdgcn_frexp_mantf(c)))
CASE(f32, fraction, __builtin_amdgcn_fractf(a))
CASE(f32, median, __builtin_amdgcn_fmed3f(a, b, c))
CASE(f32, clamp, MIN(MAX(a + b, 0.0f), 1.0f))
CASE(f32, truncate, __builtin_amdgcn_cvt_pkrtz(a, b))
CASE(f32, bfloat, bf16x2{bf16(a), bf16(b)})
CASE(f32, half, f16x2{f16(a), f16(b)})
CASE(f64, reduce, __builtin_amdgcn_trig_preop(a, bits(b) % 3))
CASE(f16x2, mixed, FMA(f32(a.y), -f32(b.x), f32(c.y)))
CASE(f16x2, packed, bits(FMA(a.yx, -b, c.xx)) ^ bits(MAX(a + b, c)))
CASE(f32x2, packed, bits(FMA(a.yx, -b, c.xx)) ^ bits(a * b.yy) ^ bits(a + 1.0f))
