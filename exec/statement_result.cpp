#include "exec/statement_result.h"

#include "core/memory_limit.h"
#include "exec/operators/cursor.h"
#include "exec/query_log.h"
#include "exec/statements/statement_context.h"

namespace howdah {
namespace {

class StatementResult final : public Result {
public:
    StatementResult(std::unique_ptr<StatementContext> context, Outcome outcome, std::string format)
        : context_(std::move(context)), outcome_(std::move(outcome)), format_(std::move(format)) {
        counted(std::nullopt);
        if (outcome_.query) {
            cursor_.emplace(*outcome_.query, context_->query);
        }
    }

    const std::optional<Schema>& columns() const override { return outcome_.columns; }
    std::span<const TableColumn> origins() const override { return outcome_.origins; }
    const std::string& format() const override { return format_; }
    const Settings& settings() const override { return context_->query.settings; }
    std::string tag() const override { return outcome_.tag; }
    ResultSummary* summary() override { return outcome_.summary.get(); }

    std::optional<Chunk> next() override {
        if (cursor_) {
            return counted(next_of_cursor(*cursor_));
        }
        std::optional<Chunk> rows = std::exchange(outcome_.rows, std::nullopt);
        return counted(rows && rows->rows > 0 ? rows : std::nullopt);
    }

private:
    std::optional<Chunk> next_of_cursor(Cursor& cursor) {
        // The caller has freed earlier chunks outside the statement's budget.
        context_->memory.used += std::min<std::int64_t>(bytes_taken_by_thread() - taken_at_last_chunk_, 0);
        const MemoryBudgetScope budget(&context_->memory);
        std::optional<Chunk> chunk = cursor.next();
        taken_at_last_chunk_ = bytes_taken_by_thread();
        return chunk;
    }

    std::optional<Chunk> counted(std::optional<Chunk> rows) const {
        if (context_->run) {
            context_->run->rows_read = context_->query.rows_read.load();
            context_->run->result_rows += rows ? rows->rows : 0;
        }
        return rows;
    }

    std::unique_ptr<StatementContext> context_;
    Outcome outcome_;
    std::string format_;
    std::optional<Cursor> cursor_;
    std::int64_t taken_at_last_chunk_ = bytes_taken_by_thread();
};

}  // namespace

std::unique_ptr<Result> make_result(std::unique_ptr<StatementContext> context, Outcome outcome, std::string format) {
    return std::make_unique<StatementResult>(std::move(context), std::move(outcome), std::move(format));
}

}  // namespace howdah
