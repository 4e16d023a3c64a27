// The events that the machine reports to its observers. The machine knows nothing of races, counters or the wording of
// findings.
#pragma once

#include <optional>
#include <string_view>

#include "machine/half_warps.hpp"
#include "machine/memory.hpp"
#include "machine/program.hpp"
#include "machine/simd.hpp"
#include "machine/texture.hpp"

namespace softgpu {

class Block;

enum class AccessKind : u8 { read, write, update };  // An update is an atomic read-modify-write.

// The lanes of one instruction that touch one region, all within its bounds.
struct Access {
    Offsets offsets;
    std::optional<HalfWarps> halves;  // The same offsets in brief, if they are known to have that pattern.
    Region* region = nullptr;
    u32 size = 0;
    AccessKind kind = AccessKind::read;
    bool repeated = false;  // Reported before, and not to be counted again.
    // What a write stores: `size / element_size` registers, or none if it copies from memory.
    std::array<const Register*, 4> values{};
    u32 element_size = 0;
    u32 phase_id = 0;  // Of an mbarrier: the phase for which the lanes have arrived, or have waited with success.
    const Texture* texture = nullptr;  // Of a fetch. One that filters makes an access for each texel that it blends.
};

struct BadAddress {
    enum class Problem : u8 {
        outside,
        nowhere,
        null,
        host,
        freed,
        misaligned,
        read_only,
        stack,
        misaligned_matrix,  // Of a wmma load or store.
        misaligned_stride,  // Likewise, and `address` is the stride in bytes.
    };
    Problem problem = Problem::outside;
    AccessKind kind = AccessKind::read;
    unsigned lane = 0;
    u64 address = 0;
    u32 size = 0;
    const Region* region = nullptr;
};

struct BadTexture {
    enum class Problem : u8 { unknown, destroyed, misaligned, outside };
    Problem problem = Problem::unknown;
    unsigned lane = 0;
    bool is_surface = false;
    const Texture* object = nullptr;
    std::array<s64, 3> coordinates{};  // Of an access to a surface, as is the size.
    u32 size = 0;
};

enum class PoisonUse : u8 { branch, address, output };
enum class MaskProblem : u8 { omits_self, never_arrives, needs_whole_warp, different_matrices };
enum class Hang : u8 { endless_loop, spinning, budget_spent, incomplete_phase };
enum class PhaseEvent : u8 { start, arrive, complete, wait };  // At an mbarrier.

// Faults that the machine must notice in any case. `site` is that of the instruction at fault.
class FaultObserver {
public:
    virtual ~FaultObserver() = default;
    virtual void on_bad_address(const Warp& warp, Site site, const BadAddress& fault) = 0;
    virtual void on_bad_texture(const Warp& warp, Site site, const BadTexture& fault) = 0;
    virtual void on_bad_free(const Warp& warp, Site site, unsigned lane, const Region* region) = 0;
    virtual void on_poison_used(const Warp& warp, Site site, unsigned lane, const Origin& origin, PoisonUse use) = 0;
    virtual void on_bad_mask(const Warp& warp, Site site, unsigned lane, Mask members, MaskProblem problem) = 0;
    virtual void on_barrier_mismatch(const Block& block, Site one, unsigned thread, Site other, unsigned rival) = 0;
    virtual void on_barrier_bypassed(const Warp& warp, Site site, unsigned lane) = 0;
    virtual void on_deadlock(const Warp& warp, Site site, unsigned lane) = 0;
    virtual void on_hang(const Warp& warp, Site site, Hang hang) = 0;
    virtual void on_stack_overflow(const Warp& warp, Site site, unsigned lane, u64 bytes, u64 limit) = 0;
    virtual void on_trap(const Warp& warp, Site site, unsigned lane, std::string_view reason) = 0;
};

// Every access and every synchronisation, for the checks that can be turned off.
class Tracer {
public:
    virtual ~Tracer() = default;
    virtual void on_block_start(const Block& block) = 0;
    virtual void on_access(const Warp& warp, const Instruction& instruction, const Access& access) = 0;  // Before it.
    virtual void on_fence(const Warp& warp, Scope scope) = 0;
    virtual void on_warp_sync(const Warp& warp, Mask lanes) = 0;
    virtual void on_phase_event(const Warp& warp, PhaseEvent event, u32 address, Mask lanes) = 0;
    virtual void on_barrier(const Block& block, Mask warps) = 0;  // One bit for each warp that took part.
    virtual void on_last_block_end() {}                           // Of those that this tracer watches.

    // The lanes have run the code, up to its branch or barrier. Called only if `follows_lanes`.
    virtual void on_run(const Warp& /*warp*/, const BasicBlock& /*code*/, Mask /*lanes*/) {}
    bool follows_lanes = false;
};

// Watches the blocks that one CPU core runs. It costs less than a tracer, and works without the checks too.
class Probe {
public:
    virtual ~Probe() = default;
    virtual void on_block_start(const Block& /*block*/) {}
    virtual void on_block_end(const Block& /*block*/) {}
    virtual void on_run(const Warp& /*warp*/, const BasicBlock& /*code*/) {}  // After it.
    // Before the access. One to local memory has no region.
    virtual void on_access(const Warp& warp, const Instruction& instruction, const Access& access) = 0;
};

}  // namespace softgpu
