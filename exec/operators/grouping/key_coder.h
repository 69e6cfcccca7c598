#pragma once
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "core/vector.h"
#include "exec/operators/grouping/string_ids.h"

namespace howdah {

/// Turns a column of strings or nested values into dense UInt32 ids and back, so that grouping sees only numbers.
/// NULL is id 0. A dictionary's entry is looked up when a row first names it, and then remembered by its code.
class KeyCoder : public std::enable_shared_from_this<KeyCoder> {
public:
    KeyCoder(Type type, std::size_t lanes) : type_(std::move(type)), lanes_(lanes) {}

    /// Thread-safe for different lanes.
    Vector encode(std::size_t lane, const Vector& values);
    /// Thread-safe. Requires: nothing is being encoded.
    Vector decode(const Vector& ids) const;
    /// Thread-safe. It leaves out the dictionaries that are pinned.
    std::size_t bytes_held() const { return ids_.bytes_held(); }

private:
    /// What is known of one dictionary. Lanes share it, and any two that write to an entry write the same id.
    struct CodeMap {
        std::shared_ptr<const Dictionary> dictionary;
        bool is_pinned = false;
        CountedVector<std::uint32_t> ids;  // By code, and 0 until it is known.
    };
    struct alignas(64) Lane {
        StringIds::Writer writer;
        std::shared_ptr<CodeMap> map;
        CountedVector<std::uint8_t> is_unknown;
        CountedVector<std::uint32_t> rows;
        CountedVector<std::uint32_t> codes;
        CountedVector<std::uint32_t> ids;
        CountedVector<std::string_view> texts;
        CountedVector<std::uint64_t> hashes;
    };

    void encode_strings(Lane& lane, const Vector& strings, std::uint32_t* ids);
    void encode_flat(Lane& lane, const Vector& strings, std::uint32_t* ids);
    void encode_codes(Lane& lane, const Vector& strings, std::uint32_t* ids);
    /// Fills in the lane's map for `lane.codes`.
    void look_up_codes(Lane& lane);
    /// Null if so few rows do not pay for one.
    std::shared_ptr<CodeMap> map_for(const Vector& strings);

    Type type_;
    StringIds ids_;
    std::vector<Lane> lanes_;

    std::mutex mutex_;
    std::deque<std::shared_ptr<CodeMap>> recent_maps_;  // Guarded by mutex_, as are the next two.
    /// Dictionaries that are held to the end, so that their strings need no copy.
    std::vector<std::shared_ptr<const Dictionary>> pinned_;
    std::size_t pinned_entries_ = 0;
};

}  // namespace howdah
