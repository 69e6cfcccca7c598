#include <algorithm>

#include "cluster/distributed/own_tables.h"
#include "cluster/distributed/partial_states.h"
#include "cluster/distributed/plan_format.h"
#include "cluster/distributed/portable.h"
#include "exec/planner/builder.h"
#include "exec/recipes.h"

namespace howdah::cluster {
namespace {

/// Compares the settings that bear on what a function means.
bool binds_alike(const Settings& first, const Settings& second) {
    const auto fields = [](const Settings& one) {
        return std::tie(one.time_zone, one.postgres_manners, one.dialect, one.standard_conforming_strings,
                        one.aggregate_functions_null_for_empty, one.others);
    };
    return fields(first) == fields(second);
}

class PlanWriter {
public:
    explicit PlanWriter(const Settings& settings) : settings_(settings) {}

    std::string finish() { return out_.finish(); }

    void write(const BoundQuery& query) {
        read_.merge(columns_read(query));
        write(query.plan);
        write(query.results);
    }

private:
    template <typename Item>
    void write(const std::vector<Item>& items) {
        out_.write_varint(items.size());
        for (const Item& item : items) {
            write(item);
        }
    }

    void write(ColumnId id) { out_.write_varint(id); }

    void write(const Type& type) {
        out_.write_type(type);
        out_.write_fixed(type.mark());
    }

    void write(const Vector& values) {
        write(values.type());
        out_.write_vector(values);
    }

    void write(const Argument& argument) {
        write(argument.type);
        out_.write_fixed(argument.constant.has_value());
        if (argument.constant) {
            write(*argument.constant);
        }
    }

    /// Most functions are bound under the same settings, which are written once.
    void write(const Settings& settings) {
        const auto is_same = [&](const Settings& known) { return binds_alike(known, settings); };
        const std::size_t position = std::ranges::find_if(known_settings_, is_same) - known_settings_.begin();
        out_.write_varint(position);
        if (position == known_settings_.size()) {
            write_settings(out_, known_settings_.emplace_back(settings));
        }
    }

    void write(const CallRecipe& call) {
        out_.write_fixed(CallTag::call);
        out_.write_string(call.name);
        write(call.arguments);
        write(call.settings);
    }

    void write(const CastRecipe& cast) {
        out_.write_fixed(CallTag::cast);
        write(cast.from);
        write(cast.to);
        out_.write_fixed(cast.mode);
        write(cast.settings);
    }

    void write(const LambdaRecipe& lambda) {
        out_.write_fixed(CallTag::lambda);
        write(lambda.body);
        out_.write_varint(lambda.array_count);
        out_.write_fixed(lambda.folds);
    }

    void write(const ExpressionPointer& expression) {
        out_.write_fixed(expression != nullptr);
        if (!expression) {
            return;
        }
        out_.write_fixed(expression->kind);
        write(expression->type);
        write(expression->arguments);
        if (expression->is_column()) {
            write(expression->column);
        } else if (expression->is_constant()) {
            write(expression->constant);
        } else if (expression->subquery) {
            write(expression->subquery->query);
        } else if (const FunctionRecipe* recipe = recipe_of(expression->function)) {
            std::visit([this](const auto& known) { write(known); }, *recipe);
        } else {
            out_.write_fixed(CallTag::in_set);
            write(*expression->members);
        }
    }

    void write(const Computed& column) {
        write(column.value);
        write(column.id);
    }

    void write(const OrderKey& key) {
        write(key.value);
        out_.write_fixed(key.descending);
        out_.write_fixed(key.nulls_first);
    }

    void write(const AggregateCall& call) {
        const AggregatePointer whole = whole_of(*call.function);
        const AggregateRecipe& recipe = *recipe_of(whole ? whole : call.function);
        out_.write_string(recipe.name);
        write(recipe.arguments);
        write(recipe.constants);
        out_.write_fixed(recipe.distinct);
        write(recipe.settings);
        out_.write_fixed(recipe.postgres_meaning);
        out_.write_fixed(whole != nullptr);
        write(call.arguments);
        write(call.id);
    }

    void write(const Plan& plan) {
        write(plan.inputs);
        std::visit([this](const auto& node) { write_node(node); }, plan.node);
    }

    template <typename Node>
    void write_node(const Node& /*node*/) {
        throw Error(SqlState::internal_error, "a part of the plan cannot be sent to the shards");
    }

    void write_node(const NumbersNode& node) {
        out_.write_fixed(NodeTag::numbers);
        write(node.id);
        out_.write_varint(node.first);
        out_.write_varint(node.count);
    }

    /// Only the columns that something reads have to exist on the shard.
    void write_node(const ScanNode& node) {
        const ShardedTablePointer sharded = distributed_table_of(node);
        out_.write_fixed(NodeTag::scan);
        out_.write_string(sharded ? sharded->database : node.table->database);
        out_.write_string(sharded ? sharded->name : node.table->name);
        out_.write_fixed(sharded != nullptr);
        out_.write_fixed(node.final && !settings_.final);
        std::vector<ScanColumn> columns = node.columns;
        std::erase_if(columns, [&](const ScanColumn& column) { return !read_.contains(column.id); });
        out_.write_varint(columns.size());
        for (const ScanColumn& column : columns) {
            const ExpressionPointer value = column_of(*node.table, column);
            write(column.id);
            out_.write_string(value->name);
            write(value->type);
        }
        write(node.prewhere);
        write(node.conditions);
    }

    void write_node(const RowsNode& node) {
        out_.write_fixed(NodeTag::rows);
        write(ids_of(node.columns));
        write(types_of(node.columns));
        write_chunk(out_, *node.rows);
    }

    void write_node(const FilterNode& node) {
        out_.write_fixed(NodeTag::filter);
        write(node.condition);
    }

    void write_node(const ComputeNode& node) {
        out_.write_fixed(NodeTag::compute);
        write(node.columns);
    }

    void write_node(const ArrayJoinNode& node) {
        out_.write_fixed(NodeTag::array_join);
        write(node.arrays);
        out_.write_fixed(node.keep_empty);
    }

    void write_node(const AggregateNode& node) {
        out_.write_fixed(NodeTag::aggregate);
        write(node.keys);
        write(node.calls);
    }

    void write_node(const SortNode& node) {
        out_.write_fixed(NodeTag::sort);
        write(node.keys);
    }

    void write_node(const LimitNode& node) {
        out_.write_fixed(NodeTag::limit);
        out_.write_varint(node.count.value_or(UINT64_MAX));
        out_.write_varint(node.offset);
        write(node.by);
    }

    void write_node(const JoinNode& node) {
        out_.write_fixed(NodeTag::join);
        out_.write_fixed(node.kind);
        out_.write_fixed(node.strictness);
        write(node.condition);
    }

    void write_node(const UnionNode& node) {
        out_.write_fixed(NodeTag::all);
        write(node.ids);
        write(node.columns);
    }

    const Settings& settings_;
    ByteWriter out_;
    ColumnSet read_;
    std::vector<Settings> known_settings_;
};

}  // namespace

std::string write_fragment(const BoundQuery& query, const Settings& settings) {
    PlanWriter writer(settings);
    writer.write(query);
    return writer.finish();
}

void write_chunk(ByteWriter& out, const Chunk& rows) {
    out.write_varint(rows.rows);
    for (const Vector& column : rows.columns) {
        out.write_vector(column);
    }
}

void write_schema(ByteWriter& out, const Schema& columns) {
    out.write_varint(columns.size());
    for (const auto& [name, type] : columns) {
        out.write_string(name);
        out.write_type(type);
    }
}

}  // namespace howdah::cluster
