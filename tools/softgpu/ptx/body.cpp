#include "ptx/body.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <unordered_map>
#include <utility>

#include "ptx/declaration.hpp"

namespace softgpu::ptx {
namespace {

constexpr std::size_t deepest_scope = 64;

class BodyParser {
public:
    BodyParser(Lexer& lexer, Module& module, Function& function)
        : lexer_(lexer), module_(module), function_(function) {}

    void parse() {
        lexer_.expect('{');
        scopes_.emplace_back();
        for (std::uint32_t index = 0; index < function_.variables.size(); ++index) declare_variable(index);
        while (!scopes_.empty()) statement();
    }

private:
    struct Meaning {
        Operand::Kind kind;
        std::uint32_t index;
    };
    struct RegisterRange {  // `%r<100>`; its members are only created when they are used.
        Type type;
        std::uint32_t count;
    };
    struct Jump {  // A branch target whose label may still be ahead.
        std::size_t instruction;
        std::size_t target;
        std::string_view label;
    };
    struct Scope {
        std::unordered_map<std::string_view, Meaning> names;
        std::unordered_map<std::string_view, RegisterRange> ranges;
        std::unordered_map<std::string_view, std::uint32_t> labels;
        std::vector<Jump> jumps;
    };
    using Position = std::array<std::uint32_t, 3>;  // File, line and column.

    void statement() {
        if (lexer_.accept('{')) {
            if (scopes_.size() == deepest_scope) lexer_.fail("scopes are nested too deeply");
            scopes_.emplace_back();
        } else if (lexer_.accept('}')) {
            close_scope();
        } else if (lexer_.accept_directive("reg")) {
            declare_registers();
        } else if (lexer_.accept_directive("loc")) {
            location();
        } else if (lexer_.accept_directive("pragma")) {
            no_unroll_ = lexer_.peek().text == "nounroll";
            lexer_.skip_past(';');
        } else if (const auto space = accept_space(lexer_)) {
            function_.variables.push_back(parse_variable(lexer_, *space));
            declare_variable(function_.variables.size() - 1);
            lexer_.expect(';');
        } else if (!lexer_.accept(';')) {
            label_or_instruction();
        }
    }

    void close_scope() {
        const Scope scope = std::move(scopes_.back());
        scopes_.pop_back();
        for (const Jump& jump : scope.jumps) {
            if (const auto found = scope.labels.find(jump.label); found != scope.labels.end()) {
                function_.body[jump.instruction].targets[jump.target] = found->second;
            } else if (scopes_.empty()) {
                lexer_.fail(fmt::format("no label {}", jump.label));
            } else {
                scopes_.back().jumps.push_back(jump);
            }
        }
    }

    void declare_variable(std::uint32_t index) {
        scopes_.back().names[function_.variables[index].name] = {Operand::Kind::variable, index};
    }

    Meaning add_register(Scope& scope, std::string_view name, Type type) {
        function_.registers.push_back(type);
        return scope.names[name] = {Operand::Kind::reg, static_cast<std::uint32_t>(function_.registers.size() - 1)};
    }

    void declare_registers() {
        const auto type = type_named(lexer_.expect(Token::Kind::directive, "a type"));
        if (!type) lexer_.fail("expected a scalar register type");
        do {
            const std::string_view name = lexer_.expect(Token::Kind::word, "a register");
            if (lexer_.accept('<')) {
                scopes_.back().ranges[name] = {*type, lexer_.count()};
                lexer_.expect('>');
            } else {
                add_register(scopes_.back(), name, *type);
            }
        } while (lexer_.accept(','));
        lexer_.expect(';');
    }

    std::optional<Meaning> look_up(std::string_view name) {
        const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
        std::uint32_t number = 0;
        const bool numbered =
            std::from_chars(name.data() + stem.size(), name.data() + name.size(), number).ec == std::errc{};
        for (std::size_t depth = scopes_.size(); depth-- > 0;) {
            Scope& scope = scopes_[depth];
            if (const auto found = scope.names.find(name); found != scope.names.end()) return found->second;
            const auto range = scope.ranges.find(stem);
            if (numbered && range != scope.ranges.end() && number < range->second.count) {
                return add_register(scope, name, range->second.type);
            }
        }
        return std::nullopt;
    }

    Position position() { return {lexer_.count(), lexer_.count(), lexer_.count()}; }

    std::uint32_t add_location(const Position& where, std::uint32_t inlined_at) {
        module_.locations.push_back({where[0], where[1], inlined_at});
        return seen_[where] = module_.locations.size() - 1;
    }

