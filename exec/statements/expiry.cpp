#include "exec/statements/expiry.h"

#include <algorithm>
#include <limits>

#include "catalog/catalog.h"
#include "core/setting_list.h"
#include "exec/engines/columns.h"
#include "exec/operators/evaluator.h"
#include "exec/statements/part_blocks.h"
#include "exec/statements/partitions.h"
#include "sql/printer.h"
#include "storage/state/upkeep.h"

namespace howdah {

/// After work on a table, it rests this many times as long, so that rows which expire all the time cost little.
static constexpr int rest_factor = 50;
static constexpr std::chrono::seconds longest_sleep{3600};
static constexpr std::chrono::seconds shortest_sleep{1};

static ExpressionPointer call(std::string_view name, Expressions arguments) {
    return make_call(name, std::move(arguments), Settings());
}

static bool is_time_sum(const Expression& value) {
    const bool is_sum =
        value.is_call("plus") || (value.kind == Expression::Kind::call && value.function->name.starts_with("add"));
    return is_sum && (value.type.is_date() || value.type.is_date_time());
}

/// Does the additions in `time` in Date32 and DateTime64, since a sum that wrapped around would seem long past.
static ExpressionPointer widened(const ExpressionPointer& time) {
    const Type& type = time->type;
    if (!type.is_date() && !type.is_date_time()) {
        return time;
    }
    if (is_time_sum(*time)) {
        Expressions arguments = time->arguments;
        std::ranges::transform(arguments, arguments.begin(), widened);
        return call(time->function->name, std::move(arguments));
    }
    const Type wide = type.is_date() ? Type(TypeId::date32) : Type::date_time64(0, type.zone());
    const ExpressionPointer value = time->is_call("CAST") ? widened(time->arguments[0]) : time;
    const bool is_time = value->type.is_date() || value->type.is_date_time();
    return make_cast(is_time ? value : time, wide.nullable(type.is_nullable()), CastMode::convert, Settings());
}

static ExpressionPointer in_seconds(const ExpressionPointer& time) {
    const auto cast = [&](const ExpressionPointer& value, const Type& type) {
        return make_cast(value, type.nullable(time->type.is_nullable()), CastMode::convert, Settings());
    };
    return cast(cast(time, Type::date_time64(0)), TypeId::int64);
}

/// In seconds. NULL stands for never, as a time of zero does in ClickHouse.
static ExpressionPointer bind_time(const ast::Expression& expression, const TableDefinition& table) {
    const ExpressionPointer time = bind_stored(expression, table);
    if (!time->type.is_date() && !time->type.is_date_time()) {
        throw Error(SqlState::datatype_mismatch, "TTL {} has type {}, but must be a date or a time", to_sql(expression),
                    time->type.name())
            .at(expression.offset);
    }

    // Other functions may take only the narrow types, so a sum inside one stays narrow. If it wraps, it never falls
    // due.
    const ExpressionPointer zero = make_constant(TypeId::int64, Value::integer(0));
    ExpressionPointer seconds = in_seconds(widened(time));
    rewrite(time, [&](const ExpressionPointer& part) {
        if (is_time_sum(*part)) {
            seconds = call("if", {call("less", {in_seconds(part), in_seconds(widened(part))}), zero, seconds});
        }
        return nullptr;
    });
    return call("nullIf", {seconds, zero});
}

void check_new_expiry(const TableDefinition& table, const Settings& settings) {
    const auto check = [&](const ast::ExpressionPtr& expiry) {
        if (expiry && !is_deterministic(*expiry, *bind_stored(*expiry, table)) &&
            !is_switched_on(settings, "allow_suspicious_ttl_expressions")) {
            throw Error(SqlState::invalid_table_definition, "TTL {} is not deterministic", to_sql(*expiry))
                .with_hint("SET allow_suspicious_ttl_expressions = 1 allows that.")
                .at(expiry->offset);
        }
    };
    for (const ast::TtlRule& rule : table.storage.ttl) {
        check(rule.expiry);
    }
    for (const ColumnDefinition& column : table.columns) {
        check(column.ttl);
    }
}

bool has_expiry(const TableDefinition& table) {
    return !table.storage.ttl.empty() ||
           std::ranges::any_of(table.columns, [](const ColumnDefinition& column) { return column.ttl != nullptr; });
}

std::vector<ExpiryRule> bind_expiry_rules(const TableDefinition& table) {
    if (has_expiry(table) && !table.is_merge_tree()) {
        throw Error(SqlState::feature_not_supported, "TTL needs an engine of the MergeTree family");
    }
    std::vector<ExpiryRule> rules;
    for (const auto& [expiry, where] : table.storage.ttl) {
        const ExpressionPointer condition =
            where ? bind_stored_condition(*where, table) : make_constant(TypeId::uint8, Value::integer(1));
        rules.push_back({bind_time(*expiry, table), {.condition = condition}});
    }
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        if (const ast::ExpressionPtr& expiry = table.columns[column].ttl) {
            require_changeable(table, column);
            const ExpressionPointer initial = bind_default(table, column);
            rules.push_back({bind_time(*expiry, table),
                             {.condition = call("isDistinctFrom", {column_at(table, column), initial}),
                              .assignments = {{column, initial}}}});
        }
    }
    return rules;
}

