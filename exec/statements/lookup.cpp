#include "exec/statements/lookup.h"

#include <algorithm>
#include <charconv>

#include "core/postgres_types.h"
#include "core/setting_list.h"
#include "exec/rows/row_source.h"
#include "storage/state/key_search.h"

namespace howdah {
namespace {

/// With more rows to search than this, a scan on all threads is the better way.
constexpr std::size_t most_searched_rows = 16 * granule_rows;

/// PostgreSQL's parameters do not change a result, but many of ClickHouse's settings do.
bool has_plain_settings(const Settings& settings) {
    return settings.max_rows_to_read == 0 &&
           std::ranges::none_of(settings.others, [](const auto& entry) { return find_query_setting(entry.first); });
}

/// Matches the names of a SELECT with the columns of its table, where they are spelled alike.
struct Columns {
    const TableDefinition& table;
    std::string_view qualifier;

    std::optional<std::size_t> find(const ast::Expression& expression) const {
        const auto* name = expression.as<ast::Identifier>();
        if (name == nullptr || !expression.alias.empty() || name->parts.size() > 2 ||
            (name->parts.size() == 2 && name->parts[0].text != qualifier)) {
            return std::nullopt;
        }
        const auto found = std::ranges::find(table.columns, name->parts.back().text, &ColumnDefinition::name);
        return found != table.columns.end() && is_plain(*found) ? std::optional(found - table.columns.begin())
                                                                : std::nullopt;
    }

    /// Empty if an item is anything but a column or a bare `*`.
    std::vector<std::size_t> find_all(const ast::Expressions& items) const {
        std::vector<std::size_t> positions;
        positions.reserve(table.columns.size());
        for (const ast::ExpressionPtr& item : items) {
            if (const std::optional<std::size_t> position = find(*item)) {
                positions.push_back(*position);
            } else if (is_bare_star(*item) && std::ranges::all_of(table.columns, is_plain)) {
                std::generate_n(std::back_inserter(positions), table.columns.size(),
                                [next = std::size_t{0}]() mutable { return next++; });
            } else {
                return {};
            }
        }
        return positions;
    }

    static bool is_plain(const ColumnDefinition& column) {
        return column.default_kind <= ast::DefaultKind::default_value;
    }

