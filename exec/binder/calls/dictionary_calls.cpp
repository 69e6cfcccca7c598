// Most calls are put together from two kernels: one finds each key's row, and one takes an attribute from those rows.
#include "exec/binder/calls/dictionary_calls.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "catalog/transaction.h"
#include "core/vector_builder.h"
#include "exec/binder/binder.h"
#include "exec/binder/conversions.h"
#include "exec/binder/expression_binder.h"
#include "exec/dictionaries/dictionary_cache.h"
#include "exec/engines/columns.h"
#include "sql/parser.h"

namespace howdah::binder {
namespace {

constexpr std::string_view get_prefix = "dictGet";
constexpr std::array<std::string_view, 7> other_functions = {
    "dictHas", "dictIsIn", "dictGetOrNull", "dictGetKeys", "dictGetHierarchy", "dictGetChildren", "dictGetDescendants"};
constexpr std::array<std::string_view, 17> result_types = {"",         "UInt8", "UInt16", "UInt32",  "UInt64",  "Int8",
                                                           "Int16",    "Int32", "Int64",  "Float32", "Float64", "Date",
                                                           "DateTime", "UUID",  "String", "IPv4",    "IPv6"};

/// The T of `dictGetT` and `dictGetTOrDefault`, which may be empty.
std::optional<std::string_view> type_in_name(std::string_view name) {
    constexpr std::string_view suffix = "OrDefault";
    if (!name.starts_with(get_prefix)) {
        return std::nullopt;
    }
    name.remove_suffix(name.ends_with(suffix) ? suffix.size() : 0);
    name.remove_prefix(get_prefix.size());
    return std::ranges::count(result_types, name) > 0 ? std::optional(name) : std::nullopt;
}

/// Each row's key and parent, as UInt64s. Walks stop where they would go round in a circle.
class Hierarchy {
public:
    Hierarchy(const Vector& keys, const Vector& parents)
        : keys_(cast_vector(keys, TypeId::uint64, CastMode::convert, {}).flatten()),
          parents_(cast_vector(parents, Type(TypeId::uint64).nullable(), CastMode::convert, {}).flatten()),
          by_key_({{keys_}, keys_.size()}),
          by_parent_({{parents_}, parents_.size()}) {}

    /// The key and those above it.
    void add_ancestors(std::uint64_t key, VectorBuilder& found) const {
        std::unordered_set<std::uint64_t> seen;
        for (Selection rows = find(by_key_, key); !rows.empty() && seen.insert(key).second; rows = find(by_key_, key)) {
            found.append_number(key);
            if (parents_.is_null(rows[0])) {
                return;
            }
            key = parents_.values<std::uint64_t>()[rows[0]];
        }
    }

    /// Those exactly `level` below the key, or with 0 all below it.
    void add_descendants(std::uint64_t root, std::uint64_t level, VectorBuilder& found) const {
        std::vector<std::uint64_t> generation = {root};
        for (std::uint64_t depth = 1; !generation.empty() && (level == 0 || depth <= level); ++depth) {
            for (const std::uint64_t parent : std::exchange(generation, {})) {
                for (const std::uint32_t row : find(by_parent_, parent)) {
                    // A key has one parent, so any circle leads back to the root.
                    if (const std::uint64_t child = keys_.values<std::uint64_t>()[row]; child != root) {
                        generation.push_back(child);
                    }
                }
            }
            if (level == 0 || depth == level) {
                std::ranges::for_each(generation, [&](std::uint64_t key) { found.append_number(key); });
            }
        }
    }

private:
    static Selection find(const RowsByKey& rows, std::uint64_t key) {
        std::uint32_t number = 0;
        rows.index().find(std::array{Vector::constant(TypeId::uint64, Value::integer(key), 1)}, 1, &number);
        return rows.rows_of(number);
    }

    Vector keys_;
    Vector parents_;
    RowsByKey by_key_;
    RowsByKey by_parent_;
};

class DictionaryCall {
public:
    DictionaryCall(std::string_view function, const ast::TableName& name, const Environment& environment)
        : function_(function), settings_(environment.settings) {
        QueryContext& context = environment.context();
        if (context.transaction == nullptr) {
            throw Error(SqlState::feature_not_supported, "a key or a default cannot call {}", function)
                .with_hint("Call it in the INSERT, or in a materialized view.");
        }
        // In a stored query, a bare name must not depend on the reader's search path or temporary tables.
        const bool is_stored = !environment.database.empty() || !context.change_setting;
        const std::string_view home = environment.database.empty() ? context.database : environment.database;
        const ast::TableName in_home{ast::Name{std::string(home), true}, name.table};
        table_ = context.transaction->snapshot().table(is_stored && !name.database ? in_home : name, context.database);
        context.transaction->require(Privilege::select, *table_);
        if (!is_dictionary(definition())) {
            throw Error(SqlState::wrong_object_type, "\"{}\" is not a dictionary", table_->name).at(name.table.offset);
        }
        options_ = DictionaryOptions::of(definition());
        key_ = dictionary_key(definition());
        loaded_ = context.describe_only ? std::make_shared<const LoadedDictionary>(definition(), no_rows())
                                        : open_dictionary(*context.transaction, table_);
    }

