#include "formats/expression_text.hpp"

#include <span>
#include <vector>

namespace einloom {
namespace {

enum Binding { kSum, kProduct, kAtom };

struct Piece {
  std::string text;
  Binding binding = kAtom;

  std::string bound(int least) const { return binding < least ? "(" + text + ")" : text; }
};

}  // namespace

std::string expression_text(const Einsum& einsum,
                            const std::function<std::string(const Operation&)>& spell) {
  using Kind = Operation::Kind;
  std::vector<Piece> stack;
  for (const Operation& operation : einsum.expression) {
    const int arity = operation.kind == Kind::kOperand ? 0 : operation.argument;
    const std::span<const Piece> taken = std::span(stack).last(arity);
    const auto infix = [&](const char* symbol, Binding binding) {
      return Piece{taken[0].bound(binding) + symbol + taken[1].bound(binding + 1), binding};
    };
    Piece piece;
    switch (operation.kind) {
      case Kind::kAdd:
        piece = infix(" + ", kSum);
        break;
      case Kind::kSubtract:
        piece = infix(" - ", kSum);
        break;
      case Kind::kMultiply:
        piece = infix(" * ", kProduct);
        break;
      case Kind::kDivide:
        piece = infix(" / ", kProduct);
        break;
      case Kind::kNegate:
        (piece.text = '-') += taken[0].bound(kAtom);
        break;
      default:
        piece.text = spell(operation);
        for (int i = 0; i < arity; ++i) piece.text += (i == 0 ? "(" : ", ") + taken[i].text;
        if (arity > 0) piece.text += ')';
    }
    stack.resize(stack.size() - arity);
    stack.push_back(std::move(piece));
  }
  return stack.back().text;
}

}  // namespace einloom
