// CoalescingMergeTree([columns]): rows with one sorting key become the oldest of them, with the newest value that is
// not NULL in each of the columns.
#include "exec/engines/coalescing_merge_tree.h"

#include "core/error.h"
#include "exec/engines/columns.h"
#include "exec/engines/merge_tree.h"

namespace howdah {
namespace {

class CoalescingRule final : public MergeRule {
public:
    explicit CoalescingRule(std::vector<std::size_t> columns) : columns_(std::move(columns)) {}

    std::vector<std::size_t> inputs() const override { return columns_; }

    Reduction reduce(const Chunk& inputs, Selection bounds) const override {
        Reduction reduction{.rows = {bounds.begin(), bounds.end() - 1}};
        CountedVector<std::uint32_t> newest(reduction.rows.size());
        for (std::size_t index = 0; index < columns_.size(); ++index) {
            const Vector& values = inputs.columns[index];
            for (std::size_t run = 0; run < newest.size(); ++run) {
                newest[run] = bounds[run + 1] - 1;
                while (newest[run] > bounds[run] && values.is_null(newest[run])) {
                    --newest[run];
                }
            }
            reduction.computed.push_back({columns_[index], values.take(newest)});
        }
        return reduction;
    }

private:
    std::vector<std::size_t> columns_;
};

void define(TableDefinition& definition) {
    limit_arguments(definition.storage, 1);
    define_merge_tree(definition);
    definition.merge.kind = MergeDefinition::Kind::coalescing;
    const ast::Expressions& arguments = definition.storage.engine_arguments;
    for (const ast::ExpressionPtr& name : ast::key_elements(arguments.empty() ? nullptr : arguments[0])) {
        const std::size_t column = definition.merge.columns.emplace_back(argument_column(definition, *name));
        if (is_key_column(definition, column)) {
            throw Error(SqlState::invalid_table_definition, "key column \"{}\" cannot be coalesced",
                        definition.columns[column].name)
                .at(name->offset);
        }
    }
    for (std::size_t column = 0; arguments.empty() && column < definition.columns.size(); ++column) {
        if (!is_key_column(definition, column)) {
            definition.merge.columns.push_back(column);
        }
    }
}

}  // namespace

MergeRulePtr coalescing_rule(const TableDefinition& table) {
    return table.merge.columns.empty() ? first_rule() : std::make_shared<CoalescingRule>(table.merge.columns);
}

const TableEngine coalescing_merge_tree_engine{
    .name = "CoalescingMergeTree", .define = define, .open = open_with_final};

}  // namespace howdah
