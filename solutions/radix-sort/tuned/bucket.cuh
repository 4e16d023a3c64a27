// The last phase of the sample sort (step 5): a block sorts one bucket in shared memory, by an interpolation sort.
//
// A bucket covers a narrow range, in which most distributions are nearly uniform. So we cut the range into equal bins,
// about as many as there are keys, and do a counting sort by bin. Every key is then within a few positions of its final
// one, and an odd-even transposition sort in registers finishes the job.
//
// If some bin is crowded, we count again with bins that are narrow where the keys are dense (histogram equalisation).
// If even that leaves many different keys in one bin, a merge sort takes over.
#pragma once

#include "merge.cuh"

namespace tuned {

using BucketKeys = BatchedKeys<32>;

constexpr int bins_per_thread = 12;  // three 16-byte loads, and an odd number of those has no bank conflicts
constexpr int bin_count = bins_per_thread * block_threads;

// A warp finishes a chunk of about chunk_keys keys, with at most a run for each lane. A bin with more than
// most_in_a_bin keys is crowded.
constexpr int run_keys = 17;
constexpr int most_in_a_bin = 32;
constexpr int chunk_keys = warp_size * run_keys - most_in_a_bin;

// The 12 equal bins of one thread are a segment. Equalisation gives it new bins, in proportion to its keys.
struct alignas(16) Segment {
    Stretch stretch;  // of its own keys
    int first_bin;
    int bins;
};

struct alignas(16) Bucket {
    static constexpr int threads = block_threads;

    int cursors[bin_count + warp_size];  // with a spare one for each lane, for rows past the end
    union {
        int keys[BucketKeys::capacity];
        Range segment_ranges[block_threads];  // needed only before the keys are placed
    };
    Segment segments[block_threads];
    int chunk_starts[divide_up(BucketKeys::capacity, chunk_keys) + 1];
};

__device__ inline Range range_of_warp(Range own) { return {min_warp(own.low), max_warp(own.high)}; }

__device__ inline Range range_of(const BucketKeys& held) {
    Range own{INT_MAX, INT_MIN};
    held.for_each_batch([&](int first) {
#pragma unroll
        for (int row = first; row < first + batch_rows; ++row) {
            const int key = held.has(row) ? held.keys[row] : held.keys[first];
            own = {min(own.low, key), max(own.high, key)};
        }
    });
    __shared__ Range of_warps[block_warps];
    own = range_of_warp(own);
    if (lane() == 0) of_warps[warp()] = own;
    __syncthreads();
    return range_of_warp(of_warps[lane() % block_warps]);
}

class EqualBins {
public:
    // If there are more bins than values, equal keys in different lanes take neighbouring bins. Otherwise their atomics
    // would have to wait for each other.
    __device__ explicit EqualBins(Range range) : stretch_(Stretch::between(range.low, range.high)) {
        if (are_exact()) stretch_.offset += lane() * min(width, (stretch_.factor - width) / warp_size);
    }

    // Whether different keys always have different bins.
    __device__ bool are_exact() const { return stretch_.factor >= width; }
    __device__ unsigned of(int key) const { return __umulhi(stretch_.of(key), bin_count); }
    __device__ unsigned segment_of(int key) const { return __umulhi(stretch_.of(key), block_threads); }

private:
    static constexpr unsigned width = UINT_MAX / bin_count + 1;
    Stretch stretch_;
};

struct EqualisedBins {
    EqualBins equal;

