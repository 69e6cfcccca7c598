#include "formats/uniform_records.h"

#include <algorithm>

#include "formats/byte_marks.h"
#include "formats/record_cursor.h"

namespace howdah {
namespace {

using Text = std::string_view;
using Kind = UniformRecords::Kind;

constexpr std::size_t block_bytes = 64;
constexpr std::size_t most_columns = 1000;
/// For less, setting up costs more than it saves.
constexpr std::size_t fewest_bytes = 4 << 10;

/// Requires: `text` is as long as `label`, and padding follows both.
bool starts_with(const char* text, Text label) {
    if (label.size() > sizeof(Bytes32)) [[unlikely]] {
        return Text(text, label.size()) == label;
    }
    const Bytes32 wanted = load_32_bytes(label.begin());
    const std::uint32_t differences = mark_32_bytes(text, [&](Bytes32 bytes) { return bytes != wanted; });
    return static_cast<std::size_t>(std::countr_zero(differences)) >= label.size();
}

/// Writes `base` plus the position of each set bit, and up to five more numbers. Most blocks need no second step.
[[gnu::always_inline]] inline void write_few_positions(std::uint32_t* out, std::uint32_t base, std::uint64_t bits) {
    do {
#pragma clang loop unroll(full)
        for (int i = 0; i < 5; ++i, bits &= bits - 1) {
            *out++ = base + std::countr_zero(bits);
        }
    } while (bits != 0);
}

/// Takes the quotes off a string. Nothing unless it is a string, `null`, or a word such as `-1.5e+3` or `true`.
[[gnu::always_inline]] inline std::optional<Kind> classify(Text& value) {
    if (value[0] == '"') {
        if (value.size() < 2 || value.back() != '"') {
            return std::nullopt;
        }
        value = {value.begin() + 1, value.end() - 1};
        return has_byte(value, [](Bytes32 b) { return b == '\\'; }) ? Kind::escaped_string : Kind::string;
    }
    if (ascii_lower(value[0]) == 'n') {
        return std::exchange(value, value.substr(0, 0)) == "null" ? std::optional(Kind::null) : std::nullopt;
    }
    const auto is_foreign = [](Bytes32 b) { return (b < '+' || b > '9') && (b < 'a' || b > 'z') && b != 'E'; };
    return has_byte(value, is_foreign) ? std::nullopt : std::optional(Kind::word);
}

}  // namespace

/// The commas and closing braces outside strings, but for a comma right after a brace. One follows each value.
struct UniformRecords::Separators {
    explicit Separators(Text text) : positions(text.size() / 8 + 2 * block_bytes) {
        bool is_escaped = false;
        std::uint64_t inside = 0;
        std::uint64_t braces = 0;
        std::size_t count = 0;
        for (std::size_t offset = 0; offset < text.size(); offset += block_bytes) {
            if (count + 2 * block_bytes > positions.size()) [[unlikely]] {
                positions.resize(2 * positions.size());
            }
            const char* block = &text[offset];
            const std::uint64_t in_text =
                ~std::uint64_t{0} >> (block_bytes - std::min(block_bytes, text.size() - offset));
            const std::uint64_t backslashes = bytes_equal_to(block, '\\') & in_text;
            const std::uint64_t block_quotes =
                bytes_equal_to(block, '"') & ~escaped_bytes(backslashes, is_escaped) & in_text;
            inside = running_parity(block_quotes) ^ -(inside >> 63);
            const std::uint64_t after_brace = braces >> 63;
            braces = bytes_equal_to(block, '}');
            const std::uint64_t commas = bytes_equal_to(block, ',') & ~(braces << 1 | after_brace);
            const std::uint64_t separators = (commas | braces) & ~inside & in_text;
            write_few_positions(&positions[count], offset, separators);
            count += std::popcount(separators);
            quotes += std::popcount(block_quotes);
            stray_backslashes |= backslashes & ~inside;
        }
        positions.resize(count);
    }

