#include "exec/statements/part_blocks.h"

#include <algorithm>

#include "storage/encoding/integer_format.h"
#include "storage/part/column_reader.h"
#include "storage/part/memory_part.h"
#include "storage/part/part_writer.h"
#include "storage/part/portions.h"

namespace howdah {

static std::size_t rows_in_block(const Part& part, std::size_t block, std::size_t size) {
    return std::min(size, part.rows() - block * size);
}

static Vector read_column(const Part& part, std::size_t block, std::size_t column, std::size_t size) {
    return part.read_column(column)->read(block * size, rows_in_block(part, block, size));
}

std::size_t block_size_for(const Part& part) {
    return rows_at_once(part, block_rows);
}

Chunk read_block(const Part& part, std::size_t block, std::span<const ColumnId> wanted, std::size_t size) {
    Chunk chunk{.rows = rows_in_block(part, block, size)};
    for (ColumnId column = 0; column < part.schema().size(); ++column) {
        chunk.columns.push_back(std::ranges::count(wanted, column) > 0
                                    ? read_column(part, block, column, size)
                                    : Vector::defaults(part.schema()[column].type, chunk.rows));
    }
    return chunk;
}

std::optional<RowList> live_rows(const PartView& view, std::size_t block, std::size_t size) {
    if (!view.hidden_rows) {
        return std::nullopt;
    }
    const std::span hidden(view.hidden_rows.as<const std::uint8_t>() + block * size,
                           rows_in_block(*view.part, block, size));
    RowList rows(hidden.size());
    std::size_t count = 0;
    for (std::uint32_t row = 0; row < hidden.size(); ++row) {
        rows[count] = row;
        count += hidden[row] == 0 ? 1 : 0;
    }
    rows.resize(count);
    return count == hidden.size() ? std::nullopt : std::optional(std::move(rows));
}

static std::shared_ptr<const Part> derive_in_memory(const Table& table, const Part& base, const ColumnOrigins& origins,
                                                    const std::function<Chunk(std::size_t block)>& compute,
                                                    std::size_t size) {
    std::vector<Chunk> blocks(groups_of(size, base.rows()));
    parallel_for(blocks.size(), [&](std::size_t block) {
        const Chunk computed = compute(block);
        auto next = computed.columns.begin();
        for (const std::optional<std::size_t>& origin : origins) {
            blocks[block].columns.push_back(origin ? read_column(base, block, *origin, size) : *next++);
        }
        blocks[block].rows = computed.rows;
    });
    return std::make_shared<MemoryPart>(table.format->layout, concatenate(blocks).compact());
}

std::shared_ptr<const Part> derive_part(const Table& table, const Part& base, const ColumnOrigins& origins,
                                        const std::function<Chunk(std::size_t block)>& compute,
                                        StatementContext& context, std::size_t size) {
    if (!table.format->durable) {
        return derive_in_memory(table, base, origins, compute, size);
    }
    FileSystem& files = context.transaction.files();
    const Path folder = context.transaction.new_part_folder();
    const std::size_t computed = std::ranges::count(origins, std::optional<std::size_t>());
    PartWriter writer = computed == origins.size()
                            ? PartWriter(files, folder, table.format->layout)
                            : PartWriter(files, folder, table.format->layout, base, PartWriter::ColumnSources(origins));
    for (std::size_t first = 0; computed > 0 && first < groups_of(size, base.rows());
         first += context.query.threads()) {
        context.query.check_cancelled();
        std::vector<Chunk> blocks(std::min(context.query.threads(), groups_of(size, base.rows()) - first));
        parallel_for(blocks.size(), [&](std::size_t index) { blocks[index] = compute(first + index); });
        for (const Chunk& block : blocks) {
            writer.write(block);
        }
    }
    return writer.finish();
}

}  // namespace howdah
