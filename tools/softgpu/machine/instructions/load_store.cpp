// ld and st, in every state space.
#include "machine/decode/basic.hpp"
#include "machine/decode/opcodes.hpp"
#include "machine/instructions/access.hpp"

namespace softgpu {
namespace {

template <class T>
constexpr T all_defined = T(~T{0});

// The state bytes of each lane's T, read as one number.
template <class T>
Row<BitsOf<T>> states_of(const Region& region, u32 element, const Offsets& offsets) {
    alignas(64) Row<BitsOf<T>> states{};
    gather<T>(states, region.states.data() + element, offsets);
    return states;
}

template <class T>
[[gnu::noinline]] Poison loaded_poison(const Warp& warp, const Instruction& instruction, const Access& access,
                                       u32 element) {
    const Offsets& offsets = access.offsets;
    const Mask suspect = offsets.lanes & ~lanes_equal(states_of<T>(*access.region, element, offsets), all_defined<T>);
    Poison poison;
    for (const unsigned lane : EachLane{suspect}) {
        const u32 offset = offsets.of_lane[lane] + element;
        if (poison.lanes == 0) {
            poison = poison_at(warp, instruction, *access.region, offset, sizeof(T), lane);
        } else if (std::memchr(access.region->state(offset), defined, sizeof(T)) == nullptr) {
            poison.lanes |= lane_bit(lane);
        }
    }
    return poison;
}

template <class T>
[[gnu::noinline]] void store_states(const Warp& warp, const Instruction& instruction, const Access& access, u32 element,
                                    Poison poison) {
    Region& region = *access.region;
    const Offsets& offsets = access.offsets;
    region.prepare_states();
    const auto states = states_of<T>(region, element, offsets);
    const Mask lanes = poison.lanes | (offsets.lanes & ~lanes_equal(states, all_defined<T>));
    if (lanes == 0) return;
    u32 bytes = 0;
    const bool are_distinct = offsets.consecutive || (access.halves && access.halves->lanes_are_distinct());
    if (poison.lanes == 0 && are_distinct && (lanes & ~lanes_equal(states, 0)) == 0) {  // A first writing.
        alignas(64) Row<BitsOf<T>> ones;
        ones.fill(all_defined<T>);
        scatter<T>(region.states.data() + element, offsets, ones);
        bytes = count_lanes(lanes) * sizeof(T);
    } else {
        const u8 unset = poison.lanes != 0 ? state_for(warp, instruction, poison, first_lane(poison.lanes)) : defined;
        for (const unsigned lane : EachLane{poison.lanes != 0 ? offsets.lanes : lanes}) {
            u8* state = region.state(offsets.of_lane[lane] + element);
            const bool is_unwritten = read_as<T>(reinterpret_cast<std::byte*>(state)) == 0;
            bytes += is_unwritten ? sizeof(T) : sizeof(T) - std::count(state, state + sizeof(T), defined);
            std::memset(state, has_lane(poison.lanes, lane) ? unset : defined, sizeof(T));
        }
        bytes -= count_lanes(poison.lanes) * sizeof(T);
    }
    warp.block.core.note_defined(region, s32(bytes));
}

void note_poll(Warp& warp, const Instruction& instruction, const Access& access) {
    u64 signature = 0;
    for (const unsigned lane : EachLane{access.offsets.lanes}) {
        const u32 offset = access.offsets.of_lane[lane];
        signature = signature * 31 + offset + read_as<u8>(access.region->data + offset);
    }
    warp.note_poll(instruction, signature + access.region->address);
}

template <class T>
[[gnu::always_inline]] inline void load_element(Warp& warp, const Instruction& instruction, const Access& access,
                                                u32 index) {
    Register& output = warp[instruction.operands[index]];
    const u32 element = index * sizeof(T);
    gather<T>(output.row<BitsOf<T>>(), access.region->data + element, access.offsets);
    const bool clean = access.region->not_defined == 0;
    output.poison.set(access.offsets.lanes, clean ? Poison{} : loaded_poison<T>(warp, instruction, access, element));
}

template <class T>
[[gnu::always_inline]] inline void store_element(Warp& warp, const Instruction& instruction, const Access& access,
                                                 u32 index) {
    const Register& value = *access.values[index];
    const u32 element = index * sizeof(T);
    scatter<T>(access.region->data + element, access.offsets, value.row<BitsOf<T>>());
    ++warp.block.core.changes;
    const Poison poison{value.poison.lanes & access.offsets.lanes, value.poison.origin};
    if (access.region->not_defined != 0 || poison.lanes != 0)
        store_states<T>(warp, instruction, access, element, poison);
}

template <class T, AccessKind kind>
[[gnu::always_inline]] inline void transfer_on_stack(Warp& warp, const Instruction& instruction, u32 index, u32 offset,
                                                     Mask lanes) {
    offset += index * sizeof(T);
    if constexpr (kind == AccessKind::read) {
        Register& output = warp[instruction.operands[index]];
        warp.stack.read<T>(offset, lanes, output.row<BitsOf<T>>());
        Poison poison = warp.stack.poison(offset, sizeof(T));
        if (poison.origin == not_yet_read) poison.origin = only_copied;
        output.poison.set(lanes, poison);
    } else {
        const Register& value = warp[instruction.operands[index + 1]];
        warp.stack.write<T>(offset, lanes, value.row<BitsOf<T>>());
        if (warp.tracer != nullptr) warp.stack.set_poison(offset, sizeof(T), lanes, value.poison);
    }
}

// A load or store of `count` Ts, with all but its place filled in.
template <class T, AccessKind kind>
[[gnu::always_inline]] inline Access describe(const Warp& warp, const Instruction& instruction, u32 count) {
    Access access;
    access.kind = kind;
    access.size = sizeof(T) * count;
    access.element_size = sizeof(T);
    for (u32 index = 0; kind == AccessKind::write && index < count; ++index) {
        access.values[index] = &warp[instruction.operands[index + 1]];
    }
    return access;
}

template <class T, AccessKind kind>
[[gnu::noinline]] void transfer(Warp& warp, const Instruction& instruction) {
    constexpr bool loads = kind == AccessKind::read;
    const u32 count = instruction.operand_count - 1;
    Access access = describe<T, kind>(warp, instruction, count);
    Locator locator(warp, instruction);
    while (locator.next(access)) {
        const bool on_stack = access.region == nullptr;
        trace(warp, instruction, access);
        if (!on_stack && loads && (instruction.semantics.is_atomic || instruction.semantics.is_volatile)) {
            note_poll(warp, instruction, access);
        }
        if (count > 1) access.offsets.consecutive = false;
        for (u32 index = 0; index < count; ++index) {
            if (on_stack) {
                for_each_piece(access.offsets, access.offsets.lanes, 1, [&](u32 offset, Mask lanes) {
                    transfer_on_stack<T, kind>(warp, instruction, index, offset, lanes);
                });
            } else if constexpr (loads) {
                load_element<T>(warp, instruction, access, index);
            } else {
                store_element<T>(warp, instruction, access, index);
            }
        }
    }
    for (u32 index = 0; loads && locator.failed != 0 && index < count; ++index) {
        Register& output = warp[instruction.operands[index]];
        for (const unsigned lane : EachLane{locator.failed}) output.row<BitsOf<T>>()[lane] = 0;
        output.poison.set(locator.failed, {});
    }
}

// Without optimisation, every structure and array lives on the stack, and all lanes use the same part of it.
template <class T, AccessKind kind>
[[gnu::noinline]] void transfer_local_variable(Warp& warp, const Instruction& instruction, const Row<u64>& addresses) {
    const u64 address = addresses[first_lane(warp.active)];
    const u64 offset = address + instruction.immediate - addresses::local;
    const u32 top = warp.frame->stack_top();
    const auto differs = [&](unsigned lane) {
        const u64 bits = addresses[lane] ^ address;
        return u32(bits | bits >> 32);
    };
    if (offset >= top || top - offset < sizeof(T) || offset % sizeof(T) != 0 ||
        (nonzero_lanes(differs) & warp.active) != 0) {
        return transfer<T, kind>(warp, instruction);
    }
    if (warp.probe != nullptr) {
        Access access = describe<T, kind>(warp, instruction, 1);
        access.offsets.lanes = warp.active;
        access.offsets.of_lane.fill(offset);
        warp.probe->on_access(warp, instruction, access);
    }
    transfer_on_stack<T, kind>(warp, instruction, 0, offset, warp.active);
}

// The warps that run next will want what lies ahead.
[[gnu::always_inline]] inline void prefetch_ahead(const std::byte* first, u32 bytes) {
    constexpr u32 distance = 2048;
    for (u32 line = 0; line < bytes; line += 64) __builtin_prefetch(first + distance + line);
}

// One plain value for each lane, all in one region. Anything else is passed on.
template <class T, AccessKind kind, class Address>
[[gnu::noinline]] void transfer_one(Warp& warp, const Instruction& instruction) {
    const Register& address = warp[instruction.operands[kind == AccessKind::read ? 1 : 0]];
    const Addresses<Address> from{address.row<Address>(), instruction.immediate,
                                  sizeof(Address) == 4 ? addresses::shared : 0};
    if ((address.poison.lanes & warp.active) != 0) [[unlikely]] {
        return transfer<T, kind>(warp, instruction);
    }
    if constexpr (sizeof(Address) == 8) {
        if (addresses::near(from.generic(first_lane(warp.active)), addresses::local))
            return transfer_local_variable<T, kind>(warp, instruction, from.row);
    }
    Access access = describe<T, kind>(warp, instruction, 1);
    if (locate(warp, from, warp.active, sizeof(T), access) != 0) [[unlikely]] {
        return transfer<T, kind>(warp, instruction);
    }
    if (sizeof(Address) == 8 && access.offsets.consecutive) {
        prefetch_ahead(access.region->data + access.offsets.start, warp_size * sizeof(T));
    }
    trace(warp, instruction, access);
    kind == AccessKind::read ? load_element<T>(warp, instruction, access, 0)
                             : store_element<T>(warp, instruction, access, 0);
}

// Most of a kernel's time goes here: a plain load or store of `count` Ts by a whole warp, with the addresses of
// half_warps.hpp. Anything else is passed on.
template <class T, u32 count, AccessKind kind, class Address>
struct RegularTransfer {
    static constexpr bool loads = kind == AccessKind::read;
    static constexpr u32 size = sizeof(T) * count;