    ExpressionPointer bind(const Expressions& arguments) const {
        const auto takes = [&](std::size_t count) { check_argument_count(function_, arguments.size() + 1, count + 1); };
        const std::size_t key_arguments = options_.range_start.empty() ? 1 : 2;
        if (function_ == "dictHas") {
            takes(key_arguments);
            return is_found(find(arguments));
        }
        if (function_ == "dictGetKeys") {
            takes(2);
            return keys_with(column_named(constant_string(*arguments[0], "the name of an attribute")), arguments[1]);
        }
        if (function_ == "dictIsIn") {
            takes(2);
            return call(
                "has", {walk(arguments[0], std::nullopt), cast_keeping_nulls(arguments[1], TypeId::uint64, settings_)});
        }
        if (function_ == "dictGetOrNull" || type_in_name(function_)) {
            const bool has_default = function_.ends_with("OrDefault");
            takes(1 + key_arguments + (has_default ? 1 : 0));
            return get(*arguments[0], find(std::span(arguments).subspan(1, key_arguments)),
                       has_default ? arguments.back() : nullptr);
        }
        const bool has_level = function_ == "dictGetDescendants" && arguments.size() == 2;
        takes(has_level ? 2 : 1);
        const std::uint64_t level = has_level ? level_of(*arguments[1]) : (function_ == "dictGetChildren" ? 1 : 0);
        return walk(arguments[0], function_ == "dictGetHierarchy" ? std::nullopt : std::optional(level));
    }

private:
    const TableDefinition& definition() const { return table_->definition; }
    std::size_t column_named(const std::string& name) const { return column_position(definition(), {name, true}); }
    ExpressionPointer call(std::string_view name, Expressions arguments) const {
        return make_call(name, std::move(arguments), settings_);
    }
    ExpressionPointer field(const ExpressionPointer& tuple, std::size_t index) const {
        return call("tupleElement", {tuple, make_constant(TypeId::uint32, Value::integer(index + 1))});
    }

    Chunk no_rows() const {
        Chunk rows;
        for (const ColumnDefinition& column : definition().columns) {
            rows.columns.push_back(VectorBuilder(column.type).finish());
        }
        return rows;
    }

    static std::uint64_t level_of(const Expression& level) {
        if (!level.is_constant() || !level.type.is_integer() || level.constant.is_null(0) ||
            level.constant.value_at(0).as_integer() < 0) {
            throw Error(SqlState::datatype_mismatch,
                        "the level of dictGetDescendants must be a constant integer that is not negative");
        }
        return level.constant.value_at(0).as_integer();
    }

    /// `what` tells apart calls that read different things.
    ExpressionPointer kernel_call(std::string_view what, const Type& result, Expressions arguments,
                                  Kernel kernel) const {
        const bool is_nullable = std::ranges::any_of(
            arguments, [](const ExpressionPointer& argument) { return argument->type.is_nullable(); });
        BoundFunction function{.name = fmt::format("dictionary[{} #{} {}]", table_->name, table_->id, what),
                               .result = result.nullable(result.is_nullable() || is_nullable),
                               .parameters = types_of(arguments),
                               .kernel = std::move(kernel)};
        return make_call(std::make_shared<const BoundFunction>(std::move(function)), std::move(arguments), settings_);
    }

    ExpressionPointer as_key(const ExpressionPointer& value, std::size_t column) const {
        return cast_keeping_nulls(value, lookup_type(definition().columns[column].type).bare(), settings_);
    }

    /// `arguments` are the key, which is a tuple if it has several columns, and perhaps the point.
    ExpressionPointer find(std::span<const ExpressionPointer> arguments) const {
        const ExpressionPointer& key = arguments[0];
        const bool is_tuple = key->type.id() == TypeId::tuple &&
                              (key_.size() > 1 || definition().columns[key_[0]].type.id() != TypeId::tuple);
        if ((is_tuple ? key->type.fields().size() : 1) != key_.size()) {
            throw Error(SqlState::datatype_mismatch, "the key of dictionary \"{}\" has {} columns, and cannot be {}",
                        table_->name, key_.size(), key->type.name());
        }
        Expressions inputs;
        for (std::size_t index = 0; index < key_.size(); ++index) {
            inputs.push_back(as_key(is_tuple ? field(key, index) : key, key_[index]));
        }
        if (arguments.size() > 1) {
            inputs.push_back(as_key(arguments[1], column_named(options_.range_start)));
        }
        return kernel_call(
            "find", TypeId::uint32, std::move(inputs),
            [loaded = loaded_](std::span<const Vector> keys, std::size_t rows) { return loaded->find(keys, rows); });
    }

    ExpressionPointer is_found(const ExpressionPointer& row) const {
        return call("less", {row, make_constant(TypeId::uint32, Value::integer(loaded_->rows().rows))});
    }

