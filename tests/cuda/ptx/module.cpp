// From the text of PTX to a kernel's instructions.
#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstring>
#include <optional>
#include <span>

#include "ptx/kernel.hpp"

namespace ptx {
namespace {

using Token = std::string_view;

/// Words, such as "ld.global.f64", "%r1" and "-8", and single signs.
std::vector<Token> tokens_of(std::string_view text) {
  const auto is_letter = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || c == '%' ||
           c == '.' || c == '-';
  };
  std::vector<Token> tokens;
  for (std::size_t at = 0; at < text.size();) {
    std::size_t end = at + 1;
    if (text.substr(at, 2) == "//") {
      at = std::min(text.find('\n', at), text.size());
      continue;
    }
    while (is_letter(text[at]) && end < text.size() && is_letter(text[end])) ++end;
    if (text[at] > ' ' && text[at] != ',') tokens.push_back(text.substr(at, end - at));
    at = end;
  }
  return tokens;
}

/// Its bits. Floats are written as 0f or 0d and theirs.
std::optional<std::uint64_t> number_in(Token token) {
  if (token.starts_with('-')) return -number_in(token.substr(1)).value();
  if (std::isdigit(static_cast<unsigned char>(token.front())) == 0) return std::nullopt;
  const bool is_hex = token.size() > 2 && std::string_view("xXfFdD").find(token[1]) != Token::npos;
  std::uint64_t value = 0;
  std::from_chars(token.begin() + (is_hex ? 2 : 0), token.end(), value, is_hex ? 16 : 10);
  return value;
}

/// Rounds `size` up to a place for `bytes`, and returns that.
std::size_t make_room(std::size_t& size, std::size_t bytes, std::size_t alignment) {
  const std::size_t place = (size + alignment - 1) / alignment * alignment;
  size = place + bytes;
  return place;
}

/// As in ".align 8 .b8 name[16]".
struct Declaration {
  Token name;
  std::size_t element_bytes = 1;
  std::size_t bytes = 0;
  std::size_t alignment = 1;
};

class Cursor {
 public:
  Cursor(std::span<const Token> tokens, std::size_t at) : tokens_(tokens), at_(at) {}

  bool has_ended() const { return at_ >= tokens_.size(); }
  std::size_t place() const { return at_; }
  Token peek() const { return tokens_[at_]; }
  Token next() { return tokens_[at_++]; }
  std::uint64_t number() { return number_in(next()).value(); }

  bool accept(Token token) {
    if (peek() != token) return false;
    ++at_;
    return true;
  }

  void skip_past(Token token) {
    while (next() != token) continue;
  }

  Declaration declaration() {
    Declaration found;
    while (peek().starts_with('.')) {
      const Token word = next();
      if (word == ".align") found.alignment = number();
      if (word.size() > 2)
        found.element_bytes = number_in(word.substr(2)).value_or(8 * found.element_bytes) / 8;
    }
    found.name = next();
    found.bytes = found.element_bytes;
    found.alignment = std::max(found.alignment, found.element_bytes);
    if (accept("[") && !accept("]")) {
      found.bytes *= number();
      next();
    }
    return found;
  }

  /// Those within the next brackets, if there are any.
  std::vector<Declaration> parameters() {
    std::vector<Declaration> found;
    if (!accept("(")) return found;
    while (!accept(")")) found.push_back(declaration());
    return found;
  }

 private:
  std::span<const Token> tokens_;
  std::size_t at_;
};

}  // namespace