void expire_rows(const Table& table, const PartChoice& choice, StatementContext& context) {
    const ExpressionPointer now = make_constant(TypeId::int64, Value::integer(current_time()));
    for (auto& [time, action] : bind_expiry_rules(table.definition)) {
        action.condition = call("and", {call("lessOrEquals", {time, now}), action.condition});
        apply_mutation(action, table, choice.active_parts(table, context.transaction), context);
    }
}

/// The earliest time at which a rule changes the part.
static std::int64_t due_time(const std::vector<ExpiryRule>& rules, const PartView& view,
                             const Cancellation& cancellation) {
    std::int64_t due = std::numeric_limits<std::int64_t>::max();
    for (const auto& [time, action] : rules) {
        const Evaluator evaluator({time, action.condition});
        std::vector<ColumnId> inputs = columns_of(*time);
        std::ranges::copy(columns_of(*action.condition), std::back_inserter(inputs));
        for (std::size_t block = 0; block < view.part->blocks(); ++block) {
            cancellation.check();
            const Chunk rows = read_block(*view.part, block, inputs);
            const std::optional<RowList> live = live_rows(view, block);
            if (live && live->empty()) {
                continue;
            }
            const Chunk results = evaluator.evaluate(live ? rows.take(*live) : rows);
            const Vector times = results.columns[0].flatten();
            for (const std::uint32_t row : true_rows(results.columns[1])) {
                due = times.is_null(row) ? due : std::min(due, times.values<std::int64_t>()[row]);
            }
        }
    }
    return due;
}

Expirer::Expirer(Catalog& catalog, TableKeysCache& keys)
    : keys_(keys),
      chore_(
          catalog, "apply TTL", shortest_sleep, [](const Table& table) { return has_expiry(table.definition); },
          [this](Transaction& transaction, const TablePtr& table) { return work_on(transaction, table); }) {}

Clock::time_point Expirer::work_on(Transaction& transaction, const TablePtr& table) {
    const auto is_gone = [](const auto& entry) { return entry.first.expired(); };
    std::erase_if(watches_, is_gone);
    Watch& watch = watches_[table];
    const Clock::time_point start = Clock::now();
    if (start < watch.rest_until || !transaction.catalog().upkeep().allows_merges(table->id)) {
        return std::max(watch.rest_until, start + shortest_sleep);
    }

    std::erase_if(watch.due, is_gone);
    const std::vector<ExpiryRule> rules = bind_expiry_rules(table->definition);
    std::int64_t due = current_time() + longest_sleep.count();
    for (const StoredPartPtr& part : transaction.snapshot().parts(*table)) {
        if (!watch.due.contains(part)) {
            watch.due.emplace(part, due_time(rules, part->view(), transaction.cancellation()));
        }
        due = std::min(due, watch.due.at(part));
    }
    if (const std::int64_t now = current_time(); due > now) {
        return Clock::now() + std::chrono::seconds(due - now);
    }

    Cancellation unused;
    StatementContext context(transaction, keys_, unused);
    context.query.cancellation = &transaction.cancellation();
    const Clock::time_point before_lock = Clock::now();
    if (const TablePtr locked = transaction.lock_table(table->id, LockMode::rewrite)) {
        const Clock::duration waited = Clock::now() - before_lock;
        expire_rows(*locked, PartChoice(std::nullopt, locked, context), context);
        watch.rest_until = Clock::now() + (Clock::now() - start - waited) * rest_factor;
    }
    return std::max(watch.rest_until, Clock::now() + shortest_sleep);
}

}  // namespace howdah
