#pragma once
#include <memory>
#include <string>

#include "storage/state/object.h"

namespace howdah {

/// The parent of all memos.
inline constexpr ObjectId memo_namespace = 9;

/// Bytes that an engine keeps about an object, such as how far it has read a log. They commit with the rows of the
/// same transaction, and no statement shows them.
struct Memo final : Object {
    Memo(ObjectId memo, ObjectId owner, std::string memo_key, std::string memo_value);
    void encode(ByteWriter& out) const override;

    /// What it is called below `memo_namespace`.
    static std::string name_of(ObjectId owner, const std::string& key);

    std::string key;
    std::string value;
};
using MemoPtr = std::shared_ptr<const Memo>;

}  // namespace howdah
