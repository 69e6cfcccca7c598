// A skip index is a vector with an entry for each run of a column's values:
//
//   minmax   an array of the least and the greatest value, and then NULL if there is one; empty if all are NULL
//   set      an array of the distinct values; empty if there are too many
//   others   a Bloom filter, as a string: of the values or an array's elements, of the words, or of the n-grams
#pragma once
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/bytes.h"
#include "storage/part/part_layout.h"

namespace howdah {

class SkipIndexBuilder {
public:
    SkipIndexBuilder(const SkipIndex& index, Type type) : index_(index), type_(std::move(type)) {}

    const SkipIndex& index() const { return index_; }
    void append(const Vector& values);
    Vector finish();

private:
    void add_entry();

    SkipIndex index_;
    Type type_;
    std::vector<Vector> pending_;
    std::size_t pending_rows_ = 0;
    std::vector<Vector> entries_;
};

void write_skip_index(ByteWriter& out, const SkipIndex& index);
SkipIndex read_skip_index(ByteReader& in);
Type skip_entry_type(const SkipIndex& index, const Type& indexed);

/// Some text that a string holds, and whether a word of that string is known to begin or end with it.
struct Fragment {
    std::string_view text;
    bool starts_word = true;
    bool ends_word = true;
};

/// Appends the hashes that a filter of words or n-grams has if one of its strings holds `fragment`.
void hash_fragment(const SkipIndex& index, const Fragment& fragment, std::vector<std::uint64_t>& hashes);
/// The hashes that a filter of values has for the rows of `values`.
std::vector<std::uint64_t> hash_values(const Vector& values);
bool may_hold_all(const SkipIndex& index, std::string_view filter, std::span<const std::uint64_t> hashes);

}  // namespace howdah
