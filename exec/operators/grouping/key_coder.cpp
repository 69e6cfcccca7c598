#include "exec/operators/grouping/key_coder.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "core/hash.h"
#include "exec/aggregates/row_bytes.h"

namespace howdah {
namespace {

/// Clearing a map of this many entries costs about as much as looking up one string.
constexpr std::size_t entries_per_look_up = 1024;
/// A generous guess at what one entry of a pinned dictionary keeps in memory.
constexpr std::size_t bytes_per_pinned_entry = 256;

std::uint32_t load(std::uint32_t& id) {
    return std::atomic_ref(id).load(std::memory_order_relaxed);
}

}  // namespace

Vector KeyCoder::encode(std::size_t lane, const Vector& values) {
    if (values.is_constant() && values.size() > 1) {
        return encode(lane, values.slice(0, 1).flatten()).repeat(0, values.size());
    }
    Vector coded = Vector::allocate(TypeId::uint32, values.size());
    auto* ids = coded.mutable_values<std::uint32_t>();
    if (type_.is_nested()) {
        encode_flat(lanes_[lane], encode_rows({&values, 1}, {&type_, 1}), ids);
        return coded;
    }
    encode_strings(lanes_[lane], values, ids);
    if (const std::uint8_t* nulls = values.nulls()) {
        for (std::size_t row = 0; row < coded.size(); ++row) {
            ids[row] = nulls[row] != 0 ? 0 : ids[row];
        }
    }
    return coded;
}

void KeyCoder::encode_strings(Lane& lane, const Vector& strings, std::uint32_t* ids) {
    if (strings.is_dictionary() && (!lane.map || lane.map->dictionary != strings.dictionary())) {
        lane.map = map_for(strings);
    }
    if (strings.is_dictionary() && lane.map) {
        encode_codes(lane, strings, ids);
    } else {
        encode_flat(lane, strings.flatten(), ids);
    }
}

void KeyCoder::encode_flat(Lane& lane, const Vector& strings, std::uint32_t* ids) {
    const std::span texts(strings.values<std::string_view>(), strings.size());
    lane.hashes.resize(texts.size());
    std::ranges::transform(texts, lane.hashes.begin(), hash_bytes);
    ids_.find_or_add({.texts = texts, .hashes = lane.hashes.data()}, lane.writer, ids);
}

void KeyCoder::encode_codes(Lane& lane, const Vector& strings, std::uint32_t* ids) {
    const std::size_t rows = strings.size();
    const std::uint32_t* codes = strings.codes();
    std::uint32_t* known = lane.map->ids.data();
    for (std::size_t row = 0; row < rows; ++row) {
        ids[row] = load(known[codes[row]]);
    }
    lane.is_unknown.resize(rows);
    std::transform(ids, ids + rows, lane.is_unknown.data(), [](std::uint32_t id) { return id == 0; });
    lane.rows.resize(rows);
    const Selection unknown_rows(lane.rows.data(), select_flagged(lane.is_unknown.data(), rows, lane.rows.data()));
    if (unknown_rows.empty()) {
        return;
    }

    // A small cache drops most repeats without a branch. Those that it misses are merely looked up twice.
    std::array<std::uint32_t, 1024> recent;
    recent.fill(~std::uint32_t{0});
    lane.codes.resize(unknown_rows.size());
    std::size_t distinct = 0;
    for (const std::uint32_t row : unknown_rows) {
        const std::uint32_t code = codes[row];
        lane.codes[distinct] = code;
        distinct += static_cast<std::size_t>(std::exchange(recent[code % recent.size()], code) != code);
    }
    lane.codes.resize(distinct);
    look_up_codes(lane);
    for (const std::uint32_t row : unknown_rows) {
        ids[row] = load(known[codes[row]]);
    }
}

void KeyCoder::look_up_codes(Lane& lane) {
    const Dictionary& dictionary = *lane.map->dictionary;
    const std::size_t count = lane.codes.size();
    lane.texts.resize(count);
    lane.hashes.resize(count);
    lane.ids.resize(count);
    const auto* texts = dictionary.values.values<std::string_view>();
    std::ranges::transform(lane.codes, lane.texts.begin(), [&](std::uint32_t code) { return texts[code]; });
    if (const auto* hashes = dictionary.hashes.as<const std::uint64_t>()) {
        std::ranges::transform(lane.codes, lane.hashes.begin(), [&](std::uint32_t code) { return hashes[code]; });
    } else {
        std::ranges::transform(lane.texts, lane.hashes.begin(), hash_bytes);
    }
    ids_.find_or_add({.texts = lane.texts, .hashes = lane.hashes.data(), .is_lasting = lane.map->is_pinned},
                     lane.writer, lane.ids.data());
    for (std::size_t index = 0; index < count; ++index) {
        std::atomic_ref(lane.map->ids[lane.codes[index]]).store(lane.ids[index], std::memory_order_relaxed);
    }
}

std::shared_ptr<KeyCoder::CodeMap> KeyCoder::map_for(const Vector& strings) {
    const std::shared_ptr<const Dictionary>& dictionary = strings.dictionary();
    const std::size_t entries = dictionary->values.size();
    const std::scoped_lock lock(mutex_);
    if (const auto found = std::ranges::find(recent_maps_, dictionary, &CodeMap::dictionary);
        found != recent_maps_.end()) {
        return *found;
    }
    if (entries > strings.size() * entries_per_look_up) {
        return nullptr;
    }
    auto map = std::make_shared<CodeMap>();
    map->dictionary = dictionary;
    map->ids.resize(entries, 0);
    map->is_pinned = entries > chunk_rows && (pinned_entries_ + entries) * bytes_per_pinned_entry < memory_limit() / 4;
    if (map->is_pinned) {
        pinned_.push_back(dictionary);
        pinned_entries_ += entries;
    }
    recent_maps_.push_front(map);
    recent_maps_.resize(std::min(recent_maps_.size(), 2 * lanes_.size()));
    return map;
}

Vector KeyCoder::decode(const Vector& ids) const {
    const std::span numbers(ids.values<std::uint32_t>(), ids.size());
    if (type_.is_nested()) {
        CountedVector<std::string_view> rows(numbers.size());
        std::ranges::transform(numbers, rows.begin(), [&](std::uint32_t id) { return ids_.text(id); });
        return decode_rows(rows, {&type_, 1})[0];
    }
    // Every NULL came with a string, which was added, so id 1 is there to stand under them.
    Vector strings = Vector::allocate(type_, numbers.size());
    std::ranges::transform(numbers, strings.mutable_values<std::string_view>(),
                           [&](std::uint32_t id) { return ids_.text(std::max(id, 1U)); });
    strings.keep_alive(shared_from_this());
    if (!type_.is_nullable()) {
        return strings;
    }
    Buffer nulls(numbers.size());
    std::ranges::transform(numbers, nulls.as<std::uint8_t>(), [](std::uint32_t id) { return id == 0; });
    return strings.with_nulls(std::move(nulls));
}

}  // namespace howdah