    ExpressionPointer get_one(const std::string& attribute, const ExpressionPointer& row,
                              ExpressionPointer absent) const {
        const Vector values = loaded_->with_default(column_named(attribute));
        if (const std::string_view wanted = type_in_name(function_).value_or("");
            !wanted.empty() &&
            (values.type().id() != bind_type(parse_type_name(wanted)).id() || values.type().is_nullable())) {
            throw Error(SqlState::datatype_mismatch, "{} cannot give attribute \"{}\" of type {}", function_, attribute,
                        values.type().name());
        }
        // Under a NULL, a position may be any number.
        ExpressionPointer value = kernel_call(
            "." + attribute, values.type(), {row}, [values](std::span<const Vector> found, std::size_t rows) {
                const Vector flat = found[0].flatten();
                CountedVector<std::uint32_t> positions(rows);
                std::transform(flat.values<std::uint32_t>(), flat.values<std::uint32_t>() + rows, positions.begin(),
                               [last = static_cast<std::uint32_t>(values.size() - 1)](std::uint32_t position) {
                                   return std::min(position, last);
                               });
                return values.take(positions);
            });
        if (function_ == "dictGetOrNull") {
            absent = make_constant(Vector::defaults(value->type.nullable(), 1));
        }
        return absent ? call("if", {is_found(row), value, cast_keeping_nulls(absent, values.type().bare(), settings_)})
                      : value;
    }

    /// `attributes` is a name, or a tuple of them.
    ExpressionPointer get(const Expression& attributes, const ExpressionPointer& row,
                          const ExpressionPointer& absent) const {
        if (!attributes.is_constant() || attributes.type.id() != TypeId::tuple) {
            return get_one(constant_string(attributes, "the name of an attribute"), row, absent);
        }
        Expressions values;
        std::vector<std::string> names;
        for (const Vector& name : attributes.constant.fields()) {
            names.push_back(constant_string(*make_constant(name), "the name of an attribute"));
            values.push_back(get_one(names.back(), row, absent ? field(absent, values.size()) : nullptr));
        }
        return make_cast(call("tuple", values), Type::tuple(types_of(values), names), CastMode::convert, settings_);
    }

    ExpressionPointer keys_with(std::size_t column, const ExpressionPointer& value) const {
        const Chunk& rows = loaded_->rows();
        std::vector<Vector> fields;
        std::vector<Type> types;
        for (const std::size_t key : key_) {
            fields.push_back(rows.columns[key]);
            types.push_back(rows.columns[key].type());
        }
        const Vector keys = fields.size() == 1 ? fields[0] : Vector::from_fields(Type::tuple(types), rows.rows, fields);
        const Type result = Type::array(keys.type());
        const Vector values =
            cast_vector(rows.columns[column], lookup_type(rows.columns[column].type()), CastMode::convert, {});
        const auto by_value = std::make_shared<const RowsByKey>(Chunk{{values}, rows.rows});
        return kernel_call(fmt::format("keys {}", column), result, {as_key(value, column)},
                           [=](std::span<const Vector> wanted, std::size_t count) {
                               CountedVector<std::uint32_t> found(count);
                               by_value->index().find(wanted, count, found.data());
                               VectorBuilder arrays(result);
                               for (const std::uint32_t number : found) {
                                   std::ranges::for_each(by_value->rows_of(number), [&](std::uint32_t row) {
                                       arrays.child(0).append_row(keys, row);
                                   });
                                   arrays.close_nested();
                               }
                               return arrays.finish();
                           });
    }

    /// Downwards to `level`, or without one upwards.
    ExpressionPointer walk(const ExpressionPointer& key, std::optional<std::uint64_t> level) const {
        if (options_.parent.empty()) {
            throw Error(SqlState::wrong_object_type, "dictionary \"{}\" has no HIERARCHICAL attribute", table_->name);
        }
        const std::vector<Vector>& columns = loaded_->rows().columns;
        const auto hierarchy =
            std::make_shared<const Hierarchy>(columns[key_[0]], columns[column_named(options_.parent)]);
        const Type result = Type::array(TypeId::uint64);
        return kernel_call(level ? fmt::format("below {}", *level) : "above", result,
                           {cast_keeping_nulls(key, TypeId::uint64, settings_)},
                           [=](std::span<const Vector> arguments, std::size_t rows) {
                               const Vector keys = arguments[0].flatten();
                               VectorBuilder arrays(result);
                               for (const std::uint64_t start : std::span(keys.values<std::uint64_t>(), rows)) {
                                   level ? hierarchy->add_descendants(start, *level, arrays.child(0))
                                         : hierarchy->add_ancestors(start, arrays.child(0));
                                   arrays.close_nested();
                               }
                               return arrays.finish();
                           });
    }

    std::string_view function_;
    const Settings& settings_;
    TablePtr table_;
    DictionaryOptions options_;
    std::vector<std::size_t> key_;
    DictionaryPointer loaded_;
};

}  // namespace

bool is_dictionary_function(std::string_view name) {
    return name.starts_with("dict") && (std::ranges::count(other_functions, name) > 0 || type_in_name(name));
}

ExpressionPointer bind_dictionary_function(std::string_view name, const ast::TableName& dictionary,
                                           const Expressions& arguments, const Environment& environment) {
    return DictionaryCall(name, dictionary, environment).bind(arguments);
}

}  // namespace howdah::binder
