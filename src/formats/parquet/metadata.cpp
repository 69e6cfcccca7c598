// The numbers of the fields are those of the format's parquet.thrift.
#include "formats/parquet/metadata.h"

#include <algorithm>
#include <array>

#include "core/error.h"
#include "formats/parquet/thrift.h"

namespace howdah::parquet {
namespace {

using Thrift = ThriftValue;

/// Older writers and readers know only these numbers, and not the logical types.
struct ConvertedType {
    std::int32_t number;
    Annotation annotation;
    std::uint32_t bits = 0;
    bool is_signed = true;
    std::uint32_t scale = 0;
};

constexpr auto converted_types = std::to_array<ConvertedType>({
    {0, Annotation::string},
    {1, Annotation::map},
    {2, Annotation::map},
    {3, Annotation::list},
    {5, Annotation::decimal},
    {6, Annotation::date},
    {.number = 7, .annotation = Annotation::time, .scale = 3},
    {.number = 8, .annotation = Annotation::time, .scale = 6},
    {.number = 9, .annotation = Annotation::timestamp, .scale = 3},
    {.number = 10, .annotation = Annotation::timestamp, .scale = 6},
    {11, Annotation::integer, 8, false},
    {12, Annotation::integer, 16, false},
    {13, Annotation::integer, 32, false},
    {14, Annotation::integer, 64, false},
    {15, Annotation::integer, 8},
    {16, Annotation::integer, 16},
    {17, Annotation::integer, 32},
    {18, Annotation::integer, 64},
});

template <typename Enum>
Enum enumerator(std::int64_t number, Enum last) {
    require_sound(number >= 0 && number <= static_cast<std::int64_t>(last), "its metadata has an unknown code");
    return static_cast<Enum>(number);
}

template <typename Enum>
Thrift code_of(Enum value) {
    return Thrift::i32(static_cast<std::int64_t>(value));
}

/// The one field of a union.
const Thrift& choice_in(const Thrift& choices) {
    require_sound(choices.items.size() == 1, "its metadata has a malformed type");
    return choices.items[0];
}

void read_logical_type(const Thrift& type, SchemaElement& element) {
    element.annotation = type.id <= static_cast<int>(Annotation::float16) ? Annotation(type.id) : Annotation::none;
    if (element.annotation == Annotation::decimal) {
        element.scale = type.size_at(1);
        element.precision = type.size_at(2);
    } else if (element.annotation == Annotation::time || element.annotation == Annotation::timestamp) {
        const int unit = choice_in(type.at(2)).id;
        require_sound(unit >= 1 && unit <= 3, "its metadata has an unknown unit of time");
        element.is_instant = type.at(1).number != 0;
        element.scale = 3 * unit;
    } else if (element.annotation == Annotation::integer) {
        element.precision = type.size_at(1);
        element.is_signed = type.at(2).number != 0;
    }
}

SchemaElement read_element(const Thrift& fields) {
    SchemaElement element{.name = fields.at(4).bytes,
                          .repetition = enumerator(fields.number_at(3, 0), Repetition::repeated),
                          .children = fields.find(5) != nullptr ? fields.size_at(5) : 0,
                          .length = fields.find(2) != nullptr ? fields.size_at(2) : 0};
    if (element.children == 0 && fields.find(1) != nullptr) {
        element.stored = enumerator(fields.at(1).number, StoredType::fixed_bytes);
    }
    const auto* converted = std::ranges::find(converted_types, fields.number_at(6, -1), &ConvertedType::number);
    if (const Thrift* logical = fields.find(10)) {
        read_logical_type(choice_in(*logical), element);
    } else if (converted != converted_types.end()) {
        const bool is_decimal = converted->annotation == Annotation::decimal;
        element.annotation = converted->annotation;
        element.is_signed = converted->is_signed;
        element.scale = is_decimal ? fields.number_at(7, 0) : converted->scale;
        element.precision = is_decimal ? fields.size_at(8) : converted->bits;
    }
    return element;
}

ColumnChunk read_column_chunk(const Thrift& chunk) {
    if (chunk.find(8) != nullptr || (chunk.find(1) != nullptr && !chunk.at(1).bytes.empty())) {
        throw Error(SqlState::feature_not_supported,
                    "Parquet columns that are encrypted or lie in other files are not supported");
    }
    const Thrift& fields = chunk.at(3);
    const std::uint64_t data = fields.size_at(9);
    const std::uint64_t dictionary = fields.number_at(11, 0);
    ColumnChunk result{.codec = enumerator(fields.at(4).number, PageCodec::lz4),
                       .offset = dictionary > 0 && (dictionary < data || data == 0) ? dictionary : data,
                       .size = fields.size_at(7)};
    if (const Thrift* statistics = fields.find(12);
        statistics != nullptr && statistics->find(5) != nullptr && statistics->find(6) != nullptr) {
        result.greatest = statistics->at(5).bytes;
        result.least = statistics->at(6).bytes;
    }
    return result;
}

RowGroup read_row_group(const Thrift& fields) {
    RowGroup group{.rows = fields.size_at(3)};
    std::ranges::transform(fields.at(1).items, std::back_inserter(group.columns), read_column_chunk);
    return group;
}

template <typename Item, typename Write>
Thrift list_of(const std::vector<Item>& items, Write write) {
    std::vector<Thrift> written(items.size());
    std::ranges::transform(items, written.begin(), write);
    return Thrift::list(std::move(written));
}

Thrift write_logical_type(const SchemaElement& element) {
    Thrift type;
    if (element.annotation == Annotation::decimal) {
        type.with(1, Thrift::i32(element.scale)).with(2, Thrift::i32(element.precision));
    } else if (element.annotation == Annotation::time || element.annotation == Annotation::timestamp) {
        type.with(1, Thrift::boolean(element.is_instant))
            .with(2, Thrift().with(static_cast<std::int16_t>(element.scale / 3), {}));
    } else if (element.annotation == Annotation::integer) {
        type.with(1, Thrift::i8(element.precision)).with(2, Thrift::boolean(element.is_signed));
    }
    return Thrift().with(static_cast<std::int16_t>(element.annotation), std::move(type));
}

Thrift write_element(const SchemaElement& element) {
    const bool is_decimal = element.annotation == Annotation::decimal;
    Thrift fields;
    if (element.stored) {
        fields.with(1, code_of(*element.stored));
    }
    if (element.length > 0) {
        fields.with(2, Thrift::i32(element.length));
    }
    fields.with(3, code_of(element.repetition)).with(4, Thrift::binary(element.name));
    if (!element.stored) {
        fields.with(5, Thrift::i32(element.children));
    }
    const auto* converted = std::ranges::find_if(converted_types, [&](const ConvertedType& type) {
        return type.annotation == element.annotation &&
               (is_decimal ||
                (type.bits == element.precision && type.is_signed == element.is_signed && type.scale == element.scale));
    });
    if (converted != converted_types.end()) {
        fields.with(6, Thrift::i32(converted->number));
    }
    if (is_decimal) {
        fields.with(7, Thrift::i32(element.scale)).with(8, Thrift::i32(element.precision));
    }
    if (element.annotation != Annotation::none) {
        fields.with(10, write_logical_type(element));
    }
    return fields;
}

Thrift write_column_chunk(const ColumnChunk& chunk) {
    std::vector encodings = {PageEncoding::plain, PageEncoding::run_length, PageEncoding::dictionary};
    encodings.resize(chunk.dictionary_size > 0 ? 3 : 2);
    Thrift fields = Thrift()
                        .with(1, code_of(chunk.stored))
                        .with(2, list_of(encodings, code_of<PageEncoding>))
                        .with(3, list_of(chunk.path, Thrift::binary))
                        .with(4, code_of(chunk.codec))
                        .with(5, Thrift::i64(chunk.entries))
                        .with(6, Thrift::i64(chunk.uncompressed_size))
                        .with(7, Thrift::i64(chunk.size))
                        .with(9, Thrift::i64(chunk.offset + chunk.dictionary_size));
    if (chunk.dictionary_size > 0) {
        fields.with(11, Thrift::i64(chunk.offset));
    }
    Thrift statistics = Thrift().with(3, Thrift::i64(chunk.nulls));
    if (!chunk.greatest.empty()) {
        statistics.with(5, Thrift::binary(chunk.greatest)).with(6, Thrift::binary(chunk.least));
    }
    return Thrift().with(2, Thrift::i64(0)).with(3, fields.with(12, std::move(statistics)));
}

Thrift write_row_group(const RowGroup& group) {
    std::uint64_t bytes = 0;
    for (const ColumnChunk& chunk : group.columns) {
        bytes += chunk.uncompressed_size;
    }
    return Thrift()
        .with(1, list_of(group.columns, write_column_chunk))
        .with(2, Thrift::i64(bytes))
        .with(3, Thrift::i64(group.rows));
}

}  // namespace

std::uint64_t Footer::rows() const {
    std::uint64_t rows = 0;
    for (const RowGroup& group : row_groups) {
        rows += group.rows;
    }
    return rows;
}

Footer read_footer(std::string_view bytes) {
    const Thrift fields = take_thrift(bytes);
    const Thrift* orders = fields.find(7);
    const auto is_own_order = [](const Thrift& order) { return order.find(1) != nullptr; };
    Footer footer{.has_orders = orders != nullptr && std::ranges::all_of(orders->items, is_own_order)};
    std::ranges::transform(fields.at(2).items, std::back_inserter(footer.schema), read_element);
    std::ranges::transform(fields.at(4).items, std::back_inserter(footer.row_groups), read_row_group);
    require_sound(footer.rows() == fields.size_at(3), "its row groups do not add up to its count of rows");
    return footer;
}

PageHeader take_page_header(std::string_view& bytes) {
    const Thrift fields = take_thrift(bytes);
    PageHeader header{.kind = enumerator(fields.at(1).number, PageKind::data_v2),
                      .size = fields.size_at(3),
                      .uncompressed_size = fields.size_at(2)};
    if (const Thrift* checksum = fields.find(4)) {
        header.checksum = static_cast<std::uint32_t>(checksum->number);
    }
    if (header.kind == PageKind::index) {
        return header;
    }
    const bool is_v2 = header.kind == PageKind::data_v2;
    const Thrift& page = fields.at(static_cast<std::int16_t>(5 + static_cast<int>(header.kind)));
    header.entries = page.size_at(1);
    header.encoding = enumerator(page.at(is_v2 ? 4 : 2).number, PageEncoding{UINT8_MAX});
    if (is_v2) {
        header.definition_bytes = page.size_at(5);
        header.repetition_bytes = page.size_at(6);
        header.is_compressed = page.number_at(7, 1) != 0;
    }
    return header;
}

void append_footer(std::string& out, const Footer& footer) {
    // Without an order for each leaf, readers pass over the statistics.
    const std::vector orders(std::ranges::count_if(footer.schema, [](auto& node) { return node.stored.has_value(); }),
                             Thrift().with(1, {}));
    append_thrift(out, Thrift()
                           .with(1, Thrift::i32(2))
                           .with(2, list_of(footer.schema, write_element))
                           .with(3, Thrift::i64(footer.rows()))
                           .with(4, list_of(footer.row_groups, write_row_group))
                           .with(6, Thrift::binary("Howdah version " HOWDAH_VERSION))
                           .with(7, Thrift::list(orders)));
}

void append_page_header(std::string& out, const PageHeader& header) {
    Thrift page = Thrift().with(1, Thrift::i32(header.entries)).with(2, code_of(header.encoding));
    if (header.kind == PageKind::data) {
        page.with(3, code_of(PageEncoding::run_length)).with(4, code_of(PageEncoding::run_length));
    }
    Thrift fields = Thrift()
                        .with(1, code_of(header.kind))
                        .with(2, Thrift::i32(header.uncompressed_size))
                        .with(3, Thrift::i32(header.size));
    if (header.checksum) {
        fields.with(4, Thrift::i32(*header.checksum));
    }
    append_thrift(out, fields.with(header.kind == PageKind::data ? 5 : 7, std::move(page)));
}

void require_sound(bool is_sound, std::string_view fault) {
    if (!is_sound) {
        throw Error(SqlState::data_corrupted, "{}", fault);
    }
}

}  // namespace howdah::parquet
