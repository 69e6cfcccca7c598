#include "exec/statements/redefinition.h"

#include <algorithm>
#include <numeric>

#include "core/ordering.h"
#include "core/text.h"
#include "exec/engines/columns.h"
#include "exec/statements/input_columns.h"
#include "exec/statements/row_checks.h"
#include "exec/statements/table_creation.h"
#include "storage/part/disk_part.h"
#include "storage/part/manifest.h"

namespace howdah {
namespace {

bool is_unstored(const ColumnDefinition& column) {
    return !is_stored(column);
}

Error lost_value(const Vector& values, std::size_t row, const ColumnDefinition& column) {
    return Error(SqlState::data_exception, "column \"{}\" holds {}, which type {} would lose", column.name,
                 to_literal(values, row), column.type.name())
        .with_hint("Change such values with UPDATE first.");
}

/// The type in which values are compared before and after a conversion, unless it cannot lose any unnoticed.
/// A value has many spellings, so text is compared as the finest type of the kind that it is read into.
std::optional<Type> comparison_type(const Type& from, const Type& to) {
    constexpr unsigned most_digits = 38;
    constexpr unsigned microseconds = 6;
    if (to.is_string() || (from.is_enum() && to.is_enum())) {
        return std::nullopt;
    }
    if (from.is_enum()) {
        return Type(TypeId::int16).nullable(from.is_nullable());
    }
    if (!from.is_string()) {
        return from;
    }
    if (to.is_decimal() && to.precision() < most_digits) {
        return Type::decimal(most_digits, most_digits - to.precision() + to.scale()).nullable(from.is_nullable());
    }
    if ((to.is_date() || to.is_date_time()) && to.scale() < microseconds) {
        return Type::date_time64(microseconds, to.zone()).nullable(from.is_nullable());
    }
    return std::nullopt;
}

/// Throws unless `converted` holds all that `values` do.
void require_same_values(const Vector& values, const Vector& converted, const ColumnDefinition& column) {
    const std::optional<Type> common = comparison_type(values.type(), column.type);
    if (!common) {
        return;
    }
    const Vector before = cast_vector(values, *common, CastMode::convert, Settings());
    const Vector after = cast_vector(converted, *common, CastMode::convert, Settings());
    RowList rows(values.size());
    std::iota(rows.begin(), rows.end(), 0);
    CountedVector<std::uint8_t> equal(rows.size(), 1);
    keep_equal(before, rows, after, rows, equal.data());
    for (const std::uint32_t row : rows) {
        if (equal[row] == 0 && !values.is_null(row)) {
            throw lost_value(values, row, column);
        }
    }
}

/// Makes parts of the new definition from those of the old.
class PartConverter {
public:
    PartConverter(const TableDefinition& old, const Table& table, const Redefinition& change)
        : table_(table),
          definition_(table.definition),
          origins_(change.origins),
          linked_(definition_.layout->schema.size()) {
        std::vector<std::size_t> carried;
        std::vector<std::size_t> computed;
        for (std::size_t column = 0; column < origins_.size(); ++column) {
            std::optional<std::size_t>& origin = origins_[column];
            if (origin && is_unstored(old.columns[*origin]) != is_unstored(definition_.columns[column])) {
                origin.reset();
            }
            if (origin) {
                carried.push_back(column);
            }
            if (origin && old.columns[*origin].type == definition_.columns[column].type) {
                linked_[column] = origin;
            } else {
                computed.push_back(column);
                inputs_.push_back(column);
            }
        }
        add_inputs_of(computed);
        columns_.emplace(definition_, std::move(carried));
        link_expressions(*old.layout, computed);
        rewrites_all_ = change.rewrites_all || sorting_key_names(*old.layout) != sorting_key_names(*definition_.layout);
    }

    /// Leaves the result's `source` to the caller.
    MutatedPart convert(const PartView& view, StatementContext& context) const {
        // A deleted row must not stop a conversion, so a part that has some is written without them.
        const bool writes_all = rewrites_all_ || (view.hidden_rows && !inputs_.empty());
        const ColumnOrigins linked = writes_all ? ColumnOrigins(linked_.size()) : linked_;
        const auto compute = [&](std::size_t block) { return computed_columns(view, block, linked, writes_all); };
        return {nullptr, derive_part(table_, *view.part, linked, compute, context, block_size_for(*view.part)),
                !writes_all};
    }

private:
    static std::vector<std::string> sorting_key_names(const PartLayout& layout) {
        std::vector<std::string> names(layout.sorting_key.size());
        std::ranges::transform(layout.sorting_key, names.begin(),
                               [&](std::size_t key) { return layout.schema[key].name; });
        return names;
    }

