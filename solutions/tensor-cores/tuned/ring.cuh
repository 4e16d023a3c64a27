// The ring buffer of the steps for Hopper. One thread, the producer, has the TMA fill the stages. Each of the other
// warpgroups, the consumers, multiplies 64 rows of the tile with wgmma. Every stage has two mbarriers: one says that it
// is full, and the other that it is empty again.
#pragma once

#include "ptx/cluster.cuh"
#include "ptx/tma.cuh"
#include "ptx/wgmma.cuh"
#include "tiling.cuh"

namespace tuned {

constexpr int consumer_rows = 64;

// The many tile sizes take long to compile, so a build for older GPUs, which never launches them, leaves them out.
constexpr bool targets_hopper = std::max({__CUDA_ARCH_LIST__}) >= 900;

// The tiles of a cluster form a rectangle. Those below each other need the same slices of B, and those beside each
// other need the same slices of A.
template <int rows, int cols, int stages, int down_ = 1, int across_ = 1>
struct HopperTiles : Tiles<rows, cols, stages> {
    static constexpr int down = down_;
    static constexpr int across = across_;
    static constexpr int cluster = down * across;
    static constexpr int consumer_threads = rows / consumer_rows * ptx::warpgroup_size;
    static constexpr int threads = consumer_threads + ptx::warpgroup_size;  // the last warpgroup has the producer
    using Sums = float[cols / 2];

    // This block's place in the rectangle.
    __device__ static int place_down() { return blockIdx.x % down; }
    __device__ static int place_across() { return blockIdx.x / down % across; }

    static int blocks(const Product& product) { return product.count_tiles(down * rows, across * cols) * cluster; }
};

struct InputMaps {
    CUtensorMap a;
    CUtensorMap b;
    int stage_bytes;  // that arrive for one slice
};

template <class Tiling>
InputMaps input_maps(const Product& product) {
    const auto map_of = [](const Matrix& matrix, int box_rows) {
        return ptx::matrix_map(CU_TENSOR_MAP_DATA_TYPE_FLOAT16, matrix.cells, matrix.rows, matrix.cols, matrix.pitch,
                               box_rows);
    };
    // If A is shorter than a tile, the TMA need not write zeros below it: those rows of C are never stored.
    const int a_rows = Tiling::across > 1 ? Tiling::rows : std::min(Tiling::rows, product.a.rows);
    const int cells = Tiling::stage_cells - (Tiling::rows - a_rows) * slice_depth;
    return {map_of(product.a, a_rows / Tiling::across), map_of(product.b, slice_depth / Tiling::down),
            cells * int{sizeof(half)}};
}

// The first of the 16 rows of the tile that this consumer warp computes.
__device__ inline int warp_row() { return threadIdx.x / warp_size * 16; }

// The shuffle tells the compiler that all lanes agree, so that it can keep wgmma's descriptors in uniform registers.
__device__ inline int warpgroup() { return __shfl_sync(~0U, threadIdx.x / ptx::warpgroup_size, 0); }

// Each thread keeps its own position in the ring.
template <class Tiling>
class Ring {
public:
    // All threads of the cluster must call this.
    __device__ explicit Ring(const InputMaps& maps) : maps_(maps) {
        __shared__ ptx::Mbarrier barriers[2][Tiling::stages];
        full_ = barriers[0];
        empty_ = barriers[1];
        a_ = ptx::describe(shared_stages() + warpgroup() * consumer_rows * slice_depth);
        b_ = ptx::describe(shared_stages() + Tiling::a_cells, slice_depth * panel_cols * sizeof(half));
        if (is_producer()) {
            ptx::prefetch_map(maps.a);
            ptx::prefetch_map(maps.b);
        }
        if (threadIdx.x < Tiling::stages) {
            full_[threadIdx.x].init(1);
            empty_[threadIdx.x].init(Tiling::cluster * Tiling::consumer_threads / warp_size);
        }
        Tiling::cluster > 1 ? ptx::share_barriers_with_cluster() : __syncthreads();
    }

    __device__ static bool is_consumer() { return warpgroup() < Tiling::rows / consumer_rows; }
    __device__ static bool is_producer() { return threadIdx.x == Tiling::consumer_threads; }

