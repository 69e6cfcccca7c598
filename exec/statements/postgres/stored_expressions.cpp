#include "exec/statements/postgres/stored_expressions.h"

#include <algorithm>

#include "exec/binder/declared_types.h"
#include "exec/engines/columns.h"
#include "sql/parser.h"
#include "sql/rewrite.h"

namespace howdah::postgres {
namespace {

ast::ExpressionPtr rewritten(const ast::ExpressionPtr& expression, std::function<void(ast::Expression&)> change) {
    return ast::rewrite(expression, {.expression = std::move(change)});
}

bool is_sequence_function(std::string_view name) {
    const std::string lower = ast::lower_case(name);
    return lower == "nextval" || lower == "currval" || lower == "setval";
}

TablePtr named_sequence(const ast::Literal& name, StatementContext& context) {
    TablePtr sequence = name.kind == ast::LiteralKind::string
                            ? context.table(parse_table_name(name.text))
                            : context.transaction.snapshot().find_table(std::strtoul(name.text.c_str(), nullptr, 10));
    if (!sequence || !sequence->definition.sequence) {
        throw Error(SqlState::wrong_object_type, "\"{}\" is not a sequence", name.text);
    }
    // Whoever may insert into the table may then draw from it.
    context.transaction.require(Privilege::insert, *sequence);
    return sequence;
}

}  // namespace

ast::ExpressionPtr stored_form(const ast::ExpressionPtr& written, const TableDefinition& table,
                               StatementContext& context) {
    return rewritten(written, [&](ast::Expression& part) {
        if (auto* identifier = std::get_if<ast::Identifier>(&part.node)) {
            if (const auto column = find_column_position(table, identifier->parts.back())) {
                identifier->parts = {{table.columns[*column].name, true, part.offset}};
            }
        } else if (const ast::Literal* name = sequence_argument(part)) {
            const std::string oid = std::to_string(named_sequence(*name, context)->id);
            std::get<ast::Call>(part.node).arguments = {ast::make_literal(ast::LiteralKind::integer, oid)};
        } else if (const auto* call = part.as<ast::Call>(); call != nullptr && is_sequence_function(call->name)) {
            // Rights are checked now and not when it runs, so the sequence must be known now.
            throw Error(SqlState::feature_not_supported,
                        "a definition can use a sequence only through nextval or currval of a constant name")
                .at(part.offset);
        }
        change_type_name(part, [&](ast::TypeName& type) {
            if (const std::optional<Type> declared = binder::find_declared_type(type, context.query)) {
                type.name = declared->declared_name()->name;
            }
        });
    });
}

std::vector<ast::ExpressionPtr*> stored_expressions(TableDefinition& table) {
    std::vector<ast::ExpressionPtr*> all;
    all.reserve(table.columns.size());
    for (ColumnDefinition& column : table.columns) {
        all.push_back(&column.default_expression);
    }
    for (CheckConstraint& check : table.constraints.checks) {
        all.push_back(&check.condition);
    }
    for (TableKey& key : table.constraints.keys) {
        all.push_back(&key.predicate);
        for (IndexKey& element : key.keys) {
            all.push_back(&element.expression);
        }
    }
    return all;
}

std::vector<std::string> columns_read(const ast::ExpressionPtr& stored) {
    std::vector<std::string> names;
    rewritten(stored, [&](const ast::Expression& part) {
        const auto* identifier = part.as<ast::Identifier>();
        if (identifier != nullptr && std::ranges::count(names, identifier->parts[0].text) == 0) {
            names.push_back(identifier->parts[0].text);
        }
    });
    return names;
}

void rename_column_in(TableDefinition& table, const std::string& from, const std::string& to) {
    for (ast::ExpressionPtr* expression : stored_expressions(table)) {
        *expression = rewritten(*expression, [&](ast::Expression& part) {
            auto* identifier = std::get_if<ast::Identifier>(&part.node);
            if (identifier != nullptr && identifier->parts[0].text == from) {
                identifier->parts[0].text = to;
            }
        });
    }
}

void rename_type_in(TableDefinition& table, const std::string& from, const std::string& to) {
    for (ast::ExpressionPtr* expression : stored_expressions(table)) {
        *expression = rewritten(*expression, [&](ast::Expression& part) {
            change_type_name(part, [&](ast::TypeName& type) { type.name = type.name == from ? to : type.name; });
        });
    }
}

void require_immutable(const ast::Expression& stored, const TableDefinition& table, std::string_view role) {
    if (!is_deterministic(stored, *bind_stored(stored, table))) {
        throw Error(SqlState::invalid_object_definition, "{} is not immutable", role).at(stored.offset);
    }
}

}  // namespace howdah::postgres