    [[gnu::flatten]] static void run(Warp& warp, const Instruction& instruction) {
        const Register& address = warp[instruction.operands[loads ? count : 0]];
        if (warp.active != all_lanes || address.poison.lanes != 0) return pass_on(warp, instruction);
        const Row<Address>& row = address.row<Address>();
        if (row[1] - row[0] == size) return run_with_stride<size>(warp, instruction, row);
        if constexpr (loads) {
            if (row[1] == row[0]) return run_with_stride<0>(warp, instruction, row);
        }
        pass_on(warp, instruction);
    }

    static void pass_on(Warp& warp, const Instruction& instruction) {
        if constexpr (count == 1 && sizeof(T) >= 4) return transfer_one<T, kind, Address>(warp, instruction);
        transfer<T, kind>(warp, instruction);
    }

    static Register& value(const Warp& warp, const Instruction& instruction, u32 index) {
        return warp[instruction.operands[loads ? index : index + 1]];
    }

    template <u32 stride>
    static void run_with_stride(Warp& warp, const Instruction& instruction, const Row<Address>& row) {
        const Addresses<Address> from{row, instruction.immediate, sizeof(Address) == 4 ? addresses::shared : 0};
        Region* region = region_at(warp, from.generic(0));
        if (region == nullptr || region->freed || (!loads && region->read_only())) [[unlikely]] {
            return pass_on(warp, instruction);
        }
        const u64 low = from.generic(0) - region->address;
        const u64 high = from.generic(half_warp) - region->address;
        const bool is_aligned_offset = (low | high) <= ~u32{0} && (low | high) % size == 0;
        constexpr u32 bytes_of_half = (half_warp - 1) * stride + size;
        if (!is_aligned_offset || std::max(low, high) + bytes_of_half > region->size ||
            !halves_have_stride<stride>(row)) [[unlikely]] {
            return pass_on(warp, instruction);
        }
        if (sizeof(Address) == 8 && stride != 0) prefetch_ahead(region->data + low, warp_size * size);
        if (warp.is_watched || has_poison(warp, instruction, *region)) {
            return run_watched<stride>(warp, instruction, *region, low, high);
        }
        move_data(warp, instruction, *region, {u32(low), u32(high), stride});
    }

