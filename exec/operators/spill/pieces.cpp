#include "exec/operators/spill/pieces.h"

#include <algorithm>

#include "exec/operators/cursor.h"
#include "exec/operators/spill/gauge.h"
#include "exec/query_context.h"

namespace howdah {
namespace {

/// A morsel is one piece or, where that would let too many threads in, a run of them.
class Pieces final : public Operator {
public:
    Pieces(std::size_t count, std::size_t morsels, PieceMaker make_piece, const QueryContext& context)
        : count_(count), morsels_(morsels), make_piece_(std::move(make_piece)), context_(context) {}

    std::size_t prepare() override { return morsels_; }
    std::unique_ptr<Stream> open() override { return std::make_unique<PieceStream>(*this); }
    std::string describe() const override { return "Pieces"; }
    std::vector<const Operator*> inputs() const override { return {}; }

private:
    class PieceStream final : public Stream {
    public:
        explicit PieceStream(const Pieces& pieces) : pieces_(pieces) {}

        void start(std::size_t morsel) override {
            next_ = morsel * pieces_.count_ / pieces_.morsels_;
            end_ = (morsel + 1) * pieces_.count_ / pieces_.morsels_;
        }

        std::optional<Chunk> next() override {
            while (true) {
                if (std::optional<Chunk> chunk = cursor_ ? cursor_->next() : std::nullopt) {
                    return chunk;
                }
                cursor_.reset();
                piece_.reset();
                if (next_ == end_) {
                    return std::nullopt;
                }
                piece_ = pieces_.make_piece_(next_++);
                cursor_.emplace(*piece_, pieces_.context_);
            }
        }

    private:
        const Pieces& pieces_;
        std::size_t next_ = 0;
        std::size_t end_ = 0;
        OperatorPointer piece_;
        std::optional<Cursor> cursor_;
    };

    std::size_t count_;
    std::size_t morsels_;
    PieceMaker make_piece_;
    const QueryContext& context_;
};

}  // namespace

OperatorPointer make_pieces(std::size_t count, std::size_t bytes_each, PieceMaker make_piece, const SpillGauge& gauge,
                            const QueryContext& context) {
    const std::size_t at_once = 1 + gauge.room() / std::max<std::size_t>(bytes_each, 1);
    const std::size_t morsels = at_once >= context.threads() ? count : std::min(count, at_once);
    return std::make_unique<Pieces>(count, morsels, std::move(make_piece), context);
}

}  // namespace howdah
