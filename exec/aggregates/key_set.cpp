#include "exec/aggregates/key_set.h"

#include <algorithm>

#include "core/hash.h"
#include "core/physical.h"
#include "core/vector_builder.h"
#include "exec/aggregates/row_bytes.h"

namespace howdah {
namespace {

/// The bytes of each row's numbers, one after another, as a UInt64.
Vector packed(std::span<const Vector> columns) {
    if (columns.size() == 1 && width_of(columns[0].type().physical()) == sizeof(std::uint64_t)) {
        return Vector::from_buffer(TypeId::uint64, columns[0].size(), columns[0].flatten().buffer());
    }
    const std::size_t rows = columns[0].size();
    Vector words = Vector::allocate(TypeId::uint64, rows);
    auto* word = words.mutable_values<std::uint64_t>();
    std::fill_n(word, rows, 0);
    std::size_t shift = 0;
    for (const Vector& column : columns) {
        const Vector flat = column.flatten();
        visit_width(width_of(column.type().physical()), [&]<typename T>() {
            std::transform(word, word + rows, flat.values<T>(), word, [shift](std::uint64_t lower, T value) {
                return lower | static_cast<std::uint64_t>(value) << shift;
            });
            shift += 8 * sizeof(T);
        });
    }
    return words;
}

Vector hashed(const Vector& strings) {
    Vector hashes = Vector::allocate(TypeId::uint64, strings.size());
    auto* hash = hashes.mutable_values<std::uint64_t>();
    const auto* known = strings.is_dictionary() ? strings.dictionary()->hashes.as<const std::uint64_t>() : nullptr;
    for (std::size_t row = 0; row < strings.size(); ++row) {
        hash[row] = known != nullptr ? known[strings.codes()[row]] : hash_bytes(strings.string_at(row));
    }
    return hashes;
}

}  // namespace

KeyCodec::KeyCodec(std::vector<Type> types) : types_(std::move(types)), word_bytes_(fixed_row_width(types_)) {
    word_bytes_ = word_bytes_ <= sizeof(std::uint64_t) ? word_bytes_ : 0;
}

bool KeyCodec::is_one_string() const {
    return types_.size() == 1 && types_[0].physical() == Physical::string && !types_[0].is_nullable();
}

KeyBatch KeyCodec::encode(std::span<const Vector> columns) const {
    if (word_bytes_ != 0) {
        return {.fingerprints = packed(columns)};
    }
    const Vector bytes = is_one_string() ? columns[0] : encode_rows(columns, types_);
    return {hashed(bytes), bytes};
}

std::vector<Vector> KeyCodec::decode(std::span<const SetKey> keys) const {
    CountedVector<std::string_view> rows(keys.size());
    std::ranges::transform(keys, rows.begin(), [&](const SetKey& key) {
        return word_bytes_ != 0 ? std::string_view(reinterpret_cast<const char*>(&key.fingerprint), word_bytes_)
                                : key.bytes;
    });
    if (!is_one_string()) {
        return decode_rows(rows, types_);
    }
    if (types_[0].id() == TypeId::fixed_string) {
        check_widths(rows, types_[0].fixed_length());
    }
    VectorBuilder strings(types_[0]);
    std::ranges::for_each(rows, [&](std::string_view row) { strings.append_string(row); });
    return {strings.finish()};
}

void KeyCodec::write(SetKey key, ByteWriter& out) const {
    word_bytes_ != 0 ? out.write_varint(key.fingerprint) : out.write_string(key.bytes);
}

SetKey KeyCodec::read(ByteReader& in) const {
    if (word_bytes_ != 0) {
        return {in.read_varint()};
    }
    const std::string_view bytes = in.read_string();
    return {hash_bytes(bytes), bytes};
}

std::uint32_t KeySet::find_among_few(SetKey key) const {
    for (std::uint32_t number = 0; number < size(); ++number) {
        if (is(number, key)) {
            return number;
        }
    }
    return not_found;
}

std::uint32_t KeySet::append(SetKey key) {
    constexpr std::size_t few = 4;
    constexpr std::size_t cached_buckets = 1 << 15;
    const std::uint32_t number = size();
    if (number == not_found - 1) {
        throw Error(SqlState::program_limit_exceeded, "a group cannot hold more than {} distinct values", number);
    }
    if (!key.bytes.empty()) {
        offsets_.resize(number + 1, bytes_.size());
        bytes_.resize(bytes_.size() + key.bytes.size());
        std::ranges::copy(key.bytes, bytes_.end() - std::ssize(key.bytes));
        offsets_.push_back(bytes_.size());
    }
    fingerprints_.push_back(key.fingerprint);
    const std::size_t wanted = std::size_t{size()} * (buckets_.size() < cached_buckets ? 8 : 2);
    if (wanted <= buckets_.size()) {
        place(number);
    } else if (size() > few || !buckets_.empty()) {
        fill_buckets(std::max(2 * buckets_.size(), 16 * few));
    }
    return number;
}

void KeySet::place(std::uint32_t number) {
    const std::size_t mask = buckets_.size() - 1;
    std::size_t bucket = first_bucket(fingerprints_[number]);
    while (buckets_[bucket] != not_found) {
        bucket = (bucket + 1) & mask;
    }
    buckets_[bucket] = number;
}

void KeySet::fill_buckets(std::size_t count) {
    buckets_.assign(count, not_found);
    for (std::uint32_t number = 0; count != 0 && number < size(); ++number) {
        place(number);
    }
}

void KeySet::keep(Selection numbers) {
    KeySet kept;
    kept.buckets_ = std::move(buckets_);
    kept.fill_buckets(kept.buckets_.size());
    kept.fingerprints_.reserve(size());
    for (const std::uint32_t number : numbers) {
        kept.append((*this)[number]);
    }
    *this = std::move(kept);
}

}  // namespace howdah
