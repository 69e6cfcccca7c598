#include "exec/statements/buffering.h"

#include <algorithm>

#include "exec/engines/columns.h"
#include "exec/engines/table_sources.h"
#include "exec/planner/builder.h"
#include "exec/statements/insertion.h"

namespace howdah {

void require_buffer_rights(Transaction& transaction, const Table& buffer) {
    const Snapshot snapshot = transaction.snapshot();
    if (const TablePtr target = find_buffer_target(buffer, snapshot)) {
        transaction.require(Privilege::insert, *target);
        transaction.require(Privilege::insert, *holder_of(snapshot, target));
    }
}

/// The target must have all the buffer's columns: dropping one would lose its values.
static std::vector<std::size_t> positions_in_target(const Table& buffer, const Table& target) {
    std::vector<std::size_t> positions;
    for (const ColumnDefinition& column : buffer.definition.columns) {
        const std::optional<std::size_t> position =
            find_column_position(target.definition, {.text = column.name, .quoted = true});
        if (!position) {
            throw Error(SqlState::undefined_column, R"(column "{}" of buffer "{}" does not exist in its target "{}")",
                        column.name, buffer.name, target.name)
                .with_hint("Add it to the target, or drop it from the buffer.");
        }
        positions.push_back(*position);
    }
    return positions;
}

static std::unique_ptr<Insertion> insertion_into_target(StatementContext& context, const Table& buffer,
                                                        std::vector<ObjectId> upstream) {
    const Snapshot snapshot = context.transaction.snapshot();
    const TablePtr named = buffer_target(buffer, snapshot);
    // The name may have passed to another table since the buffer was made.
    context.transaction.run_as(buffer.definition.owner, [&] { require_buffer_rights(context.transaction, buffer); });
    const TablePtr target = context.transaction.lock_table(holder_of(snapshot, named)->id, LockMode::insert);
    if (!target || !target->format) {
        throw Error(SqlState::wrong_object_type, "buffer \"{}\" cannot flush into \"{}\", which stores no rows",
                    buffer.name, named->name);
    }

    return std::make_unique<Insertion>(context, target, positions_in_target(buffer, *target), std::move(upstream));
}

/// All rows of `parts`, which have the table's columns.
static BoundQuery query_of(const Table& table, std::vector<PartView> parts) {
    auto source = std::make_shared<const TableSource>(
        TableSource{.name = table.name, .columns = table.definition.schema(), .parts = [parts = std::move(parts)] {
                        return parts;
                    }});
    ScanNode scan{.table = source};
    BoundQuery query;
    for (ColumnId id = 0; id < source->columns.size(); ++id) {
        query.results.push_back(column_of(*source, scan.columns.emplace_back(ScanColumn{id, id})));
        query.names.push_back(source->columns[id].name);
    }
    query.plan.node = std::move(scan);
    return query;
}

void flush_buffer(StatementContext& context, const Table& buffer) {
    const TablePtr locked = context.transaction.lock_table(buffer.id, LockMode::rewrite);
    const StoredParts parts = locked ? context.transaction.snapshot().parts(*locked) : StoredParts();
    if (parts.empty()) {
        return;
    }
    const std::unique_ptr<Insertion> insertion = insertion_into_target(context, *locked, {locked->id});
    QueryContext with_default_settings{.cancellation = context.query.cancellation};
    insertion->add_query(query_of(*locked, views_of(parts)), with_default_settings);
    insertion->finish();
    context.transaction.drop_parts(*locked, parts);
}

BufferBypass::BufferBypass(StatementContext& context, TablePtr buffer, std::vector<ObjectId> upstream)
    : context_(context),
      buffer_(std::move(buffer)),
      upstream_(std::move(upstream)),
      most_(BufferLimits::of(buffer_->definition.storage).most) {
    // Rows that could never be flushed are refused now, while there is a client to tell.
    const Snapshot snapshot = context.transaction.snapshot();
    if (const TablePtr target = find_buffer_target(*buffer_, snapshot)) {
        positions_in_target(*buffer_, *holder_of(snapshot, target));
    }
}

BufferBypass::~BufferBypass() = default;

void BufferBypass::add(PartitionRows rows) {
    level_.rows += rows.rows.rows;
    level_.bytes += rows.rows.byte_size();
    held_.push_back(std::move(rows));
    if (level_.rows <= most_.rows && level_.bytes <= std::min(most_.bytes, insert_buffer_bytes())) {
        return;
    }
    if (!direct_) {
        direct_ = insertion_into_target(context_, *buffer_, upstream_);
    }
    for (PartitionRows& held : std::exchange(held_, {})) {
        direct_->add_chunk(std::move(held.rows));
    }
}

std::vector<PartitionRows> BufferBypass::finish() {
    if (direct_) {
        direct_->finish();
    }
    return std::move(held_);
}

BufferFlusher::BufferFlusher(Catalog& catalog, TableKeysCache& keys)
    : keys_(keys),
      chore_(catalog, "flush a buffer", std::chrono::milliseconds(100), is_buffer,
             [this](Transaction& transaction, const TablePtr& buffer) { return tend(transaction, *buffer); }) {}

Clock::time_point BufferFlusher::tend(Transaction& transaction, const Table& buffer) {
    const StoredParts parts = transaction.latest_snapshot().parts(buffer);
    if (parts.empty()) {
        filled_since_.erase(buffer.id);
        return never;
    }
    const Clock::time_point now = Clock::now();
    const Clock::time_point since = filled_since_.try_emplace(buffer.id, now).first->second;
    BufferLevel level{static_cast<std::uint64_t>((now - since) / std::chrono::seconds(1))};
    for (const StoredPartPtr& part : parts) {
        level.rows += part->row_count;
        level.bytes += part->on_disk() != nullptr ? part->on_disk()->sizes().uncompressed : part->bytes;
    }
    if (!BufferLimits::of(buffer.definition.storage).calls_for_flush(level)) {
        return since + std::chrono::seconds(level.seconds + 1);
    }
    Cancellation none;
    StatementContext context(transaction, keys_, none);
    context.query.cancellation = &transaction.cancellation();
    flush_buffer(context, buffer);
    filled_since_.erase(buffer.id);
    return never;
}

}  // namespace howdah
