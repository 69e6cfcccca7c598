// A part of one column: a choice of its layout, its manifest as a string, and its data file. All checksums are put
// right first, so that only the checks of form stand between a change and the decoders.
#include "core/hash.h"
#include "storage/part/column_reader.h"
#include "storage/part/manifest.h"
#include "storage/part/part_writer.h"
#include "tests/fuzz/target.h"
#include "tests/unit/fake_file_system.h"
#include "tests/unit/random_values.h"

namespace howdah::fuzz {
namespace {

const Path folder = "/part";
const SkipIndex extremes{.kind = SkipIndex::Kind::minmax, .rows_per_entry = 256};

PartLayoutPtr layout_for(std::size_t choice) {
    const std::vector<Type>& types = all_types();
    PartLayout layout{.schema = {{"c", types[choice % types.size()]}}};
    if (choice / types.size() % 2 == 1) {
        layout.sorting_key = layout.primary_key = {0};
        layout.options = {{.compression = {Compression::Method::lz4}, .skip_indexes = {extremes}}};
    }
    return std::make_shared<const PartLayout>(std::move(layout));
}

/// Each shape brings out another encoding.
std::vector<Vector> shapes_of(const Type& type) {
    constexpr std::size_t rows = 600;
    RandomValues random(1);
    const Vector values = sample_of(type, 12);
    std::vector<Vector> shapes = {values, values.take(random.rows(rows, values.size()))};
    for (const std::size_t run : {4, 100}) {
        CountedVector<std::uint32_t> picked(rows);
        std::ranges::generate(picked, [&, row = 0U]() mutable { return row++ / run % values.size(); });
        shapes.push_back(values.take(picked));
    }
    if (type.id() == TypeId::int64) {
        CountedVector<std::int64_t> rising(rows);
        std::ranges::generate(rising, [&, sum = 0L]() mutable { return sum += 1000 + random.below(3); });
        shapes.push_back(Vector::from_buffer(type, rows, Buffer::adopt(std::move(rising))));
    }
    return shapes;
}

void store_checksum(std::string& bytes, std::size_t end, std::uint64_t checksum) {
    std::memcpy(bytes.data() + end - sizeof(checksum), &checksum, sizeof(checksum));
}

std::uint64_t checksum_of(std::string_view data, const Extent& extent) {
    require_intact(extent.offset <= data.size());
    return hash_bytes(data.substr(extent.offset, (extent.size + 7) / 8 * 8));
}

/// Of the extents that a column's directory lists.
void repair_checksums(std::string& data, const Extent& directory) {
    require_intact(directory.offset <= data.size());
    ByteReader in(std::string_view(data).substr(directory.offset));
    for (std::size_t left = read_count(in); left > 0; --left) {
        const Extent extent = Extent::read(in);
        store_checksum(data, data.size() - in.rest().size(), checksum_of(data, extent));
        in.read_fixed<Compression::Method>();
        in.read_varint();
    }
}

Manifest repaired(std::string sealed, std::string& data) {
    require_intact(sealed.size() >= sizeof(std::uint64_t));
    store_checksum(sealed, sealed.size(), hash_bytes(sealed.substr(0, sealed.size() - sizeof(std::uint64_t))));
    Manifest manifest = Manifest::parse(sealed);
    for (Manifest::Column& column : manifest.columns) {
        repair_checksums(data, column.directory.extent);
        column.directory.extent.checksum = checksum_of(data, column.directory.extent);
    }
    if (manifest.primary_index) {
        manifest.primary_index->extent.checksum = checksum_of(data, manifest.primary_index->extent);
    }
    return manifest;
}

void read_in_every_way(const Part& part) {
    const std::size_t rows = std::min(part.rows(), chunk_rows);
    const std::unique_ptr<ColumnReader> reader = part.read_column(0);
    touch(reader->read(0, rows).slice(rows - std::min<std::size_t>(rows, 32), std::min<std::size_t>(rows, 32)));
    reader->read(rows / 3, rows - rows / 3).compact();
    for (const std::uint32_t step : {2, 150}) {
        std::vector<std::uint32_t> offsets((rows + step - 1) / step);
        std::ranges::generate(offsets, [&, index = 0U]() mutable { return step * index++; });
        reader->read(0, offsets).compact();
    }
    if (const std::optional<IntegerRange> range = part.summary(0).range) {
        CountedVector<std::uint8_t> keep(rows, 1);
        reader->keep_in_range(0, rows, {range->min, (range->min + range->max) / 2}, true, keep.data());
    }
    std::ranges::for_each(part.primary_index().columns, touch);
    if (const std::optional<Vector> entries = part.stored_skip_index(0, extremes)) {
        touch(*entries);
    }
}

}  // namespace

std::vector<std::string> make_seeds() {
    std::vector<std::string> seeds;
    for (std::size_t choice = 0; choice < 2 * all_types().size(); ++choice) {
        const PartLayoutPtr layout = layout_for(choice);
        for (const Vector& values : shapes_of(layout->schema[0].type)) {
            FakeFileSystem disk;
            PartWriter writer(disk, folder, layout);
            writer.write({{values}, values.size()});
            const std::uint64_t file = writer.finish()->manifest().file_sizes.begin()->first;
            ByteWriter seed;
            seed.write_raw(choices({choice}));
            seed.write_string(disk.read(folder / Manifest::file_name));
            seed.write_raw(disk.read(folder / Manifest::data_file_name(file)));
            seeds.push_back(seed.finish());
        }
    }
    return seeds;
}

void try_input(std::string_view input) {
    const PartLayoutPtr layout = layout_for(take_choice(input));
    ByteReader in(input);
    const std::string sealed(in.read_string());
    std::string data(in.rest());
    Manifest manifest = repaired(sealed, data);

    FakeFileSystem disk;
    disk.create_folders(folder);
    for (auto& [number, size] : manifest.file_sizes) {
        disk.create(folder / Manifest::data_file_name(number))->write_at(0, data);
        size = data.size();
    }
    disk.create(folder / Manifest::file_name)->write_at(0, manifest.serialize());
    if (const auto part = DiskPart::open_checked(disk, folder, layout); part->rows() > 0) {
        read_in_every_way(*part);
    }
}

}  // namespace howdah::fuzz