    __device__ unsigned of(int key) const {
        const Segment segment = shared_tile<Bucket>().segments[equal.segment_of(key)];
        return segment.first_bin + __umulhi(segment.stretch.of(key), segment.bins);
    }
};

__device__ inline int4* own_bins(Bucket& bucket) {
    return reinterpret_cast<int4*>(bucket.cursors + threadIdx.x * bins_per_thread);
}

template <class Bins>
__device__ unsigned cursor_of(const BucketKeys& held, int row, Bins bins) {
    const unsigned bin = bins.of(held.keys[row]);  // a row past the end has the key 0, and some bin
    return held.has(row) ? bin : bin_count + lane();
}

struct Census {
    Group segment;    // this thread's
    bool is_crowded;  // some bin is
};

// Counts the keys of each bin, and sets its cursor to its first slot.
template <class Bins>
__device__ Census count_bins(Bucket& bucket, const BucketKeys& held, Bins bins) {
    int4* const own = own_bins(bucket);
#pragma unroll
    for (int four = 0; four < bins_per_thread / 4; ++four) own[four] = {};
    if (threadIdx.x < warp_size) bucket.cursors[bin_count + lane()] = 0;
    __syncthreads();
    held.for_each_batch([&](int first) {
#pragma unroll
        for (int row = first; row < first + batch_rows; ++row)
            atomicAdd(&bucket.cursors[cursor_of(held, row, bins)], 1);
    });
    __syncthreads();

    int sum = 0;
    int fullest = 0;
#pragma unroll
    for (int four = 0; four < bins_per_thread / 4; ++four) {
        const int4 counts = own[four];
        sum += sum_of(counts);
        fullest = max(max(fullest, counts.x), max(max(counts.y, counts.z), counts.w));
    }
    const int start = scan_block<block_threads>(sum).before;
#pragma unroll
    for (int four = 0, slot = start; four < bins_per_thread / 4; ++four) slot = scan_four(own[four], slot);
    return {{start, sum}, __syncthreads_or(fullest > most_in_a_bin) != 0};
}

template <class Bins>
__device__ void place_in_bins(Bucket& bucket, BucketKeys& held, Bins bins) {
    held.forget_derived_values();
    held.place(bucket.cursors, bin_count, bucket.keys, [&](int row) { return cursor_of(held, row, bins); });
    __syncthreads();
}

// Finds the range of each segment's keys, and shares the bins among the segments.
__device__ inline EqualisedBins equalise(Bucket& bucket, BucketKeys& held, int size, EqualBins bins, Group segment) {
    using BlockAtomic = cuda::atomic_ref<int, cuda::thread_scope_block>;
    bucket.segment_ranges[threadIdx.x] = {INT_MAX, INT_MIN};
    __syncthreads();
    held.forget_derived_values();
    held.for_each_batch([&](int first) {
#pragma unroll
        for (int row = first; row < first + batch_rows; ++row) {
            const int key = held.has(row) ? held.keys[row] : held.keys[first];
            Range& range = bucket.segment_ranges[bins.segment_of(key)];
            // Most keys change nothing, and lanes that only read one word need not wait for each other.
            const int low = BlockAtomic(range.low).load(cuda::memory_order_relaxed);
            const int high = BlockAtomic(range.high).load(cuda::memory_order_relaxed);
            if (key < low) atomicMin(&range.low, key);
            if (key > high) atomicMax(&range.high, key);
        }
    });
    __syncthreads();
    const Range range = bucket.segment_ranges[threadIdx.x];
    const int first_bin = segment.start * bin_count / size;
    const int end_bin = (segment.start + segment.size) * bin_count / size;
    bucket.segments[threadIdx.x] = {Stretch::between(range.low, range.high), first_bin, end_bin - first_bin};
    held.forget_derived_values();
    return {bins};
}

__device__ inline void order(int& first, int& second) {
    const int lower = min(first, second);
    second = max(first, second);
    first = lower;
}

// Odd-even transposition sort by a warp, of which each lane holds a run. Its time grows with the disorder, so it
// gives up after twice the steps that bins need if they are not crowded.
__device__ inline void sort_runs(int (&run)[run_keys]) {
    int& last = run[run_keys - 1];
    const auto next_first = [&] {
        const int key = __shfl_down_sync(all_lanes, run[0], 1);
        return lane() == warp_size - 1 ? INT_MAX : key;
    };
    bool in_order = false;
    // A round is two steps, and three rounds are usually enough.
    for (int done = 0, rounds = 3; done < most_in_a_bin && !in_order; done += rounds, rounds = 1) {
#pragma unroll 1
        for (int round = 0; round < rounds; ++round) {
#pragma unroll
            for (int slot = 0; slot + 1 < run_keys; slot += 2) order(run[slot], run[slot + 1]);
            const int previous_last = __shfl_up_sync(all_lanes, last, 1);
            last = min(last, next_first());
            if (lane() > 0) run[0] = max(run[0], previous_last);
#pragma unroll
            for (int slot = 1; slot + 1 < run_keys; slot += 2) order(run[slot], run[slot + 1]);
        }
        in_order = last <= next_first();  // the odd pairs have just been ordered
#pragma unroll
        for (int slot = 0; slot + 1 < run_keys; slot += 2) in_order &= run[slot] <= run[slot + 1];
        in_order = __all_sync(all_lanes, in_order);
    }
}

__device__ inline void finish_chunk(int* keys, int size, int* out) {
    int* const own = keys + lane() * run_keys;
    const int own_size = size - lane() * run_keys;
    int run[run_keys];
#pragma unroll
    for (int slot = 0; slot < run_keys; ++slot) run[slot] = slot < own_size ? own[slot] : INT_MAX;
    sort_runs(run);
#pragma unroll
    for (int slot = 0; slot < run_keys; ++slot) {
        if (slot < own_size) own[slot] = run[slot];
    }
    __syncwarp();
    store_aligned<warp_size>(out, size, lane(), [&](int slot) { return keys[slot]; });
}

// The keys are in their bins, and each cursor is at the end of its bin. Only a crowded bin can be cut by a chunk's end.
template <class Bins>
__device__ void cut_into_chunks(Bucket& bucket, int size, Bins bins) {
    if (threadIdx.x <= divide_up(size, chunk_keys)) {
        const int slot = min(static_cast<int>(threadIdx.x) * chunk_keys, size);
        const int bin_end = slot == 0 ? 0 : bucket.cursors[bins.of(bucket.keys[slot - 1])];
        bucket.chunk_starts[threadIdx.x] = min(bin_end, slot + most_in_a_bin);
    }
    __syncthreads();
}

__device__ inline void finish_chunks(Bucket& bucket, int size, int* out) {
    for (int chunk = warp(); chunk * chunk_keys < size; chunk += block_warps) {
        const int start = bucket.chunk_starts[chunk];
        finish_chunk(bucket.keys + start, bucket.chunk_starts[chunk + 1] - start, out + start);
    }
}

__device__ inline bool is_sorted(const int* keys, int size) {
    __syncthreads();  // a thread reads what others have sorted
    bool in_order = true;
#pragma unroll 4
    for (int slot = threadIdx.x + 1; slot < size; slot += block_threads) in_order &= keys[slot - 1] <= keys[slot];
    return __syncthreads_and(in_order);
}

// Sorts 1 to BucketKeys::capacity keys from global memory into `out`. They lie between the two splitters.
__device__ __forceinline__ void sort_bucket(const int* keys, int size, Range splitters, int* out) {
    Bucket& bucket = shared_tile<Bucket>();
    BucketKeys held;
    held.load(keys, size);
    const bool is_at_an_end = splitters.low == INT_MIN || splitters.high == INT_MAX;  // which may be far from the keys
    const EqualBins bins(is_at_an_end ? range_of(held) : Range{splitters.low + 1, splitters.high - 1});

    Census census = count_bins(bucket, held, bins);
    if (bins.are_exact() || !census.is_crowded) {
        place_in_bins(bucket, held, bins);
        if (!bins.are_exact()) cut_into_chunks(bucket, size, bins);
    } else {
        const EqualisedBins better_bins = equalise(bucket, held, size, bins, census.segment);
        census = count_bins(bucket, held, better_bins);
        place_in_bins(bucket, held, better_bins);
        cut_into_chunks(bucket, size, better_bins);
    }

    if (!bins.are_exact()) {
        finish_chunks(bucket, size, out);
        if (!census.is_crowded || is_sorted(bucket.keys, size)) return;
        merge_sort<BucketKeys::capacity / block_threads + 1>(bucket.keys, size);
    }
    store_aligned<block_threads>(out, size, threadIdx.x, [&](int slot) { return bucket.keys[slot]; });
}

}  // namespace tuned
