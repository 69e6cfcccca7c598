#include "exec/operators/scan/fetch.h"

#include <fmt/core.h>

#include "core/ordering.h"
#include "core/parallel.h"
#include "exec/operators/scan/part_scanner.h"
#include "exec/operators/transforms.h"

namespace howdah {
namespace {

/// Some rows of one block.
struct BlockRows {
    RowAddress start;
    CountedVector<std::uint32_t> offsets;
};

std::vector<BlockRows> by_block(const Vector& addresses, Selection ascending) {
    std::vector<BlockRows> blocks;
    for (const std::uint32_t row : ascending) {
        const RowAddress address = RowAddress::unpack(addresses.values<std::uint64_t>()[row]);
        const RowAddress start{address.part, address.row - address.row % block_rows};
        if (blocks.empty() || blocks.back().start.packed() != start.packed()) {
            blocks.push_back({start});
        }
        blocks.back().offsets.push_back(address.row - start.row);
    }
    return blocks;
}

Chunk fetch(const Chunk& input, std::size_t address, std::span<const PartView> parts,
            std::span<const ScanColumn> columns) {
    const CountedVector<std::uint32_t> ascending = sorted_order(input, std::array{SortKey{address}});
    std::vector<BlockRows> blocks = by_block(input.columns[address].flatten(), ascending);
    std::vector<Chunk> pieces(blocks.size());
    parallel_for(blocks.size(), [&](std::size_t i) {
        PartScanner scanner(parts[blocks[i].start.part], blocks[i].start.part, columns);
        scanner.select(blocks[i].start.row, std::move(blocks[i].offsets));
        pieces[i] = scanner.read(columns.size());
    });

    CountedVector<std::uint32_t> places(input.rows);
    for (std::size_t i = 0; i < ascending.size(); ++i) {
        places[ascending[i]] = i;
    }
    Chunk output = input;
    for (const Vector& column : concatenate(pieces).columns) {
        output.columns.push_back(column.take(places));
    }
    return output;
}

}  // namespace

OperatorPointer make_fetch(OperatorPointer input, std::size_t address, std::vector<PartView> parts,
                           std::vector<ScanColumn> columns) {
    auto describe = [count = columns.size()] { return fmt::format("Fetch {} more columns", count); };
    return make_transform(std::move(input), describe,
                          [address, parts = std::move(parts), columns = std::move(columns)](const Chunk& chunk) {
                              return fetch(chunk, address, parts, columns);
                          });
}

}  // namespace howdah