    void add_inputs_of(const std::vector<std::size_t>& computed) {
        for (const std::size_t column : computed) {
            std::ranges::copy(columns_of(*bind_default(definition_, column)), std::back_inserter(inputs_));
            std::ranges::copy(nested_siblings(definition_, column), std::back_inserter(inputs_));
        }
    }

    /// The layout's columns beyond the table's are known by their text.
    void link_expressions(const PartLayout& old, const std::vector<std::size_t>& computed) {
        const Schema& schema = definition_.layout->schema;
        Expressions expressions;
        for (std::size_t column = origins_.size(); column < schema.size(); ++column) {
            const ExpressionPointer& value = expressions.emplace_back(bind_layout_expression(definition_, column));
            const auto same = std::ranges::find(old.schema, schema[column]);
            const bool is_key = std::ranges::count(definition_.layout->sorting_key, column) > 0;
            if (same != old.schema.end() && is_key && !reads_any(*value, computed)) {
                linked_[column] = same - old.schema.begin();
            }
        }
        if (std::ranges::count(linked_, std::optional<std::size_t>()) > 0) {
            for (const ExpressionPointer& value : expressions) {
                std::ranges::copy(columns_of(*value), std::back_inserter(inputs_));
            }
        }
        expressions_.emplace(expressions);
    }

    Chunk computed_columns(const PartView& view, std::size_t block, const ColumnOrigins& linked, bool reads_all) const {
        std::vector<ColumnId> wanted;
        for (std::size_t column = 0; column < origins_.size(); ++column) {
            if (origins_[column] && (reads_all || std::ranges::count(inputs_, column) > 0)) {
                wanted.push_back(*origins_[column]);
            }
        }
        const std::size_t size = block_size_for(*view.part);
        Chunk old = read_block(*view.part, block, wanted, size);
        if (const std::optional<RowList> live = reads_all ? live_rows(view, block, size) : std::nullopt) {
            old = old.take(*live);
        }
        Chunk computed{.rows = old.rows};
        const Chunk rows =
            old.rows == 0 || (std::ranges::count(linked, std::optional<std::size_t>()) == 0) ? Chunk() : new_rows(old);
        for (std::size_t column = 0; column < linked.size(); ++column) {
            if (!linked[column]) {
                const Type& type = definition_.layout->schema[column].type;
                computed.columns.push_back(old.rows == 0 ? Vector::defaults(type, 0)
                                                         : rows.columns[column].with_type(type));
            }
        }
        return computed;
    }

    Chunk new_rows(const Chunk& old) const {
        InputRows input{.chunk = {.rows = old.rows}};
        for (std::size_t column = 0; column < origins_.size(); ++column) {
            if (origins_[column]) {
                add_converted(old.columns[*origins_[column]], definition_.columns[column], input);
            }
        }
        Chunk rows = columns_->complete(std::move(input));
        std::ranges::move(expressions_->evaluate(rows).columns, std::back_inserter(rows.columns));
        return rows;
    }

    /// A NULL that the new type cannot hold takes the column's default, if it has one.
    static void add_converted(const Vector& values, const ColumnDefinition& column, InputRows& input) {
        RowList& defaulted = input.defaulted.emplace_back();
        if (keeps_numbers(values.type(), column.type) || is_unstored(column)) {
            input.chunk.columns.push_back(is_unstored(column) ? Vector::defaults(column.type, values.size())
                                                              : values.with_type(column.type));
            return;
        }
        if (!column.type.is_nullable()) {
            defaulted = null_rows(values);
        }
        if (!defaulted.empty() && !column.default_expression) {
            throw lost_value(values, defaulted[0], column);
        }
        try {
            input.chunk.columns.push_back(cast_vector(values, column.type, CastMode::assign, Settings()));
        } catch (BadValue& bad) {
            throw bad.within(fmt::format("column \"{}\"", column.name));
        }
        require_same_values(values, input.chunk.columns.back(), column);
    }

