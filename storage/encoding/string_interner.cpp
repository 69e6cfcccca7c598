#include "storage/encoding/string_interner.h"

#include <algorithm>
#include <cstring>

#include "core/hash.h"

namespace howdah {
namespace {

constexpr std::uint32_t no_code = 0xFFFF'FFFF;
/// Rows are hashed this many at a time, so that their slots are fetched from memory side by side.
constexpr std::size_t batch_rows = 128;
/// Remembering codes by a dictionary's entries is not worth it for fewer rows than this share of them.
constexpr std::size_t entries_per_row = 1024;

/// Relies on the padding that follows strings.
bool same_text(std::string_view left, std::string_view right) {
    if (left.size() != right.size()) {
        return false;
    }
    if (left.empty()) {
        return true;
    }
    if (left.size() > 8) {
        return std::memcmp(left.data(), right.data(), left.size()) == 0;
    }
    std::uint64_t left_word = 0;
    std::uint64_t right_word = 0;
    std::memcpy(&left_word, left.data(), 8);
    std::memcpy(&right_word, right.data(), 8);
    return (left_word ^ right_word) << (64 - 8 * left.size()) == 0;
}

}  // namespace

StringInterner::StringInterner() : bytes_(256), offsets_(1, 0) {
    resize_table(8);
}

void StringInterner::intern(const Vector& strings, std::uint32_t* codes) {
    if (strings.is_constant()) {
        const std::string_view text = strings.string_at(0);
        std::fill_n(codes, strings.size(), find_or_add(text, hash_bytes(text)));
        return;
    }
    if (strings.is_dictionary()) {
        const std::size_t source_entries = strings.dictionary()->values.size();
        if (source_.lock() != strings.dictionary() && source_entries <= entries_per_row * strings.size()) {
            source_codes_.assign(source_entries, no_code);
            source_ = strings.dictionary();
        }
        if (source_.lock() == strings.dictionary()) {
            const Selection entries(strings.codes(), strings.size());
            for (std::size_t done = 0; done < entries.size(); done += batch_rows) {
                intern_coded(*strings.dictionary(), entries.subspan(done, std::min(batch_rows, entries.size() - done)),
                             codes + done);
            }
            return;
        }
    }
    const Vector flat = strings.flatten();
    for (std::size_t done = 0; done < flat.size(); done += batch_rows) {
        intern_flat({flat.values<std::string_view>() + done, std::min(batch_rows, flat.size() - done)}, codes + done);
    }
}

/// Sorted rows often repeat the row before them, which then needs neither a hash nor a look-up.
void StringInterner::intern_flat(std::span<const std::string_view> strings, std::uint32_t* codes) {
    std::uint32_t run_rows[batch_rows + 1] = {0};
    std::size_t runs = 1;
    codes[0] = 0;
    for (std::size_t row = 1; row < strings.size(); ++row) {
        run_rows[runs] = row;
        runs += same_text(strings[row], strings[row - 1]) ? 0 : 1;
        codes[row] = runs - 1;
    }
    std::uint64_t hashes[batch_rows];
    for (std::size_t run = 0; run < runs; ++run) {
        hashes[run] = hash_bytes(strings[run_rows[run]]);
        __builtin_prefetch(&slots_[hashes[run] >> slot_shift_]);
    }
    std::uint32_t run_codes[batch_rows];
    for (std::size_t run = 0; run < runs; ++run) {
        run_codes[run] = find_or_add(strings[run_rows[run]], hashes[run]);
    }
    for (std::size_t row = 0; row < strings.size(); ++row) {
        codes[row] = run_codes[codes[row]];
    }
}

void StringInterner::intern_coded(const Dictionary& source, Selection entries, std::uint32_t* codes) {
    // The entries that are met for the first time are marked, so that each is listed once.
    std::uint32_t unseen[batch_rows + 1];
    std::size_t count = 0;
    for (const std::uint32_t entry : entries) {
        const bool is_unseen = source_codes_[entry] == no_code;
        unseen[count] = entry;
        count += is_unseen ? 1 : 0;
        source_codes_[entry] -= is_unseen ? 1 : 0;
    }
    const auto* texts = source.values.values<std::string_view>();
    std::uint64_t hashes[batch_rows];
    for (std::size_t i = 0; i < count; ++i) {
        hashes[i] = source.hashes ? source.hashes.as<std::uint64_t>()[unseen[i]] : hash_bytes(texts[unseen[i]]);
        __builtin_prefetch(texts[unseen[i]].data());
        __builtin_prefetch(&slots_[hashes[i] >> slot_shift_]);
    }
    for (std::size_t i = 0; i < count; ++i) {
        source_codes_[unseen[i]] = find_or_add(texts[unseen[i]], hashes[i]);
    }
    for (std::size_t row = 0; row < entries.size(); ++row) {
        codes[row] = source_codes_[entries[row]];
    }
}

std::shared_ptr<const Dictionary> StringInterner::to_dictionary() const {
    const Buffer memory(entries() * (sizeof(std::string_view) + sizeof(std::uint64_t)) + offsets_.back());
    const Buffer hashes = memory.from(entries() * sizeof(std::string_view));
    char* bytes = hashes.from(entries() * sizeof(std::uint64_t)).as<char>();
    std::ranges::copy(hashes_, hashes.as<std::uint64_t>());
    std::copy_n(bytes_.data(), offsets_.back(), bytes);
    for (std::size_t code = 0; code < entries(); ++code) {
        memory.as<std::string_view>()[code] = {bytes + offsets_[code], offsets_[code + 1] - offsets_[code]};
    }
    Vector values = Vector::from_buffer(TypeId::string, entries(), memory);
    values.keep_alive(memory.owner());
    return std::make_shared<Dictionary>(std::move(values), hashes);
}

void StringInterner::append(const Vector& strings, std::uint32_t* codes) {
    for (std::size_t row = 0; row < strings.size(); ++row) {
        codes[row] = add(strings.string_at(row));
    }
}

std::uint32_t StringInterner::find_or_add(std::string_view text, std::uint64_t hash) {
    const auto tag = static_cast<std::uint32_t>(hash);
    std::size_t index = hash >> slot_shift_;
    for (; slots_[index].code != no_code; index = (index + 1) & (slots_.size() - 1)) {
        if (slots_[index].tag != tag) {
            continue;
        }
        const std::uint32_t code = slots_[index].code;
        if (same_text(text, {bytes_.data() + offsets_[code], offsets_[code + 1] - offsets_[code]})) {
            return code;
        }
    }
    const std::uint32_t code = add(text);
    hashes_.push_back(hash);
    slots_[index] = {tag, code};
    if (2 * entries() > slots_.size()) {
        resize_table(64 - slot_shift_ + 2);
    }
    return code;
}

std::uint32_t StringInterner::add(std::string_view text) {
    const std::size_t start = offsets_.back();
    if (start + text.size() > bytes_.size()) [[unlikely]] {
        CountedVector<char> larger(std::max(start + text.size(), 2 * bytes_.size()));
        std::memcpy(larger.data(), bytes_.data(), start);
        bytes_ = std::move(larger);
    }
    text.copy(bytes_.data() + start, text.size());
    offsets_.push_back(start + text.size());
    return entries() - 1;
}

void StringInterner::resize_table(unsigned slot_bits) {
    slots_.assign(std::size_t{1} << slot_bits, Slot{0, no_code});
    slot_shift_ = 64 - slot_bits;
    for (std::uint32_t code = 0; code < hashes_.size(); ++code) {
        std::size_t index = hashes_[code] >> slot_shift_;
        while (slots_[index].code != no_code) {
            index = (index + 1) & (slots_.size() - 1);
        }
        slots_[index] = {static_cast<std::uint32_t>(hashes_[code]), code};
    }
}

Vector dictionary_encode(const Vector& strings) {
    StringInterner interner;
    const Buffer codes(strings.size() * sizeof(std::uint32_t));
    interner.intern(strings, codes.as<std::uint32_t>());
    const Vector coded = Vector::from_codes(strings.type(), strings.size(), codes, interner.to_dictionary());
    if (strings.nulls() != nullptr) {
        return coded.with_nulls(strings.null_buffer());
    }
    return interner.entries() == 1 ? coded.repeat(0, strings.size()) : coded;
}

}  // namespace howdah
