#include <algorithm>
#include <array>

#include "core/escaping.h"
#include "formats/delimited.h"
#include "formats/field_index.h"
#include "formats/line_splitter.h"

namespace howdah {
namespace {

/// Requires: `values` is flat.
Vector nulls_to_defaults(const Vector& values, const Type& type) {
    if (values.nulls() == nullptr) {
        return values.without_nulls();
    }
    CountedVector<std::uint32_t> rows(values.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
        rows[row] = values.nulls()[row] != 0 ? rows.size() : row;
    }
    return concatenate(type, std::array{values.without_nulls(), Vector::defaults(type, 1)}).take(rows);
}

class DelimitedInput final : public InputFormat {
public:
    DelimitedInput(Schema schema, DelimitedSyntax syntax)
        : schema_(std::move(schema)), syntax_(std::move(syntax)), columns_(columns_in_lines(schema_, syntax_)) {}

    std::unique_ptr<Splitter> make_splitter() const override { return make_line_splitter(syntax_); }

    Chunk parse(const Segment& segment) const override {
        std::vector<Vector> vectors;
        std::size_t rows = 0;
        if (segment.header.empty()) {
            vectors = parse_columns(segment, columns_, rows);
        } else {
            const Schema present = columns_named_in(segment.header);
            const std::vector<Vector> parsed = parse_columns(segment, present, rows);
            for (const NamedType& column : columns_) {
                const auto found = std::ranges::find(present, column.name, &NamedType::name);
                vectors.push_back(found != present.end() ? parsed[found - present.begin()]
                                                         : Vector::defaults(column.type, rows).flatten());
            }
        }
        Chunk chunk{.rows = rows};
        chunk.columns.reserve(schema_.size());
        auto next = vectors.begin();
        for (const NamedType& column : schema_) {
            chunk.columns.push_back(assemble(column.type, rows, next));
        }
        return chunk;
    }

private:
    std::vector<Vector> parse_columns(const Segment& segment, const Schema& columns, std::size_t& rows) const {
        const FieldIndex index(segment, syntax_, columns);
        rows = index.rows();
        std::vector<Vector> vectors(columns.size());
        std::optional<BadValue> earliest;
        for (std::size_t i = 0; i < columns.size(); ++i) {
            const Type& type = columns[i].type;
            if (std::optional<Vector> integers = index.plain_integers(i, type)) {
                vectors[i] = *std::move(integers);
                continue;
            }
            try {
                const Vector values = from_text(index.texts(i, type), type, syntax_.text);
                vectors[i] = type.is_nullable() ? values : nulls_to_defaults(values, type);
            } catch (BadValue& bad) {
                if (!earliest || bad.row() < earliest->row()) {
                    bad.within(fmt::format("line {}, column \"{}\"", index.line_of(bad.row()), columns[i].name));
                    earliest = bad;
                }
            }
        }
        if (earliest) {
            throw Error(*earliest);
        }
        return vectors;
    }

    Schema columns_named_in(std::string_view header) const {
        const Segment line{Buffer(header.size()), header.size()};
        header.copy(line.bytes.as<char>(), header.size());
        const FieldIndex index(line, syntax_, {});
        Schema named;
        for (std::size_t i = 0; i < index.width(); ++i) {
            const NamedType& column = column_named(index.texts(i, TypeId::string).string_at(0));
            if (std::ranges::find(named, column.name, &NamedType::name) != named.end()) {
                throw Error(SqlState::duplicate_column, "line 1: the header names column \"{}\" twice", column.name);
            }
            named.push_back(column);
        }
        return named;
    }

    const NamedType& column_named(std::string_view name) const {
        constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
        name.remove_prefix(name.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
        if (const auto found = std::ranges::find(columns_, name, &NamedType::name); found != columns_.end()) {
            return *found;
        }
        std::vector<std::string> names;
        std::ranges::transform(columns_, std::back_inserter(names), &NamedType::name);
        throw Error(SqlState::undefined_column, "line 1: the header names an unknown column {}",
                    quote_for_message(name))
            .suggesting(name, names);
    }

    /// The next vector, or a tuple of the next few.
    Vector assemble(const Type& type, std::size_t rows, std::vector<Vector>::iterator& next) const {
        if (!is_spread(type, syntax_)) {
            return std::move(*next++);
        }
        std::vector<Vector> fields;
        for (const Type& field : type.fields()) {
            fields.push_back(assemble(field, rows, next));
        }
        return Vector::from_fields(type, rows, std::move(fields));
    }

    Schema schema_;
    DelimitedSyntax syntax_;
    Schema columns_;
};

}  // namespace

std::unique_ptr<InputFormat> open_delimited_input(const Schema& schema, DelimitedSyntax syntax) {
    return std::make_unique<DelimitedInput>(schema, std::move(syntax));
}

}  // namespace howdah
