// Most kernels touch each word of global memory that they write only once, which rules out a race. All cores can check
// that at the same time, with two bits for each word: whether the launch has read it, and whether it has written it.
#pragma once

#include <array>
#include <atomic>

#include "machine/observer.hpp"

namespace softgpu {

// Some word has been written, and also touched by another lane or another access.
struct TouchedAgain {};

// One core's part of the check. It collects the bits of recent lines, since an atomic update of the shared bits is
// slow.
class TouchedWords {
public:
    static Pages bits_for(const Region& region) { return Pages((region.size / line_bytes + 1) * sizeof(Line)); }

    // These two may throw TouchedAgain.
    void add(const Access& access, const Pages& bits) {
        const Offsets& offsets = access.offsets;
        const unsigned shift = access.kind == AccessKind::read ? 0 : words_in_line;
        const u32 words = (access.size + word_bytes - 1) / word_bytes;
        const auto mark_words = [&](u32 first, u32 count) {
            mark(reinterpret_cast<Line*>(bits.data()) + first / words_in_line,
                 Line{lowest_lanes(count) << first % words_in_line} << shift);
        };
        if (offsets.consecutive && offsets.lanes == all_lanes && access.size >= word_bytes) {
            const u32 end = offsets.start / word_bytes + words * warp_size;
            for (u32 word = offsets.start / word_bytes; word < end; word += words_in_line - word % words_in_line)
                mark_words(word, end - word);
        } else {
            for (const unsigned lane : EachLane{offsets.lanes}) mark_words(offsets.of_lane[lane] / word_bytes, words);
        }
    }

    void finish() {
        for (Collected& each : collected_) publish(each);
    }

private:
    using Line = u64;  // The low half is for the reads of 32 words, and the high half for their writes.
    static constexpr u32 word_bytes = 4;
    static constexpr u32 words_in_line = 32;
    static constexpr u32 line_bytes = words_in_line * word_bytes;

    struct Collected {
        Line* shared = nullptr;
        Line bits = 0;
    };

    static void require_apart(Line one, Line other) {
        const Line writes = one >> words_in_line;
        const Line other_writes = other >> words_in_line;
        if (((writes & (other | other_writes)) | (other_writes & one)) != 0) throw TouchedAgain();
    }

    static void publish(const Collected& line) {
        if (line.shared == nullptr) return;
        // Not fetch_or, which may read first: a new page that is read and then written takes two page faults.
        const std::atomic_ref shared(*line.shared);
        Line earlier = 0;
        while (!shared.compare_exchange_weak(earlier, earlier | line.bits, std::memory_order_relaxed)) {
        }
        require_apart(line.bits, earlier);
    }

    void mark(Line* shared, Line bits) {
        Collected& line = collected_[reinterpret_cast<u64>(shared) * 0x9E37'79B9'7F4A'7C15 >> 56];
        if (line.shared != shared) {
            publish(line);
            line = {shared};
        }
        require_apart(line.bits, bits);
        line.bits |= bits;
    }

    std::array<Collected, 256> collected_;
};

}  // namespace softgpu
