// A PTX module as its text describes it: names are resolved, but nothing has an address yet.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace softgpu::ptx {

struct Type {
    enum class Kind : std::uint8_t { predicate, bits, unsigned_integer, signed_integer, real, half, bfloat, tensor };
    Kind kind = Kind::bits;
    std::uint8_t size = 0;  // In bytes; 0 for a predicate. A half or bfloat of 4 bytes is a packed pair.

    bool operator==(const Type&) const = default;
    bool is_signed() const { return kind == Kind::signed_integer; }
    bool is_integer() const { return kind == Kind::bits || kind == Kind::unsigned_integer || is_signed(); }
    bool is_small_real() const { return kind == Kind::half || kind == Kind::bfloat; }
};

inline constexpr Type pred{Type::Kind::predicate, 0};
inline constexpr Type u32{Type::Kind::unsigned_integer, 4};
inline constexpr Type u64{Type::Kind::unsigned_integer, 8};
inline constexpr Type s32{Type::Kind::signed_integer, 4};
inline constexpr Type s64{Type::Kind::signed_integer, 8};
inline constexpr Type f32{Type::Kind::real, 4};
inline constexpr Type f64{Type::Kind::real, 8};

enum class Space : std::uint8_t { generic, global, shared, local, constant, parameter };

// Both take the word without its dot.
std::optional<Type> type_named(std::string_view word);
std::optional<Space> space_named(std::string_view word);

struct Number {
    enum class Kind : std::uint8_t { integer, real32, real64 };
    Kind kind = Kind::integer;
    std::uint64_t bits = 0;

    // The bits that this literal stands for where a value of `type` is wanted.
    std::uint64_t as(Type type) const;
};

struct Operand {
    enum class Kind : std::uint8_t {
        number,
        reg,       // `index` is into Function::registers.
        variable,  // `index` is into Function::variables.
        name,      // A variable or function of the module, or a special register.
        sink,      // `_`
        list,      // `{a, b}`, `a|b` or `(a, b)`
        address,   // `[base+offset]`; the base is parts[0]. A texture's coordinates follow it.
    };
    Kind kind = Kind::number;
    bool negated = false;
    std::uint32_t index = 0;
    Number number;
    std::int64_t offset = 0;
    std::string_view name;
    std::string_view component;  // The x of %tid.x.
    std::vector<Operand> parts;
};

struct Location {
    std::uint32_t file = 0;
    std::uint32_t line = 0;
    std::uint32_t inlined_at = 0;  // An index into Module::locations, where 0 stands for none.
};

struct Instruction {
    std::string_view opcode;
    std::vector<std::string_view> modifiers;
    std::optional<Operand> guard;
    std::vector<Operand> operands;
    std::vector<std::uint32_t> targets;  // Of a branch: indices into Function::body, up to its size.
    std::uint32_t location = 0;
    std::uint32_t line = 0;  // In Function::module_text.
    bool no_unroll = false;  // It begins a loop that the assembler must not unroll.
};

// A place in a variable's initial value that holds (some bytes of) the address of `symbol`.
struct Relocation {
    std::size_t position = 0;
    std::size_t size = 0;
    unsigned shift = 0;
    std::string_view symbol;
    std::int64_t addend = 0;
};

struct Variable {
    std::string_view name;
    Space space = Space::global;
    std::uint32_t size = 0;
    std::uint32_t alignment = 1;
    std::uint32_t element_size = 1;
    bool external = false;
    bool exported = false;  // Other modules may name it.
    bool managed = false;
    std::vector<std::byte> initial;  // No longer than `size`; the rest is zero.
    std::vector<Relocation> relocations;
};

struct Function {
    std::string_view name;
    bool is_kernel = false;
    bool defined = false;
    bool exported = false;
    std::string_view module_text;   // Of the module that it was compiled in.
    std::uint64_t max_threads = 0;  // From __launch_bounds__; 0 if there is none.
    std::vector<Type> registers;
    std::vector<Variable> variables;
    std::vector<std::uint32_t> parameters;  // Indices into `variables`, as are the results.
    std::vector<std::uint32_t> results;
    std::vector<Instruction> body;
};

struct Module {
    std::vector<std::unique_ptr<const std::string>> texts;  // Every string_view above points into these.
    bool debug = false;                                     // Built with -G.
    bool linked = false;                                    // From several modules.
    std::vector<Variable> variables;
    std::vector<Function> functions;
    std::vector<Location> locations{Location{}};
    std::map<std::uint32_t, std::string_view> files;
};

class SyntaxError : public std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Throws SyntaxError, which names the line. Texts with a zero byte between them are linked into one module.
Module parse(const std::string& text);

// Joins modules that were compiled separately (-rdc=true), as nvlink joins their machine code.
Module link(std::vector<Module> parts);

}  // namespace softgpu::ptx
