// What a Parquet file says about itself. The numbers of the enumerators are the format's.
//
//   "PAR1"  row group ...  footer  the footer's size (4 bytes)  "PAR1"
//
// A row group has a column chunk for each leaf of the schema. A column chunk is a run of pages, each after its header.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace howdah::parquet {

inline constexpr std::string_view magic = "PAR1";

enum class StoredType : std::uint8_t { boolean, int32, int64, int96, float32, float64, bytes, fixed_bytes };
enum class Repetition : std::uint8_t { required, optional, repeated };
enum class PageCodec : std::uint8_t { none, snappy, gzip, lzo, brotli, lz4_hadoop, zstd, lz4 };
enum class PageKind : std::uint8_t { data, index, dictionary, data_v2 };

enum class PageEncoding : std::uint8_t {
    plain = 0,
    plain_dictionary = 2,
    run_length = 3,
    delta = 5,
    delta_lengths = 6,
    delta_prefixes = 7,
    dictionary = 8,
    byte_streams = 9,
};

/// What stored values mean. The others, such as JSON and ENUM, add nothing to how a value is stored.
enum class Annotation : std::uint8_t {
    none = 0,
    string = 1,
    map = 2,
    list = 3,
    decimal = 5,
    date = 6,
    time = 7,
    timestamp = 8,
    integer = 10,
    uuid = 14,
    float16 = 15,
};

/// A node of the schema, which lists its tree in preorder.
struct SchemaElement {
    std::string name;
    Repetition repetition = Repetition::required;
    /// Nothing for a group.
    std::optional<StoredType> stored;
    std::size_t children = 0;
    std::size_t length = 0;  // Of fixed_bytes.
    Annotation annotation = Annotation::none;
    std::uint32_t precision = 0;  // A decimal's digits, or an integer's bits.
    std::uint32_t scale = 0;      // Of a decimal, a time or a timestamp.
    bool is_signed = true;
    bool is_instant = true;  // Else a timestamp is what a clock read.
};

struct ColumnChunk {
    PageCodec codec = PageCodec::none;
    std::uint64_t offset = 0;  // Of its first page.
    std::uint64_t size = 0;
    /// No value lies outside these. They are plain values, a string without its length. Empty if not known.
    std::string least;
    std::string greatest;

    // These are only written.
    StoredType stored = StoredType::boolean;
    std::vector<std::string> path;
    std::uint64_t entries = 0;
    std::uint64_t nulls = 0;
    std::uint64_t uncompressed_size = 0;
    std::uint64_t dictionary_size = 0;  // Of that page, or 0 if it has none.
};

struct RowGroup {
    std::uint64_t rows = 0;
    std::vector<ColumnChunk> columns;
};

struct Footer {
    std::vector<SchemaElement> schema;
    std::vector<RowGroup> row_groups;
    /// Whether it says that the bounds follow each type's own order. Otherwise only those of signed numbers are sure.
    bool has_orders = true;

    std::uint64_t rows() const;
};

struct PageHeader {
    PageKind kind = PageKind::data;
    PageEncoding encoding = PageEncoding::plain;
    std::size_t size = 0;
    std::size_t uncompressed_size = 0;
    std::optional<std::uint32_t> checksum;
    /// Values, NULLs and empty lists.
    std::size_t entries = 0;

    // In version 2 the levels come first, and are not compressed.
    std::size_t repetition_bytes = 0;
    std::size_t definition_bytes = 0;
    bool is_compressed = true;
};

/// These throw data_corrupted. The second drops the header from `bytes`.
Footer read_footer(std::string_view bytes);
PageHeader take_page_header(std::string_view& bytes);

void append_footer(std::string& out, const Footer& footer);
void append_page_header(std::string& out, const PageHeader& header);

/// Throws data_corrupted with `fault`, a fact about the file, unless `is_sound`.
void require_sound(bool is_sound, std::string_view fault);

}  // namespace howdah::parquet
