#include "formats/binary/binary_input.h"

#include <algorithm>

#include "core/escaping.h"
#include "formats/binary/wire_values.h"

namespace howdah {
namespace {

constexpr std::size_t segment_bytes = std::size_t{1} << 20;
constexpr std::size_t max_unit_bytes = std::size_t{1} << 30;
constexpr std::size_t max_columns = 10'000;

Error too_large() {
    return Error(SqlState::program_limit_exceeded, "a row or block of binary input may have up to {} bytes",
                 max_unit_bytes)
        .with_hint("Check that the data has the format and the columns that the statement names.");
}

class BinarySplitter final : public Splitter {
public:
    explicit BinarySplitter(BinaryFraming framing) : framing_(std::move(framing)) {}

    void append(std::string_view bytes) override {
        if (taken_ != 0) {
            // Segments point into the old bytes.
            const std::string_view rest = unread();
            const auto old = std::exchange(pending_, std::make_shared<CountedVector<char>>());
            pending_->reserve(enough_bytes_ + 2 * bytes.size());
            taken_ = 0;
            add_pending(rest);
        }
        add_pending(bytes);
    }

    void finish() override { is_finished_ = true; }

    std::optional<Segment> next() override {
        if (unread().size() < (is_finished_ ? 1 : enough_bytes_)) {
            return std::nullopt;
        }
        Segment segment{.first_line = rows_ + 1};
        try {
            take_header();
            segment.header = header_;
            const std::size_t available = unread().size();
            for (BinaryCursor cursor(unread()); cursor.remaining() != 0 && segment.size < segment_bytes;) {
                rows_ += framing_.skip_rows(cursor);
                if (std::exchange(segment.size, available - cursor.remaining()) == segment.size) {
                    throw Error(SqlState::bad_copy_file_format, "the rows have no bytes, and yet there is data");
                }
            }
        } catch (const Truncated&) {
            if (segment.size == 0) {
                wait_for_more();
            }
        }
        if (segment.size == 0) {
            return std::nullopt;
        }
        segment.bytes = Buffer(pending_, pending_->data() + taken_);
        taken_ += segment.size;
        // The next block is likely to be about as large, and an attempt at less than all of it is wasted.
        enough_bytes_ = std::max(segment_bytes, segment.size + segment.size / 16);
        return segment;
    }

private:
    std::string_view unread() const { return std::string_view(pending_->data(), pending_->size()).substr(taken_); }

    void add_pending(std::string_view bytes) {
        const std::size_t size = pending_->size();
        pending_->resize(size + bytes.size());
        bytes.copy(pending_->data() + size, bytes.size());
    }

    void take_header() {
        if (framing_.skip_header && header_.empty()) {
            BinaryCursor cursor(unread());
            framing_.skip_header(cursor);
            header_ = unread().substr(0, unread().size() - cursor.remaining());
            taken_ += header_.size();
        }
    }

    /// Doubling keeps the attempts at one large block linear in its size.
    void wait_for_more() {
        if (is_finished_) {
            throw Error(SqlState::bad_copy_file_format, "the binary data is cut short after {} whole rows", rows_)
                .with_hint("Check that it has the format and the columns that the statement names.");
        }
        if (unread().size() > max_unit_bytes) {
            throw too_large();
        }
        enough_bytes_ = std::min(2 * unread().size(), max_unit_bytes + 1);
    }

