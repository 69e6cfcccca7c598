#include "catalog/constraints.h"

#include <algorithm>

namespace howdah {

const TableKey* Constraints::primary_key() const {
    const auto found = std::ranges::find(keys, TableKey::Kind::primary_key, &TableKey::kind);
    return found == keys.end() ? nullptr : &*found;
}

}  // namespace howdah
