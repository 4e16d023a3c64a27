// Step 6: an overlapped epilogue, with TMA stores.
//
//     ./course bench tensor-cores -- --size 4096
//
// In step 5, all blocks finish a tile at the same moment, and the tensor cores wait while 17 MB of floats are written.
// Here a warp puts its sums into shared memory, a strip of 16 x 32 at a time, and the TMA stores them in the
// background. There is room for only two strips. So the warp moves further strips into spare registers, starts on its
// next tile, and sends them at even intervals during that tile, so that they do not hold up the loads.
#pragma once

#include "step5_persistent.cuh"

namespace tuned {

constexpr int strip_rows = 16;
constexpr int strip_cols = 32;
constexpr int strip_cells = strip_rows * strip_cols;
constexpr int strip_sums = strip_cells / warp_size;  // in each lane

// A warp's buffer in shared memory for one strip, with the TMA's swizzle.
struct Strip {
    float* cells;

    template <class Tiling>
    __device__ static Strip after_stages(int index) {
        return {reinterpret_cast<float*>(shared_stages() + Tiling::stages * Tiling::stage_cells) + index * strip_cells};
    }

    __device__ float& at(int row, int col) const { return cells[row * strip_cols + (col ^ row % 8 * 4)]; }

    __device__ void fill(const float* sums) const {
        const int lane = threadIdx.x % warp_size;
#pragma unroll
        for (int i = 0; i < strip_sums; i += 2) {
            reinterpret_cast<float2&>(at(lane / 4 + i % 4 * 4, i / 4 * 8 + lane % 4 * 2)) = {sums[i], sums[i + 1]};
        }
    }

    // Copies the strip to a matrix of `rows` x `cols` without the TMA. Each lane moves one Unit at a time.
    template <class Unit>
    __device__ void store(float* matrix, int rows, int cols, int top, int left) const {
        constexpr int width = sizeof(Unit) / sizeof(float);  // which is also the number of rows that the warp covers
        const int row = threadIdx.x % warp_size * width / strip_cols;
        const int col = threadIdx.x % warp_size * width % strip_cols;
        const int rows_left = left + col < cols ? rows - top - row : 0;
        float* const target = matrix + (top + row) * cols + left + col;
#pragma unroll 8
        for (int down = 0; down < strip_rows; down += width) {
            const Unit unit = reinterpret_cast<const Unit&>(at(row + down, col));
            if (down < rows_left) reinterpret_cast<Unit&>(target[down * cols]) = unit;
        }
    }
};

struct MappedOutput {
    CUtensorMap map;  // only if the rows of C are aligned
    float* cells;
    int rows;
    int cols;
    bool is_aligned;
    int interval;  // in slices, between two held strips
};

template <class Tiling, int held_strips>
class OverlappedEpilogue {
public:
    using Output = MappedOutput;
    static constexpr int buffers = Tiling::rows <= 128 ? 2 : 1;  // for each warp, as far as they fit
    static constexpr int shared_bytes = Tiling::rows * strip_cols * buffers * sizeof(float);

    static Output output_of(const Product& product) {
        const int rows = product.a.rows;
        const int cols = product.b.cols;
        const bool aligned = product.has_aligned_output();
        return {aligned ? ptx::matrix_map(CU_TENSOR_MAP_DATA_TYPE_FLOAT32, product.c, rows, cols, cols, strip_rows)
                        : CUtensorMap{},
                product.c,
                rows,
                cols,
                aligned,
                std::max(product.slices() / (held_strips + 1), 1)};
    }

    __device__ explicit OverlappedEpilogue(const Output& output) : output_(output) {
        if (threadIdx.x == 0 && output.is_aligned) ptx::prefetch_map(output.map);
    }

    __device__ void take(int row, int col, const typename Tiling::Sums& sums) {
        send_held(held_strips);  // if the tile had too few slices for them
        row_ = row + warp_row();
        col_ = col;
        sent_ = 0;
#pragma unroll
        for (int strip = 0; strip < first_held; ++strip) send(strip, sums + strip * strip_sums);
#pragma unroll
        for (int i = 0; i < held_strips * strip_sums; ++i) held_[i] = sums[first_held * strip_sums + i];
    }

    __device__ void during_slice(int slice) {
        if (sent_ < held_strips && slice + 1 == (sent_ + 1) * output_.interval) send_held(sent_ + 1);
    }

    __device__ void finish() {
        send_held(held_strips);
        ptx::wait_for_stores<0>();
    }

private:
    static constexpr int first_held = Tiling::cols / strip_cols - held_strips;

    // Sends the held strips before `end`. Registers cannot be indexed by a variable, so this tests every strip.
    __device__ void send_held(int end) {
#pragma unroll
        for (int i = 0; i < held_strips; ++i) {
            if (sent_ <= i && i < end) send(first_held + i, held_ + i * strip_sums);
        }
        sent_ = end;
    }

    __device__ void send(int strip, const float* sums) {
        turn_ = (turn_ + 1) % buffers;
        const Strip buffer = Strip::after_stages<Tiling>(threadIdx.x / warp_size * buffers + turn_);
        ptx::wait_for_stores<buffers - 1>();
        __syncwarp();
        buffer.fill(sums);
        const int left = col_ + strip * strip_cols;
        if (output_.is_aligned) {
            ptx::fence_async_proxy();
            __syncwarp();
            if (threadIdx.x % warp_size == 0) ptx::store_box(output_.map, row_, left, buffer.cells);
            ptx::commit_stores();
        } else {
            __syncwarp();
            buffer.store<float>(output_.cells, output_.rows, output_.cols, row_, left);
        }
    }

    const Output& output_;
    int row_ = 0;
    int col_ = 0;
    int sent_ = held_strips;  // of the held strips
    unsigned turn_ = 0;       // the buffer that was filled last
    float held_[held_strips * strip_sums + 1];
};

template <class Tiling = HopperTiles<128, 256, 4, 2>, int held_strips = 5>
void multiply_with_overlap(const Product& product) {
    multiply_persistently<Tiling, OverlappedEpilogue<Tiling, held_strips>>(product);
}

}  // namespace tuned