    BinaryFraming framing_;
    std::shared_ptr<CountedVector<char>> pending_ = std::make_shared<CountedVector<char>>();
    std::size_t taken_ = 0;
    std::size_t enough_bytes_ = segment_bytes;
    std::string header_;
    std::uint64_t rows_ = 0;
    bool is_finished_ = false;
};

void check_names(const Schema& given, const Schema& wanted, const FormatOptions& options) {
    const auto is_wanted = [&](const NamedType& column) {
        return std::ranges::count(wanted, column.name, &NamedType::name) != 0;
    };
    const bool may_skip = options.is_on("input_format_skip_unknown_fields") && std::ranges::any_of(given, is_wanted);
    for (const NamedType& column : given) {
        if (!may_skip && !is_wanted(column)) {
            throw Error(SqlState::undefined_column, "the data has the unknown column {}",
                        quote_for_message(column.name));
        }
        if (std::ranges::count(given, column.name, &NamedType::name) > 1) {
            throw Error(SqlState::duplicate_column, "the data has the column {} twice", quote_for_message(column.name));
        }
    }
}

Vector same_flags(bool flag, std::size_t rows) {
    return Vector::constant(TypeId::uint8, Value::integer(flag ? 1 : 0), rows).flatten();
}

}  // namespace

void BinaryCursor::fall_short(std::uint64_t count, std::size_t width) {
    if (count > max_unit_bytes / width) {
        throw too_large();
    }
    throw Truncated();
}

std::uint64_t BinaryCursor::read_varint() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const auto byte = read_fixed<std::uint8_t>();
        value |= std::uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    throw too_large();
}

void BinaryCursor::read_strings(std::span<std::string_view> strings) {
    const char* next = rest_.begin();
    const char* const end = rest_.end();
    for (std::string_view& string : strings) {
        // Most sizes take one byte.
        if (const int size = next != end ? static_cast<signed char>(*next) : -1; size >= 0 && size < end - next) {
            string = std::string_view(next + 1, size);
            next += 1 + size;
        } else {
            rest_ = {next, end};
            string = read_string();
            next = rest_.begin();
        }
    }
    rest_ = {next, end};
}

std::size_t read_column_count(BinaryCursor& in) {
    const std::uint64_t columns = in.read_varint();
    if (columns > max_columns) {
        throw Error(SqlState::program_limit_exceeded, "binary input may have up to {} columns, and this claims {}",
                    max_columns, columns);
    }
    return columns;
}

Type read_type(BinaryCursor& in, const FormatOptions& options) {
    const std::string_view name = in.read_string();
    try {
        return wire_type(options.parse_type(name));
    } catch (const Error& error) {
        // Made anew, since its place is one in the name, and not in the statement.
        throw Error(error.state(), "the data has the type {}: {}", quote_for_message(name), error.message());
    }
}

Vector read_elements(std::span<const Slice> arrays, const std::function<Vector()>& read) {
    try {
        return read();
    } catch (const BadValue& bad) {
        const auto holds = [&](Slice array) { return bad.row() < array.begin + array.size; };
        throw BadValue(bad, std::ranges::find_if(arrays, holds) - arrays.begin());
    }
}

std::unique_ptr<Splitter> make_binary_splitter(BinaryFraming framing) {
    return std::make_unique<BinarySplitter>(std::move(framing));
}

Chunk match_columns(const Chunk& rows, const Schema& given, const Schema& wanted, const FormatOptions& options,
                    std::uint64_t first_row) {
    check_names(given, wanted, options);
    Chunk matched{.columns = std::vector<Vector>(2 * wanted.size()), .rows = rows.rows};
    for (std::size_t index = 0; index < wanted.size(); ++index) {
        const auto& [name, type] = wanted[index];
        Vector& values = matched.columns[index];
        Vector& wants_default = matched.columns[wanted.size() + index];
        const auto found = std::ranges::find(given, name, &NamedType::name);
        if (found == given.end()) {
            values = Vector::defaults(type, rows.rows).flatten();
            wants_default = same_flags(true, rows.rows);
            continue;
        }
        const Vector& source = rows.columns[found - given.begin()];
        wants_default = source.nulls() != nullptr && !type.is_nullable()
                            ? Vector::from_buffer(TypeId::uint8, rows.rows, source.null_buffer())
                            : same_flags(false, rows.rows);
        try {
            values = (source.type() == type ? source : options.convert(source, type)).with_type(type).flatten();
        } catch (const BadValue& bad) {
            throw at_row(bad, first_row, name);
        } catch (Error& error) {
            throw error.within(fmt::format("column \"{}\"", name));
        }
    }
    return matched;
}

Error at_row(BadValue bad, std::uint64_t first_row, std::string_view column) {
    return bad.within(fmt::format("row {}, column \"{}\"", first_row + bad.row(), column));
}

}  // namespace howdah
