#include "exec/operators/spill/block_store.h"

#include <algorithm>

#include "core/bytes.h"

namespace howdah {

std::vector<BlockStore::Block> BlockStore::write(std::span<const Chunk> chunks) {
    std::vector<std::string> encoded(chunks.size());
    std::ranges::transform(chunks, encoded.begin(), [](const Chunk& chunk) {
        ByteWriter writer;
        std::ranges::for_each(chunk.columns, [&](const Vector& column) { writer.write_vector(column); });
        return writer.finish();
    });
    ScratchFile& file = borrow_file(chunks[0]);
    std::uint64_t offset = file.append(encoded);
    std::vector<Block> blocks(chunks.size());
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        blocks[i] = {&file, offset, encoded[i].size(), chunks[i].rows};
        offset += encoded[i].size();
    }
    const std::scoped_lock lock(mutex_);
    idle_.push_back(&file);
    return blocks;
}

Chunk BlockStore::read(const Block& block) const {
    CountedVector<char> bytes(block.bytes);
    block.file->read(block.offset, bytes);
    ByteReader reader({bytes.data(), bytes.size()});
    Chunk chunk{.rows = block.rows};
    chunk.columns.reserve(types_.size());
    for (const Type& type : types_) {
        chunk.columns.push_back(reader.read_vector(type));
    }
    return chunk;
}

ScratchFile& BlockStore::borrow_file(const Chunk& chunk) {
    const std::scoped_lock lock(mutex_);
    if (types_.empty()) {
        std::ranges::transform(chunk.columns, std::back_inserter(types_), &Vector::type);
    }
    if (idle_.empty()) {
        return files_.emplace_back();
    }
    ScratchFile* file = idle_.back();
    idle_.pop_back();
    return *file;
}

}  // namespace howdah
