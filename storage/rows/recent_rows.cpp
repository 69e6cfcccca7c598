#include "storage/rows/recent_rows.h"

#include <algorithm>
#include <map>

#include "core/bytes.h"

namespace howdah {
namespace {

void write_numbers(ByteWriter& out, const std::vector<std::uint64_t>& numbers) {
    out.write_varint(numbers.size());
    for (const std::uint64_t number : numbers) {
        out.write_fixed(number);
    }
}

std::vector<std::uint64_t> read_numbers(ByteReader& in) {
    std::vector<std::uint64_t> numbers(read_count(in));
    std::ranges::generate(numbers, [&] { return in.read_fixed<std::uint64_t>(); });
    return numbers;
}

KeyHash key_of(const RecentRows::Version& version, std::size_t index) {
    return version.batch ? version.batch->key(index, version.row) : no_key;
}

std::size_t indexes_of(const RecentRows::Version& version) {
    return version.batch ? version.batch->indexes() : 0;
}

}  // namespace

std::span<const RowId> row_ids_of(const Chunk& rows) {
    return {rows.rows == 0 ? nullptr : rows.columns.back().values<RowId>(), rows.rows};
}

void RowBatch::write(ByteWriter& out) const {
    write_numbers(out, deleted);
    write_numbers(out, keys);
    out.write_varint(rows.rows);
    for (std::size_t column = 0; rows.rows > 0 && column < rows.columns.size(); ++column) {
        out.write_vector(rows.columns[column]);
    }
}

RowBatchPtr RowBatch::read(ByteReader& in, const Schema& schema) {
    RowBatch batch{.deleted = read_numbers(in)};
    batch.keys = read_numbers(in);
    batch.rows.rows = in.read_varint();
    for (std::size_t column = 0; batch.rows.rows > 0 && column < schema.size(); ++column) {
        batch.rows.columns.push_back(in.read_vector(schema[column].type));
        require_intact(batch.rows.columns.back().size() == batch.rows.rows);
    }
    require_intact(batch.rows.rows == 0 || (!schema.empty() && schema.back().type.physical() == Physical::u64));
    return std::make_shared<const RowBatch>(std::move(batch));
}

void RecentRows::add(const RowBatchPtr& batch) {
    ++sequence_;
    bytes_ += batch->rows.byte_size();
    // A deletion is kept even for a row that no part has yet: it may be on its way into one.
    for (const RowId id : batch->deleted) {
        put(id, {.sequence = sequence_});
    }
    const std::span<const RowId> ids = row_ids_of(batch->rows);
    for (std::uint32_t row = 0; row < ids.size(); ++row) {
        put(ids[row], {batch, row, sequence_});
    }
}

void RecentRows::put(RowId id, Version version) {
    const Version none;
    const Version* found = find(id);
    const Version& replaced = found != nullptr ? *found : none;
    for (std::size_t index = 0; index < std::max(indexes_of(replaced), indexes_of(version)); ++index) {
        const KeyHash before = key_of(replaced, index);
        const KeyHash after = key_of(version, index);
        if (before != after && before != no_key) {
            by_key_.erase({entry_of(index, before), id});
        }
        if (before != after && after != no_key) {
            by_key_.put({entry_of(index, after), id}, true);
        }
    }
    versions_.put(id, std::move(version));
}

void RecentRows::forget(std::uint64_t through) {
    RecentRows left;
    left.sequence_ = sequence_;
    left.forgotten_through_ = std::min(through, sequence_);
    for_each([&](RowId id, const Version& version) {
        if (version.sequence > through) {
            left.put(id, version);
        }
    });
    *this = std::move(left);
}

/// Each batch that still matters is written once, where its first version is, and is later named by its number.
void RecentRows::write(ByteWriter& out) const {
    for (const std::uint64_t number : {bytes_, sequence_, forgotten_through_, std::uint64_t{size()}}) {
        out.write_varint(number);
    }
    std::map<const RowBatch*, std::size_t> numbers = {{nullptr, 0}};
    for_each([&](RowId id, const Version& version) {
        const auto [entry, is_new] = numbers.try_emplace(version.batch.get(), numbers.size());
        for (const std::uint64_t number :
             {id, std::uint64_t{entry->second}, std::uint64_t{version.row}, version.sequence}) {
            out.write_varint(number);
        }
        if (is_new) {
            version.batch->write(out);
        }
    });
}

RecentRows RecentRows::read(ByteReader& in, const Schema& schema) {
    RecentRows recent;
    for (std::uint64_t* number : {&recent.bytes_, &recent.sequence_, &recent.forgotten_through_}) {
        *number = in.read_varint();
    }
    std::vector<RowBatchPtr> batches = {nullptr};
    for (std::uint64_t left = in.read_varint(); left > 0; --left) {
        const RowId id = in.read_varint();
        const std::size_t number = in.read_varint();
        Version version{.row = static_cast<std::uint32_t>(in.read_varint()), .sequence = in.read_varint()};
        if (number == batches.size()) {
            batches.push_back(RowBatch::read(in, schema));
        }
        require_intact(number < batches.size());
        version.batch = batches[number];
        require_intact(!version.batch || version.row < version.batch->rows.rows);
        recent.put(id, std::move(version));
    }
    return recent;
}

}  // namespace howdah
