#include "exec/binder/from/join_tables.h"

#include <algorithm>

#include "exec/binder/conversions.h"
#include "exec/binder/query.h"
#include "exec/operators/key_index.h"
#include "exec/planner/planner.h"

namespace howdah::binder {

namespace {

/// Looks rows up in `table`, whose last column is the value and whose others are the key.
Kernel lookup_kernel(Chunk table, const Type& result) {
    const Vector values = std::move(table.columns.back());
    table.columns.pop_back();
    const auto index = std::make_shared<const KeyIndex>(std::move(table.columns), table.rows);

    // Keys are numbered in order of first appearance. The value after theirs is for keys that are not found.
    CountedVector<std::uint32_t> first_rows;
    for (std::uint32_t row = 0; row < table.rows; ++row) {
        if (index->row_keys()[row] == first_rows.size()) {
            first_rows.push_back(row);
        }
    }
    const std::array pieces = {values.take(first_rows).with_type(result), Vector::defaults(result, 1)};
    return [index, by_key = concatenate(result, pieces)](std::span<const Vector> keys, std::size_t rows) {
        CountedVector<std::uint32_t> found(rows);
        index->find(keys, rows, found.data());
        std::ranges::replace(found, KeyIndex::not_found, static_cast<std::uint32_t>(by_key.size() - 1));
        return by_key.take(found);
    };
}

std::string_view word_for(ast::JoinKind kind) {
    switch (kind) {
        case ast::JoinKind::inner: return "inner";
        case ast::JoinKind::left: return "left";
        case ast::JoinKind::right: return "right";
        case ast::JoinKind::full: return "full";
        default: return "cross";
    }
}

}  // namespace

JoinLookup::JoinLookup(const ast::TableName& table, std::string column, const Environment& environment)
    : environment_(environment), table_(open_table(table, environment)) {
    if (!table_->join_key || !table_->join_key->any || table_->join_key->kind != "left") {
        throw Error(SqlState::wrong_object_type, "joinGet cannot read table \"{}\"", table_->name)
            .with_hint("It needs a table with ENGINE = Join(ANY, LEFT, key).");
    }
    const auto found = std::ranges::find(table_->columns, column, &NamedType::name);
    if (found == table_->columns.end()) {
        std::vector<std::string> names(table_->columns.size());
        std::ranges::transform(table_->columns, names.begin(), &NamedType::name);
        throw Error(SqlState::undefined_column, "column \"{}\" does not exist in table \"{}\"", column, table_->name)
            .suggesting(column, names);
    }
    column_ = found - table_->columns.begin();
}

std::vector<Type> JoinLookup::key_types() const {
    std::vector<Type> types;
    for (const std::size_t position : table_->join_key->columns) {
        types.push_back(table_->columns[position].type);
    }
    return types;
}

Chunk JoinLookup::read(const std::vector<Type>& key_types) const {
    Relation all = scan_table(table_, environment_);
    BoundQuery query{.plan = std::move(all.plan)};
    for (std::size_t i = 0; i < key_types.size(); ++i) {
        const ExpressionPointer& key = all.columns[table_->join_key->columns[i]].value;
        query.results.push_back(cast_keeping_nulls(key, key_types[i], environment_.settings));
    }
    query.results.push_back(all.columns[column_].value);
    query.names.resize(query.results.size());
    return run_query(std::move(query), environment_.context());
}

ExpressionPointer JoinLookup::find(Expressions keys, bool or_null) const {
    const NamedType& column = table_->columns[column_];
    // The name tells apart calls that read different things.
    BoundFunction function{.name = fmt::format("joinGet[{}.{}.{}]", table_->database, table_->name, column.name),
                           .result = or_null ? column.type.nullable() : column.type,
                           .handles_nulls = true};
    std::vector<Type> types = key_types();
    for (std::size_t i = 0; i < keys.size(); ++i) {
        types[i] = type_for_equality(keys[i]->type, types[i], "joinGet");
        keys[i] = cast_keeping_nulls(keys[i], types[i], environment_.settings);
    }
    function.parameters = types_of(keys);
    if (environment_.context().describe_only) {
        function.kernel = [type = function.result](std::span<const Vector>, std::size_t rows) {
            return Vector::defaults(type, rows);
        };
    } else {
        function.kernel = lookup_kernel(read(types), function.result);
    }
    return make_call(std::make_shared<const BoundFunction>(std::move(function)), std::move(keys),
                     environment_.settings);
}

ast::TableName table_in_string(const std::string& text, std::size_t offset) {
    const std::size_t dot = text.find('.');
    if (dot == std::string::npos) {
        return {.table = {text, false, offset}};
    }
    return {ast::Name{text.substr(0, dot), false, offset}, {text.substr(dot + 1), false, offset}};
}

void check_join_suits_table(const ast::Join& join, const TableSource& table) {
    using enum ast::JoinStrictness;
    const JoinTableKey& key = *table.join_key;
    const bool same_strictness = key.any == (join.strictness == any);  // A table with all its rows serves the others.
    if (!same_strictness || word_for(join.kind) != key.kind) {
        throw Error(SqlState::wrong_object_type, "Join table \"{}\" does not serve this kind of join", table.name)
            .with_hint("Write `{} {} join`, as its engine says, or select from it in a subquery.",
                       key.any ? "any" : "all", key.kind)
            .at(join.offset);
    }
}

}  // namespace howdah::binder
