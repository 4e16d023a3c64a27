// A sort of a few thousand keys by the whole grid, for short inputs and for the sample of step 5.
//
// In a rank sort, a key's position is the number of keys that come before it, which we count by comparing it with every
// other key. That has no long chain of dependent steps, but it is quadratic work. So each block takes one random key as
// its pivot, and ranks only the keys from there up to the next larger pivot of any block. Every block reads all the
// keys and all the pivots itself, so the blocks need not tell each other anything.
#pragma once

#include "block.cuh"

namespace tuned {

constexpr int most_to_rank = 8448;
constexpr int most_pivots = 128;  // an H100 has 132 multiprocessors

__host__ __device__ constexpr int blocks_to_rank(int count) {
    constexpr int keys_each = 8;
    return count < most_pivots * keys_each ? divide_up(count, keys_each) : most_pivots;
}

// A block's shared memory. Every thread must call each function, in this order.
class alignas(16) Ranking {
public:
    static constexpr int threads = block_threads;

    template <int most_count, class KeyAt>
    __device__ void load(int count, KeyAt key_at) {
        constexpr int rows = divide_up(most_count, block_threads);
        const auto index_in = [](int row) -> int { return row * block_threads + threadIdx.x; };
        int held[rows];
#pragma unroll
        for (int row = 0; row < rows; ++row) held[row] = index_in(row) < count ? key_at(index_in(row)) : 0;
#pragma unroll
        for (int row = 0; row < rows; ++row) own_[index_in(row)] = INT_MAX;  // pads the last row that is ranked
#pragma unroll
        for (int row = 0; row < rows; ++row) all_[index_in(row)] = held[row];
        if (threadIdx.x == 0) below_ = equal_ = own_count_ = 0;
        __syncthreads();
    }

    // Collects the keys between the block's pivot and the next one. The keys that equal the pivot are only counted, so
    // a frequent key makes no extra work. The first warp takes no part, as it may be busy with a grid-wide barrier.
    __device__ void select(int count, unsigned seed) {
        if (warp() == 0) return;
        const auto index_in = [](int row) -> int { return row * (block_threads - warp_size) + from_last_thread(); };
        const Range range = own_range(count, seed);
        if (range.high < range.low) return;
        int below = 0;
        int equal = 0;
        unsigned own_rows = 0;  // one bit for each
#pragma unroll 4
        for (int row = 0; index_in(row) < count; ++row) {
            const int key = all_[index_in(row)];
            below += key < range.low;
            equal += key == range.low;
            if (key > range.low && key <= range.high) own_rows |= 1U << row;
        }
        below = sum_warp(below);
        equal = sum_warp(equal);
        if (from_last_thread() == 0) pivot_ = range.low;
        if (lane() == 0) {
            atomicAdd(&below_, below);
            atomicAdd(&equal_, equal);
        }
        int slot = own_rows == 0 ? 0 : atomicAdd(&own_count_, __popc(own_rows));
        for (; own_rows != 0; own_rows &= own_rows - 1) own_[slot++] = all_[index_in(__ffs(own_rows) - 1)];
    }

    // Each thread ranks a key, calls before_store() once, and stores the key. The first warp rarely has one.
    template <class BeforeStore>
    __device__ void store_sorted(int* out, BeforeStore before_store) const {
        __syncthreads();
#pragma unroll 1
        for (int first = 0; first == 0 || first < own_count_; first += block_threads) {
            const int index = first + from_last_thread();
            const int rank = index < own_count_ ? rank_of(index) : 0;
            if (first == 0) before_store();
            if (index < own_count_) out[below_ + equal_ + rank] = own_[index];
        }
#pragma unroll 1
        for (int copy = threadIdx.x; copy < equal_; copy += block_threads) out[below_ + copy] = pivot_;
    }

private:
    static constexpr int capacity = divide_up(most_to_rank, block_threads) * block_threads;

    __device__ static int from_last_thread() { return block_threads - 1 - threadIdx.x; }

    // From the block's pivot to just below the next one. It is empty if an earlier block has the same pivot. The
    // pivots come from equal parts of the input, except the first, which is INT_MIN.
    __device__ Range own_range(int count, unsigned seed) const {
        const unsigned pivots = min(blocks_to_rank(count), gridDim.x);
        const unsigned part = (count << 16) / pivots;  // with 16 bits after the binary point
        const auto pivot_of = [&](unsigned block) {
            if (block == 0 || block >= pivots) return INT_MIN;
            return all_[(block * part + __umulhi(block * seed, part)) >> 16];
        };
        const int low = pivot_of(blockIdx.x);
        int high = INT_MAX;
        bool is_repeated = false;
#pragma unroll
        for (int first = 0; first < most_pivots; first += warp_size) {
            const int other = pivot_of(first + lane());
            if (other > low) high = min(high, other - 1);
            is_repeated |= other == low && first + lane() < blockIdx.x;
        }
        return __any_sync(all_lanes, is_repeated) ? Range{INT_MAX, INT_MIN} : Range{low, min_warp(high)};
    }

    // Equal keys keep their order. A warp's keys are in one row of 32, so its lanes take the same branches.
    __device__ int rank_of(int index) const {
        const int key = own_[index];
        const int own_row = index / warp_size;
        int rank = 0;
#pragma unroll 1
        for (int row = 0; row * warp_size < own_count_; ++row) {
            if (row == own_row) {
                rank += count_in(row, [&](int at) { return at < index % warp_size ? key : key - 1; });
            } else {
                rank += count_in(row, [&](int) { return row < own_row ? key : key - 1; });
            }
        }
        return rank;
    }

    // How many keys of the row are at most limit(their place in the row).
    template <class Limit>
    __device__ int count_in(int row, Limit limit) const {
        float counts[2] = {};  // the floating-point units are otherwise idle
#pragma unroll
        for (int at = 0; at < warp_size; ++at) {
            if (own_[row * warp_size + at] <= limit(at)) counts[at % 2] += 1;
        }
        return static_cast<int>(counts[0] + counts[1]);
    }

    int all_[capacity];
    int own_[capacity];
    int own_count_;
    int pivot_;
    int below_;  // how many keys are less than the pivot
    int equal_;
};

// Sorts in place, so no block may store before all have loaded. The barrier for that is split in two halves, and the
// ranking happens in between.
static __global__ void __launch_bounds__(block_threads) rank_sort_kernel(int* keys, int count, unsigned seed) {
    const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    Ranking& ranking = shared_tile<Ranking>();
    ranking.load<most_to_rank>(count, [&](int index) { return keys[index]; });
    auto arrival = grid.barrier_arrive();
    ranking.select(count, seed);
    ranking.store_sorted(keys, [&] { grid.barrier_wait(std::move(arrival)); });
}

}  // namespace tuned