    static bool has_poison(const Warp& warp, const Instruction& instruction, const Region& region) {
        Mask stored = 0;
        for (u32 index = 0; !loads && index < count; ++index) stored |= value(warp, instruction, index).poison.lanes;
        return (stored | region.not_defined) != 0;
    }

    static void move_data(Warp& warp, const Instruction& instruction, const Region& region, HalfWarps halves) {
        for (u32 index = 0; index < count; ++index) {
            Register& each = value(warp, instruction, index);
            if constexpr (loads) {
                halves.read<T>(each.row<BitsOf<T>>(), region.data + index * sizeof(T));
                each.poison.lanes = 0;
            } else {
                halves.write<T>(region.data + index * sizeof(T), each.row<BitsOf<T>>());
            }
        }
        if (!loads) ++warp.block.core.changes;
    }

    template <u32 stride>
    [[gnu::noinline, gnu::flatten]] static void run_watched(Warp& warp, const Instruction& instruction, Region& region,
                                                            u32 low, u32 high) {
        const HalfWarps halves{low, high, stride};
        Access access = describe<T, kind>(warp, instruction, count);
        access.region = &region;
        access.halves = halves;
        halves.describe(access.offsets);
        trace(warp, instruction, access);
        move_data(warp, instruction, region, halves);
        if (!has_poison(warp, instruction, region)) return;
        if (count > 1) access.offsets.consecutive = false;
        for (u32 index = 0; index < count; ++index) {
            Poison& poison = value(warp, instruction, index).poison;
            if (region.not_defined == 0 && poison.lanes == 0) continue;
            if constexpr (loads) {
                poison.set(all_lanes, loaded_poison<T>(warp, instruction, access, index * sizeof(T)));
            } else {
                store_states<T>(warp, instruction, access, index * sizeof(T), poison);
            }
        }
    }
};

template <class T, u32 count, AccessKind kind>
Handler regular_transfer(ptx::Space space) {
    return space == ptx::Space::shared ? RegularTransfer<T, count, kind, u32>::run
                                       : RegularTransfer<T, count, kind, u64>::run;
}

// `count` is that of the elements, or 0 for an access that only the general handler serves.
template <class T, AccessKind kind>
Handler handler_for(ptx::Space space, std::size_t count) {
    if (space == ptx::Space::local) return transfer<T, kind>;
    if constexpr (sizeof(T) == 4) {
        if (count == 4) return regular_transfer<T, 4, kind>(space);
    }
    if constexpr (sizeof(T) >= 4) {
        if (count == 2) return regular_transfer<T, 2, kind>(space);
    }
    return count == 1 ? regular_transfer<T, 1, kind>(space) : transfer<T, kind>;
}

template <AccessKind kind>
Handler handler_for(u32 size, ptx::Space space, std::size_t count) {
    if (size < 4) return size == 1 ? handler_for<u8, kind>(space, count) : handler_for<u16, kind>(space, count);
    return size == 4 ? handler_for<u32, kind>(space, count) : handler_for<u64, kind>(space, count);
}

// The type of a load or store, whose values are in operand `index`.
ptx::Type take_element_type(Decoder& d, std::size_t index) {
    take_cache_hints(d);
    const std::size_t count = d.take("v4") ? 4 : d.take("v2") ? 2 : 1;
    const ptx::Type type = d.take_type();
    if (d.parts(index).size() != count || type.size == 0 || count * type.size > 16) d.reject();
    return type;
}

void decode_load(Decoder& d) {
    const ptx::Type type = take_element_type(d, 0);
    const ptx::Space space = d.take_space();
    const Semantics semantics = take_ordering(d);
    const auto destinations = d.parts(0);
    const bool from_parameter = d.is_parameter(d.operand(1));
    std::vector<Operand> values;
    for (u32 index = 0; index < destinations.size(); ++index) {
        values.push_back(from_parameter ? d.read_parameter(d.operand(1), index * type.size, type)
                                        : d.temporary(width_of(type)));
    }
    if (!from_parameter) {
        const MemoryOperand address(d, 1, space);
        const std::size_t count = semantics == Semantics{} ? values.size() : 0;
        address.emit(handler_for<AccessKind::read>(type.size, address.space, count), values, {}, semantics);
    }
    for (u32 index = 0; index < destinations.size(); ++index) d.assign(destinations[index], values[index], type);
}

void decode_store(Decoder& d) {
    const ptx::Type type = take_element_type(d, 1);
    const ptx::Space space = d.take_space();
    const Semantics semantics = take_ordering(d);
    std::vector<Operand> values;
    for (const ptx::Operand& part : d.parts(1)) values.push_back(d.source(part, type));
    if (!d.is_parameter(d.operand(0))) {
        const MemoryOperand address(d, 0, space);
        address.emit(handler_for<AccessKind::write>(type.size, address.space, values.size()), {}, values, semantics);
        return;
    }
    for (u32 index = 0; index < values.size(); ++index) {
        d.write_parameter(d.operand(0), index * type.size, type, values[index]);
    }
}

void decode_fence(Decoder& d) {
    d.take_one_of({"sc", "acq_rel", "acquire", "release"});
    emit_fence(d, d.take_one_of({"cta", "gl", "gpu", "sys"}) == "cta" ? Scope::block : Scope::device);
}

// Hints for the caches change no result.
void decode_hint(Decoder& d) { d.take_all_starting(""); }

void decode_createpolicy(Decoder& d) {
    decode_hint(d);
    d.assign(d.constant(0, 8), ptx::u64);
}

}  // namespace

Handler basic::load_or_store(bool loads, u32 element_bytes, ptx::Space space, bool has_one_element) {
    const std::size_t count = has_one_element ? 1 : 0;
    return loads ? handler_for<AccessKind::read>(element_bytes, space, count)
                 : handler_for<AccessKind::write>(element_bytes, space, count);
}

void basic::store_on_stack(Decoder& d, Operand address, Operand value) {
    d.emit(handler_for<AccessKind::write>(value.width, ptx::Space::local, 0), {}, std::array{address, value}).space =
        ptx::Space::local;
}

std::span<const Opcode> load_store_opcodes() {
    static constexpr Opcode opcodes[] = {{"ld", decode_load},        {"ldu", decode_load},
                                         {"st", decode_store},       {"membar", decode_fence},
                                         {"fence", decode_fence},    {"prefetch", decode_hint},
                                         {"prefetchu", decode_hint}, {"createpolicy", decode_createpolicy}};
    return opcodes;
}

}  // namespace softgpu
