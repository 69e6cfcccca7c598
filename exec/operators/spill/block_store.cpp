#include "exec/operators/spill/block_store.h"

#include <algorithm>

#include "core/bytes.h"

namespace howdah {

BlockStore::Block BlockStore::write(const Chunk& chunk) {
    ByteWriter writer;
    for (const Vector& column : chunk.columns) {
        writer.write_vector(column);
    }
    ScratchFile& file = borrow_file(chunk);
    const Block block{&file, file.append(writer.bytes()), writer.bytes().size(), chunk.rows};
    const std::scoped_lock lock(mutex_);
    idle_.push_back(&file);
    return block;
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
