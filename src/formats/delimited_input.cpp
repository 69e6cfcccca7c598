#include <algorithm>

#include "core/ascii.h"
#include "core/escaping.h"
#include "formats/column_names.h"
#include "formats/delimited.h"
#include "formats/field_index.h"
#include "formats/field_values.h"
#include "formats/line_splitter.h"
#include "formats/table_layout.h"
#include "formats/text_encoding.h"

namespace howdah {
namespace {

/// Where the fields of a line go.
struct LineColumns {
    Schema fields;
    /// For each field, the position of its column; nothing if it is passed over.
    std::vector<std::optional<std::size_t>> targets;
};

/// A column's values, and the flags of the rows that want its default.
struct ParsedColumn {
    Vector values;
    Buffer left_out;
};

class DelimitedInput final : public InputFormat {
public:
    DelimitedInput(Schema schema, DelimitedSyntax syntax, const FormatOptions& options)
        : schema_(std::move(schema)),
          syntax_(std::move(syntax)),
          columns_(columns_in_lines(schema_, syntax_)),
          options_(options),
          spelling_(Spelling::of(options)) {
        for (std::size_t i = 0; i < schema_.size(); ++i) {
            is_wanted_.resize(is_wanted_.size() + columns_in_lines({schema_[i]}, syntax_).size(), options.wants(i));
        }
    }

    ByteSource recode(ByteSource stream) const override {
        return syntax_.is_postgres() ? std::move(stream)
                                     : as_plain_text(std::move(stream), options_.setting("input_format_encoding"));
    }

    std::unique_ptr<Splitter> make_splitter() const override {
        return make_line_splitter(syntax_, options_.is_inferred ? Schema() : columns_);
    }

    std::vector<std::size_t> row_starts(const Segment& segment) const override {
        return line_starts(segment.text(), syntax_.in(segment));
    }

    Chunk parse(const Segment& segment) const override {
        const DelimitedSyntax syntax = syntax_.in(segment);
        const LineColumns line = segment.header.empty() ? in_order() : named_in(segment.header, syntax);
        const FieldIndex index(segment, syntax, line.fields);
        std::vector<ParsedColumn> parsed = parse_columns(index, line);

        Chunk chunk{.rows = index.rows()};
        std::vector<Vector> flags;
        const Vector no_flags = same_flags(false, chunk.rows);
        auto next = parsed.begin();
        for (const NamedType& column : schema_) {
            const bool has_flags = next->left_out && !is_spread(column.type, syntax_);
            flags.push_back(has_flags ? Vector::from_buffer(TypeId::uint8, chunk.rows, next->left_out) : no_flags);
            chunk.columns.push_back(assemble(column.type, chunk.rows, next));
        }
        if (!syntax_.is_postgres()) {
            std::ranges::move(flags, std::back_inserter(chunk.columns));
        }
        return chunk;
    }

private:
    std::vector<ParsedColumn> parse_columns(const FieldIndex& index, const LineColumns& line) const {
        std::vector<ParsedColumn> parsed(columns_.size());
        std::vector<bool> is_present(columns_.size());
        std::optional<BadValue> earliest;
        for (std::size_t i = 0; i < line.fields.size(); ++i) {
            const std::optional<std::size_t> target = line.targets[i];
            if (!target || !is_wanted_[*target]) {
                continue;
            }
            try {
                parsed[*target] = parse_column(index, i, line.fields[i].type);
                is_present[*target] = true;
            } catch (BadValue& bad) {
                if (!earliest || bad.row() < earliest->row()) {
                    bad.within(fmt::format("line {}, column \"{}\"", index.line_of(bad.row()), line.fields[i].name));
                    earliest = bad;
                }
            }
        }
        if (earliest) {
            throw Error(*earliest);
        }
        for (std::size_t i = 0; i < parsed.size(); ++i) {
            if (!is_present[i]) {
                const Vector defaults = Vector::defaults(columns_[i].type, index.rows());
                parsed[i] = is_wanted_[i] ? ParsedColumn{defaults.flatten(), same_flags(true, index.rows()).buffer()}
                                          : ParsedColumn{defaults};
            }
        }
        return parsed;
    }

