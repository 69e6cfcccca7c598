#include "catalog/constraints.h"

#include <algorithm>

#include "sql/rewrite.h"

namespace howdah {

const TableKey* Constraints::primary_key() const {
    const auto found = std::ranges::find(keys, TableKey::Kind::primary_key, &TableKey::kind);
    return found == keys.end() ? nullptr : &*found;
}

const ast::Literal* sequence_argument(const ast::Expression& expression) {
    const auto* call = expression.as<ast::Call>();
    const std::string name = call != nullptr ? ast::lower_case(call->name) : "";
    if ((name != "nextval" && name != "currval") || call->arguments.size() != 1) {
        return nullptr;
    }
    const ast::Expression* argument = call->arguments[0].get();
    while (const auto* cast = argument->as<ast::Cast>()) {
        argument = cast->operand.get();
    }
    return argument->as<ast::Literal>();
}

std::vector<ObjectId> sequences_used(const ast::ExpressionPtr& stored) {
    std::vector<ObjectId> sequences;
    const auto note = [&](const ast::Expression& part) {
        if (const ast::Literal* oid = sequence_argument(part)) {
            sequences.push_back(std::stoul(oid->text));
        }
    };
    ast::rewrite(stored, {.expression = note});
    return sequences;
}

}  // namespace howdah
