#pragma once
#include <cstddef>
#include <cstdint>
#include <vector>

#include "exec/operators/grouping/grouper.h"
#include "exec/operators/grouping/key_table.h"
#include "exec/operators/grouping/row_layout.h"

namespace howdah {

/// How the rows of one feed are packed to be scattered.
struct PackedFeed {
    PackedFeed(const GrouperSpec& spec, const Feed& source);

    const Feed& feed;
    std::size_t keys;
    /// If true, the calls only count rows, and a packed row stands for a run: its last column is the run's length.
    bool has_lengths;
    /// If false, the layout has only the keys, and the rows cannot be scattered.
    bool is_packable;
    RowLayout layout;
};

/// Groups, by their keys and states.
struct GroupTable {
    GroupTable(const GrouperSpec& spec, KeyShape<> key_shape) : keys(key_shape), states(make_call_states(spec)) {}

    KeyTable keys;
    CallStates states;
};

/// Adds other tables' groups and scattered rows to a table. It adds their keys at once, and brings a call's states
/// up to date only when asked, so the calls of groups that a TopBound rules out are never computed.
/// What is added must outlive it.
class TableMerge {
public:
    /// Forgets all that was added before.
    void start(GroupTable& target);

    /// Requires: the ids ascend.
    void add_groups(const GroupTable& source, Selection groups);
    void add_rows(const PackedFeed& feed, const PackedRows& rows);

    /// Requires: nothing is added afterwards.
    const States& complete(std::size_t call);
    void complete_all();

private:
    struct AddedGroups {
        const GroupTable* source;
        Selection groups;
        std::size_t first_id;  // Where their ids in the target start in `ids_`.
    };
    struct AddedRows {
        const PackedFeed* feed;
        PackedRows rows;
        std::size_t first_id;
    };

    std::size_t add_keys(const PackedRows& rows);
    void add_to_call(const AddedRows& added, const Feed::Call& call);

    GroupTable* target_ = nullptr;
    std::vector<AddedGroups> added_groups_;
    std::vector<AddedRows> added_rows_;
    CountedVector<std::uint32_t> ids_;
    std::vector<bool> is_complete_;  // For each call.
    CountedVector<std::uint64_t> key_buffer_;
};

}  // namespace howdah
