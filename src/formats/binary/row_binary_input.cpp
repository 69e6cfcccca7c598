#include <algorithm>

#include "core/escaping.h"
#include "formats/binary/binary_input.h"
#include "formats/binary/row_binary.h"
#include "formats/binary/wire_values.h"

namespace howdah {
namespace {

/// Gathers the values of one type, row by row, or only moves over them.
class RowReader {
public:
    explicit RowReader(const Type& type)
        : type_(type), physical_(type.physical()), width_(type.is_nested() ? 0 : wire_width(type)) {
        const auto parts = physical_ == Physical::array ? std::span(&type.element(), 1) : type.fields();
        children_ = std::vector<RowReader>(parts.begin(), parts.end());
        if (physical_ == Physical::array && children_[0].takes_no_bytes()) {
            throw Error(SqlState::feature_not_supported, "RowBinary input cannot have arrays of empty tuples");
        }
    }

    void skip(BinaryCursor& in) const {
        if (type_.is_nullable() && in.read_fixed<std::uint8_t>() != 0) {
            return;
        }
        if (width_ != 0) {
            in.read_raw(width_);
        } else if (physical_ == Physical::string) {
            in.read_string();
        } else {
            for (std::uint64_t left = physical_ == Physical::array ? read_length(in) : 1; left > 0; --left) {
                std::ranges::for_each(children_, [&](const RowReader& child) { child.skip(in); });
            }
        }
    }

    void read(BinaryCursor& in) {
        if (type_.is_nullable() && in.read_fixed<std::uint8_t>() != 0) {
            add_absent();
            return;
        }
        absent_.push_back(0);
        if (width_ != 0) {
            const std::string_view bytes = in.read_raw(width_);
            fixed_.insert(fixed_.end(), bytes.begin(), bytes.end());
        } else if (physical_ == Physical::string) {
            strings_.push_back(in.read_string());
        } else if (physical_ == Physical::array) {
            const Slice slice = slices_.emplace_back(Slice{children_[0].size(), read_length(in)});
            for (std::uint32_t element = 0; element < slice.size; ++element) {
                children_[0].read(in);
            }
        } else {
            std::ranges::for_each(children_, [&](RowReader& field) { field.read(in); });
        }
    }

    /// A NULL, or a place for a default.
    void add_absent() {
        absent_.push_back(1);
        if (width_ != 0) {
            fixed_.resize(fixed_.size() + width_, 0);
        } else if (physical_ == Physical::string) {
            strings_.emplace_back("");
        } else if (physical_ == Physical::array) {
            slices_.push_back({});
        } else {
            std::ranges::for_each(children_, &RowReader::add_absent);
        }
    }

    /// `owner` holds the bytes that were read.
    Vector finish(const Owner& owner) {
        const Vector values = finish_values(owner);
        return type_.is_nullable() ? values.with_nulls(Buffer::adopt(std::move(absent_))) : values;
    }

private:
    std::uint32_t size() const { return absent_.size(); }

    bool takes_no_bytes() const {
        return physical_ == Physical::tuple && !type_.is_nullable() &&
               std::ranges::all_of(children_, &RowReader::takes_no_bytes);
    }

    static std::uint32_t read_length(BinaryCursor& in) {
        const std::uint64_t length = in.read_varint();
        in.expect(length);
        return length;
    }

    Vector finish_values(const Owner& owner) {
        const Type type = type_.nullable(false);
        if (width_ != 0) {
            const std::string_view bytes(fixed_.data(), fixed_.size());
            return read_fixed_values(bytes, type, Buffer::adopt(std::move(fixed_)).owner(), absent_.data());
        }
        if (physical_ == Physical::string) {
            Vector strings = Vector::from_buffer(type, size(), Buffer::adopt(std::move(strings_)));
            strings.keep_alive(owner);
            return strings;
        }
        if (physical_ == Physical::array) {
            const Vector elements = read_elements(slices_, [&] { return children_[0].finish(owner); });
            return Vector::from_slices(type, size(), Buffer::adopt(std::move(slices_)), elements);
        }
        std::vector<Vector> fields(children_.size());
        std::ranges::transform(children_, fields.begin(), [&](RowReader& field) { return field.finish(owner); });
        return Vector::from_fields(type, size(), std::move(fields));
    }

