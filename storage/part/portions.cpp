#include "storage/part/portions.h"

#include <algorithm>

#include "core/parallel.h"
#include "storage/part/disk_part.h"

namespace howdah {

static std::size_t rows_that_fit(std::size_t bytes, std::size_t rows, std::size_t usual) {
    const std::size_t portion_bytes = std::max<std::size_t>(memory_limit() / 32 / processor_count(), 1 << 20);
    while (bytes > portion_bytes && usual > 1 && usual * (bytes / rows) > portion_bytes) {
        usual /= 2;
    }
    return usual;
}

std::size_t rows_at_once(const Part& part, std::span<const std::size_t> columns, std::size_t usual) {
    std::size_t bytes = 0;
    if (const auto* on_disk = dynamic_cast<const DiskPart*>(&part)) {
        for (const std::size_t column : columns) {
            bytes += on_disk->sizes(column).uncompressed;
        }
    }
    return rows_that_fit(bytes, part.rows(), usual);
}

std::size_t rows_at_once(const Part& part, std::size_t usual) {
    return rows_that_fit(unpacked_bytes(part), part.rows(), usual);
}

std::size_t unpacked_bytes(const Part& part) {
    const auto* on_disk = dynamic_cast<const DiskPart*>(&part);
    return on_disk != nullptr ? on_disk->sizes().uncompressed : 0;
}

}  // namespace howdah
