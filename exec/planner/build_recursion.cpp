// WITH RECURSIVE. Each round is planned anew, over the rows that the last one gave.
#include <array>

#include "exec/operators/cursor.h"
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
            while (round_ || start_round()) {
                if (std::optional<Chunk> chunk = next_of_round()) {
                    return given_.emplace_back(std::move(*chunk));
                }
                cursor_.reset();
                round_.reset();
            }
            return std::nullopt;
        }

    private:
        /// False if the last round gave nothing.
        bool start_round() {
            if (has_started_ && given_.empty()) {
                return false;
            }
            round_ =
                plan_query(has_started_ ? with_last_rows(recursion_.later_) : recursion_.first_, recursion_.context_);
            has_started_ = true;
            given_.clear();
            return true;
        }

        /// A round streams, since a recursion within it may be endless. DISTINCT takes it whole, to index it once.
        std::optional<Chunk> next_of_round() {
            const QueryContext& context = recursion_.context_;
            if (!recursion_.distinct_) {
                return (cursor_ ? *cursor_ : cursor_.emplace(*round_, context)).next();
            }
            context.check_cancelled();
            const std::vector<Chunk> chunks = given_.empty() ? collect(*round_, context) : std::vector<Chunk>();
            Chunk fresh = chunks.empty() ? Chunk() : first_seen(concatenate(chunks), seen_);
            return fresh.rows > 0 ? std::optional(std::move(fresh)) : std::nullopt;
        }

        BoundQuery with_last_rows(BoundQuery query) const {
            replace_rows(query.plan, std::make_shared<const Chunk>(concatenate(given_)));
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
        bool has_started_ = false;
        OperatorPointer round_;
        std::optional<Cursor> cursor_;
        std::vector<Chunk> given_;  // By the latest round.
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
