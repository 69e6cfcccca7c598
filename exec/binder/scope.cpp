#include "exec/binder/scope.h"

#include <algorithm>
#include <bit>

#include "core/ascii.h"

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
    return match == Match::exact || written.quoted ? written.text == name : equal_ignoring_case(written.text, name);
}

NameIndex::NameIndex(std::size_t count, const std::function<std::string_view(std::size_t)>& name_at)
    : buckets_(std::bit_ceil(2 * count)), links_(count == 0 ? 0 : buckets_ + count, none) {
    for (std::size_t position = count; position-- > 0;) {
        links_[buckets_ + position] = std::exchange(links_[bucket_of(name_at(position))], position);
    }
}

std::size_t NameIndex::bucket_of(std::string_view name) const {
    std::size_t hash = 0;
    for (const char letter : name) {
        hash = hash * 31 + static_cast<unsigned char>(ascii_lower(letter));
    }
    return hash & (buckets_ - 1);
}

Scope::Scope(std::vector<ScopeColumn> columns)
    : columns_(std::move(columns)),
      index_(columns_.size(), [&](std::size_t position) -> std::string_view { return columns_[position].name; }) {
    for (const ScopeColumn& column : columns_) {
        table_count_ = std::max(table_count_, column.table_number + 1);
    }
}

const ScopeColumn* Scope::find(std::span<const ast::Name> qualifier, const ast::Name& name, Match match) const {
    const ScopeColumn* found = nullptr;
    for (auto position = index_.first(name.text); position != NameIndex::none; position = index_.next(position)) {
        const ScopeColumn& column = columns_[position];
        if (!matches(name, column.name, match) || column.is_shadowed || !is_reached(column, qualifier, match)) {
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
    std::vector<const ScopeColumn*> found;
    for (auto position = index_.first(name.text); position != NameIndex::none; position = index_.next(position)) {
        if (const ScopeColumn& column = columns_[position];
            column.name == name.text && column.aliased_table == table.text) {
            found.push_back(&column);
        }
    }
    return found.size() == 1 && !has_table({&table, 1}) ? found[0] : nullptr;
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

const ScopeColumn* Scope::witness_of(const ast::Names& table) const {
    const std::size_t number = expand_star(table)[0]->table_number;
    const auto witness = std::ranges::find_if(
        columns_, [&](const ScopeColumn& column) { return column.is_witness && column.table_number == number; });
    return witness == columns_.end() ? nullptr : &*witness;
}

std::string Scope::result_name(const ScopeColumn& column) const {
    if (table_count_ < 2 || column.table.empty()) {
        return column.name;
    }
    auto first = index_.first(column.name);
    while (columns_[first].name != column.name) {
        first = index_.next(first);
    }
    return columns_[first].table_number == column.table_number ? column.name : column.table + "." + column.name;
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
