#pragma once
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "exec/operators/grouping/grouper.h"
#include "exec/operators/grouping/key_coder.h"

namespace howdah {

/// One for each key, and null for those that are numbers. Groupers that share one agree in its ids.
using KeyCoders = std::vector<std::shared_ptr<KeyCoder>>;

/// Null if a Grouper takes the type as it is.
std::shared_ptr<KeyCoder> make_key_coder(const Type& type, std::size_t lanes);

/// Groups rows by keys of any type, in memory. The Grouper within sees strings and nested values as ids.
class CodedGrouper final : public Grouper {
public:
    CodedGrouper(GrouperSpec spec, KeyCoders coders);

    /// The chunk may be of any size.
    void add(std::size_t lane, std::size_t feed, const Chunk& chunk) override;
    std::size_t groups_seen(std::size_t lane) const override { return ids_->groups_seen(lane); }
    void give_states() override { ids_->give_states(); }
    std::size_t prepare() override { return ids_->prepare(); }
    std::unique_ptr<Stream> open() override;

    /// Takes the groups of `source` as rows, without decoding the keys that they share. Requires: the first keys of
    /// `source` are this one's, with the same coders, and its others are the feed's arguments.
    void add_groups(CodedGrouper& source, std::size_t feed, const QueryContext& context);

    /// Thread-safe.
    std::size_t bytes_held() const;

private:
    class DecodingStream;

    void add_ids(std::size_t lane, std::size_t feed, const Chunk& chunk);
    /// The keys from `first` on, as far as the chunk has them.
    void decode(Chunk& groups, std::size_t first) const;

    KeyCoders coders_;
    std::unique_ptr<Grouper> ids_;
    std::atomic<std::int64_t> bytes_taken_ = 0;
};

}  // namespace howdah