    Type type_;
    Physical physical_;
    std::size_t width_;
    CountedVector<std::uint8_t> absent_;
    CountedVector<char> fixed_;
    CountedVector<std::string_view> strings_;
    CountedVector<Slice> slices_;
    std::vector<RowReader> children_;
};

std::vector<RowReader> readers_for(const Schema& columns) {
    std::vector<RowReader> readers;
    readers.reserve(columns.size());
    for (const NamedType& column : columns) {
        readers.emplace_back(column.type);
    }
    return readers;
}

Schema read_names(BinaryCursor& in) {
    Schema columns;
    for (std::uint64_t left = read_column_count(in); left > 0; --left) {
        columns.push_back({std::string(in.read_string())});
    }
    return columns;
}

Schema read_names_and_types(BinaryCursor& in, const FormatOptions& options) {
    Schema columns = read_names(in);
    for (NamedType& column : columns) {
        column.type = read_type(in, options);
    }
    return columns;
}

class RowBinaryInput final : public InputFormat {
public:
    RowBinaryInput(Schema schema, FormatOptions options, RowBinaryForm form)
        : schema_(std::move(schema)), options_(std::move(options)), form_(form) {}

    std::unique_ptr<Splitter> make_splitter() const override {
        const auto readers = std::make_shared<std::vector<RowReader>>(readers_for(wire_schema(schema_)));
        BinaryFraming framing{.skip_rows = [this, readers](BinaryCursor& in) {
            for (const RowReader& reader : *readers) {
                if (!is_defaulted(in)) {
                    reader.skip(in);
                }
            }
            return 1;
        }};
        if (form_ == RowBinaryForm::names || form_ == RowBinaryForm::names_and_types) {
            framing.skip_header = [this, readers](BinaryCursor& in) { *readers = readers_for(read_header(in)); };
        }
        return make_binary_splitter(std::move(framing));
    }

    Chunk parse(const Segment& segment) const override {
        BinaryCursor header(segment.header);
        const Schema given = read_header(header);
        std::vector<RowReader> readers = readers_for(given);
        std::vector<CountedVector<std::uint32_t>> defaulted(given.size());
        Chunk rows{.columns = std::vector<Vector>(given.size())};
        for (BinaryCursor in(segment); in.remaining() != 0; ++rows.rows) {
            for (std::size_t index = 0; index < readers.size(); ++index) {
                if (is_defaulted(in)) {
                    readers[index].add_absent();
                    defaulted[index].push_back(rows.rows);
                } else {
                    readers[index].read(in);
                }
            }
        }
        for (std::size_t index = 0; index < readers.size(); ++index) {
            try {
                rows.columns[index] = with_nulls_in(readers[index].finish(segment.bytes.owner()), defaulted[index]);
            } catch (const BadValue& bad) {
                throw at_row(bad, segment.first_line, given[index].name);
            }
        }
        Chunk matched = match_columns(rows, given, schema_, options_, segment.first_line);
        for (std::size_t index = 0; index < defaulted.size(); ++index) {
            if (!defaulted[index].empty()) {
                matched.columns[schema_.size() + index] = flags_of(defaulted[index], rows.rows);
            }
        }
        return matched;
    }

private:
    bool is_defaulted(BinaryCursor& in) const {
        return form_ == RowBinaryForm::defaults && in.read_fixed<std::uint8_t>() != 0;
    }

    static Vector flags_of(Selection flagged, std::size_t rows) {
        CountedVector<std::uint8_t> flags(rows, 0);
        std::ranges::for_each(flagged, [&](std::uint32_t row) { flags[row] = 1; });
        return Vector::from_buffer(TypeId::uint8, rows, Buffer::adopt(std::move(flags)));
    }

    /// NULL converts to the default of any type, which zero bytes may not be.
    static Vector with_nulls_in(const Vector& values, Selection rows) {
        return rows.empty() || values.type().is_nullable() ? values
                                                           : values.with_nulls(flags_of(rows, values.size()).buffer());
    }

    Schema read_header(BinaryCursor& in) const {
        if (form_ == RowBinaryForm::names_and_types) {
            return read_names_and_types(in, options_);
        }
        if (form_ != RowBinaryForm::names) {
            return wire_schema(schema_);
        }
        Schema columns = read_names(in);
        for (auto& [name, type] : columns) {
            const auto found = std::ranges::find(schema_, name, &NamedType::name);
            if (found == schema_.end()) {
                throw Error(SqlState::undefined_column, "the data has the unknown column {}", quote_for_message(name));
            }
            type = wire_type(found->type);
        }
        return columns;
    }

    Schema schema_;
    FormatOptions options_;
    RowBinaryForm form_;
};

}  // namespace

std::unique_ptr<InputFormat> open_row_binary_input(const Schema& schema, const FormatOptions& options,
                                                   RowBinaryForm form) {
    return std::make_unique<RowBinaryInput>(schema, options, form);
}

Schema row_binary_schema(std::string_view data, const FormatOptions& options) {
    try {
        BinaryCursor in(data);
        return read_names_and_types(in, options);
    } catch (const Truncated&) {
        return {};
    }
}

}  // namespace howdah
