#include "exec/backup/moves.h"

#include "core/ascii.h"
#include "sql/parser.h"
#include "sql/printer.h"
#include "sql/rewrite.h"

namespace howdah {

void Moves::add(const std::string& holder, const std::string& name, const ast::TableName& place) {
    if (holder != place.database.value_or(ast::Name()).text || name != place.table.text) {
        places_[{ascii_lower(holder), ascii_lower(name)}] = place;
    }
}

bool Moves::follow(ast::TableName& name) const {
    std::string holder = ascii_lower(name.database.value_or(ast::Name()).text);
    if (holder.ends_with(".public")) {
        holder.resize(holder.rfind('.'));
    }
    const auto moved = places_.find({holder, ascii_lower(name.table.text)});
    if (moved != places_.end()) {
        name = moved->second;
    }
    return moved != places_.end();
}

void Moves::follow_in_type(ast::TypeName& type) const {
    const std::size_t dot = type.name.rfind('.');
    if (dot == std::string::npos) {
        return;
    }
    if (ast::TableName name{ast::Name{type.name.substr(0, dot)}, {type.name.substr(dot + 1)}}; follow(name)) {
        type.name = name.database.value_or(ast::Name()).text + "." + name.table.text;
    }
}

/// If it has so many parts, its first two are a database and a table.
void Moves::follow_in_identifier(ast::Expression& expression, std::size_t parts) const {
    auto* identifier = std::get_if<ast::Identifier>(&expression.node);
    if (identifier == nullptr || identifier->parts.size() != parts) {
        return;
    }
    if (ast::TableName name{identifier->parts[0], identifier->parts[1]}; follow(name)) {
        identifier->parts[0] = name.database.value_or(ast::Name());
        identifier->parts[1] = name.table;
    }
}

/// A table may stand to the right of IN, and first in `dictGet`, `joinGet` and their like.
void Moves::follow_in_call(ast::Call& call) const {
    const bool is_membership = call.name == "in" || call.name.ends_with("In");
    const std::size_t position = is_membership ? 1 : 0;
    if ((is_membership || call.name.starts_with("dict") || call.name.starts_with("joinGet")) &&
        position < call.arguments.size()) {
        ast::Expression table = *call.arguments[position];
        follow_in_identifier(table, 2);
        call.arguments[position] = std::make_shared<const ast::Expression>(std::move(table));
    }
}

std::string Moves::followed_in(const std::string& query) const {
    if (places_.empty()) {
        return query;
    }
    const auto in_table = [&](ast::TableReference& reference) { follow(std::get<ast::TableName>(reference.source)); };
    const auto in_expression = [&](ast::Expression& expression) {
        ast::change_type_name(expression, [&](ast::TypeName& type) { follow_in_type(type); });
        follow_in_identifier(expression, 3);
        if (auto* call = std::get_if<ast::Call>(&expression.node)) {
            follow_in_call(*call);
        }
    };
    return to_sql(*ast::rewrite(*parse_query(query), {.table = in_table, .expression = in_expression}));
}

}  // namespace howdah
