#include "exec/binder/scope.h"

#include <algorithm>

namespace howdah::binder {

namespace {

bool belongs_to(const ScopeColumn& column, std::span<const ast::Name> qualifier, Match match) {
    if (qualifier.size() > 2 || !matches(qualifier.back(), column.table, match)) {
        return false;
    }
    // To PostgreSQL's clients, the current database's tables are in the schema `public`.
    return qualifier.size() == 1 || matches(qualifier[0], column.database, match) || qualifier[0].text == "public";
}

bool is_reached(const ScopeColumn& column, std::span<const ast::Name> qualifier, Match match) {
    return qualifier.empty() ? column.reach != ScopeColumn::Reach::qualified : belongs_to(column, qualifier, match);
}

}  // namespace

bool matches(const ast::Name& written, std::string_view name, Match match) {
    return written.text == name || (match == Match::any_case && !written.quoted && written.text.size() == name.size() &&
                                    ast::lower_case(written.text) == ast::lower_case(name));
}

void NameIndex::add(const std::string& name, std::size_t position) {
    by_lower_case_[ast::lower_case(name)].emplace_back(name, position);
}

std::vector<std::size_t> NameIndex::find(const ast::Name& written, Match match) const {
    std::vector<std::size_t> positions;
    if (const auto entries = by_lower_case_.find(ast::lower_case(written.text)); entries != by_lower_case_.end()) {
        for (const auto& [name, position] : entries->second) {
            if (matches(written, name, match)) {
                positions.push_back(position);
            }
        }
    }
    return positions;
}

Scope::Scope(std::vector<ScopeColumn> columns) : columns_(std::move(columns)) {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
        index_.add(columns_[i].name, i);
        table_count_ = std::max(table_count_, columns_[i].table_number + 1);
    }
}

const ScopeColumn* Scope::find(std::span<const ast::Name> qualifier, const ast::Name& name, Match match) const {
    const ScopeColumn* found = nullptr;
    for (const std::size_t position : index_.find(name, match)) {
        const ScopeColumn& column = columns_[position];
        if (column.is_shadowed || !is_reached(column, qualifier, match)) {
            continue;
        }
        if (!found) {
            found = &column;
            continue;
        }
        const bool left_wins = table_count_ == 2 && qualifier.empty() && column.table_number != found->table_number;
        if (!left_wins && !same_expression(*found->value, *column.value)) {
            throw Error(SqlState::ambiguous_column, "column reference \"{}\" is ambiguous", name.text)
                .with_hint("Put a table's name or alias before it, or give the columns different aliases.")
                .at(name.offset);
        }
    }
    return found || qualifier.size() != 1 || match == Match::exact ? found : find_by_aliased_table(qualifier[0], name);
}

const ScopeColumn* Scope::find_by_aliased_table(const ast::Name& table, const ast::Name& name) const {
    std::vector<std::size_t> positions = index_.find(name, Match::exact);
    std::erase_if(positions, [&](std::size_t position) { return columns_[position].aliased_table != table.text; });
    return positions.size() == 1 && !has_table({&table, 1}) ? &columns_[positions[0]] : nullptr;
}

const ScopeColumn* Scope::find(const ast::Name& name) const {
    const ScopeColumn* exact = find({}, name, Match::exact);
    return exact ? exact : find({}, name, Match::any_case);
}

std::vector<const ScopeColumn*> Scope::expand_star(const ast::Names& qualifier) const {
    std::vector<const ScopeColumn*> expanded;
    for (const Match match : {Match::exact, Match::any_case}) {
        for (const ScopeColumn& column : columns_) {
            if (column.reach != ScopeColumn::Reach::name && is_reached(column, qualifier, match)) {
                expanded.push_back(&column);
            }
        }
        if (!expanded.empty() || qualifier.empty()) {
            return expanded;
        }
    }
    for (const ScopeColumn& column : columns_) {
        if (column.reach != ScopeColumn::Reach::name && column.aliased_table == qualifier.back().text) {
            expanded.push_back(&column);
        }
    }
    if (expanded.empty()) {
        throw no_such_table(qualifier.back());
    }
    return expanded;
}

std::string Scope::result_name(const ScopeColumn& column) const {
    if (table_count_ < 2 || column.table.empty()) {
        return column.name;
    }
    const ScopeColumn& first = columns_[index_.find({column.name}, Match::exact).front()];
    return first.table_number == column.table_number ? column.name : column.table + "." + column.name;
}

bool Scope::has_table(std::span<const ast::Name> qualifier) const {
    return std::ranges::any_of(columns_,
                               [&](const auto& column) { return belongs_to(column, qualifier, Match::any_case); });
}

std::vector<std::string> Scope::column_names() const {
    std::vector<std::string> names(columns_.size());
    std::ranges::transform(columns_, names.begin(), &ScopeColumn::name);
    return names;
}

Error Scope::no_such_table(const ast::Name& name) const {
    std::vector<std::string> tables;
    for (const ScopeColumn& column : columns_) {
        if (!column.table.empty() && (tables.empty() || tables.back() != column.table)) {
            tables.push_back(column.table);
        }
    }
    return Error(SqlState::undefined_table, "missing FROM-clause entry for table \"{}\"", name.text)
        .suggesting(name.text, tables)
        .at(name.offset);
}

}  // namespace howdah::binder