    // An inlined_at names the position of an earlier .loc, which may itself be inlined.
    void location() {
        const Position where = position();
        std::uint32_t inlined_at = 0;
        while (lexer_.accept(',')) {
            if (lexer_.expect(Token::Kind::word, "an attribute") == "inlined_at") {
                const Position call = position();
                const auto found = seen_.find(call);
                inlined_at = found != seen_.end() ? found->second : add_location(call, 0);
            } else {
                lexer_.take();
                parse_offset(lexer_);
            }
        }
        if (where[1] != 0) location_ = add_location(where, inlined_at);  // Line 0 marks the compiler's own glue.
    }

    void label(std::string_view name) {
        if (lexer_.accept_directive("branchtargets")) {
            auto& labels = tables_[name];
            do {
                labels.push_back(lexer_.expect(Token::Kind::word, "a label"));
            } while (lexer_.accept(','));
        } else if (lexer_.accept_directive("callprototype") || lexer_.accept_directive("calltargets")) {
            lexer_.skip_past(';');
        } else {
            scopes_.back().labels[name] = function_.body.size();
        }
    }

    void label_or_instruction() {
        Instruction instruction;
        if (lexer_.accept('@')) instruction.guard = simple_operand(false);
        instruction.opcode = lexer_.expect(Token::Kind::word, "an instruction");
        if (lexer_.accept(':')) return label(instruction.opcode);
        instruction.location = location_;
        instruction.line = lexer_.line_of(instruction.opcode);
        instruction.no_unroll = std::exchange(no_unroll_, false);
        while (lexer_.at(Token::Kind::directive)) instruction.modifiers.push_back(lexer_.take().text);
        if (!lexer_.at(';')) {
            do {
                instruction.operands.push_back(operand());
            } while (lexer_.accept(','));
        }
        if (instruction.opcode == "bra" || instruction.opcode == "brx") note_targets(instruction);
        lexer_.expect(';');
        function_.body.push_back(std::move(instruction));
    }

    void note_targets(Instruction& branch) {
        if (branch.operands.empty()) lexer_.fail("a branch needs a target");
        const std::string_view name = branch.operands.back().name;
        branch.operands.pop_back();
        const auto table = tables_.find(name);
        for (const std::string_view target : table != tables_.end() ? table->second : std::vector{name}) {
            scopes_.back().jumps.push_back({function_.body.size(), branch.targets.size(), target});
            branch.targets.push_back(0);
        }
    }

    Operand simple_operand(bool with_offset = true) {
        Operand result;
        result.negated = lexer_.accept('!');
        if (!lexer_.at(Token::Kind::word)) {
            result.number = lexer_.number();
            return result;
        }
        result.name = lexer_.take().text;
        result.kind = result.name == "_" ? Operand::Kind::sink : Operand::Kind::name;
        if (const auto meaning = look_up(result.name)) {
            result.kind = meaning->kind;
            result.index = meaning->index;
        }
        if (lexer_.at(Token::Kind::directive)) result.component = lexer_.take().text;
        if (with_offset) result.offset = parse_offset(lexer_);
        return result;
    }

    Operand list(char closer) {
        Operand result;
        result.kind = Operand::Kind::list;
        if (!lexer_.at(closer)) {
            do {
                result.parts.push_back(simple_operand());
            } while (lexer_.accept(','));
        }
        lexer_.expect(closer);
        return result;
    }

    Operand operand() {
        if (lexer_.accept('(')) return list(')');
        Operand result;
        if (lexer_.accept('[')) {
            result.kind = Operand::Kind::address;
            result.parts.push_back(simple_operand(false));
            result.offset = parse_offset(lexer_);
            while (lexer_.accept(',')) {
                const std::vector<Operand> more = lexer_.accept('{') ? list('}').parts : std::vector{simple_operand()};
                result.parts.insert(result.parts.end(), more.begin(), more.end());
            }
            lexer_.expect(']');
            return result;
        }
        Operand first = lexer_.accept('{') ? list('}') : simple_operand();
        if (!lexer_.accept('|')) return first;
        result.kind = Operand::Kind::list;
        result.parts = {std::move(first), simple_operand()};
        return result;
    }

    Lexer& lexer_;
    Module& module_;
    Function& function_;
    std::vector<Scope> scopes_;
    std::unordered_map<std::string_view, std::vector<std::string_view>> tables_;
    std::map<Position, std::uint32_t> seen_;
    std::uint32_t location_ = 0;
    bool no_unroll_ = false;
};

}  // namespace

void parse_body(Lexer& lexer, Module& module, Function& function) { BodyParser(lexer, module, function).parse(); }

}  // namespace softgpu::ptx
