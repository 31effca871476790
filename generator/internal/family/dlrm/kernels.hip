namespace dlrm {

enum class Lds { none, registerFile, rowMajor };

// A sample's interactions follow its k MLP values: the lower triangle, row by row, without the diagonal.
DEVICE u32 interaction(u32 k, u32 i, u32 j) { return k + i * (i - 1) / 2 + j; }

// A block of WavesX x WavesY waves, each of which computes one Tile x Tile part of a product.
template <class T, u32 Tile, Lds Mapping, u32 WavesX, u32 WavesY> struct Block {
  // A lane holds this many consecutive k of one row of A, or of one column of B; and as many results.
  static constexpr u32 Held = Tile * Tile / 64;
  using Fragment = Vec<T, Held>;
  using Sums = Vec<float, Held>;

  u32 lane = threadX() % 64;
  u32 waveX = __builtin_amdgcn_readfirstlane(threadX() / 64);
  u32 waveY = WavesY == 1 ? 0 : __builtin_amdgcn_readfirstlane(threadY());
  u32 firstRow = (groupX() * WavesX + waveX) * Tile;
  u32 firstColumn = (groupY() * WavesY + waveY) * Tile;

  DEVICE u32 rowOf(u32 result) { return firstRow + lane / Tile * 4 + result / 4 * 8 + result % 4; }
  DEVICE u32 column() { return firstColumn + lane % Tile; }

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

  // The tiles of A or B that one wave multiplies. In memory, k runs along a line if AlongK, else from line to line.
  // Sharers waves need the same tiles, and this one is number `sharer` of them.
  template <bool AlongK, u32 Sharers> struct Operand {
    const GLOBAL T *tile;
    u32 leading, lane, sharer;
    u32 place; // of the tile within an LDS buffer

    DEVICE void advance() { tile += AlongK ? Tile : Tile * leading; }

    template <class Pointer> DEVICE Fragment gather(Pointer start, u32 lineLength) {
      u32 free = lane % Tile, k = lane / Tile * Held;
      Fragment fragment;
      UNROLL for (u32 e = 0; e < Held; e++)
        fragment[e] = AlongK ? (start + free * lineLength + k)[e] : start[(k + e) * lineLength + free];
      return fragment;
    }

    // The sharers fetch a tile in runs of four elements, a run for each lane at a time.
    static constexpr u32 Passes = Held / 4, OwnPasses = (Passes + Sharers - 1) / Sharers;
    struct Runs { Vec<T, 4> run[OwnPasses]; };
    DEVICE bool owns(u32 pass) { return Passes % Sharers == 0 || pass * Sharers + sharer < Passes; }
    DEVICE u32 firstOf(u32 pass) { return ((pass * Sharers + sharer) * 64 + lane) * 4; }

    DEVICE Runs fetch() {
      Runs runs = {};
      UNROLL for (u32 pass = 0; pass < OwnPasses; pass++)
        if (owns(pass)) runs.run[pass] = load<T, 4>(tile + (firstOf(pass) / Tile * leading + firstOf(pass) % Tile));
      return runs;
    }

    // Row-major keeps a tile as it lies in memory. The register file has a row for each held element and a column for each lane.
    DEVICE void write(LOCAL T *buffer, Runs runs) {
      UNROLL for (u32 pass = 0; pass < OwnPasses; pass++) {
        if (!owns(pass)) continue;
        u32 line = firstOf(pass) / Tile, along = firstOf(pass) % Tile;
        u32 free = AlongK ? line : along, k = AlongK ? along : line;
        LOCAL T *to = buffer + place + (Mapping == Lds::rowMajor ? firstOf(pass) : k % Held * 64 + k / Held * Tile + free);
        if constexpr (Mapping == Lds::registerFile && AlongK) {
          UNROLL for (u32 e = 0; e < 4; e++) to[e * 64] = runs.run[pass][e];
        } else {
          *(LOCAL Vec<T, 4> *)to = runs.run[pass];
        }
      }
    }

    DEVICE Fragment read(const LOCAL T *buffer) {
      if constexpr (Mapping == Lds::rowMajor) return gather(buffer + place, Tile);
      Fragment fragment;
      UNROLL for (u32 e = 0; e < Held; e++) fragment[e] = (buffer + place + lane)[e * 64];
      return fragment;
    }
  };

  // product multiplies this wave's rows of a by its columns of b, over `depth` values of k. A wave that lies outside
  // the rows x columns result repeats the last tile, so that it still does its share of the loads and meets each barrier.
  template <bool BAlongK> DEVICE Sums product(const GLOBAL T *aStart, u32 aLeading, const GLOBAL T *bStart, u32 bLeading,
                                              u32 rows, u32 columns, u32 depth, bool wanted) {
    u32 row = __builtin_elementwise_min(firstRow, rows - Tile), column = __builtin_elementwise_min(firstColumn, columns - Tile);
    Operand<true, WavesY> a = {aStart + row * aLeading, aLeading, lane, waveY, waveX * Tile * Tile};
    Operand<BAlongK, WavesX> b = {bStart + (BAlongK ? column * bLeading : column), bLeading, lane, waveX, (WavesX + waveY) * Tile * Tile};
    Sums sums = 0;
    if constexpr (Mapping == Lds::none) {
      NO_UNROLL for (u32 k = 0; wanted && k < depth; k += Tile, a.advance(), b.advance())
        sums = multiply(a.gather(a.tile, a.leading), b.gather(b.tile, b.leading), sums);
    } else {
      extern SHARED __attribute__((aligned(64))) char dynamicLds[];
      constexpr u32 BufferLength = (WavesX + WavesY) * Tile * Tile;
      LOCAL T *buffers = (LOCAL T *)dynamicLds;
      a.write(buffers, a.fetch());
      b.write(buffers, b.fetch());
      NO_UNROLL for (u32 k = Tile, current = 0;; k += Tile) {
        // The last step fetches its own tiles again, which is cheaper than a branch around the loads.
        if (k < depth) a.advance(), b.advance();
        auto aNext = a.fetch();
        auto bNext = b.fetch();
        syncThreads();
        if (wanted) sums = multiply(a.read(buffers + current), b.read(buffers + current), sums);
        if (k >= depth) break;
        current ^= BufferLength;
        a.write(buffers + current, aNext);
        b.write(buffers + current, bNext);
      }
    }
    return sums;
  }

  // The first block of each sample copies its MLP values.
  DEVICE void copyMlp(GLOBAL T *to, const GLOBAL T *from, u32 k) {
    if (groupX() != 0 || groupY() != 0) return;
    NO_UNROLL for (u32 c = (waveY * WavesX + waveX) * 64 + lane; c < k; c += WavesX * WavesY * 64) to[c] = from[c];
  }

  DEVICE void forward(const GLOBAL T *x, GLOBAL T *output, u32 m, u32 k) {
    if ((groupX() + 1) * WavesX <= groupY() * WavesY) return; // the whole block is above the diagonal
    copyMlp(output, x, k);
    bool wanted = firstRow < m && firstColumn <= firstRow;
    Sums sums = product<true>(x, k, x, k, m, m, k, wanted);
    if (!wanted) return;
    UNROLL for (u32 e = 0; e < Held; e++)
      if (column() < rowOf(e)) output[interaction(k, rowOf(e), column())] = T(sums[e]);
  }

  DEVICE void backward(const GLOBAL T *x, const GLOBAL T *upstream, GLOBAL T *grad, GLOBAL T *mlpGrad, const GLOBAL T *symmetric, u32 m, u32 k) {
    copyMlp(mlpGrad, upstream, k);
    bool wanted = firstRow < m && firstColumn < k;
    Sums sums = product<false>(symmetric, m, x, k, m, k, m, wanted);
    if (!wanted) return;
    UNROLL for (u32 e = 0; e < Held; e++) grad[rowOf(e) * k + column()] = T(sums[e]);
  }
};

template <class T> DEVICE void tril(const GLOBAL T *upstream, GLOBAL T *symmetric, u32 cell, u32 m, u32 k) {
  u32 i = cell / m, j = cell - i * m;
  if (i >= m) return;
  symmetric[cell] = i == j ? T(0) : upstream[i > j ? interaction(k, i, j) : interaction(k, j, i)];
}

template <class T> DEVICE GLOBAL T *sample(T *tensor, u32 stride) { return (GLOBAL T *)tensor + u64(groupZ()) * stride; }

} // namespace dlrm
