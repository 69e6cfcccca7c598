// A catalog on a fake disk, whose tables hold one column of numbers.
#pragma once
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/transaction.h"
#include "core/parallel.h"
#include "tests/unit/fake_file_system.h"

namespace howdah {

using Numbers = std::vector<std::int64_t>;
using Work = std::function<void(Transaction&)>;

struct TestCatalog {
    explicit TestCatalog(std::size_t seed = 0) : disk(seed) { start(); }

    void start() { catalog.emplace("/db", disk); }
    /// Stops without a further write, as a killed process does.
    void kill();
    Transaction begin(Isolation isolation = Isolation::read_committed) { return {*catalog, cancellation, isolation}; }
    void commit(const Work& work);
    /// Every table with its sorted rows and its detached parts' rows, such as `a=[1, 2]+[3] b=[]`.
    std::string contents();

    FakeFileSystem disk;
    Cancellation cancellation;
    std::optional<Catalog> catalog;
};

TableDefinition numbers_table();
TablePtr create(Transaction& transaction, const std::string& name, TableDefinition definition = numbers_table());
TablePtr locked(Transaction& transaction, const std::string& name, LockMode mode);
StoredParts parts_of(Transaction& transaction, const std::string& name);
Numbers rows_of(Transaction& transaction, const std::string& name);

/// Requires: `numbers` ascend.
std::shared_ptr<const Part> memory_part(const Table& table, const Numbers& numbers);
void insert(Transaction& transaction, const std::string& name, const Numbers& numbers);
void insert_as_folder(Transaction& transaction, const std::string& name, const Numbers& numbers);
void truncate(Transaction& transaction, const std::string& name);
void optimize(Transaction& transaction, const std::string& name);

}  // namespace howdah
