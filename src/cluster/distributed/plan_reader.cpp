// The fields of a braced list are read in their order, which this file relies on.
#include <algorithm>
#include <deque>
#include <map>

#include "cluster/distributed/partial_states.h"
#include "cluster/distributed/plan_format.h"
#include "cluster/distributed/sharded_table.h"
#include "exec/binder/aliases.h"
#include "exec/binder/query.h"
#include "exec/operators/lambda.h"
#include "exec/planner/conditions.h"

namespace howdah::cluster {
namespace {

class PlanReader {
public:
    PlanReader(std::string_view bytes, binder::ShardPlace place, QueryContext& context)
        : in_(bytes), place_(place), context_(context), binding_(context) {}

    BoundQuery query() {
        BoundQuery query{plan(), expressions()};
        query.names.resize(query.results.size());
        return query;
    }

private:
    template <typename Item>
    std::vector<Item> list_of(Item (PlanReader::*read)()) {
        std::vector<Item> items(in_.read_varint());
        std::ranges::generate(items, [&] { return (this->*read)(); });
        return items;
    }

    bool flag() { return in_.read_fixed<bool>(); }

    /// This node's id for the column that the writer names.
    ColumnId id() {
        const auto [entry, is_new] = ids_.try_emplace(in_.read_varint());
        if (is_new) {
            entry->second = binding_.new_column({}, "")->column;
        }
        return entry->second;
    }

    Type type() {
        const Type unmarked = in_.read_type();
        return unmarked.marked(in_.read_fixed<TypeMark>());
    }

    Vector vector() { return in_.read_vector(type()); }
    Vector constant() { return vector().repeat(0, 1); }
    Argument argument() { return {type(), flag() ? std::optional(constant()) : std::nullopt}; }

    const Settings& settings() {
        const std::size_t position = in_.read_varint();
        if (position == settings_.size()) {
            settings_.push_back(read_settings(in_));
        }
        return settings_.at(position);
    }

    FunctionPointer call() {
        const std::string_view name = in_.read_string();
        const std::vector<Argument> arguments = list_of(&PlanReader::argument);
        return bind_function(name, arguments, settings());
    }

    FunctionPointer cast() {
        const Type from = type();
        const Type to = type();
        const auto mode = in_.read_fixed<CastMode>();
        return bind_cast(from, to, mode, settings());
    }

    FunctionPointer lambda(const Expressions& arguments) {
        ++open_lambdas_;
        const ExpressionPointer body = expression();
        --open_lambdas_;
        const std::size_t array_count = in_.read_varint();
        return (flag() ? bind_lambda_fold : bind_lambda_map)(body, types_of(arguments), array_count);
    }

    ExpressionPointer expression() {
        if (!flag()) {
            return nullptr;
        }
        Expression made{.kind = in_.read_fixed<Expression::Kind>(), .type = type(), .arguments = expressions()};
        if (made.is_column()) {
            made.column = open_lambdas_ > 0 ? in_.read_varint() : id();  // Within a lambda it is a position.
        } else if (made.is_constant()) {
            made.constant = constant();
        } else if (made.kind != Expression::Kind::call) {
            made.subquery = std::make_shared<const Subquery>(Subquery{query()});
        } else if (const auto tag = in_.read_fixed<CallTag>(); tag == CallTag::in_set) {
            return make_in_set(std::move(made.arguments), list_of(&PlanReader::vector));
        } else {
            made.function = tag == CallTag::call ? call() : (tag == CallTag::cast ? cast() : lambda(made.arguments));
        }
        return std::make_shared<const Expression>(std::move(made));
    }

    Expressions expressions() { return list_of(&PlanReader::expression); }

    Computed computed() {
        ExpressionPointer value = expression();
        return {id(), std::move(value)};
    }

    OrderKey order_key() { return {expression(), flag(), flag()}; }

    AggregateCall aggregate_call() {
        const std::string_view name = in_.read_string();
        const std::vector<Type> types = list_of(&PlanReader::type);
        const std::vector<Vector> constants = list_of(&PlanReader::constant);
        const bool distinct = flag();
        const Settings& bound_under = settings();
        const AggregatePointer whole = bind_aggregate(name, types, constants, distinct, bound_under, flag());
        AggregateCall made{.function = flag() ? giving_states(whole) : whole, .arguments = expressions()};
        made.id = id();
        return made;
    }

    LimitNode limit() {
        const std::uint64_t count = in_.read_varint();
        return {count == UINT64_MAX ? std::nullopt : std::optional(count), in_.read_varint(), expressions()};
    }

    RowsNode rows() {
        const std::vector<ColumnId> ids = list_of(&PlanReader::id);
        const std::vector<Type> types = list_of(&PlanReader::type);
        RowsNode node{.rows = std::make_shared<const Chunk>(read_chunk(in_, types))};
        std::ranges::transform(ids, types, std::back_inserter(node.columns),
                               [](ColumnId column, const Type& its_type) { return make_column(column, its_type, ""); });
        return node;
    }

