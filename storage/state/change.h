// The steps that transactions are made of, and that the log holds.
#pragma once
#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "storage/rows/recent_rows.h"
#include "storage/state/insert_tokens.h"
#include "storage/state/object.h"
#include "storage/state/stored_part.h"

namespace howdah {

/// Creates an object, or replaces the one with its id. A table keeps its rows.
struct PutObject {
    ObjectPtr object;
};

/// Drops an object and its rows.
struct DropObject {};

/// Adds a part under the table's next block number.
struct AddPart {
    StoredPart part;
};

/// Removes the rows of these parts.
struct DropParts {
    std::vector<PartId> parts;
};

/// Swaps neighbouring parts for one that is named already and means the same, as flushes and merges do.
struct ReplaceParts {
    std::vector<PartId> sources;
    StoredPart result;  // Left out if it has no rows.
};

/// Swaps each source for its result, which takes the source's name with the table's next block number as a suffix.
struct Mutate {
    struct Step {
        PartId source = 0;
        StoredPart result;  // Left out if it has no rows.
        /// Whether each row is where it was, so that the source's deleted rows are the result's.
        bool keeps_rows = true;
    };
    std::string command;  // If it is empty, no record of the mutation is kept.
    std::int64_t created_at = 0;
    std::vector<Step> steps;
};

/// Deletes some rows of a part, which keeps its name and its files.
struct HideRows {
    PartId part = 0;
    RowMask rows;
    std::int64_t time = 0;
};

/// Inserts, updates and deletes rows of a Postgres-style table by their ids, whichever parts hold them.
struct WriteRows {
    RowBatchPtr batch;
};

/// Moves the recent rows up to a sequence into the parts.
struct FoldRows {
    std::vector<HideRows> masks;
    StoredPart part;  // Left out if it has no rows.
    std::uint64_t through = 0;
};

/// Work in a table's `detached/` folder, which a commit promises and which is done after it.
struct Errand {
    enum class Kind : std::uint8_t {
        place,   // Renames the temporary folder for `id` to `name`.
        remove,  // Removes `name`.
    };
    Kind kind = Kind::place;
    PartId id = 0;
    std::string name;
};

/// Records that errands are durably done, so that recovery does not repeat them.
struct FinishErrands {
    std::vector<PartId> errands;
};

struct TableState;

/// Brings a replicated table to a position in its replicas' log.
struct Advance {
    std::uint64_t position = 0;
    /// Set when entries are skipped: the state whose block counter, mutations and tokens it takes over.
    std::shared_ptr<const TableState> history;
};

struct Change {
    ObjectId object = no_object;
    /// The log stores an alternative's position: add at the end.
    std::variant<PutObject, DropObject, AddPart, DropParts, ReplaceParts, Mutate, Errand, FinishErrands, HideRows,
                 InsertToken, Advance, WriteRows, FoldRows>
        action;
    /// False for temporary objects, and the rows of tables that are not durable: the log leaves those out.
    bool logged = true;

    bool is_definition() const {
        return std::holds_alternative<PutObject>(action) || std::holds_alternative<DropObject>(action);
    }
    /// The parts and errands that it brings, whose temporary folders, if they have any, must outlive the commit.
    std::vector<PartId> new_ids() const;
};

using ChangePtr = std::shared_ptr<const Change>;

}  // namespace howdah
