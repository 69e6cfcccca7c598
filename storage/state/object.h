#pragma once
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "storage/merge/merge_rule.h"

namespace howdah {
class ByteReader;
class ByteWriter;
class FinalMasks;

/// An OID: it survives renames and restarts, and a committed one is never given out again.
using ObjectId = std::uint32_t;
inline constexpr ObjectId no_object = 0;
/// Lower numbers are for what is built in, as in PostgreSQL.
inline constexpr ObjectId first_user_object = 16'384;

/// All that storage needs to keep and merge a table's rows.
struct TableFormat {
    PartLayoutPtr layout;
    MergeRulePtr rule;
    /// If false, the rows stay in memory, are not logged, and are gone after a restart.
    bool durable = true;
    std::chrono::seconds old_parts_lifetime{0};
    /// If false, background merges leave it alone.
    bool merges = true;
    /// If true, all its changes but flushes go through the Replicator, and only the leading replica starts merges.
    bool is_replicated = false;
    /// What FINAL has worked out so far, if the rule only picks rows.
    std::shared_ptr<FinalMasks> final_masks;
};

/// Something with a name, such as a database or a table. The catalog derives from it. Immutable once shared.
struct Object {
    virtual ~Object() = default;
    /// Writes what an ObjectDecoder needs to make this object again.
    virtual void encode(ByteWriter& out) const = 0;
    bool has_durable_rows() const { return format && format->durable; }
    bool is_replicated() const { return format && format->is_replicated; }

    ObjectId id = no_object;
    ObjectId parent = no_object;  // A table's database.
    std::string name;             // Unique below its parent.
    std::vector<ObjectId> depends_on;
    /// If true, it is in neither the log nor a checkpoint.
    bool is_temporary = false;
    /// Present if it holds rows.
    std::optional<TableFormat> format;
};

using ObjectPtr = std::shared_ptr<const Object>;
using ObjectDecoder = std::function<ObjectPtr(ByteReader& in)>;

}  // namespace howdah
