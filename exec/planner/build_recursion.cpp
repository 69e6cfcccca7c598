// WITH RECURSIVE. Each round is planned anew, over the rows that the last one gave.
#include <array>

#include "exec/operators/key_index.h"
#include "exec/planner/builder.h"
#include "exec/planner/planner.h"

namespace howdah {
namespace {

/// The rows of `round` that are neither in `seen` nor repeated within it. Adds them to `seen`.
Chunk first_seen(const Chunk& round, std::optional<Chunk>& seen) {
    const std::size_t old_rows = seen ? seen->rows : 0;
    const Chunk all = seen ? concatenate(std::array{*seen, round}) : round;
    const KeyIndex index(all.columns, all.rows);
    // Keys are numbered in order of appearance, and the old rows are distinct.
    CountedVector<std::uint32_t> fresh;
    for (std::size_t row = old_rows; row < all.rows; ++row) {
        if (index.row_keys()[row] == old_rows + fresh.size()) {
            fresh.push_back(row - old_rows);
        }
    }
    Chunk rows = round.take(fresh);
    seen = seen ? concatenate(std::array{*seen, rows}) : rows;
    return rows;
}

/// Rounds follow one another, so it has one morsel. A limit above it ends a recursion that would not end by itself.
class Recursion final : public Operator {
public:
    Recursion(const RecursiveNode& node, const Plan& plan, QueryContext& context)
        : first_{plan.inputs[0], node.terms.columns[0]},
          later_{plan.inputs[1], node.terms.columns[1]},
          distinct_(node.distinct),
          latest_(node.latest),
          context_(context) {}

    std::size_t prepare() override { return 1; }
    std::unique_ptr<Stream> open() override { return std::make_unique<Rounds>(*this); }
    std::string describe() const override { return "Recursive union"; }
    std::vector<const Operator*> inputs() const override { return {}; }

private:
    class Rounds final : public Stream {
    public:
        explicit Rounds(const Recursion& recursion) : recursion_(recursion) {}

        void start(std::size_t /*morsel*/) override {}

        std::optional<Chunk> next() override {
            recursion_.context_.check_cancelled();
            Chunk round = last_ ? run_query(with_last_rows(recursion_.later_), recursion_.context_)
                                : run_query(recursion_.first_, recursion_.context_);
            last_ = recursion_.distinct_ ? first_seen(round, seen_) : std::move(round);
            return last_->rows > 0 ? last_ : std::nullopt;
        }

    private:
        BoundQuery with_last_rows(BoundQuery query) const {
            replace_rows(query.plan, std::make_shared<const Chunk>(*last_));
            return query;
        }

        void replace_rows(Plan& plan, const std::shared_ptr<const Chunk>& rows) const {
            if (auto* node = std::get_if<RowsNode>(&plan.node); node != nullptr && node->rows == recursion_.latest_) {
                node->rows = rows;
            }
            for (Plan& input : plan.inputs) {
                replace_rows(input, rows);
            }
        }

        const Recursion& recursion_;
        std::optional<Chunk> last_;
        std::optional<Chunk> seen_;
    };

    BoundQuery first_;
    BoundQuery later_;
    bool distinct_;
    std::shared_ptr<const Chunk> latest_;
    QueryContext& context_;
};

}  // namespace

Relation Builder::build(const RecursiveNode& node, const Plan& plan, const Demand& /*demand*/) {
    Relation relation{.rows = std::make_unique<Recursion>(node, plan, context_), .estimated_rows = chunk_rows};
    for (std::size_t i = 0; i < node.terms.ids.size(); ++i) {
        const ExpressionPointer& value = node.terms.columns[0][i];
        relation.columns.push_back(make_column(node.terms.ids[i], value->type, value->name));
    }
    return relation;
}

}  // namespace howdah