    // Loads the slices from `begin` up to `end`, for the tile whose first element is at `row` and `col`.
    __device__ void produce(int row, int col, int begin, int end) {
        ptx::wait_for_previous_kernel();  // which may be padding the inputs
#pragma unroll 1
        for (int k = begin * slice_depth; k < end * slice_depth; k += slice_depth) {
            empty_[index_].wait(lap_ ^ 1);
            full_[index_].arrive_expecting(maps_.stage_bytes);
            load_a(row, k);
#pragma unroll
            for (int panel = 0; panel < Tiling::cols; panel += panel_cols) load_b(k, col, panel);
            advance();
        }
    }

    // In a cluster, the producer must keep its block alive until the other blocks have stopped arriving at its
    // barriers.
    __device__ void wait_until_empty() {
#pragma unroll 1
        for (int stage = 0; stage < Tiling::stages; ++stage) {
            empty_[index_].wait(lap_ ^ 1);
            advance();
        }
    }

    // Sets `sums` to the sum over the next slices. Calls meanwhile(slice) while the tensor cores work on each.
    template <class Meanwhile>
    __device__ void consume(typename Tiling::Sums& sums, int slices, Meanwhile meanwhile) {
        int previous = 0;
#pragma unroll 1
        for (int slice = 0; slice < slices; ++slice) {
            full_[index_].wait(lap_);
            ptx::begin_wgmma(sums);
            start_multiplying(sums, 0, slice > 0);
            ptx::commit_wgmma();
            // One instruction keeps the tensor cores busy while the previous slice ends. Starting all of them first
            // would hold up this warp, and the stage would be filled again almost one slice later.
            ptx::wait_for_wgmma<1>();
            if (slice > 0) release(previous);
#pragma unroll
            for (int k = 16; k < slice_depth; k += 16) start_multiplying(sums, k, true);
            ptx::commit_wgmma();
            meanwhile(slice);
            previous = index_;
            advance();
        }
        ptx::wait_for_wgmma<0>(sums);
        release(previous);
    }

private:
    __device__ half* stage() const { return shared_stages() + index_ * Tiling::stage_cells; }

    __device__ void advance() {
        if (++index_ < Tiling::stages) return;
        index_ = 0;
        lap_ ^= 1;
    }

    // Blocks that need the same panel each load some of its rows for all of them.
    __device__ void load_a(int row, int k) {
        if constexpr (Tiling::across > 1) {
            constexpr int top_row = ((1 << Tiling::cluster) - 1) / ((1 << Tiling::down) - 1);  // such as 0b0101
            const int first = Tiling::place_across() * (Tiling::rows / Tiling::across);
            ptx::multicast_box(stage() + first * slice_depth, maps_.a, row + first, k, full_[index_],
                               top_row << Tiling::place_down());
        } else {
            ptx::load_box(stage(), maps_.a, row, k, full_[index_]);
        }
    }

    __device__ void load_b(int k, int col, int panel) {
        const int first = Tiling::place_down() * (slice_depth / Tiling::down);
        half* const target = stage() + Tiling::a_cells + slot(slice_depth, first, panel);
        if constexpr (Tiling::down > 1) {
            constexpr int left_column = (1 << Tiling::down) - 1;
            ptx::multicast_box(target, maps_.b, k + first, col + panel, full_[index_],
                               left_column << Tiling::place_across() * Tiling::down);
        } else {
            ptx::load_box(target, maps_.b, k, col + panel, full_[index_]);
        }
    }

    // One instruction has at most 256 columns, so a wider tile takes two.
    template <int col = 0>
    __device__ void start_multiplying(typename Tiling::Sums& sums, int k, bool add) const {
        constexpr int cols = Tiling::cols - col > 256 ? 192 : Tiling::cols - col;
        const int stage = index_ * (Tiling::stage_cells / chunk_cols);
        ptx::wgmma<ptx::Major::mn>(reinterpret_cast<float(&)[cols / 2]>(sums[col / 2]),
                                   ptx::moved(a_, stage + k / chunk_cols),
                                   ptx::moved(b_, stage + slot(slice_depth, k, col) / chunk_cols), add);
        if constexpr (col + cols < Tiling::cols) start_multiplying<col + cols>(sums, k, add);
    }

    // Tells every producer that writes to this stage.
    __device__ void release(int index) {
        const int lane = threadIdx.x % warp_size;
        if (lane < Tiling::cluster) Tiling::cluster > 1 ? empty_[index].arrive_in_block(lane) : empty_[index].arrive();
    }

    const InputMaps& maps_;
    ptx::Mbarrier* full_;
    ptx::Mbarrier* empty_;
    std::uint64_t a_;  // this consumer's descriptors, for the first stage
    std::uint64_t b_;
    int index_ = 0;
    int lap_ = 0;  // its parity
};

}  // namespace tuned
