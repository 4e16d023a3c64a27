#include "timing/machine_code.hpp"

#include <dwarf.h>
#include <elf.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <vector>

namespace softgpu::timing {
namespace {

// Throws std::out_of_range at the end of the bytes.
class ByteReader {
public:
    explicit ByteReader(std::string_view bytes, u64 start = 0) : rest_(bytes.substr(start)) {}

    bool at_end() const { return rest_.empty(); }
    void skip(u64 count) { rest_ = rest_.substr(count); }

    template <class Value>
    Value take() {
        const char* start = rest_.data();
        skip(sizeof(Value));
        Value value{};
        std::memcpy(&value, start, sizeof value);
        return value;
    }

    // LEB128: seven bits in each byte, the lowest first.
    s64 take_number(bool is_signed = false) {
        u64 value = 0;
        for (unsigned shift = 0; shift < 57; shift += 7) {
            const u8 byte = take<u8>();
            value |= u64{byte & 0x7FU} << shift;
            if (byte < 0x80) return s64(is_signed && byte >= 0x40 ? value - (u64{0x80} << shift) : value);
        }
        throw std::out_of_range("a number is too long");
    }

private:
    std::string_view rest_;
};

std::vector<std::string_view> sections_named(std::string_view prefix, std::string_view elf) {
    const auto file = ByteReader(elf).take<Elf64_Ehdr>();
    const auto section = [&](u64 index) {
        return ByteReader(elf, file.e_shoff + index * file.e_shentsize).take<Elf64_Shdr>();
    };
    std::vector<std::string_view> found;
    for (u64 index = 0; index < file.e_shnum; ++index) {
        if (elf.substr(section(file.e_shstrndx).sh_offset + section(index).sh_name).starts_with(prefix))
            found.push_back(elf.substr(section(index).sh_offset, section(index).sh_size));
    }
    return found;
}

// The line of PTX that starts at each address. The table is a line program of DWARF 2, in a section of NVIDIA's own,
// where libdw does not look.
std::map<u64, u32> lines_by_address(std::string_view table) {
    ByteReader header(table, sizeof(u32) + sizeof(u16));
    ByteReader program(table, sizeof(u32) + sizeof(u16) + sizeof(u32) + header.take<u32>());
    const u64 step = header.take<u8>();
    header.skip(1);
    const auto least_line_step = header.take<std::int8_t>();
    const unsigned line_steps = std::max<u8>(1, header.take<u8>());
    const unsigned first_special = header.take<u8>();

    std::map<u64, u32> lines{{0, 0}};
    u64 address = 0;
    s64 line = 1;
    while (!program.at_end()) {
        const u8 opcode = program.take<u8>();
        if (opcode >= first_special) {
            address += (opcode - first_special) / line_steps * step;
            line += least_line_step + s64((opcode - first_special) % line_steps);
            lines[address] = line;
            continue;
        }
        switch (opcode) {
            case 0: program.skip(program.take_number()); break;  // Starts or ends the table.
            case DW_LNS_copy: lines[address] = line; break;
            case DW_LNS_advance_pc: address += program.take_number() * step; break;
            case DW_LNS_advance_line: line += program.take_number(true); break;
            case DW_LNS_set_file: program.take_number(); break;
            default: throw std::out_of_range("ptxas is not known to use this opcode");
        }
    }
    return lines;
}

// NVIDIA does not document the encoding. These fields are as nvdisasm shows them for sm_80 and sm_90.
struct MachineInstruction {
    u64 low = 0;
    u64 high = 0;

    u64 opcode() const { return low & 0xFFF; }
    bool loads_global() const { return opcode() == 0x981 || opcode() == 0x980; }  // LDG, or LD
    bool loads_uniform() const { return opcode() == 0xABB; }                      // ULDC with an index
    // A load names one of six scoreboards, and the first instruction that needs its result waits for that scoreboard.
    unsigned scoreboard() const { return high >> 46 & 7; }
    bool waits_for(unsigned scoreboard) const { return ((high >> 52 & 0x3F) >> scoreboard & 1) != 0; }
};

// It reads straight through the branches. A line that was unrolled gets the best figure of its copies.
CompiledLoads find_loads(std::string_view code, const std::map<u64, u32>& lines) {
    struct Pending {
        CompiledLoad* load;
        unsigned scoreboard;
    };
    CompiledLoads loads;
    std::vector<Pending> in_flight;
    for (u64 address = 0; address < code.size(); address += sizeof(MachineInstruction)) {
        const auto instruction = ByteReader(code, address).take<MachineInstruction>();
        const u32 line = std::prev(lines.upper_bound(address))->second;
        std::erase_if(in_flight, [&](const Pending& each) { return instruction.waits_for(each.scoreboard); });
        if (instruction.loads_uniform()) loads[line].is_uldc = true;
        if (!instruction.loads_global()) continue;
        in_flight.push_back({&loads[line], instruction.scoreboard()});
        for (const Pending& each : in_flight)
            each.load->most_in_flight = std::max<u32>(each.load->most_in_flight, in_flight.size());
    }
    return loads;
}

}  // namespace

CompiledLoads loads_in(std::string_view cubin) try {
    const auto code = sections_named(".text.", cubin);
    const auto tables = sections_named(".nv_debug_line_sass", cubin);
    // Separately compiled functions have a section each, and only the linker would tell their addresses apart.
    if (code.size() != 1 || tables.size() != 1) return {};
    return find_loads(code.front(), lines_by_address(tables.front()));
} catch (const std::out_of_range&) {
    return {};
}

}  // namespace softgpu::timing
