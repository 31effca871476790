namespace dlrm {

enum class Lds { none, registerFile, rowMajor };

// A sample's interactions follow its k MLP values: the lower triangle, row by row, without the diagonal.
DEVICE u32 interaction(u32 k, u32 i, u32 j) { return k + i * (i - 1) / 2 + j; }

// A block of WavesX x WavesY waves, each of which computes one Tile x Tile part of a product.
template <class T, u32 Tile, Lds Mapping, u32 WavesX, u32 WavesY> struct Block {
  using M = Multiplier<T, Tile>;
  using Fragment = typename M::Fragment;
  using Sums = typename M::Sums;
  static constexpr u32 Held = M::Held, Inputs = Tile / M::Side * Held, Results = Tile * Tile / Wave;

  u32 lane = threadX() % Wave;
  u32 waveX = __builtin_amdgcn_readfirstlane(threadX() / Wave);
  u32 waveY = WavesY == 1 ? 0 : __builtin_amdgcn_readfirstlane(threadY());
  u32 firstRow = (groupX() * WavesX + waveX) * Tile;
  u32 firstColumn = (groupY() * WavesY + waveY) * Tile;

  DEVICE u32 rowOf(u32 result) { return firstRow + M::rowOf(lane, result); }
  DEVICE u32 columnOf(u32 result) { return firstColumn + M::columnOf(lane, result); }

  // The tiles of A or B that one wave multiplies. In memory, k runs along a line if AlongK, else from line to line.
  // Sharers waves need the same tiles, and this one is number `sharer` of them.
  template <bool AlongK, u32 Sharers> struct Operand {
    const GLOBAL T *tile;
    u32 leading, lane, sharer;
    u32 place; // of the tile within an LDS buffer

    DEVICE void advance() { tile += AlongK ? Tile : Tile * leading; }

    DEVICE u32 group() { return lane / M::Side % M::Groups; }
    DEVICE u32 freeOf(u32 input) { return input / Held * M::Side + lane % M::Side; }

    template <class Pointer> DEVICE Fragment gather(Pointer start, u32 lineLength) {
      u32 k = group() * Held;
      Fragment fragment;
      UNROLL for (u32 e = 0; e < Inputs; e++)
        fragment[e] = AlongK ? (start + freeOf(e) * lineLength + k)[e % Held] : start[(k + e % Held) * lineLength + freeOf(e)];
      return fragment;
    }

    // The sharers fetch a tile in runs of four elements, a run for each lane at a time.
    static constexpr u32 Passes = Results / 4, OwnPasses = (Passes + Sharers - 1) / Sharers;
    struct Runs { Vec<T, 4> run[OwnPasses]; };
    DEVICE bool owns(u32 pass) { return Passes % Sharers == 0 || pass * Sharers + sharer < Passes; }
    DEVICE u32 firstOf(u32 pass) { return ((pass * Sharers + sharer) * Wave + lane) * 4; }

    DEVICE Runs fetch() {
      Runs runs = {};
      UNROLL for (u32 pass = 0; pass < OwnPasses; pass++)
        if (owns(pass)) runs.run[pass] = load<T, 4>(tile + (firstOf(pass) / Tile * leading + firstOf(pass) % Tile));
      return runs;
    }

    // Row-major keeps a tile as it lies in memory. The register file has a row for each held element and a column for each lane.
    static constexpr u32 FileRow = M::Groups * Tile;
    DEVICE void write(LOCAL T *buffer, Runs runs) {
      UNROLL for (u32 pass = 0; pass < OwnPasses; pass++) {
        if (!owns(pass)) continue;
        u32 line = firstOf(pass) / Tile, along = firstOf(pass) % Tile;
        u32 free = AlongK ? line : along, k = AlongK ? along : line;
        LOCAL T *to = buffer + place + (Mapping == Lds::rowMajor ? firstOf(pass) : k % Held * FileRow + k / Held * Tile + free);
        if constexpr (Mapping == Lds::registerFile && AlongK) {
          UNROLL for (u32 e = 0; e < 4; e++) to[e * FileRow] = runs.run[pass][e];
        } else {
          *(LOCAL Vec<T, 4> *)to = runs.run[pass];
        }
      }
    }

    DEVICE Fragment read(const LOCAL T *buffer) {
      if constexpr (Mapping == Lds::rowMajor) return gather(buffer + place, Tile);
      Fragment fragment;
      UNROLL for (u32 e = 0; e < Inputs; e++) fragment[e] = (buffer + place + group() * Tile + freeOf(e))[e % Held * FileRow];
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
        sums = M::multiply(a.gather(a.tile, a.leading), b.gather(b.tile, b.leading), sums);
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
        if (wanted) sums = M::multiply(a.read(buffers + current), b.read(buffers + current), sums);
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
    NO_UNROLL for (u32 c = (waveY * WavesX + waveX) * Wave + lane; c < k; c += WavesX * WavesY * Wave) to[c] = from[c];
  }

  DEVICE void forward(const GLOBAL T *x, GLOBAL T *output, u32 m, u32 k) {
    if ((groupX() + 1) * WavesX <= groupY() * WavesY) return; // the whole block is above the diagonal
    copyMlp(output, x, k);
    bool wanted = firstRow < m && firstColumn <= firstRow;
    Sums sums = product<true>(x, k, x, k, m, m, k, wanted);
    if (!wanted) return;
    UNROLL for (u32 e = 0; e < Results; e++)
      if (columnOf(e) < rowOf(e)) output[interaction(k, rowOf(e), columnOf(e))] = T(sums[e]);
  }

  DEVICE void backward(const GLOBAL T *x, const GLOBAL T *upstream, GLOBAL T *grad, GLOBAL T *mlpGrad, const GLOBAL T *symmetric, u32 m, u32 k) {
    copyMlp(mlpGrad, upstream, k);
    bool wanted = firstRow < m && firstColumn < k;
    Sums sums = product<false>(symmetric, m, x, k, m, k, m, wanted);
    if (!wanted) return;
    UNROLL for (u32 e = 0; e < Results; e++) grad[rowOf(e) * k + columnOf(e)] = T(sums[e]);
  }
};

template <class T> DEVICE void tril(const GLOBAL T *upstream, GLOBAL T *symmetric, u32 cell, u32 m, u32 k) {
  u32 i = cell / m, j = cell - i * m;
  if (i >= m) return;
  symmetric[cell] = i == j ? T(0) : upstream[i > j ? interaction(k, i, j) : interaction(k, j, i)];
}

template <class T> DEVICE GLOBAL T *sample(T *tensor, u32 stride) { return (GLOBAL T *)tensor + u64(groupZ()) * stride; }

} // namespace dlrm