/// A function that is called is written out in place, with its parameters in local memory.
class Translator {
 public:
  Translator(const Module& module, Token name) : module_(module) {
    Cursor cursor(module.tokens_, module.functions_.at(name));
    kernel_.name = cursor.next();
    Function entry;
    for (const Declaration& each : cursor.parameters()) {
      const std::size_t offset = make_room(kernel_.parameter_bytes, each.bytes, each.alignment);
      kernel_.parameters.push_back({offset, each.bytes});
      entry.scopes.back()[each.name] = {constant(offset), Space::parameter};
    }
    for (; cursor.peek() != "{"; cursor.next()) {
      if (cursor.accept(".maxntid")) kernel_.most_threads = number_in(cursor.peek()).value();
    }
    launch_shared_ = kernel_.registers++;
    translate_body(cursor, entry);
    add({.name = "exit"});
    kernel_.shared_bytes = make_room(kernel_.shared_bytes, 0, 16);
    // The first instruction is kept for this, since the size is known only now.
    kernel_.code.front().operands = {launch_shared_, constant(kernel_.shared_bytes)};
  }

  Kernel kernel() && { return std::move(kernel_); }

 private:
  struct Symbol {
    std::uint32_t index;  ///< Of the register that holds it, or its address.
    Space space = Space::generic;
  };

  struct Function {
    bool is_called = false;
    std::vector<std::map<Token, Symbol>> scopes{1};
    std::map<Token, std::int32_t> labels;
    std::vector<std::pair<std::size_t, Token>> branches;
  };

  static constexpr Token end_label = "ret";

  std::uint32_t constant(std::uint64_t value) {
    const auto [found, is_new] = kernel_.constants.try_emplace(value, kernel_.registers);
    if (is_new) ++kernel_.registers;
    return found->second;
  }

  void add(Instruction instruction) {
    decode(instruction);
    kernel_.code.push_back(instruction);
  }

  Symbol symbol(Token word, Function& function) {
    if (const auto value = number_in(word)) return {constant(*value)};
    for (std::size_t depth = function.scopes.size(); depth-- > 0;) {
      if (function.scopes[depth].contains(word)) return function.scopes[depth][word];
    }
    if (module_.variables_.contains(word)) return {constant(module_.variables_.at(word))};
    if (std::ranges::count(module_.launch_shared_, word) > 0) return {launch_shared_};
    if (word.find('.') != Token::npos || word.starts_with("%lane")) {
      const auto [found, is_new] = kernel_.special_registers.try_emplace(word, kernel_.registers);
      if (is_new) ++kernel_.registers;
      return {found->second};
    }
    return function.scopes.front()[word] = {kernel_.registers++};  // One of those like %r<9>.
  }

  void translate_body(Cursor& cursor, Function& function) {
    if (kernel_.code.empty()) add({.operand_count = 2, .name = "mov.u64"});
    do {
      const Token word = cursor.next();
      if (word == "{") {
        function.scopes.emplace_back();
      } else if (word == "}") {
        function.scopes.pop_back();
      } else if (word.starts_with('.')) {
        declare(word, cursor, function);
      } else if (cursor.accept(":")) {
        function.labels[word] = static_cast<std::int32_t>(kernel_.code.size());
      } else {
        translate_instruction(word, cursor, function);
      }
    } while (function.scopes.size() > 1);
    function.labels[end_label] = static_cast<std::int32_t>(kernel_.code.size());
    for (const auto& [branch, label] : function.branches) {
      kernel_.code[branch].target = function.labels.at(label);
    }
  }

  void declare(Token kind, Cursor& cursor, Function& function) {
    auto& scope = function.scopes.back();
    if (kind == ".reg") {
      while (cursor.peek().starts_with('.')) cursor.next();
      while (cursor.peek() != ";" && cursor.peek() != "<")
        scope[cursor.next()] = {kernel_.registers++};
    } else if (kind == ".shared" || kind == ".local" || kind == ".param") {
      const Declaration each = cursor.declaration();
      std::size_t& size = kind == ".shared" ? kernel_.shared_bytes : kernel_.local_bytes;
      scope[each.name] = {constant(make_room(size, each.bytes, each.alignment)),
                          kind == ".shared" ? Space::shared : Space::local};
    }
    cursor.skip_past(";");
  }

