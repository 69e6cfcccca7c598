#include "exec/statements/hash_comment.h"

#include "catalog/transaction.h"
#include "core/error.h"
#include "exec/binder/meaning.h"
#include "exec/statements/statements.h"
#include "sql/lexer.h"

namespace howdah {
namespace {

bool has_postgres_meaning(const ast::Statement& statement, StatementContext& context) {
    return std::visit(
        [&]<typename Node>(const Node& node) {
            if constexpr (std::is_same_v<Node, ast::SelectStatement>) {
                return binder::has_postgres_meaning(*node.query, context.query);
            } else if constexpr (requires { node.clauses.returning; }) {
                return effect_of(statement) == Effect::writes_rows && context.table(node.table)->definition.is_postgres;
            } else {
                return false;
            }
        },
        statement.node);
}

}  // namespace

std::optional<std::size_t> find_hash_comment(const ast::Statement& statement, std::string_view sql,
                                             ParserOptions options) {
    const std::size_t end = statement.offset + statement.length;
    const auto hash_after = [&](std::size_t offset) {
        const std::size_t next = sql.find_first_not_of(" \t", offset);
        return next < sql.size() && sql[next] == '#' ? next : std::string_view::npos;
    };
    if (sql.substr(statement.offset, statement.length).find('#') == std::string_view::npos &&
        hash_after(end) == std::string_view::npos) {
        return std::nullopt;
    }
    for (Token token = scan_token(sql, statement.offset, options); token.offset < end;) {
        const std::size_t hash = hash_after(token.end());
        token = scan_token(sql, token.end(), options);
        if (hash < token.offset) {
            return hash;
        }
    }
    return std::nullopt;
}

void refuse_hash_operator(const ast::Statement& statement, std::size_t offset, StatementContext& context) {
    if (has_postgres_meaning(statement, context)) {
        throw Error(SqlState::feature_not_supported, "the operator # is not supported")
            .with_hint("Write bitXor(a, b), or begin a comment with --.")
            .at(offset);
    }
}

}  // namespace howdah
