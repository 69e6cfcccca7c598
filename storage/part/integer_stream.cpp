#include "storage/part/integer_stream.h"

#include <algorithm>

#include "storage/encoding/integer_check.h"
#include "storage/part/part.h"

namespace howdah {
static_assert(block_rows <= max_encoded_integers);

template <typename T>
void IntegerStreamWriter<T>::append(std::span<const T> values, const std::uint8_t* nulls) {
    for (std::size_t done = 0; done < values.size();) {
        const std::size_t first = pending_.size();
        const std::size_t count = std::min(block_rows - first, values.size() - done);
        pending_.reserve(blocks_.empty() ? 0 : block_rows);
        pending_.resize(first + count);
        std::copy_n(values.data() + done, count, pending_.data() + first);
        if (nulls != nullptr) {
            hide_nulls(first, nulls + done);
        }
        if (pending_.size() == block_rows) {
            write_block();
        }
        done += count;
    }
}

template <typename T>
void IntegerStreamWriter<T>::hide_nulls(std::size_t first, const std::uint8_t* nulls) {
    std::size_t row = first;
    for (; row == leading_nulls_ && row < pending_.size() && nulls[row - first] != 0; ++row) {
        ++leading_nulls_;
    }
    T previous = pending_[row == 0 ? 0 : row - 1];
    for (; row < pending_.size(); ++row) {
        pending_[row] = previous = nulls[row - first] != 0 ? previous : pending_[row];
    }
}

template <typename T>
void IntegerStreamWriter<T>::write_block() {
    std::fill_n(pending_.begin(), leading_nulls_, leading_nulls_ < pending_.size() ? pending_[leading_nulls_] : T{0});
    CountedVector<char> encoded;
    const ValueBounds<T> bounds = encode_integers<T>(pending_, is_signed_, encoded);
    blocks_.push_back({extents_.add({encoded.data(), encoded.size()}), bounds});
    pending_ = CountedVector<T>();  // A wide table has many of these, and most are idle.
    leading_nulls_ = 0;
}

template <typename T>
void IntegerStreamWriter<T>::finish(ByteWriter& directory) {
    if (!pending_.empty()) {
        write_block();
    }
    directory.write_varint(blocks_.size());
    for (const StreamBlock<T>& block : blocks_) {
        directory.write_varint(block.extent);
        directory.write_fixed(block.bounds);
    }
}

template <typename T>
IntegerStream<T>::IntegerStream(const ExtentTable& extents, ByteReader& directory)
    : extents_(extents), blocks_(read_count(directory)) {
    for (StreamBlock<T>& block : blocks_) {
        block = {directory.read_varint(), directory.read_fixed<ValueBounds<T>>()};
        require_intact(block.extent < extents.count());
    }
}

template <typename T>
void IntegerStream<T>::check(std::size_t count, bool is_signed) const {
    require_intact(count <= blocks_.size() * block_rows && groups_of(block_rows, count) == blocks_.size());
    for (const auto& [extent, claimed] : blocks_) {
        const Buffer bytes = extents_.load(extent);
        const CountedVector<T> values =
            decode_checked<T>({bytes.as<char>(), extents_.unpacked_size(extent)}, std::min(count, block_rows));
        const ValueBounds<T> found = find_bounds<T>(values, is_signed);
        require_intact(found.min == claimed.min && found.max == claimed.max);
        count -= values.size();
    }
}

template <typename T>
typename IntegerStream<T>::Block IntegerStream<T>::block(std::size_t block) const {
    if (const char* bytes = extents_.mapped(blocks_[block].extent)) {
        return {EncodedIntegers<T>(bytes)};
    }
    const Buffer bytes = extents_.load(blocks_[block].extent);
    return {EncodedIntegers<T>(bytes.as<char>()), bytes.owner()};
}

template <typename T>
bool IntegerStream<T>::is_constant(std::size_t begin, std::size_t count) const {
    return begin % block_rows + count <= block_rows && block(begin / block_rows).is_constant(begin % block_rows, count);
}

template <typename T>
void IntegerStream<T>::decode(std::size_t begin, std::size_t count, T* out) const {
    for (std::size_t row = begin; row < begin + count;) {
        const std::size_t size = std::min(block_rows - row % block_rows, begin + count - row);
        block(row / block_rows).decode(row % block_rows, size, out + (row - begin));
        row += size;
    }
}

template <typename T>
Buffer IntegerStream<T>::read(std::size_t begin, std::size_t count) const {
    if (begin % block_rows + count <= block_rows) {
        const Block whole = block(begin / block_rows);
        if (const T* plain = whole.plain()) {
            return {whole.unpacked ? whole.unpacked : extents_.owner(), plain + begin % block_rows};
        }
    }
    Buffer values(count * sizeof(T));
    decode(begin, count, values.as<T>());
    return values;
}

template <typename T>
Buffer IntegerStream<T>::read(std::size_t begin, Selection offsets) const {
    Buffer values(offsets.size() * sizeof(T));
    for (T* out = values.as<T>(); !offsets.empty();) {
        const std::size_t index = (begin + offsets.front()) / block_rows;
        const std::size_t count = std::ranges::lower_bound(offsets, (index + 1) * block_rows - begin) - offsets.begin();
        block(index).gather(begin - index * block_rows, offsets.first(count), out);
        offsets = offsets.subspan(count);
        out += count;
    }
    return values;
}

std::uint64_t check_offsets(const IntegerStream<std::uint64_t>& offsets, std::size_t rows) {
    require_intact(rows < SIZE_MAX);
    offsets.check(rows + 1);
    for (std::size_t row = 0; row < rows; row += block_rows) {
        const std::size_t count = std::min(block_rows, rows - row) + 1;
        require_intact(std::ranges::is_sorted(std::span(offsets.read(row, count).as<std::uint64_t>(), count)));
    }
    require_intact(offsets.bounds(0).min == 0);
    return offsets.bounds(rows / block_rows).max;
}

template class IntegerStreamWriter<std::uint8_t>;
template class IntegerStreamWriter<std::uint16_t>;
template class IntegerStreamWriter<std::uint32_t>;
template class IntegerStreamWriter<std::uint64_t>;
template class IntegerStream<std::uint8_t>;
template class IntegerStream<std::uint16_t>;
template class IntegerStream<std::uint32_t>;
template class IntegerStream<std::uint64_t>;

}  // namespace howdah
