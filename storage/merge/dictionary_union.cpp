#include "storage/merge/dictionary_union.h"

#include <algorithm>
#include <unordered_set>

#include "core/hash.h"

namespace howdah {

bool DictionaryUnion::can_unite(std::span<const Vector> pieces) {
    return std::ranges::all_of(pieces, [](const Vector& piece) {
        return piece.is_dictionary()
                   ? piece.dictionary()->hashes && piece.dictionary()->is_complete
                   : piece.is_constant() && piece.type().physical() == Physical::string && !piece.is_null(0);
    });
}

std::size_t DictionaryUnion::count_entries(std::span<const Vector> pieces) {
    std::unordered_set<const Dictionary*> seen;
    std::size_t entries = 0;
    for (const Vector& piece : pieces) {
        if (piece.is_constant()) {
            ++entries;
        } else if (seen.insert(piece.dictionary().get()).second) {
            entries += piece.dictionary()->values.size();
        }
    }
    return entries;
}

DictionaryUnion::DictionaryUnion(std::span<const Vector> pieces) {
    std::vector<Vector> entries;
    CountedVector<std::uint64_t> hashes;
    hashes.reserve(count_entries(pieces));
    for (const Vector& piece : pieces) {
        if (piece.is_constant()) {
            if (constant_codes_.try_emplace(piece.string_at(0), hashes.size()).second) {
                entries.push_back(piece.repeat(0, 1));
                hashes.push_back(hash_bytes(piece.string_at(0)));
            }
        } else if (first_codes_.try_emplace(piece.dictionary(), hashes.size()).second) {
            entries.push_back(piece.dictionary()->values);
            const auto* own = piece.dictionary()->hashes.as<const std::uint64_t>();
            hashes.insert(hashes.end(), own, own + entries.back().size());
        }
    }
    union_ =
        std::make_shared<Dictionary>(howdah::concatenate(TypeId::string, entries), Buffer::adopt(std::move(hashes)));
}

bool DictionaryUnion::covers(std::span<const Vector> pieces) const {
    return std::ranges::all_of(pieces, [&](const Vector& piece) { return first_codes_.contains(piece.dictionary()); });
}

Vector DictionaryUnion::concatenate(const Type& type, std::span<const Vector> pieces) const {
    std::vector<Vector> recoded;
    recoded.reserve(pieces.size());
    for (const Vector& piece : pieces) {
        const Buffer buffer(piece.size() * sizeof(std::uint32_t));
        auto* codes = buffer.as<std::uint32_t>();
        if (piece.is_constant()) {
            std::fill_n(codes, piece.size(), constant_codes_.at(piece.string_at(0)));
        } else {
            std::transform(piece.codes(), piece.codes() + piece.size(), codes,
                           [first = first_codes_.at(piece.dictionary())](std::uint32_t code) { return first + code; });
        }
        const Vector coded = Vector::from_codes(type, piece.size(), buffer, union_);
        recoded.push_back(piece.is_dictionary() && piece.nulls() != nullptr ? coded.with_nulls(piece.null_buffer())
                                                                            : coded);
    }
    return howdah::concatenate(type, recoded);
}

}  // namespace howdah