    static bool is_bare_star(const ast::Expression& item) {
        const auto* star = item.as<ast::Star>();
        return star != nullptr && star->qualifier.empty() && !star->pattern && star->listed.empty() &&
               star->except.empty() && star->except_patterns.empty() && star->changes.empty();
    }
};

bool is_whole_number(const Type& type) {
    return type.is_integer() && type.id() != TypeId::boolean && !type.has_flavour();
}

const Vector* parameter_of(const ast::Expression& expression, const QueryContext& context) {
    const auto* parameter = expression.as<ast::Parameter>();
    const Vector* value = parameter != nullptr && parameter->number <= context.parameters.size()
                              ? &context.parameters[parameter->number - 1]
                              : nullptr;
    return value != nullptr && !value->is_null(0) ? value : nullptr;
}

std::optional<Int128> integer_of(const ast::Expression& expression, const QueryContext& context) {
    if (const Vector* given = parameter_of(expression, context); given != nullptr && is_whole_number(given->type())) {
        return given->value_at(0).as_integer();
    }
    const auto* literal = expression.as<ast::Literal>();
    if (literal == nullptr || literal->kind != ast::LiteralKind::integer) {
        return std::nullopt;
    }
    const std::string_view digits = literal->text;
    std::int64_t value = 0;
    return std::from_chars(digits.begin(), digits.end(), value).ec == std::errc() ? std::optional(value) : std::nullopt;
}

/// The one value of `type` that equals a literal or a parameter, where that takes no conversion.
std::optional<Vector> key_of(const ast::Expression& expression, const Type& type, const QueryContext& context) {
    if (is_whole_number(type)) {
        const std::optional<Int128> value = integer_of(expression, context);
        const bool fits = value && range_of(type.physical())->contains(*value);
        return fits ? std::optional(Vector::constant(type, Value::integer(*value), 1)) : std::nullopt;
    }
    const bool is_text = type.id() == TypeId::string && (!type.has_flavour() || type.flavour() == Oid::varchar);
    const Vector* given = parameter_of(expression, context);
    if (given != nullptr && given->type().id() == type.id() && (is_text || type.id() == TypeId::uuid)) {
        return given->type().has_flavour() && given->type().flavour() != Oid::varchar ? std::nullopt
                                                                                      : std::optional(*given);
    }
    const auto* literal = expression.as<ast::Literal>();
    return is_text && literal != nullptr && literal->kind == ast::LiteralKind::string
               ? std::optional(Vector::constant(type, Value::string(literal->text), 1))
               : std::nullopt;
}

/// What a SELECT asks of its table.
struct Lookup {
    TablePtr table;
    std::vector<std::size_t> results;
    std::size_t key_column = 0;
    Vector key;
    Int128 limit = 0;
};

std::optional<Lookup> lookup_of(const ast::Select& select, const ast::TableReference& from, const Snapshot& snapshot,
                                const QueryContext& context) {
    const std::optional<Int128> limit = select.limit.count ? integer_of(*select.limit.count, context) : INT64_MAX;
    if (ast::as_call(*select.where, "equals") == nullptr || !limit || *limit < 1) {
        return std::nullopt;
    }
    TablePtr table = snapshot.find_table(std::get<ast::TableName>(from.source), context.database);
    if (!table || table->definition.kind != TableKind::table || !table->definition.is_merge_tree() ||
        table->definition.merge.kind != MergeDefinition::Kind::plain) {
        return std::nullopt;
    }
    const Columns columns{table->definition, from.alias ? from.alias->text : table->name};
    std::optional<KeyCondition> condition = key_condition_of(*select.where, columns.table, columns.qualifier, context);
    std::vector<std::size_t> results = columns.find_all(select.columns);
    if (!condition || results.empty()) {
        return std::nullopt;
    }
    return Lookup{std::move(table), std::move(results), condition->column, std::move(condition->key), *limit};
}

/// The matching rows of a Postgres-style table. Nothing if no index finds them.
std::optional<std::vector<Chunk>> search_index(const Lookup& lookup, const Snapshot& snapshot,
                                               StatementContext& context) {
    const RowSource source(lookup.table, snapshot, context.transaction.files());
    const std::optional<FoundRowList> found = source.find_equal(lookup.key_column, lookup.key);
    if (!found) {
        return std::nullopt;
    }
    context.query.rows_read += found->size();
    std::vector<Chunk> pieces(found->empty() ? 0 : 1, {.rows = found->size()});
    for (Chunk& rows : pieces) {
        rows.columns.reserve(lookup.results.size());
        for (const std::size_t column : lookup.results) {
            rows.columns.push_back(read_column(*found, column, lookup.table->definition.columns[column].type));
        }
    }
    return pieces;
}

/// The matching rows, in pieces. Nothing if the table is not sorted by the key, or has too many rows to search.
std::optional<std::vector<Chunk>> search_parts(const Lookup& lookup, const Snapshot& snapshot, QueryContext& context) {
    const std::vector<std::size_t>& primary_key = lookup.table->format->layout->primary_key;
    if (primary_key.empty() || primary_key[0] != lookup.key_column) {
        return std::nullopt;
    }
    std::vector<Chunk> pieces;
    std::size_t searched = 0;
    for (const StoredPartPtr& part : snapshot.parts(*lookup.table)) {
        const KeySearch search(*part->rows, lookup.key_column, lookup.key);
        searched += search.rows_to_search();
        if (searched > most_searched_rows) {
            return std::nullopt;
        }
        search.read(lookup.results, part->deleted, pieces);
    }
    context.rows_read += searched;
    return pieces;
}

Outcome outcome_of(const Lookup& lookup, std::vector<Chunk> pieces) {
    Outcome outcome{.tag = "SELECT"};
    Schema& columns = outcome.columns.emplace();
    columns.reserve(lookup.results.size());
    outcome.origins.reserve(lookup.results.size());
    for (const std::size_t position : lookup.results) {
        const ColumnDefinition& column = lookup.table->definition.columns[position];
        columns.push_back({column.name, column.type});
        outcome.origins.push_back({lookup.table->id, static_cast<std::int16_t>(position + 1)});
    }
    if (!pieces.empty()) {
        Chunk rows = pieces.size() == 1 ? std::move(pieces[0]) : concatenate(pieces);
        outcome.rows = rows.rows > lookup.limit ? rows.slice(0, lookup.limit) : std::move(rows);
    }
    return outcome;
}

}  // namespace

std::optional<KeyCondition> key_condition_of(const ast::Expression& condition, const TableDefinition& table,
                                             std::string_view qualifier, const QueryContext& context) {
    const ast::Call* equality = ast::as_call(condition, "equals");
    if (equality == nullptr || !equality->is_operator || !condition.alias.empty()) {
        return std::nullopt;
    }
    const std::optional<std::size_t> column = Columns{table, qualifier}.find(*equality->arguments[0]);
    const ast::Expression& value = *equality->arguments[1];
    std::optional<Vector> key =
        column && value.alias.empty() ? key_of(value, table.columns[*column].type, context) : std::nullopt;
    return column && key ? std::optional(KeyCondition{*column, std::move(*key)}) : std::nullopt;
}

std::optional<Outcome> look_up(const ast::Query& query, StatementContext& context) {
    const ast::Select* select = context.describe_only() ? nullptr : ast::plain_select(query);
    if (select == nullptr || !select->from || !select->where || !has_plain_settings(context.query.settings)) {
        return std::nullopt;
    }
    const Snapshot snapshot = context.transaction.snapshot();
    const std::optional<Lookup> lookup = lookup_of(*select, *select->from, snapshot, context.query);
    if (!lookup) {
        return std::nullopt;
    }
    context.transaction.require(Privilege::select, *lookup->table);
    std::optional<std::vector<Chunk>> pieces = has_row_ids(*lookup->table)
                                                   ? search_index(*lookup, snapshot, context)
                                                   : search_parts(*lookup, snapshot, context.query);
    return pieces ? std::optional(outcome_of(*lookup, std::move(*pieces))) : std::nullopt;
}

}  // namespace howdah
