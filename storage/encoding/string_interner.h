#pragma once
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "core/vector.h"

namespace howdah {

/// Numbers strings in order of first appearance, and keeps their bytes one after another.
class StringInterner {
public:
    StringInterner();

    /// Writes the code of each row of `strings`, adding the entries that are new. For a dictionary vector, each
    /// entry is looked up once, by its stored hash, for as long as the vectors share that dictionary.
    void intern(const Vector& strings, std::uint32_t* codes);
    /// Adds an entry for each row, without looking for repeats. After this, there are no hashes and no interning.
    void append(const Vector& strings, std::uint32_t* codes);

    std::size_t entries() const { return offsets_.size() - 1; }
    std::string_view bytes() const { return {bytes_.data(), offsets_.back()}; }
    /// Entry i is bytes [offsets[i], offsets[i + 1]).
    std::span<const std::uint64_t> offsets() const { return offsets_; }
    std::span<const std::uint64_t> hashes() const { return hashes_; }
    /// A copy of the entries and their hashes.
    std::shared_ptr<const Dictionary> to_dictionary() const;
    /// About what the entries take in memory, here or unpacked by a reader.
    std::size_t memory_bytes() const { return bytes().size() + 32 * entries(); }

private:
    struct Slot {
        std::uint32_t tag;  // The low half of the hash.
        std::uint32_t code;
    };

    void intern_flat(std::span<const std::string_view> strings, std::uint32_t* codes);
    void intern_coded(const Dictionary& source, Selection entries, std::uint32_t* codes);
    std::uint32_t find_or_add(std::string_view text, std::uint64_t hash);
    std::uint32_t add(std::string_view text);
    void resize_table(unsigned slot_bits);

    CountedVector<char> bytes_;  // The entries, and room for more.
    CountedVector<std::uint64_t> offsets_;
    CountedVector<std::uint64_t> hashes_;
    CountedVector<Slot> slots_;  // Open addressing by the hash's high bits.
    unsigned slot_shift_ = 0;

    std::weak_ptr<const Dictionary> source_;
    CountedVector<std::uint32_t> source_codes_;  // For each entry of `source_`, its code here, if it has one yet.
};

/// The same strings as a dictionary vector with hashes, or as a constant, that shares no string bytes with them.
/// Requires: a flat vector.
Vector dictionary_encode(const Vector& strings);

}  // namespace howdah
