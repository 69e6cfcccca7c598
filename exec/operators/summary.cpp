#include "exec/operators/summary.h"

#include <array>

#include "core/ordering.h"
#include "exec/operators/cursor.h"

namespace howdah {
namespace {

/// NULL and NaN sort last in both directions, so they show only where there is nothing else.
Chunk extremes_of(const Chunk& rows) {
    Chunk extremes{.rows = 2};
    for (std::size_t column = 0; column < rows.columns.size(); ++column) {
        const auto first = [&](bool descending) {
            return sorted_order(rows, std::array{SortKey{column, descending}}, 1)[0];
        };
        extremes.columns.push_back(rows.columns[column].take(std::array{first(false), first(true)}).compact());
    }
    return extremes;
}

class Summarized final : public Operator {
public:
    Summarized(OperatorPointer rows, OperatorPointer totals, bool finds_extremes,
               std::shared_ptr<ResultSummary> summary, const QueryContext& context)
        : rows_(std::move(rows)),
          totals_(std::move(totals)),
          finds_extremes_(finds_extremes),
          summary_(std::move(summary)),
          context_(context) {}

    std::size_t prepare() override { return 1; }
    std::unique_ptr<Stream> open() override { return std::make_unique<Rows>(*this); }
    std::string describe() const override { return "Totals and extremes"; }
    std::vector<const Operator*> inputs() const override { return {rows_.get()}; }

private:
    class Rows final : public Stream {
    public:
        explicit Rows(Summarized& owner) : owner_(owner), cursor_(*owner.rows_, owner.context_) {}

        void start(std::size_t /*morsel*/) override {}

        std::optional<Chunk> next() override {
            if (has_ended_) {
                return std::nullopt;
            }
            std::optional<Chunk> chunk = cursor_.next();
            has_ended_ = !chunk;
            if (chunk && owner_.finds_extremes_) {
                owner_.note_extremes(*chunk);
            }
            return chunk ? chunk : owner_.finish();
        }

    private:
        Summarized& owner_;
        Cursor cursor_;
        bool has_ended_ = false;
    };

    void note_extremes(const Chunk& chunk) {
        std::optional<Chunk>& known = summary_->extremes;
        known = extremes_of(known ? concatenate(std::array{*known, extremes_of(chunk)}) : chunk);
    }

    /// Returns the summary's rows, unless they are held back.
    std::optional<Chunk> finish() {
        summary_->totals = totals_ ? Cursor(*totals_, context_).next() : std::nullopt;
        std::vector<Chunk> last;
        for (const std::optional<Chunk>& part : {summary_->totals, summary_->extremes}) {
            if (part && !summary_->is_held_back) {
                last.push_back(*part);
            }
        }
        return last.empty() ? std::nullopt : std::optional(concatenate(last));
    }

    OperatorPointer rows_;
    OperatorPointer totals_;
    bool finds_extremes_;
    std::shared_ptr<ResultSummary> summary_;
    const QueryContext& context_;
};

}  // namespace

OperatorPointer make_summarized(OperatorPointer rows, OperatorPointer totals, bool finds_extremes,
                                std::shared_ptr<ResultSummary> summary, const QueryContext& context) {
    return std::make_unique<Summarized>(std::move(rows), std::move(totals), finds_extremes, std::move(summary),
                                        context);
}

}  // namespace howdah