    ParsedColumn parse_column(const FieldIndex& index, std::size_t field, const Type& type) const {
        if (std::optional<Vector> integers = index.plain_integers(field, type)) {
            return {*std::move(integers)};
        }
        Vector texts = index.texts(field, type);
        if (syntax_.is_postgres()) {
            const Vector values = from_text(texts, type, syntax_.text);
            return {type.is_nullable() ? values : nulls_to_defaults(values, type)};
        }
        if (!type.is_string() && !type.is_enum() && (options_.is_inferred || options_.is_file())) {
            texts = with_blanks_as_nulls(texts);
        }
        const Vector values = from_spelled_text(texts, type, syntax_.text.zone, spelling_);
        return type.is_nullable() ? ParsedColumn{values}
                                  : ParsedColumn{nulls_to_defaults(values, type), values.null_buffer()};
    }

    static Vector with_blanks_as_nulls(const Vector& texts) {
        CountedVector<std::uint8_t> nulls;
        const std::span fields(texts.values<std::string_view>(), texts.size());
        for (std::size_t row = 0; row < fields.size(); ++row) {
            // The text under each NULL is empty too.
            if (fields[row].empty() || (fields[row][0] <= ' ' && trim_spaces(fields[row]).empty())) [[unlikely]] {
                nulls.resize(fields.size(), 0);
                nulls[row] = 1;
            }
        }
        return nulls.empty() ? texts : texts.with_nulls(Buffer::adopt(std::move(nulls)));
    }

    LineColumns in_order() const {
        LineColumns line{columns_, std::vector<std::optional<std::size_t>>(columns_.size())};
        std::ranges::generate(line.targets, [next = std::size_t{0}]() mutable { return next++; });
        return line;
    }

    LineColumns named_in(std::string_view header, const DelimitedSyntax& syntax) const {
        const std::vector<std::string> written = take_fields(header, syntax);
        LineColumns line;
        for (const std::string& name : options_.is_inferred ? distinct_names(written) : written) {
            std::optional<std::size_t> target = find_column(columns_, name);
            if (target && options_.is_inferred && columns_[*target].name != name &&
                std::ranges::count(written, columns_[*target].name) > 0) {
                target.reset();  // An empty column that inference dropped, whose made-up name is like another's.
            }
            if (target && std::ranges::count(line.targets, target) > 0) {
                throw Error(SqlState::duplicate_column, "line 1: the header names column \"{}\" twice", name);
            }
            line.fields.push_back(target ? columns_[*target] : NamedType{name, TypeId::string});
            line.targets.push_back(target);
        }
        refuse_unknown_names(line);
        return line;
    }

    /// An unknown name beside a column that is missing is more likely a slip than something to pass over.
    void refuse_unknown_names(const LineColumns& line) const {
        const std::size_t known = std::ranges::count_if(line.targets, [](auto target) { return target.has_value(); });
        if (options_.is_inferred || (options_.is_on("input_format_skip_unknown_fields") &&
                                     (known == columns_.size() || (known > 0 && options_.is_file())))) {
            return;
        }
        for (std::size_t i = 0; i < line.fields.size(); ++i) {
            if (const std::string& name = line.fields[i].name; !line.targets[i] && !name.empty()) {
                std::vector<std::string> names(columns_.size());
                std::ranges::transform(columns_, names.begin(), &NamedType::name);
                throw Error(SqlState::undefined_column, "line 1: the header names an unknown column {}",
                            quote_for_message(name))
                    .suggesting(name, names);
            }
        }
    }

    /// The next vector, or a tuple of the next few.
    Vector assemble(const Type& type, std::size_t rows, std::vector<ParsedColumn>::iterator& next) const {
        if (!is_spread(type, syntax_)) {
            return std::move((next++)->values);
        }
        std::vector<Vector> fields;
        for (const Type& field : type.fields()) {
            fields.push_back(assemble(field, rows, next).flatten());
        }
        return Vector::from_fields(type, rows, std::move(fields));
    }

    Schema schema_;
    DelimitedSyntax syntax_;
    Schema columns_;
    std::vector<bool> is_wanted_;  // For each of `columns_`.
    FormatOptions options_;
    Spelling spelling_;
};

}  // namespace

std::unique_ptr<InputFormat> open_delimited_input(const Schema& schema, DelimitedSyntax syntax,
                                                  const FormatOptions& options) {
    return std::make_unique<DelimitedInput>(schema, std::move(syntax), options);
}

}  // namespace howdah
