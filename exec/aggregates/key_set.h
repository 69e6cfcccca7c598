// Rows of any types as the keys of a small hash table, of which each group can have its own.
#pragma once
#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/bytes.h"
#include "core/vector.h"

namespace howdah {

/// Numbers of up to 8 bytes in all are their own fingerprint, and have no bytes. Any other key's fingerprint is
/// `hash_bytes` of its bytes. States store fingerprints, so they never change.
struct SetKey {
    std::uint64_t fingerprint = 0;
    std::string_view bytes;
};

struct KeyBatch {
    Vector fingerprints;  // Flat UInt64.
    Vector bytes;         // Strings in any layout, or no rows.

    SetKey operator[](std::size_t row) const {
        return {fingerprints.values<std::uint64_t>()[row],
                bytes.size() == 0 ? std::string_view() : bytes.string_at(row)};
    }
};

/// Makes keys of rows, and rows of keys.
class KeyCodec {
public:
    explicit KeyCodec(std::vector<Type> types);

    std::size_t columns() const { return types_.size(); }
    KeyBatch encode(std::span<const Vector> columns) const;
    /// Throws data_corrupted if a key is malformed.
    std::vector<Vector> decode(std::span<const SetKey> keys) const;

    void write(SetKey key, ByteWriter& out) const;
    SetKey read(ByteReader& in) const;

private:
    bool is_one_string() const;

    std::vector<Type> types_;
    std::size_t word_bytes_;  // How much of the fingerprint is the row itself; 0 if it is a hash.
};

/// Numbers distinct keys from 0, in the order in which they come.
class KeySet {
public:
    static constexpr std::uint32_t not_found = ~0U;

    std::uint32_t size() const { return fingerprints_.size(); }
    /// Its bytes last until the next change.
    SetKey operator[](std::uint32_t number) const { return {fingerprints_[number], bytes_of(number)}; }

    std::uint32_t find(SetKey key) const {
        if (buckets_.empty()) {
            return fingerprints_.empty() ? not_found : find_among_few(key);
        }
        const std::size_t mask = buckets_.size() - 1;
        std::size_t bucket = first_bucket(key.fingerprint);
        while (buckets_[bucket] != not_found && !is(buckets_[bucket], key)) {
            bucket = (bucket + 1) & mask;
        }
        return buckets_[bucket];
    }

    /// The key's number, which is the former `size()` if it is new.
    std::uint32_t insert(SetKey key) {
        const std::uint32_t found = find(key);
        return found != not_found ? found : append(key);
    }

    /// Keeps only these keys, and numbers them anew. Requires: ascending numbers.
    void keep(Selection numbers);

private:
    /// Fibonacci hashing, under which numbers that lie close together hardly ever collide.
    std::size_t first_bucket(std::uint64_t fingerprint) const {
        return (fingerprint ^ fingerprint >> 32) * 0x9e3779b97f4a7c15 >> (64 - std::countr_zero(buckets_.size()));
    }
    bool is(std::uint32_t number, SetKey key) const {
        return fingerprints_[number] == key.fingerprint && (key.bytes.empty() || bytes_of(number) == key.bytes);
    }
    std::string_view bytes_of(std::uint32_t number) const {
        return number + 1 < offsets_.size()
                   ? std::string_view(bytes_.data() + offsets_[number], bytes_.data() + offsets_[number + 1])
                   : std::string_view();
    }
    std::uint32_t find_among_few(SetKey key) const;
    std::uint32_t append(SetKey key);
    void place(std::uint32_t number);
    void fill_buckets(std::size_t count);

    CountedVector<std::uint64_t> fingerprints_;
    CountedVector<std::uint32_t> buckets_;  // Empty while there are few keys.
    CountedVector<char> bytes_;
    CountedVector<std::size_t> offsets_;  // Reaches only as far as the last key that has bytes.
};

}  // namespace howdah
