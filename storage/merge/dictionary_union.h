#pragma once
#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>

#include "core/vector.h"

namespace howdah {

/// The dictionaries of some string vectors, laid end to end as one. Rows of all those vectors can then be moved about
/// as codes, which spares a writer hashing and comparing each row.
class DictionaryUnion {
public:
    /// Whether each piece is a constant string that is not NULL, or has a whole dictionary with hashes.
    static bool can_unite(std::span<const Vector> pieces);
    /// The entries that a union of `pieces` would have, or more. Requires: `can_unite`.
    static std::size_t count_entries(std::span<const Vector> pieces);

    /// Requires: `can_unite`.
    explicit DictionaryUnion(std::span<const Vector> pieces);

    /// Whether each piece has the dictionary of one that this was made from.
    bool covers(std::span<const Vector> pieces) const;
    /// The rows of all `pieces`, as codes into the union. Requires: it was made from them, or `covers` them.
    Vector concatenate(const Type& type, std::span<const Vector> pieces) const;

private:
    std::unordered_map<std::shared_ptr<const Dictionary>, std::uint32_t> first_codes_;
    std::unordered_map<std::string_view, std::uint32_t> constant_codes_;
    std::shared_ptr<const Dictionary> union_;
};

}  // namespace howdah
