#include "exec/operators/grouping/coded_grouper.h"

#include <algorithm>

#include "core/memory_limit.h"
#include "exec/operators/grouping/row_layout.h"

namespace howdah {
namespace {

/// Each lane of a dense grouper has states for every group, which is too much memory with many lanes.
constexpr std::size_t max_dense_lanes = 8;

}  // namespace

std::shared_ptr<KeyCoder> make_key_coder(const Type& type, std::size_t lanes) {
    return RowLayout::can_pack(type) ? nullptr : std::make_shared<KeyCoder>(type, lanes);
}

class CodedGrouper::DecodingStream final : public Stream {
public:
    explicit DecodingStream(const CodedGrouper& grouper) : grouper_(grouper), groups_(grouper.ids_->open()) {}

    void start(std::size_t morsel) override { groups_->start(morsel); }
    std::optional<Chunk> next() override {
        std::optional<Chunk> chunk = groups_->next();
        if (chunk) {
            grouper_.decode(*chunk, 0);
        }
        return chunk;
    }

private:
    const CodedGrouper& grouper_;
    std::unique_ptr<Stream> groups_;
};

CodedGrouper::CodedGrouper(GrouperSpec spec, KeyCoders coders) : coders_(std::move(coders)) {
    for (std::size_t key = 0; key < coders_.size(); ++key) {
        if (coders_[key]) {
            spec.keys[key] = {.type = TypeId::uint32};
            // Ids say nothing of a key's order.
            spec.bound = spec.bound_column == key ? nullptr : spec.bound;
        }
    }
    const bool is_dense = coders_.size() == 1 && coders_[0] && spec.lanes <= max_dense_lanes && !spec.counts_groups;
    ids_ = coders_.empty() || is_dense ? make_dense_grouper(std::move(spec)) : make_hash_grouper(std::move(spec));
}

void CodedGrouper::add(std::size_t lane, std::size_t feed, const Chunk& chunk) {
    if (coders_.empty()) {
        ids_->add(lane, feed, chunk);
        return;
    }
    for (std::size_t begin = 0; begin < chunk.rows; begin += chunk_rows) {
        Chunk rows = chunk.rows <= chunk_rows ? chunk : chunk.slice(begin, std::min(chunk_rows, chunk.rows - begin));
        for (std::size_t key = 0; key < coders_.size(); ++key) {
            if (coders_[key]) {
                rows.columns[key] = coders_[key]->encode(lane, rows.columns[key]);
            }
        }
        add_ids(lane, feed, rows);
    }
}

std::unique_ptr<Stream> CodedGrouper::open() {
    return std::make_unique<DecodingStream>(*this);
}

void CodedGrouper::add_groups(CodedGrouper& source, std::size_t feed, const QueryContext& context) {
    drain(*source.ids_, context, [&](std::size_t lane, std::size_t /*morsel*/, Chunk chunk) {
        source.decode(chunk, coders_.size());
        add_ids(lane, feed, chunk);
    });
}

std::size_t CodedGrouper::bytes_held() const {
    std::size_t bytes = std::max<std::int64_t>(bytes_taken_, 0);
    for (const std::shared_ptr<KeyCoder>& coder : coders_) {
        bytes += coder ? coder->bytes_held() : 0;
    }
    return bytes;
}

void CodedGrouper::add_ids(std::size_t lane, std::size_t feed, const Chunk& chunk) {
    const std::int64_t before = bytes_taken_by_thread();
    ids_->add(lane, feed, chunk);
    if (const std::int64_t taken = bytes_taken_by_thread() - before; taken != 0) {
        bytes_taken_ += taken;
    }
}

void CodedGrouper::decode(Chunk& groups, std::size_t first) const {
    for (std::size_t key = first; key < std::min(coders_.size(), groups.columns.size()); ++key) {
        if (coders_[key]) {
            groups.columns[key] = coders_[key]->decode(groups.columns[key]);
        }
    }
}

}  // namespace howdah
