namespace dlrm {

// Multiplier<T, Tile> says how a wave multiplies two Tile x Tile tiles. A lane supplies every Side-th row of A, or column of B.
// The lanes form Groups, each of which holds Held consecutive k of those. rowOf and columnOf place a lane's results.
constexpr u32 Wave = WAVE_SIZE;

#if WAVE_SIZE == 64

template <class T, u32 Tile> struct Multiplier {
  static constexpr u32 Side = Tile, Groups = Wave / Side, Held = Tile / Groups;
  using Fragment = Vec<T, Held>;
  using Sums = Vec<float, Held>;

  DEVICE static u32 rowOf(u32 lane, u32 result) { return lane / Tile * 4 + result / 4 * 8 + result % 4; }
  DEVICE static u32 columnOf(u32 lane, u32) { return lane % Tile; }

  DEVICE static Sums multiply(Fragment a, Fragment b, Sums sums) {
    if constexpr (sizeof(T) == 4) {
      // An f32 result shows all the rounding of its sum. Sums of 16 products from zero have about half that of one long chain.
      UNROLL for (u32 first = 0; first < Held; first += Tile / 4) {
        Sums part = 0;
        UNROLL for (u32 e = first; e < first + Tile / 4; e++) {
          if constexpr (Tile == 16) part = __builtin_amdgcn_mfma_f32_16x16x4f32(a[e], b[e], part, 0, 0, 0);
          else part = __builtin_amdgcn_mfma_f32_32x32x2f32(a[e], b[e], part, 0, 0, 0);
        }
        sums += part;
      }
    } else {
      UNROLL for (u32 e = 0; e < Held; e += 4) {
        Vec<T, 4> x = {a[e], a[e + 1], a[e + 2], a[e + 3]}, y = {b[e], b[e + 1], b[e + 2], b[e + 3]};
        if constexpr (__is_same(T, _Float16)) {
          if constexpr (Tile == 16) sums = __builtin_amdgcn_mfma_f32_16x16x16f16(x, y, sums, 0, 0, 0);
          else sums = __builtin_amdgcn_mfma_f32_32x32x8f16(x, y, sums, 0, 0, 0);
        } else {
          auto u = __builtin_bit_cast(Vec<short, 4>, x), v = __builtin_bit_cast(Vec<short, 4>, y);
          if constexpr (Tile == 16) sums = __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(u, v, sums, 0, 0, 0);
          else sums = __builtin_amdgcn_mfma_f32_32x32x8bf16_1k(u, v, sums, 0, 0, 0);
        }
      }
    }
    return sums;
  }
};

#else

// The sum over a half-wave's k for each of 16 rows. Every lane of the half sees lane Row's values of A.
template <u32 Row = 0> DEVICE void sumRows(Vec<float, 8> a, Vec<float, 8> b, float (&sums)[16]) {
  constexpr u32 RowShare = 0x150, All = 15;
  sums[Row] = 0;
  UNROLL for (u32 k = 0; k < 8; k++)
    sums[Row] += __builtin_bit_cast(float, __builtin_amdgcn_update_dpp(0, __builtin_bit_cast(int, float(a[k])), RowShare + Row, All, All, true)) * b[k];
  if constexpr (Row < 15) sumRows<Row + 1>(a, b, sums);
}

// This stands in for a matrix instruction of two groups.
OUTLINED Vec<float, 8> multiplyByLanes(Vec<float, 8> a, Vec<float, 8> b, Vec<float, 8> sums) {
  constexpr u32 SwapHalves = 0x401f;
  float rows[16];
  sumRows(a, b, rows);
  bool isUpper = __builtin_amdgcn_mbcnt_lo(~0u, 0) >= 16;
  UNROLL for (u32 e = 0; e < 8; e++) {
    float kept = isUpper ? rows[e + 8] : rows[e], given = isUpper ? rows[e] : rows[e + 8];
    sums[e] += kept + __builtin_bit_cast(float, __builtin_amdgcn_ds_swizzle(__builtin_bit_cast(int, given), SwapHalves));
  }
  return sums;
}

template <class T, u32 Tile> struct Multiplier {
  static constexpr u32 Groups = sizeof(T) == 2 && MATRIX_GROUPS == 1 ? 1 : 2;
  static constexpr u32 Side = 16, Held = Tile / Groups, Across = Tile / Side, Depth = Side / Groups;
  using Fragment = Vec<T, Across * Held>;
  using Sums = Vec<float, Across * Across * 8>;

  DEVICE static u32 rowOf(u32 lane, u32 result) {
    return result / 8 / Across * Side + (Groups == 1 ? result % 8 * 2 + lane / Side : result % 8 + lane / Side * 8);
  }
  DEVICE static u32 columnOf(u32 lane, u32 result) { return result / 8 % Across * Side + lane % Side; }

  DEVICE static Vec<float, 8> multiplySquare(Vec<T, Depth> a, Vec<T, Depth> b, Vec<float, 8> sums) {
    using Bits = Vec<short, Depth>;
#if MATRIX_GROUPS == 1
    if constexpr (__is_same(T, _Float16)) return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, sums);
    else if constexpr (sizeof(T) == 2) return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(__builtin_bit_cast(Bits, a), __builtin_bit_cast(Bits, b), sums);
    else
#elif MATRIX_GROUPS == 2
    if constexpr (__is_same(T, _Float16)) return __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, sums);
    else if constexpr (sizeof(T) == 2) return __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(__builtin_bit_cast(Bits, a), __builtin_bit_cast(Bits, b), sums);
    else
#endif
      return multiplyByLanes(convert<float, T, Depth>(a), convert<float, T, Depth>(b), sums);
  }

  template <u32 N, class E, class V> DEVICE static Vec<E, N> part(V whole, u32 first) {
    Vec<E, N> x;
    UNROLL for (u32 e = 0; e < N; e++) x[e] = whole[first + e];
    return x;
  }

  DEVICE static Sums multiply(Fragment a, Fragment b, Sums sums) {
    UNROLL for (u32 square = 0; square < Across * Across; square++) {
      Vec<float, 8> own = part<8, float>(sums, square * 8);
      UNROLL for (u32 k = 0; k < Held; k += Depth)
        own = multiplySquare(part<Depth, T>(a, square / Across * Held + k), part<Depth, T>(b, square % Across * Held + k), own);
      UNROLL for (u32 e = 0; e < 8; e++) sums[square * 8 + e] = own[e];
    }
    return sums;
  }
};

#endif

} // namespace dlrm
