#include "storage/part/manifest.h"

#include "storage/log/sealed.h"

namespace howdah {
namespace {

constexpr SealedKind manifest_kind{.magic = "howdahPT"};

void write_place(ByteWriter& writer, const Manifest::Place& place) {
    writer.write_varint(place.file);
    place.extent.write(writer);
}

Manifest::Place read_place(ByteReader& reader, const Manifest& manifest) {
    const std::uint64_t file = reader.read_varint();
    require_intact(manifest.file_sizes.contains(file));
    return {file, Extent::read(reader)};
}

void write_positions(ByteWriter& writer, const std::vector<std::size_t>& positions) {
    writer.write_varint(positions.size());
    for (const std::size_t position : positions) {
        writer.write_varint(position);
    }
}

std::vector<std::size_t> read_positions(ByteReader& reader) {
    std::vector<std::size_t> positions;
    for (std::uint64_t left = reader.read_varint(); left > 0; --left) {
        positions.push_back(reader.read_varint());
    }
    return positions;
}

}  // namespace

std::string Manifest::data_file_name(std::uint64_t number) {
    return fmt::format("data_{}.bin", number);
}

std::string Manifest::serialize() const {
    ByteWriter writer;
    writer.write_varint(rows);
    writer.write_varint(has_unique_keys ? 1 : 0);
    writer.write_varint(file_sizes.size());
    for (const auto& [number, size] : file_sizes) {
        writer.write_varint(number);
        writer.write_varint(size);
    }
    writer.write_varint(columns.size());
    for (const Column& column : columns) {
        writer.write_string(column.name);
        writer.write_string(column.type);
        write_place(writer, column.directory);
        writer.write_varint(column.encoded_bytes);
        writer.write_varint(column.plain_bytes);
    }
    write_positions(writer, sorting_key);
    write_positions(writer, primary_key);
    if (!primary_key.empty()) {
        write_place(writer, *primary_index);
    }
    return seal(manifest_kind, writer.bytes());
}

Manifest Manifest::parse(std::string_view bytes) {
    ByteReader reader(unseal(manifest_kind, bytes, file_name));
    Manifest manifest{.rows = reader.read_varint(), .has_unique_keys = reader.read_varint() != 0};
    for (std::uint64_t left = reader.read_varint(); left > 0; --left) {
        const std::uint64_t number = reader.read_varint();
        manifest.file_sizes[number] = reader.read_varint();
    }
    for (std::uint64_t left = reader.read_varint(); left > 0; --left) {
        manifest.columns.push_back({.name = std::string(reader.read_string()),
                                    .type = std::string(reader.read_string()),
                                    .directory = read_place(reader, manifest),
                                    .encoded_bytes = reader.read_varint(),
                                    .plain_bytes = reader.read_varint()});
    }
    manifest.sorting_key = read_positions(reader);
    manifest.primary_key = read_positions(reader);
    if (!manifest.primary_key.empty()) {
        manifest.primary_index = read_place(reader, manifest);
    }
    require_intact(manifest.rows <= UINT32_MAX);
    return manifest;
}

std::optional<std::string> Manifest::difference_from(const PartLayout& layout) const {
    for (std::size_t i = 0; i < std::min(columns.size(), layout.schema.size()); ++i) {
        const NamedType& expected = layout.schema[i];
        if (columns[i].name != expected.name || columns[i].type != expected.type.name()) {
            return fmt::format("it has column \"{}\" {} where the table has \"{}\" {}", columns[i].name,
                               columns[i].type, expected.name, expected.type.name());
        }
    }
    if (columns.size() != layout.schema.size()) {
        return fmt::format("it stores {} columns instead of {}", columns.size(), layout.schema.size());
    }
    if (sorting_key != layout.sorting_key) {
        return "it has another sorting key";
    }
    if (primary_key != layout.primary_key) {
        return "it has another primary key";
    }
    return std::nullopt;
}

}  // namespace howdah