    const Table& table_;
    const TableDefinition& definition_;
    ColumnOrigins origins_;            // Of the table's columns.
    ColumnOrigins linked_;             // Of the layout's columns, where they stay as they are.
    std::vector<std::size_t> inputs_;  // The table's columns that are needed to compute the others.
    std::optional<InputColumns> columns_;
    std::optional<Evaluator> expressions_;
    bool rewrites_all_ = false;
};

/// Whether the parts hold under the new definition as they are.
bool keeps_parts(const TableDefinition& old, const Redefinition& change) {
    const TableDefinition& definition = change.definition;
    return !change.rewrites_all && old.layout->schema == definition.layout->schema &&
           old.layout->sorting_key == definition.layout->sorting_key && change.origins == Redefinition(old).origins &&
           std::ranges::equal(old.columns, definition.columns, {}, is_unstored, is_unstored);
}

/// Takes a column that is in no key out of the columns and the layout, which is all that a PartConverter reads.
void forget_column(TableDefinition& definition, std::size_t column) {
    PartLayout layout = *definition.layout;
    definition.columns.erase(definition.columns.begin() + column);
    layout.schema.erase(layout.schema.begin() + column);
    layout.options.clear();
    for (std::vector<std::size_t>* key : {&layout.sorting_key, &layout.primary_key}) {
        for (std::size_t& position : *key) {
            position -= position > column ? 1 : 0;
        }
    }
    definition.layout = std::make_shared<const PartLayout>(std::move(layout));
}

}  // namespace

bool keeps_numbers(const Type& from, const Type& to) {
    if (from.physical() != to.physical() || from.is_nullable() != to.is_nullable()) {
        return false;
    }
    if (from.is_enum() && to.is_enum()) {
        return std::ranges::all_of(from.enum_entries(), [&](const EnumEntry& entry) {
            return to.enum_name(entry.number) && to.enum_number(entry.name).value_or(entry.number) == entry.number;
        });
    }
    return (from.is_enum() && to.is_integer()) || from.low_cardinality(false) == to.low_cardinality(false) ||
           (from.id() == TypeId::date_time && to.id() == TypeId::date_time);
}

Redefinition::Redefinition(const TableDefinition& old_definition) : definition(old_definition) {
    for (std::size_t column = 0; column < definition.columns.size(); ++column) {
        origins.emplace_back(column);
    }
}

TablePtr redefine_table(const Table& table, Redefinition change, const std::string& command,
                        StatementContext& context) {
    Transaction& transaction = context.transaction;
    const TableDefinition& old = table.definition;
    complete_definition(change.definition);
    for (std::size_t column = 0; column < change.origins.size(); ++column) {
        if (const std::optional<std::size_t> origin = change.origins[column];
            origin && !keeps_numbers(old.columns[*origin].type, change.definition.columns[column].type)) {
            bind_cast(old.columns[*origin].type, change.definition.columns[column].type, CastMode::assign, Settings());
        }
    }
    const StoredParts parts = table.format ? transaction.snapshot().parts(table) : StoredParts();
    TablePtr altered = transaction.alter_table(table, change.definition);
    if (!parts.empty() && !keeps_parts(old, change)) {
        const PartConverter converter(old, *altered, change);
        std::vector<MutatedPart> converted;
        for (const StoredPartPtr& part : parts) {
            converted.emplace_back(converter.convert(part->view(), context)).source = part;
        }
        transaction.mutate(*altered, command, converted);
    }
    return altered;
}

std::shared_ptr<const Part> with_later_columns(const Table& table, const Path& folder, StatementContext& context) {
    FileSystem& files = context.transaction.files();
    const std::vector<Manifest::Column> stored = Manifest::parse(files.read(folder / Manifest::file_name)).columns;
    TableDefinition old = table.definition;
    Redefinition change(old);
    for (std::size_t column = 0, origin = 0; column < change.origins.size(); ++column) {
        const std::string& name = table.definition.columns[column].name;
        if (is_key_column(table.definition, column) || std::ranges::count(stored, name, &Manifest::Column::name) > 0) {
            change.origins[column] = origin++;
        } else {
            change.origins[column].reset();
            forget_column(old, origin);
        }
    }
    if (old.layout == table.definition.layout || old.layout->schema.size() != stored.size()) {
        return nullptr;
    }
    const PartView view{.part = DiskPart::open_checked(files, folder, old.layout)};
    return PartConverter(old, table, change).convert(view, context).result;
}

}  // namespace howdah
