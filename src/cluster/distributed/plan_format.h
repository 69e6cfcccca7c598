// Fragments and rows as bytes. Both nodes are the same program, so the layout is whatever the writer writes.
//
// A plan's node follows its inputs. A column is known by the writer's id, which the reader maps to one of its own.
// A table is known by its name, and a function by its recipe.
#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/bytes.h"
#include "exec/binder/calls/server_functions.h"
#include "exec/planner/plan.h"
#include "exec/query_context.h"

namespace howdah::cluster {

enum class NodeTag : std::uint8_t {
    numbers,
    scan,
    rows,
    filter,
    compute,
    array_join,
    aggregate,
    sort,
    limit,
    join,
    all
};
enum class CallTag : std::uint8_t { call, cast, lambda, in_set };

/// Requires: the query is portable. Scans under `settings` with `final` leave FINAL to the shard's own settings.
std::string write_fragment(const BoundQuery& query, const Settings& settings);
/// Binds it to the tables of this node, as the shard in this place.
BoundQuery read_fragment(std::string_view bytes, binder::ShardPlace place, QueryContext& context);

void write_chunk(ByteWriter& out, const Chunk& rows);
Chunk read_chunk(ByteReader& in, std::span<const Type> types);

void write_schema(ByteWriter& out, const Schema& columns);
Schema read_schema(ByteReader& in);

}  // namespace howdah::cluster
