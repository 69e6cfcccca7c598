#include "storage/state/row_mask.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <map>
#include <mutex>

#include "core/bytes.h"
#include "storage/part/part.h"

namespace howdah {
namespace {

struct Block {
    std::array<std::uint64_t, block_rows / 64> words{};

    void set(std::size_t row) { words[row / 64] |= std::uint64_t{1} << (row % 64); }
    bool has(std::size_t row) const { return (words[row / 64] >> (row % 64) & 1) != 0; }

    std::size_t count() const {
        std::size_t total = 0;
        for (const std::uint64_t word : words) {
            total += std::popcount(word);
        }
        return total;
    }

    void for_each(const auto& visit) const {
        for (std::size_t index = 0; index < words.size(); ++index) {
            for (std::uint64_t word = words[index]; word != 0; word &= word - 1) {
                visit(index * 64 + std::countr_zero(word));
            }
        }
    }
};

/// A block with fewer rows than this is stored as their positions, and any other as its bits.
constexpr std::size_t dense_rows = sizeof(Block) / sizeof(std::uint16_t);

}  // namespace

struct RowMask::Data {
    std::map<std::size_t, std::shared_ptr<const Block>> blocks;  // Only those that have any row.
    std::size_t count = 0;
    std::mutex mutex;
    Buffer bytes;  // Guarded by mutex.
};

RowMask::RowMask(std::shared_ptr<Data> data) {
    for (const auto& [index, block] : data->blocks) {
        data->count += block->count();
    }
    if (data->count > 0) {
        data_ = std::move(data);
    }
}

RowMask::RowMask(Selection rows) {
    auto data = std::make_shared<Data>();
    std::vector<std::shared_ptr<Block>> blocks(rows.empty() ? 0 : std::ranges::max(rows) / block_rows + 1);
    for (const std::uint32_t row : rows) {
        std::shared_ptr<Block>& block = blocks[row / block_rows];
        if (!block) {
            data->blocks[row / block_rows] = block = std::make_shared<Block>();
        }
        block->set(row % block_rows);
    }
    *this = RowMask(std::move(data));
}

std::size_t RowMask::count() const {
    return data_ ? data_->count : 0;
}

bool RowMask::contains(std::size_t row) const {
    if (empty()) {
        return false;
    }
    const auto block = data_->blocks.find(row / block_rows);
    return block != data_->blocks.end() && block->second->has(row % block_rows);
}

RowMask RowMask::united_with(const RowMask& other) const {
    if (empty() || other.empty()) {
        return empty() ? other : *this;
    }
    auto data = std::make_shared<Data>();
    data->blocks = data_->blocks;
    for (const auto& [index, added] : other.data_->blocks) {
        if (const auto [entry, is_new] = data->blocks.try_emplace(index, added); !is_new) {
            auto both = std::make_shared<Block>();
            std::ranges::transform(entry->second->words, added->words, both->words.begin(), std::bit_or());
            entry->second = std::move(both);
        }
    }
    return RowMask(std::move(data));
}

Buffer RowMask::as_bytes(std::size_t rows) const {
    if (empty()) {
        return {};
    }
    const std::lock_guard lock(data_->mutex);
    if (!data_->bytes) {
        const Buffer bytes(rows);
        std::memset(bytes.as<std::uint8_t>(), 0, rows);
        for (const auto& [index, block] : data_->blocks) {
            block->for_each([&, first = index * block_rows](std::size_t row) {
                require_intact(first + row < rows);
                bytes.as<std::uint8_t>()[first + row] = 1;
            });
        }
        data_->bytes = bytes;
    }
    return data_->bytes;
}

void RowMask::write(ByteWriter& out) const {
    out.write_varint(empty() ? 0 : data_->blocks.size());
    if (empty()) {
        return;
    }
    for (const auto& [index, block] : data_->blocks) {
        const std::size_t rows = block->count();
        out.write_varint(index);
        out.write_varint(rows);
        if (rows < dense_rows) {
            block->for_each([&](std::size_t row) { out.write_fixed(static_cast<std::uint16_t>(row)); });
        } else {
            out.write_fixed(*block);
        }
    }
}

RowMask RowMask::read(ByteReader& in) {
    auto data = std::make_shared<Data>();
    for (std::uint64_t left = in.read_varint(); left > 0; --left) {
        auto block = std::make_shared<Block>();
        data->blocks[in.read_varint()] = block;
        if (std::uint64_t rows = in.read_varint(); rows < dense_rows) {
            for (; rows > 0; --rows) {
                block->set(in.read_fixed<std::uint16_t>());
            }
        } else {
            *block = in.read_fixed<Block>();
        }
    }
    return RowMask(std::move(data));
}

}  // namespace howdah
