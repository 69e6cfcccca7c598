#include "storage/part/skip_index.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/hash.h"
#include "core/ordering.h"

namespace howdah {
namespace {

using Kind = SkipIndex::Kind;
using Rows = std::vector<std::uint32_t>;

/// Words are made of ASCII letters and digits, and of all that is not ASCII, as for `hasToken`.
bool is_word_byte(unsigned char byte) {
    return byte >= 0x80 || (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

/// Where in a filter the `round`th bit for a hash is.
std::size_t bit_for(std::uint64_t hash, std::size_t round, std::size_t bytes) {
    return static_cast<UInt128>(hash + round * hash_integer(hash)) * (8 * bytes) >> 64;
}

void set_bits(const SkipIndex& index, std::span<const std::uint64_t> hashes, std::string& filter) {
    for (const std::uint64_t hash : hashes) {
        for (std::size_t round = 0; round < index.hashes; ++round) {
            const std::size_t bit = bit_for(hash, round, filter.size());
            filter[bit / 8] |= 1 << bit % 8;
        }
    }
}

/// The elements of all rows if they are arrays, else the rows.
Vector scalars_of(const Vector& values) {
    if (values.type().physical() != Physical::array) {
        return values;
    }
    Rows positions;
    for (const Slice slice : std::span(values.values<Slice>(), values.size())) {
        positions.resize(positions.size() + slice.size);
        std::iota(positions.end() - slice.size, positions.end(), slice.begin);
    }
    return values.elements().take(positions);
}

std::string filter_of_values(const SkipIndex& index, const Vector& values) {
    std::vector<std::uint64_t> hashes = hash_values(values);
    std::ranges::sort(hashes);
    hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
    std::string filter(hashes.size() * index.size / 8 + 8, '\0');
    set_bits(index, hashes, filter);
    return filter;
}

std::string filter_of_text(const SkipIndex& index, const Vector& strings) {
    std::string filter(index.size, '\0');
    std::vector<std::uint64_t> hashes;
    for (std::size_t row = 0; row < strings.size(); ++row) {
        hashes.clear();
        hash_fragment(index, {strings.string_at(row)}, hashes);
        set_bits(index, hashes, filter);
    }
    return filter;
}

Rows extreme_rows(const Vector& values) {
    Rows rows;
    std::optional<std::uint32_t> null_row;
    for (std::uint32_t row = 0; row < values.size(); ++row) {
        if (values.is_null(row)) {
            null_row = row;
        } else if (rows.empty()) {
            rows = {row, row};
        } else if (compare_rows(values, row, values, rows[1]) > 0) {
            rows[1] = row;
        } else if (compare_rows(values, row, values, rows[0]) < 0) {
            rows[0] = row;
        }
    }
    if (null_row && !rows.empty()) {
        rows.push_back(*null_row);
    }
    return rows;
}

Rows distinct_rows(const Vector& values, std::size_t most) {
    Rows rows;
    for (const std::uint32_t row : sorted_order({{values}, values.size()}, std::array{SortKey{}})) {
        if (rows.empty() || compare_rows(values, rows.back(), values, row) != 0) {
            rows.push_back(row);
        }
    }
    return rows.size() > most ? Rows() : rows;
}

Vector one_array(const Type& type, const Vector& elements) {
    const Buffer slice(sizeof(Slice));
    *slice.as<Slice>() = {0, static_cast<std::uint32_t>(elements.size())};
    return Vector::from_slices(type, 1, slice, elements.compact());
}

}  // namespace

void SkipIndexBuilder::append(const Vector& values) {
    for (std::size_t done = 0; done < values.size();) {
        const std::size_t count = std::min(values.size() - done, index_.rows_per_entry - pending_rows_);
        pending_.push_back(values.slice(done, count));
        pending_rows_ += count;
        done += count;
        if (pending_rows_ == index_.rows_per_entry) {
            add_entry();
        }
    }
}

Vector SkipIndexBuilder::finish() {
    if (pending_rows_ > 0) {
        add_entry();
    }
    return concatenate(skip_entry_type(index_, type_), entries_);
}

void SkipIndexBuilder::add_entry() {
    const Vector values = concatenate(type_, std::exchange(pending_, {})).flatten();
    pending_rows_ = 0;
    const Type type = skip_entry_type(index_, type_);
    if (index_.kind == Kind::minmax || index_.kind == Kind::set) {
        const Rows rows = index_.kind == Kind::set ? distinct_rows(values, index_.size) : extreme_rows(values);
        entries_.push_back(one_array(type, values.take(rows)));
    } else {
        const auto filter_of = index_.kind == Kind::values ? filter_of_values : filter_of_text;
        entries_.push_back(Vector::constant(type, Value::string(filter_of(index_, scalars_of(values))), 1));
    }
}

void write_skip_index(ByteWriter& out, const SkipIndex& index) {
    out.write_fixed(index.kind);
    for (const std::size_t field : {index.rows_per_entry, index.size, index.hashes, index.ngram_length}) {
        out.write_varint(field);
    }
}

SkipIndex read_skip_index(ByteReader& in) {
    return {in.read_fixed<Kind>(), in.read_varint(), in.read_varint(), in.read_varint(), in.read_varint()};
}

Type skip_entry_type(const SkipIndex& index, const Type& indexed) {
    return index.kind == Kind::minmax || index.kind == Kind::set ? Type::array(indexed) : Type(TypeId::string);
}

void hash_fragment(const SkipIndex& index, const Fragment& fragment, std::vector<std::uint64_t>& hashes) {
    const std::string_view text = fragment.text;
    if (index.kind == Kind::ngrams) {
        for (std::size_t start = 0; start + index.ngram_length <= text.size(); ++start) {
            hashes.push_back(hash_bytes(text.substr(start, index.ngram_length)));
        }
        return;
    }
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::find_if_not(text.begin() + start, text.end(), is_word_byte) - text.begin();
        if (start < end && (start > 0 || fragment.starts_word) && (end < text.size() || fragment.ends_word)) {
            hashes.push_back(hash_bytes(text.substr(start, end - start)));
        }
        start = end + 1;
    }
}

std::vector<std::uint64_t> hash_values(const Vector& values) {
    std::vector<std::uint64_t> hashes(values.size());
    if (!hashes.empty()) {
        hash_rows({&values, 1}, hashes.data());
    }
    return hashes;
}

bool may_hold_all(const SkipIndex& index, std::string_view filter, std::span<const std::uint64_t> hashes) {
    for (const std::uint64_t hash : hashes) {
        for (std::size_t round = 0; round < index.hashes; ++round) {
            const std::size_t bit = bit_for(hash, round, filter.size());
            if ((filter[bit / 8] >> bit % 8 & 1) == 0) {
                return false;
            }
        }
    }
    return true;
}

}  // namespace howdah