    CountedVector<std::uint32_t> positions;
    std::size_t quotes = 0;  // That open or close a string.
    std::uint64_t stray_backslashes = 0;
};

std::optional<UniformRecords> UniformRecords::of(const Segment& segment, RecordSyntax syntax) {
    UniformRecords records;
    const std::optional<std::size_t> first_value =
        syntax.opener == '{' && segment.size >= fewest_bytes ? records.read_labels(segment, syntax) : std::nullopt;
    if (!first_value) {
        return std::nullopt;
    }
    const Separators separators(segment.text());
    records.rows_ = separators.positions.size() / records.columns_.size();
    if (records.rows_ == 0 || separators.positions.size() % records.columns_.size() != 0 ||
        separators.stray_backslashes != 0) {
        return std::nullopt;
    }
    const Text end = segment.text().substr(separators.positions.back());
    const bool ends_well = end[0] == '}' && end.find_first_not_of(" \t\r\n,]", 1) == Text::npos;
    return ends_well && records.read_values(segment, separators, *first_value) ? std::optional(std::move(records))
                                                                               : std::nullopt;
}

/// Takes the first row as the model for all, and returns where its first value starts.
std::optional<std::size_t> UniformRecords::read_labels(const Segment& segment, RecordSyntax syntax) try {
    RecordCursor cursor(segment, syntax);
    // Reads up to a value, and is false unless that is a scalar.
    const auto read_label = [&](const char* begin) {
        const bool has_string_key = cursor.peek() == '"';
        Column& column = columns_.emplace_back(Column{.key = std::string(cursor.read_text())});
        cursor.expect(':');
        const char first = cursor.peek();
        column.label = {begin, cursor.position()};
        return has_string_key && first != '{' && first != '[';
    };
    if (!cursor.find_row() || !cursor.take('{') || !read_label(cursor.position())) {
        return std::nullopt;
    }
    const std::size_t first_value = cursor.position() - segment.text().begin();
    for (cursor.skip_value(); *cursor.position() == ','; cursor.skip_value()) {
        const char* comma = cursor.position();
        if (!cursor.take(',') || !read_label(comma) || columns_.size() > most_columns ||
            std::ranges::count(columns_, columns_.back().key, &Column::key) > 1) {
            return std::nullopt;
        }
    }
    // The first column's label begins in the row before.
    const char* brace = cursor.position();
    if (!cursor.take('}') || !cursor.find_row() || !cursor.take('{') || !read_label(brace) ||
        columns_.back().key != columns_[0].key) {
        return std::nullopt;
    }
    columns_[0].label = columns_.back().label;
    columns_.pop_back();
    return first_value;
} catch (const Error&) {
    return std::nullopt;
}

bool UniformRecords::read_values(const Segment& segment, const Separators& separators, std::size_t first_value) {
    struct Target {
        Text label;
        Text* texts;
        Kind* kinds;
    };
    std::vector<Target> targets;
    targets.reserve(columns_.size());
    for (Column& column : columns_) {
        column.texts = Vector::allocate(TypeId::string, rows_);
        column.texts.keep_alive(segment.bytes.owner());
        column.kinds.resize(rows_);
        targets.push_back({column.label, column.texts.mutable_values<Text>(), column.kinds.data()});
    }
    const char* text = segment.text().begin();
    const std::uint32_t* next = separators.positions.data();
    const char* end = nullptr;
    std::size_t strings = separators.positions.size();  // The keys.
    for (std::size_t row = 0, rows = rows_; row < rows; ++row) {
        for (const auto [label, texts, kinds] : targets) {
            const char* before = std::exchange(end, text + *next++);
            const char* begin = before != nullptr ? before + label.size() : text + first_value;
            if (begin >= end || (before != nullptr && !starts_with(before, label))) {
                return false;
            }
            Text value(begin, end);
            const std::optional<Kind> kind = classify(value);
            if (!kind) {
                return false;
            }
            texts[row] = value;
            kinds[row] = *kind;
            strings += *kind >= Kind::string ? 1 : 0;
        }
    }
    return separators.quotes == 2 * strings;  // So no value is two strings.
}

std::optional<Vector> UniformRecords::unescaped(const Column& column) {
    const auto has = [&](Kind kind) {
        return std::memchr(column.kinds.data(), static_cast<int>(kind), column.kinds.size()) != nullptr;
    };
    Vector texts = column.texts;
    if (has(Kind::escaped_string)) {
        const auto arena = std::make_shared<Arena>();
        texts = Vector::allocate(TypeId::string, column.kinds.size());
        texts.keep_alive(column.texts);
        texts.keep_alive(arena);
        const Text* written = column.texts.values<Text>();
        Text* out = texts.mutable_values<Text>();
        for (std::size_t row = 0; row < column.kinds.size(); ++row) {
            const std::optional<Text> text =
                column.kinds[row] == Kind::escaped_string ? unescape_json(written[row], *arena) : written[row];
            if (!text) {
                return std::nullopt;
            }
            out[row] = *text;
        }
    }
    if (!has(Kind::null)) {
        return texts;
    }
    CountedVector<std::uint8_t> nulls(column.kinds.size());
    std::ranges::transform(column.kinds, nulls.begin(), [](Kind kind) { return kind == Kind::null; });
    return texts.with_nulls(Buffer::adopt(std::move(nulls)));
}

}  // namespace howdah
