// What all memory instructions share: finding where their lanes point, and the poison of what lies there.
#pragma once

#include <algorithm>

#include "machine/block.hpp"
#include "machine/decode/decoder.hpp"
#include "machine/observer.hpp"
#include "machine/simd.hpp"
#include "machine/warp.hpp"

namespace softgpu {

// A row of addresses plus an offset. The shared and local spaces have 32-bit addresses, and the others generic ones.
template <class Address>
struct Addresses {
    const Row<Address>& row;
    s64 offset;
    u64 space_base = 0;

    u64 generic(unsigned lane) const { return space_base + Address(row[lane] + offset); }
};

inline Region* region_at(const Warp& warp, u64 address) {
    if (address >= addresses::global) return warp.machine.memory.find(address);
    if (addresses::near(address, addresses::shared)) return warp.block.shared_array(u32(address));
    return addresses::near(address, addresses::parameters) ? &warp.block.grid.arguments : nullptr;
}

// Sets the access's region to that of the first of `lanes`, where the stack is a null region, and its offsets to those
// of the lanes with good addresses there. Returns the other lanes: all of them, if the first is bad.
//
// The usual outcomes are reached by branches, so that the CPU can start on the access while it still checks the lanes.
template <class Address>
[[gnu::always_inline]] inline Mask locate(const Warp& warp, Addresses<Address> from, Mask lanes, u32 size,
                                          Access& access) {
    const u64 address = from.generic(first_lane(lanes));
    const Region* region = access.region = region_at(warp, address);
    const u64 start = region != nullptr ? region->address : addresses::local;
    const u32 length = region == nullptr ? warp.frame->stack_top() : region->freed ? 0 : region->size;
    const u32 last = length - size;
    if (length < size || address - start > last || (address & (size - 1)) != 0) return lanes;
    if (access.kind != AccessKind::read && region != nullptr && region->read_only()) return lanes;

    Offsets& offsets = access.offsets;
    Row<u32>& places = offsets.of_lane;
    const auto shift = Address(from.offset - start);
    fill_row(places, [&](unsigned lane) { return u32(std::min<Address>(from.row[lane] + shift, ~u32{0})); });
    offsets.start = s64(address - start) - s64{first_lane(lanes)} * size;
    offsets.lanes = lanes;

    const u32 origin = offsets.start;
    const Mask out_of_line = nonzero_lanes([&](unsigned lane) { return places[lane] - lane * size - origin; });
    if ((lanes & out_of_line) == 0 && offsets.start + s64{last_lane(lanes)} * size <= last) {
        offsets.consecutive = true;
        return 0;
    }
    offsets.consecutive = false;
    // Regions start at aligned addresses, so an offset is aligned if its address is.
    const Mask bad = lanes & nonzero_lanes([&](unsigned lane) {
                         return places[lane] ^ (std::min(places[lane], last) & ~(size - 1));
                     });
    if (bad != 0) offsets.lanes &= ~bad;
    return bad;
}

// Sorts the lanes of a memory instruction by the region that they touch; nearly always that is one for all.
// Lanes with bad addresses are reported and left out.
class Locator {
public:
    // `addresses` is a row of the space's kind.
    Locator(Warp& warp, const Instruction& instruction, const void* addresses, ptx::Space space, s64 offset, Mask lanes)
        : warp_(warp),
          instruction_(instruction),
          addresses_(addresses),
          space_(space),
          offset_(offset),
          remaining_(lanes) {}

    Locator(Warp& warp, const Instruction& instruction)
        : Locator(warp, instruction, &warp[instruction.inputs()[0]].row<u32>(), instruction.space,
                  instruction.immediate, warp.active) {
        warp.require_defined(warp[instruction.inputs()[0]], instruction, PoisonUse::address);
    }

    // Fills in the next group's region and offsets; `access` has its size and kind.
    bool next(Access& access);

    Mask failed = 0;

private:
    template <class Address>
    bool next(Addresses<Address> from, Access& access);
    void fail(unsigned lane, u64 address, const Access& access);

    Warp& warp_;
    const Instruction& instruction_;
    const void* addresses_;
    ptx::Space space_;
    s64 offset_;
    Mask remaining_;
};

inline void trace(const Warp& warp, const Instruction& instruction, const Access& access) {
    if (warp.probe != nullptr) warp.probe->on_access(warp, instruction, access);
    if (warp.tracer != nullptr && access.region != nullptr) warp.tracer->on_access(warp, instruction, access);
}

// The poison of one lane's bytes, as `instruction` reads them. The value is poisoned only if all its bytes are: the
// others may be a structure's padding.
Poison poison_at(const Warp& warp, const Instruction& instruction, const Region& region, u32 offset, u32 size,
                 unsigned lane);

// The state in memory of a value that `instruction` stores in `lane`.
inline u8 state_for(const Warp& warp, const Instruction& instruction, Poison poison, unsigned lane) {
    if (!has_lane(poison.lanes, lane)) return defined;
    const bool is_plain_copy = poison.origin == only_copied && !instruction.semantics.is_atomic;
    return is_plain_copy ? unwritten : memory_state(warp.origin_of(poison, instruction));
}

// The decoding that memory instructions share.
struct MemoryOperand {
    MemoryOperand(Decoder& decoder, std::size_t index, ptx::Space address_space);
    Instruction& emit(Handler run, std::span<const Operand> outputs, std::span<const Operand> values,
                      Semantics semantics = {}) const;

    Decoder& d;
    ptx::Space space;
    Operand base;
    s64 offset;
};

// Takes .volatile, .relaxed, .acquire, .release and the scope, and emits the fence that releasing amounts to.
Semantics take_ordering(Decoder& decoder);
void take_cache_hints(Decoder& decoder);
void emit_fence(Decoder& decoder, Scope scope);

}  // namespace softgpu
