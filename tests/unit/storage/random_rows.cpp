#include "tests/unit/storage/random_rows.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "core/hash.h"
#include "core/ordering.h"
#include "core/physical.h"
#include "storage/part/part_rows.h"
#include "storage/part/part_writer.h"

namespace howdah {
namespace {

/// The value that `seed` stands for. Small seeds give small integers, of both signs.
Value value_of(const Type& type, std::uint64_t seed) {
    const std::uint64_t bits = hash_integer(seed);
    if (type.is_nullable() && bits % 4 == 0) {
        return {};
    }
    Value::List children;
    switch (type.physical()) {
        case Physical::string:
            return Value::string(seed == 0 ? "" : fmt::format("{}{}", seed, std::string(bits % 40, 'a' + seed % 26)));
        case Physical::array:
            for (std::uint64_t i = 0; i < bits % 5; ++i) {
                children.push_back(value_of(type.element(), seed + i));
            }
            return Value::list(std::move(children));
        case Physical::tuple:
            for (const Type& field : type.fields()) {
                children.push_back(value_of(field, seed + children.size()));
            }
            return Value::list(std::move(children));
        case Physical::f32:
        case Physical::f64: return Value::real(seed == 1 ? NAN : static_cast<double>(seed) / 4 - 2);
        case Physical::u128: return Value::integer(static_cast<Int128>(UInt128{bits} << 64 | seed));
        case Physical::i128: return Value::integer(static_cast<Int128>(seed) - 2);
        default:
            return visit_integer(type.physical(),
                                 [&]<typename T>() { return Value::integer(static_cast<T>(seed - 2)); });
    }
}

}  // namespace

ScratchFolder::ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "howdah-parts-XXXXXX";
    HOWDAH_ASSERT(::mkdtemp(name.data()) != nullptr);
    path_ = name;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

Vector random_vector(const Type& type, std::size_t rows, std::size_t distinct, std::mt19937_64& random) {
    std::vector<Value> values(rows);
    for (Value& value : values) {
        value = value_of(type, random() % distinct);
    }
    return Vector::from_values(type, values);
}

bool same_rows(const Vector& left, const Vector& right) {
    bool same = left.size() == right.size() && left.type() == right.type();
    for (std::size_t row = 0; same && row < left.size(); ++row) {
        same = compare_rows(left, row, right, row) == 0;
    }
    return same;
}

bool same_rows(const Chunk& left, const Chunk& right) {
    return left.rows == right.rows && std::ranges::equal(left.columns, right.columns,
                                                         [](const auto& a, const auto& b) { return same_rows(a, b); });
}

std::shared_ptr<const DiskPart> write_part(const Path& folder, const PartLayoutPtr& layout, const Chunk& rows) {
    PartWriter writer(FileSystem::real(), folder, layout);
    for (std::size_t done = 0, size = 1; done < rows.rows; done += size, size *= 7) {
        writer.write(rows.slice(done, std::min(size, rows.rows - done)));
    }
    return writer.finish();
}

Chunk read_part(const Part& part) {
    std::vector<std::size_t> columns(part.schema().size());
    std::iota(columns.begin(), columns.end(), 0);
    return read_rows(part, columns, 0, part.rows());
}

}  // namespace howdah