  void translate_instruction(Token word, Cursor& cursor, Function& function) {
    Instruction instruction;
    if (word == "@") {
      instruction.is_guard_negated = cursor.accept("!");
      instruction.guard = static_cast<std::int32_t>(symbol(cursor.next(), function).index);
      word = cursor.next();
    }
    if (word.starts_with("call") && instruction.guard < 0) return translate_call(cursor, function);
    instruction.name = word;
    if (word.starts_with("bra") || (word.starts_with("ret") && function.is_called)) {
      instruction.name = "bra";
      function.branches.emplace_back(kernel_.code.size(),
                                     word.starts_with("bra") ? cursor.next() : end_label);
    }
    bool is_local = false;
    for (word = cursor.next(); word != ";"; word = cursor.next()) {
      if (word == "{" && instruction.name == "mov.b64") {
        instruction.name = instruction.operand_count == 0 ? "unpack" : "pack";
      } else if (word == "+") {
        instruction.offset = static_cast<std::int64_t>(cursor.number());
      } else if (word == "!") {
        instruction.name = "a negated operand";
      } else if (Token("{}[]|()").find(word) == Token::npos) {
        const Symbol operand = symbol(word, function);
        is_local |= operand.space == Space::local;
        instruction.operands.at(instruction.operand_count++) = operand.index;
      }
    }
    add(instruction);
    Space& space = kernel_.code.back().space;
    if (is_local && space == Space::parameter) space = Space::local;
  }

  /// "(results) name (arguments);", of which either list may be missing.
  void translate_call(Cursor& cursor, Function& caller) {
    std::vector<Symbol> actual;
    Token name;
    for (bool is_listed = false; !cursor.accept(";");) {
      const Token word = cursor.next();
      if (word == "(" || word == ")") {
        is_listed = word == "(";
      } else if (is_listed) {
        actual.push_back(symbol(word, caller));
      } else {
        name = word;
      }
    }
    if (!module_.has(name)) return add({.name = name});
    Cursor callee(module_.tokens_, module_.functions_.at(name));
    Function function{.is_called = true};
    auto next = actual.begin();
    for (const Declaration& each : callee.parameters()) function.scopes.back()[each.name] = *next++;
    callee.next();
    for (const Declaration& each : callee.parameters()) function.scopes.back()[each.name] = *next++;
    while (callee.peek() != "{") callee.next();
    translate_body(callee, function);
  }

  const Module& module_;
  Kernel kernel_;
  std::uint32_t launch_shared_ = 0;
};

Module::Module(std::string_view text, const std::function<char*(std::size_t)>& allocate)
    : tokens_(tokens_of(text)) {
  for (Cursor cursor(tokens_, 0); !cursor.has_ended();) {
    const Token word = cursor.next();
    if (word == ".entry" || word == ".func") {
      const std::size_t start = cursor.place();
      cursor.parameters();
      const Token name = cursor.next();
      while (cursor.peek() != "{" && cursor.peek() != ";") cursor.next();
      if (cursor.next() == ";") continue;
      functions_[name] = start;
      for (int depth = 1; depth > 0;) {
        const Token inner = cursor.next();
        depth += inner == "{" ? 1 : inner == "}" ? -1 : 0;
      }
    } else if (word == ".shared") {
      launch_shared_.push_back(cursor.declaration().name);
    } else if (word == ".global" || word == ".const") {
      const Declaration variable = cursor.declaration();
      char* place = allocate(variable.bytes);
      std::memset(place, 0, variable.bytes);
      variables_[variable.name] = reinterpret_cast<std::uint64_t>(place);
      while (!cursor.accept(";")) {
        if (const auto value = number_in(cursor.next())) {
          place =
              std::copy_n(reinterpret_cast<const char*>(&*value), variable.element_bytes, place);
        }
      }
    }
  }
}

Kernel Module::translate(std::string_view kernel) const {
  return Translator(*this, kernel).kernel();
}

}  // namespace ptx
