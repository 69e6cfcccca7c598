#include "cluster/distributed/own_tables.h"

#include <algorithm>

#include "cluster/distributed/split.h"
#include "core/setting_list.h"
#include "exec/planner/remote_table.h"
#include "exec/planner/subqueries.h"
#include "exec/statements/statement_context.h"

namespace howdah::cluster {
namespace {

/// The mark. A scan that has it and stays on this node, as in HAVING, reads this node's table.
struct OwnTable final : RemoteTable {
    void distribute(BoundQuery& query, QueryContext& context) const override { split(query, context); }
    void pair_with(Plan& /*right*/, QueryContext& /*context*/) const override {}

    /// What the scan read before, if that was a Distributed table.
    ShardedTablePointer distributed;
};

bool keeps_products_local(const Settings& settings) {
    const std::string mode = settings.show("distributed_product_mode");
    if (mode != "local" && mode != "global" && mode != "allow" && mode != "deny") {
        throw Error(SqlState::invalid_parameter_value, "distributed_product_mode cannot be \"{}\"", mode)
            .with_hint("It takes local, global, allow or deny.");
    }
    return mode == "local";
}

/// Whether the plan has scans, and `test` holds for all of them.
bool all_scans(const Plan& plan, const std::function<bool(const TableSource&)>& test) {
    std::size_t scans = 0;
    const std::function<bool(const Plan&)> passes = [&](const Plan& part) {
        const auto* scan = std::get_if<ScanNode>(&part.node);
        scans += scan != nullptr ? 1 : 0;
        return scan != nullptr ? test(*scan->table) : std::ranges::all_of(part.inputs, passes);
    };
    return passes(plan) && scans > 0;
}

bool may_be_on_shards(const TableSource& source, QueryContext& context) {
    if (source.remote) {
        return keeps_products_local(context.settings);
    }
    if (source.is_postgres || context.transaction == nullptr) {
        return false;
    }
    const TablePtr table =
        context.transaction->snapshot().find_table(make_table_name(source.database, source.name, true), "");
    return table && !table->is_temporary && (table->format || table->definition.view_target != no_object);
}

/// Replaces each expression of the plan, at any depth, by what `change` makes of it.
void change_expressions(Plan& plan, const std::function<ExpressionPointer(const ExpressionPointer&)>& change) {
    for_each_expression(plan, [&](ExpressionPointer& expression) { expression = change(expression); });
    for (Plan& input : plan.inputs) {
        change_expressions(input, change);
    }
}

/// A copy of a subquery's expression, with its query changed.
Expression with_query(const Expression& expression, const std::function<void(BoundQuery&)>& change) {
    auto subquery = std::make_shared<Subquery>(*expression.subquery);
    change(subquery->query);
    Expression copy = expression;
    copy.subquery = std::move(subquery);
    return copy;
}

void mark_scans(Plan& plan) {
    if (auto* scan = std::get_if<ScanNode>(&plan.node)) {
        auto marked = std::make_shared<TableSource>(*scan->table);
        const auto mark = std::make_shared<OwnTable>();
        mark->distributed = distributed_table_of(*scan);
        marked->remote = mark;
        scan->table = std::move(marked);
    }
    std::ranges::for_each(plan.inputs, mark_scans);
}

bool is_own_subquery(const Expression& part) {
    return part.subquery && part.subquery->parameters.empty() && reads_own_tables(part.subquery->query.plan);
}

class GlobalResolver {
public:
    explicit GlobalResolver(QueryContext& context) : resolver_(context) {}

    void resolve(BoundQuery& query) {
        const auto change = [this](const ExpressionPointer& expression) { return resolved(expression); };
        change_expressions(query.plan, change);
        std::ranges::transform(query.results, query.results.begin(), change);
    }

private:
    ExpressionPointer resolved(const ExpressionPointer& expression) {
        if (!reads_own_tables(*expression)) {
            return resolver_.resolve(expression);
        }
        Expression copy = *expression;
        if (is_own_subquery(copy)) {
            copy = with_query(copy, [this](BoundQuery& query) { resolve(query); });
        }
        for (ExpressionPointer& argument : copy.arguments) {
            argument = resolved(argument);
        }
        return std::make_shared<const Expression>(std::move(copy));
    }

    SubqueryResolver resolver_;
};

}  // namespace

void mark_own_tables(Plan& plan, QueryContext& context) {
    if (is_switched_on(context.settings, "prefer_global_in_and_join") ||
        !all_scans(plan, [&](const TableSource& source) { return may_be_on_shards(source, context); })) {
        return;
    }
    mark_scans(plan);
    const auto mark_subquery = [&](const ExpressionPointer& part) -> ExpressionPointer {
        const auto mark = [&](BoundQuery& query) { mark_own_tables(query.plan, context); };
        return part->subquery ? std::make_shared<const Expression>(with_query(*part, mark)) : nullptr;
    };
    change_expressions(plan, [&](const ExpressionPointer& expression) { return rewrite(expression, mark_subquery); });
}

ShardedTablePointer distributed_table_of(const ScanNode& scan) {
    const auto* mark = dynamic_cast<const OwnTable*>(scan.table->remote.get());
    return mark != nullptr ? mark->distributed : sharded_table_of(scan);
}

bool reads_own_tables(const Plan& plan) {
    return all_scans(
        plan, [](const TableSource& source) { return dynamic_cast<const OwnTable*>(source.remote.get()) != nullptr; });
}

bool reads_own_tables(const Expression& expression) {
    return any_part(expression, is_own_subquery);
}

void resolve_global_subqueries(BoundQuery& query, QueryContext& context) {
    GlobalResolver(context).resolve(query);
}

}  // namespace howdah::cluster
