#include "exec/binder/from/table_clauses.h"

#include <algorithm>
#include <cmath>

#include "exec/binder/expression_binder.h"
#include "sql/parser.h"

namespace howdah::binder {

namespace {

/// Like all stored expressions, it does not depend on the reader's settings.
ExpressionPointer bind_key(const std::string& sql, const Relation& relation, const Environment& environment) {
    const Settings defaults;
    const Environment stored{.binding = environment.binding, .settings = defaults};
    const Scope scope(relation.columns);
    const Aliases none(stored);
    return ExpressionBinder(stored, scope, none).bind(*parse_expression(sql));
}

/// A number, or a fraction of two.
long double ratio_of(const ast::Expression& written) {
    if (const ast::Call* fraction = ast::as_call(written, "divide");
        fraction != nullptr && fraction->arguments.size() == 2) {
        if (const long double divisor = ratio_of(*fraction->arguments[1]); divisor > 0) {
            return ratio_of(*fraction->arguments[0]) / divisor;
        }
    }
    const auto* literal = written.as<ast::Literal>();
    const bool is_number =
        literal != nullptr && (literal->kind == ast::LiteralKind::integer || literal->kind == ast::LiteralKind::real);
    const long double ratio = is_number ? std::strtold(literal->text.c_str(), nullptr) : -1;
    if (!(ratio >= 0) || std::isinf(ratio)) {
        throw Error(SqlState::invalid_parameter_value, "SAMPLE takes a number or a fraction that is not negative")
            .at(written.offset);
    }
    return ratio;
}

/// The share of the table that SAMPLE asks for. A number above 1 is a count of rows.
long double sample_share(const ast::Expression& written, const TableSource& table, const QueryContext& context) {
    const long double ratio = ratio_of(written);
    if (ratio <= 1) {
        return ratio == 0 ? 1 : ratio;
    }
    long double rows = 0;
    for (const PartView& view : context.describe_only ? std::vector<PartView>() : table.parts()) {
        rows += view.part->rows();
    }
    return ratio / std::max(ratio, rows);
}

bool reads_with_final(const Plan& plan) {
    if (const auto* scan = std::get_if<ScanNode>(&plan.node)) {
        return scan->final;
    }
    const bool passes_rows =
        std::holds_alternative<UnionNode>(plan.node) || std::holds_alternative<FilterNode>(plan.node);
    return passes_rows && std::ranges::any_of(plan.inputs, reads_with_final);
}

/// Puts the condition before FINAL, in each member that has it. Without FINAL it is a plain filter.
void add_prewhere(Plan& plan, const ExpressionPointer& condition, const Settings& settings) {
    auto* scan = std::get_if<ScanNode>(&plan.node);
    if (scan != nullptr && scan->table->sign_column) {  // Its old rows are never to be seen.
        add_node(plan, FilterNode{condition});
        return;
    }
    if (scan != nullptr) {
        scan->prewhere = scan->prewhere ? make_call("and", {scan->prewhere, condition}, settings) : condition;
        return;
    }
    if (!reads_with_final(plan)) {
        add_node(plan, FilterNode{condition});
        return;
    }
    const auto* all = std::get_if<UnionNode>(&plan.node);
    for (std::size_t input = 0; input < plan.inputs.size(); ++input) {
        const auto in_input = [&](const ExpressionPointer& part) -> ExpressionPointer {
            const auto id = part->is_column() ? std::ranges::find(all->ids, part->column) : all->ids.end();
            return id == all->ids.end() ? nullptr : all->columns[input][id - all->ids.begin()];
        };
        add_prewhere(plan.inputs[input], all != nullptr ? rewrite(condition, in_input) : condition, settings);
    }
}

using VirtualNames = std::vector<const ast::Identifier*>;

void collect_virtual_names(const ast::ExpressionPtr& expression, VirtualNames& names) {
    if (!expression) {
        return;
    }
    if (const auto* name = expression->as<ast::Identifier>();
        name != nullptr && name->parts.back().text.starts_with('_')) {
        names.push_back(name);
    }
    for (const ast::ExpressionPtr& child : ast::children(*expression)) {
        collect_virtual_names(child, names);
    }
}

VirtualNames virtual_names_in(const ast::Select& select) {
    VirtualNames names;
    ast::Expressions clauses = {select.prewhere, select.where, select.having, select.qualify};
    clauses.insert(clauses.end(), select.columns.begin(), select.columns.end());
    clauses.insert(clauses.end(), select.group_by.begin(), select.group_by.end());
    std::ranges::transform(select.order_by, std::back_inserter(clauses), &ast::OrderItem::expression);
    for (const ast::ExpressionPtr& clause : clauses) {
        collect_virtual_names(clause, names);
    }
    return names;
}

bool names_column(const ast::Select& select, const ScopeColumn& column) {
    return std::ranges::any_of(virtual_names_in(select), [&](const ast::Identifier* name) {
        const ast::Names& parts = name->parts;
        return parts.back().text == column.name &&
               (parts.size() == 1 || matches(parts[parts.size() - 2], column.table, Match::any_case));
    });
}

/// Null if there is no such virtual column.
ExpressionPointer virtual_value(std::string_view name, const Relation& relation, const Environment& environment) {
    const TableSource& table = *relation.table;
    if (name == "_table" || name == "_database") {
        return make_constant(TypeId::string, Value::string(name == "_table" ? table.name : table.database));
    }
    if (name == "_partition_value" && !table.partition_key.empty()) {
        return bind_key("tuple(" + table.partition_key + ")", relation, environment);
    }
    if (name == "_sample_factor") {
        return make_constant(TypeId::float64, Value::real(1));
    }
    return name == "_row_exists" ? make_constant(TypeId::uint8, Value::integer(1)) : nullptr;
}

}  // namespace

void add_sample(Relation& relation, const ast::TableReference& reference, const Environment& environment) {
    if (!relation.table || relation.table->sample_key.empty()) {
        throw Error(SqlState::wrong_object_type, "SAMPLE needs a table with SAMPLE BY")
            .with_hint("TABLESAMPLE BERNOULLI (percent) picks rows of any table at random.")
            .at(reference.sample->offset);
    }
    const long double share = sample_share(*reference.sample, *relation.table, environment.context());
    const long double start = reference.sample_offset ? ratio_of(*reference.sample_offset) : 0;
    const ExpressionPointer key = bind_key(relation.table->sample_key, relation, environment);
    const long double keys = std::ldexp(1.0L, 8 * static_cast<int>(width_of(key->type.physical())));
    const auto is_before = [&](long double place) {
        if (place >= 1) {
            return make_constant(TypeId::uint8, Value::integer(1));
        }
        const Value bound = Value::integer(static_cast<std::uint64_t>(place * keys));
        return make_call("less", {key, make_constant(TypeId::uint64, bound)}, environment.settings);
    };
    const ExpressionPointer has_started = make_call("not", {is_before(start)}, environment.settings);
    add_node(relation.plan,
             FilterNode{make_call("and", {has_started, is_before(start + share)}, environment.settings)});
    add_virtual_column(relation, "_sample_factor",
                       make_constant(TypeId::float64, Value::real(static_cast<double>(1 / share))));
    relation.table = nullptr;
}

void add_table_clauses(Relation& relation, const ast::Select& select, const Environment& environment,
                       const Aliases& aliases) {
    for (const ast::Identifier* written : relation.table ? virtual_names_in(select) : VirtualNames()) {
        const std::string& name = written->parts.back().text;
        if (ExpressionPointer value = virtual_value(name, relation, environment)) {
            add_virtual_column(relation, name, std::move(value));
        }
    }
    if (!select.prewhere) {
        return;
    }
    const auto* function = select.from ? std::get_if<ast::TableFunction>(&select.from->source) : nullptr;
    if (!select.from || std::holds_alternative<ast::QueryPtr>(select.from->source) ||
        (function != nullptr && is_numbers(*function))) {
        throw Error(SqlState::wrong_object_type, "PREWHERE needs a stored table at the start of FROM")
            .with_hint("Use WHERE.")
            .at(select.prewhere->offset);
    }
    const Scope scope(relation.columns);
    add_prewhere(relation.plan,
                 ExpressionBinder(environment, scope, aliases).bind_row_condition(*select.prewhere, "PREWHERE"),
                 environment.settings);
}

void keep_current_rows(Relation& relation, const ast::Select* reader, const Environment& environment) {
    if (!relation.table || !relation.table->sign_column) {
        return;
    }
    std::get<ScanNode>(relation.plan.node).final = true;
    const ScopeColumn& sign = relation.columns[*relation.table->sign_column];
    if (reader == nullptr || !names_column(*reader, sign)) {
        const ExpressionPointer zero = make_constant(sign.value->type, Value::integer(0));
        add_node(relation.plan, FilterNode{make_call("greater", {sign.value, zero}, environment.settings)});
    }
}

void add_virtual_column(Relation& relation, const std::string& name, ExpressionPointer value) {
    if (std::ranges::count(relation.columns, name, &ScopeColumn::name) == 0) {
        ScopeColumn column = relation.columns.front();
        column.name = name;
        column.value = std::move(value);
        column.reach = ScopeColumn::Reach::name;
        relation.columns.push_back(std::move(column));
    }
}

void with_rights_of(const TableSource& view, const std::function<void()>& work) {
    if (view.as_definer) {
        view.as_definer(work);
    } else {
        work();
    }
}

}  // namespace howdah::binder
