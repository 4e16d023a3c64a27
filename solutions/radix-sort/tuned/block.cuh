// What the phases of the sample sort (step 5) share. They all run in one kernel, and so in blocks of one size.
#pragma once

#include <climits>

#include "step4_one_launch.cuh"

namespace tuned {

constexpr int block_threads = 512;
constexpr int block_warps = block_threads / warp_size;

// Returns the value, but hides from the compiler that it is the same. The compiler would otherwise keep everything that
// it has once computed from the value, and run out of registers.
__device__ inline int forget(int value) {
    asm volatile("" : "+r"(value));
    return value;
}

// The same for a pointer to global memory, which the compiler would otherwise compute again for every access.
template <class T>
__device__ T* forget(T* pointer) {
    asm volatile("" : "+l"(pointer));
    __builtin_assume(__isGlobal(pointer));
    return pointer;
}

// A thread's part of up to most_rows * block_threads keys, in registers. The warps take turns in taking a batch of four
// rows. So, unlike with HeldKeys, they all have about the same amount of work, however few the keys are.
constexpr int batch_rows = 4;

template <int most_rows>
struct BatchedKeys {
    static constexpr int capacity = most_rows * block_threads;
    static_assert(most_rows % batch_rows == 0);

    int keys[most_rows];
    int remaining;  // keys, from this thread's first one on

    __device__ void load(const int* from, int count) {
        const int own_first = forget(warp() * batch_rows * warp_size + lane());
        const int* const own = forget(from + own_first);
        remaining = count - own_first;
#pragma unroll
        for (int row = 0; row < most_rows; ++row) keys[row] = has(row) ? __ldcg(own + offset(row)) : 0;
    }

    __device__ void forget_derived_values() {
        remaining = forget(remaining);
#pragma unroll
        for (int& key : keys) key = forget(key);
    }

    __device__ bool has(int row) const { return offset(row) < remaining; }

    // Calls visit(first_row) for each batch in which this thread has a key. Code without branches inside a batch lets
    // its four accesses to shared memory overlap.
    template <class Visit>
    __device__ void for_each_batch(Visit visit) const {
#pragma unroll
        for (int first = 0; first < most_rows; first += batch_rows) {
            if (!has(first)) break;
            visit(first);
        }
    }

    // Stores each key at the slot that it takes from cursors[cursor_of(row)]. A cursor from `spare` on stores nothing.
    template <class CursorOf>
    __device__ void place(int* cursors, unsigned spare, int* slots, CursorOf cursor_of) const {
        for_each_batch([&](int first) {
            unsigned cursor[batch_rows];
            int slot[batch_rows];
#pragma unroll
            for (int step = 0; step < batch_rows; ++step) {
                cursor[step] = cursor_of(first + step);
                slot[step] = atomicAdd(&cursors[cursor[step]], 1);
            }
#pragma unroll
            for (int step = 0; step < batch_rows; ++step) {
                if (cursor[step] < spare) slots[slot[step]] = keys[first + step];
            }
        });
    }

private:
    __device__ static constexpr int offset(int row) {
        return row / batch_rows * batch_rows * block_threads + row % batch_rows * warp_size;
    }
};

struct Range {
    int low;
    int high;
};

// Stretches the keys from low to high over the unsigned integers, or at least half of them, and keeps their order.
struct Stretch {
    unsigned factor;
    unsigned offset;

    __device__ static Stretch between(int low, int high) {
        const unsigned span = static_cast<unsigned>(high) - low;
        const unsigned factor = span == UINT_MAX ? 1 : UINT_MAX / (span + 1);
        return {factor, 0 - low * factor};
    }

    __device__ unsigned of(int key) const { return key * factor + offset; }
};

// Some threads, of which this one is number `member`, store value(index) in out[index] for each index below count. The
// stores of a warp are aligned to sectors, so only the two ends write part of a sector.
template <int threads, class Value>
__device__ void store_aligned(int* out, int count, int member, Value value) {
    constexpr int sector_keys = 8;
    constexpr int rows = 4;
    const int into_sector = reinterpret_cast<std::uintptr_t>(out) / sizeof(int) % sector_keys;
#pragma unroll 1
    for (int first = member - into_sector; first < count; first += rows * threads) {
        int* const own = forget(out + first);
        int values[rows];
#pragma unroll
        for (int row = 0; row < rows; ++row) {
            const int index = first + row * threads;
            values[row] = static_cast<unsigned>(index) < count ? value(index) : 0;
        }
#pragma unroll
        for (int row = 0; row < rows; ++row) {
            const int index = first + row * threads;
            if (static_cast<unsigned>(index) < count) own[row * threads] = values[row];
        }
    }
}

// Asks the cache for the first block_threads lines of some keys.
__device__ inline void prefetch(const int* keys, int count) {
    if (static_cast<int>(threadIdx.x) * line_keys < count) prefetch_line(keys + threadIdx.x * line_keys);
}

}  // namespace tuned