    /// The target of a Distributed table may be anything that FROM takes. The shard's own tables were unfolded when
    /// the writer bound them, so a Buffer there stands only for the rows that it holds.
    binder::Relation table() {
        const std::string_view database = in_.read_string();
        const ast::TableName name = make_table_name(database, in_.read_string(), true);
        const bool is_target = flag();
        const bool final = flag();
        const binder::Environment environment{.binding = binding_, .settings = context_.settings};
        if (is_target) {
            return bind_table({.source = name, .final = final}, environment, binder::Aliases(environment));
        }
        binder::Relation relation = scan_table(open_table(name, environment), environment);
        std::get<ScanNode>(relation.plan.node).final |= final && relation.table->plan_final;
        return relation;
    }

    ExpressionPointer table_column(const binder::Relation& relation, std::string_view name) const {
        const auto column = std::ranges::find(relation.columns, name, &binder::ScopeColumn::name);
        if (column != relation.columns.end()) {
            return column->value;
        }
        const std::string call(name == shard_number_column ? binder::shard_number_call : name);
        if (ExpressionPointer fact = binder::server_facts(place_)[call]) {
            return fact;
        }
        if (name.starts_with("getMacro(")) {
            throw Error(SqlState::undefined_object, "the macro of {} does not exist", name);
        }
        throw Error(SqlState::undefined_column, R"(column "{}" does not exist in table "{}")", name,
                    relation.columns.front().table);
    }

    Plan scan() {
        binder::Relation relation = table();
        ComputeNode converted;
        for (std::uint64_t left = in_.read_varint(); left > 0; --left) {
            ColumnId& own_id = ids_[in_.read_varint()];
            const ExpressionPointer stored = table_column(relation, in_.read_string());
            const ExpressionPointer value = make_cast(stored, type(), CastMode::assign, {});
            own_id = value->is_column() ? value->column : binding_.new_column({}, "")->column;
            if (!value->is_column()) {
                converted.columns.push_back({own_id, value});
            }
        }
        Plan plan = std::move(relation.plan);
        const ExpressionPointer prewhere = expression();
        Expressions conditions = expressions();
        if (auto* node = std::get_if<ScanNode>(&plan.node); node != nullptr && prewhere) {
            node->prewhere = substitute(prewhere, converted.columns);
        } else if (prewhere) {
            conditions.insert(conditions.begin(), prewhere);
        }
        if (!converted.columns.empty()) {
            plan = plan_of(std::move(converted), std::move(plan));
        }
        return conditions.empty() ? plan : plan_of(FilterNode{conjunction_of(std::move(conditions))}, std::move(plan));
    }

    decltype(Plan::node) node(NodeTag tag) {
        switch (tag) {
            case NodeTag::numbers: return NumbersNode{id(), in_.read_varint(), in_.read_varint()};
            case NodeTag::rows: return rows();
            case NodeTag::filter: return FilterNode{expression()};
            case NodeTag::compute: return ComputeNode{list_of(&PlanReader::computed)};
            case NodeTag::array_join: return ArrayJoinNode{list_of(&PlanReader::computed), flag()};
            case NodeTag::aggregate:
                return AggregateNode{list_of(&PlanReader::computed), list_of(&PlanReader::aggregate_call)};
            case NodeTag::sort: return SortNode{list_of(&PlanReader::order_key)};
            case NodeTag::limit: return limit();
            case NodeTag::join:
                return JoinNode{in_.read_fixed<JoinKind>(), in_.read_fixed<JoinStrictness>(), expression()};
            case NodeTag::all: return UnionNode{list_of(&PlanReader::id), list_of(&PlanReader::expressions)};
            default: throw Error(SqlState::protocol_violation, "a plan from another node is corrupted");
        }
    }

    Plan plan() {
        std::vector<Plan> inputs = list_of(&PlanReader::plan);
        const auto tag = in_.read_fixed<NodeTag>();
        return tag == NodeTag::scan ? scan() : Plan{node(tag), std::move(inputs)};
    }

    ByteReader in_;
    binder::ShardPlace place_;
    QueryContext& context_;
    binder::Binding binding_;
    std::map<std::uint64_t, ColumnId> ids_;
    std::deque<Settings> settings_;
    std::size_t open_lambdas_ = 0;
};

}  // namespace

BoundQuery read_fragment(std::string_view bytes, binder::ShardPlace place, QueryContext& context) {
    return PlanReader(bytes, place, context).query();
}

Chunk read_chunk(ByteReader& in, std::span<const Type> types) {
    Chunk chunk{.columns = std::vector<Vector>(types.size()), .rows = in.read_varint()};
    std::ranges::transform(types, chunk.columns.begin(), [&](const Type& type) { return in.read_vector(type); });
    return chunk;
}

Schema read_schema(ByteReader& in) {
    Schema columns(in.read_varint());
    std::ranges::generate(columns, [&] { return NamedType{std::string(in.read_string()), in.read_type()}; });
    return columns;
}

}  // namespace howdah::cluster
