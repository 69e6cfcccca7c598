// A shard's side of reading. A conversation has any number of rounds, which see one snapshot:
//
//     caller: the Caller, the database, whether this replica is the last resort, the ShardPlace; then a fragment
//     shard:  messages that each hold chunks and then a Trailer
//
// An empty message from the caller ends it.
#pragma once
#include <string>
#include <string_view>

#include "cluster/node.h"
#include "core/vector.h"
#include "exec/query_context.h"

namespace howdah::cluster {

inline constexpr std::string_view read_service = "read";
/// Is given a Caller, a database and a table, and answers with what `columns_of_table` gives.
inline constexpr std::string_view describe_service = "describe";

struct [[gnu::packed]] Trailer {
    /// Since the message before.
    std::uint64_t rows_read = 0;
    bool is_last = false;
};

void offer_reading(Node& node);

/// What `SELECT *` gives of a table on this node.
Schema columns_of_table(const std::string& database, const std::string& table, QueryContext& context);

}  // namespace howdah::cluster
