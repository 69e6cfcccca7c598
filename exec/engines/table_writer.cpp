#include "exec/engines/table_writer.h"

#include <algorithm>

#include "core/error.h"
#include "core/memory_limit.h"
#include "core/parallel.h"
#include "storage/merge/sorting.h"
#include "storage/part/memory_part.h"
#include "storage/part/part_writer.h"

namespace howdah {

static constexpr std::size_t full_part_rows = 32 * block_rows;
static constexpr std::size_t max_partitions_per_insert = 10'000;

std::size_t insert_buffer_bytes() {
    // One buffer fills while another is written, and both hold on to the text that their rows were parsed from.
    return std::clamp(available_memory() / 4, memory_limit() / 64, memory_limit() / 6);
}

TableWriter::TableWriter(Transaction& transaction, TablePtr table, bool reduce)
    : transaction_(transaction), table_(std::move(table)), rule_(reduce ? table_->format->rule : plain_rule()) {}

void TableWriter::add(PartitionRows rows) {
    table_->format->rule->check(rows.rows);
    const auto [entry, is_new] = buffer_of_partition_.try_emplace(rows.partition.id, buffers_.size());
    if (is_new) {
        if (buffers_.size() == max_partitions_per_insert) {
            throw Error(SqlState::program_limit_exceeded, "an insert into \"{}\" touches more than {} partitions",
                        table_->name, max_partitions_per_insert)
                .with_hint("Use a coarser partition key, such as toYYYYMM(day).");
        }
        buffers_.push_back({.partition = std::move(rows.partition)});
    }
    Batch& buffer = buffers_[entry->second];
    buffer.rows += rows.rows.rows;
    buffer.bytes += rows.bytes;
    buffered_bytes_ += rows.bytes;
    buffer.pieces.push_back(std::move(rows.rows));

    if (buffer.rows >= full_part_rows) {
        std::vector<Batch> batches;
        batches.push_back(take_batch(buffer));
        write_in_background(std::move(batches));
    } else if (buffered_bytes_ > insert_buffer_bytes()) {
        seal();
    }
}

void TableWriter::finish() {
    std::erase_if(buffers_, [](const Batch& buffer) { return buffer.rows == 0; });
    const std::vector<Batch> written = write(std::move(buffers_));
    await_background();
    add_parts(written);
}

TableWriter::Batch TableWriter::take_batch(Batch& buffer) {
    buffered_bytes_ -= buffer.bytes;
    return std::exchange(buffer, Batch{.partition = buffer.partition});
}

std::vector<TableWriter::Batch> TableWriter::take_largest_batches() {
    std::vector<Batch> batches;
    for (const std::size_t goal = buffered_bytes_ / 2; buffered_bytes_ > goal;) {
        batches.push_back(take_batch(*std::ranges::max_element(buffers_, {}, &Batch::bytes)));
    }
    return batches;
}

void TableWriter::write_in_background(std::vector<Batch> batches) {
    await_background();
    background_ = std::async(std::launch::async,
                             [this, batches = std::move(batches), budget = MemoryBudgetScope::current()]() mutable {
                                 const MemoryBudgetScope scope(budget);
                                 return write(std::move(batches));
                             });
}

void TableWriter::await_background() {
    if (background_.valid()) {
        add_parts(background_.get());
    }
}

std::vector<TableWriter::Batch> TableWriter::write(std::vector<Batch> batches) const {
    parallel_for(batches.size(), [&](std::size_t index) { write(batches[index]); });
    return batches;
}

void TableWriter::write(Batch& batch) const {
    const TableFormat& format = *table_->format;
    std::vector<Chunk> pieces = std::move(batch.pieces);
    if (batch.bytes <= small_part_bytes || !format.durable) {
        const bool is_whole = pieces.size() == 1 && std::ranges::all_of(pieces[0].columns, &Vector::is_flat);
        const Chunk rows =
            sort_and_reduce(*format.layout, *rule_, is_whole ? std::move(pieces[0]) : concatenate(pieces));
        batch.part = std::make_shared<MemoryPart>(format.layout, rows.compact());
        return;
    }
    PartWriter writer(transaction_.files(), transaction_.new_part_folder(), format.layout);
    sort_and_reduce(std::move(pieces), *rule_, writer);
    batch.part = writer.finish();
}

void TableWriter::add_parts(const std::vector<Batch>& written) {
    for (const Batch& batch : written) {
        transaction_.add_part(*table_, batch.partition, batch.part);
    }
}

}  // namespace howdah
