#pragma once
#include <cstddef>
#include <future>
#include <string>
#include <unordered_map>
#include <vector>

#include "catalog/transaction.h"
#include "exec/engines/table_keys.h"

namespace howdah {

/// The bytes of inserted rows that one table may buffer.
std::size_t insert_buffer_bytes();

/// Turns one insert's rows into parts of a transaction: one for each partition, unless they are very many.
///
/// Rows are buffered by partition. A buffer is sealed when it is full or memory is short, and is then sorted and
/// written on another thread while more rows arrive. The parts of a partition are added in the order of their rows.
class TableWriter {
public:
    /// Requires: the table is locked. With `reduce`, the engine's merge rule is applied to each new part.
    TableWriter(Transaction& transaction, TablePtr table, bool reduce);

    void add(PartitionRows rows);
    /// Starts to write most of what is buffered, full or not.
    void seal() { write_in_background(take_largest_batches()); }
    void finish();

private:
    struct Batch {
        Partition partition;
        std::vector<Chunk> pieces;
        std::size_t rows = 0;
        std::size_t bytes = 0;
        std::shared_ptr<const Part> part;  // Once it is written.
    };

    Batch take_batch(Batch& buffer);
    std::vector<Batch> take_largest_batches();
    void write_in_background(std::vector<Batch> batches);
    void await_background();
    std::vector<Batch> write(std::vector<Batch> batches) const;
    void write(Batch& batch) const;
    void add_parts(const std::vector<Batch>& written);

    Transaction& transaction_;
    TablePtr table_;
    MergeRulePtr rule_;
    std::vector<Batch> buffers_;  // In the order in which their partitions first came.
    std::unordered_map<std::string, std::size_t> buffer_of_partition_;
    std::size_t buffered_bytes_ = 0;
    std::future<std::vector<Batch>> background_;  // Last, since its destructor waits for work that uses the others.
};

}  // namespace howdah
