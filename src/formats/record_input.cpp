// A segment is read row by row into the texts of its scalars, and those are then converted column by column.
#include "formats/record_input.h"

#include "core/escaping.h"
#include "formats/record_cursor.h"

namespace howdah {
namespace {

using Text = std::string_view;

struct ReadOptions {
    const TimeZone* zone;
    bool skips_unknown_fields;
    bool allows_any_count;
};

/// Collects the values of one type. A row is read as a tuple of the columns.
class ValueReader {
public:
    ValueReader(Type type, const ReadOptions& options) : type_(std::move(type)), options_(options) {
        for (const Type& item : type_.physical() == Physical::array ? std::span(&type_.element(), 1) : type_.fields()) {
            children_.emplace_back(item, options);
        }
    }

    std::size_t size() const { return is_absent_.size(); }
    std::vector<ValueReader>& children() { return children_; }

    void read(RecordCursor& cursor) {
        if (cursor.take_null()) {
            add_absent(false);
            return;
        }
        switch (type_.id()) {
            case TypeId::array: cursor.read_list('[', [&](std::size_t /*index*/) { children_[0].read(cursor); }); break;
            case TypeId::map:
                cursor.read_list('{', [&](std::size_t /*index*/) { children_[0].read_pair(cursor); });
                break;
            case TypeId::tuple:
                read_fields(cursor, !cursor.is_json() ? '(' : cursor.peek() == '{' ? '{' : '[', {});
                return;
            default: texts_.push_back(as_number_if_wanted(cursor.read_text()));
        }
        end_value(false);
    }

    /// Reads a tuple. Items in order go to the fields that `places` lists, if it lists any.
    void read_fields(RecordCursor& cursor, char opener, std::span<const std::size_t> places) {
        const std::size_t expected = places.empty() ? children_.size() : places.size();
        std::size_t count = 0;
        cursor.read_list(opener, [&](std::size_t index) {
            read_field(cursor, opener == '{'           ? read_key(cursor, index)
                               : index < places.size() ? places[index]
                               : places.empty()        ? index
                                                       : SIZE_MAX);
            ++count;
        });
        if (opener != '{' && count != expected && !options_.allows_any_count) {
            cursor.fail(fmt::format("expected {} values but found {}", expected, count));
        }
        end_value(false);
    }

    /// The index of a tuple's field, or one past the last.
    std::size_t find_field(const RecordCursor& cursor, Text name) const {
        const std::size_t index = std::ranges::find(type_.field_names(), name) - type_.field_names().begin();
        if (index == type_.field_names().size() && (!options_.skips_unknown_fields || index == 0)) {
            cursor.fail(fmt::format("the field {} is unknown", quote_for_message(name)));
        }
        return index;
    }

    /// 1 for each value that was left out, or is a NULL that the type cannot hold.
    Vector wants_default() const {
        CountedVector<std::uint8_t> flags(type_.is_nullable() ? is_omitted_ : is_absent_);
        return Vector::from_buffer(TypeId::uint8, size(), Buffer::adopt(std::move(flags)));
    }

    /// Throws BadValue with the row of this reader.
    Vector finish(const RecordCursor& cursor) {
        const std::size_t rows = size();
        const bool has_absent = std::ranges::find(is_absent_, 1) != is_absent_.end();
        const Buffer absent = has_absent ? Buffer::adopt(CountedVector<std::uint8_t>(is_absent_)) : Buffer();
        const Vector values = type_.is_nested() ? finish_nested(cursor) : finish_scalars(cursor, absent);
        if (type_.is_nullable()) {
            return values.with_nulls(absent).with_type(type_);
        }
        if (!has_absent || type_.is_nested()) {
            return values.without_nulls().with_type(type_);
        }
        CountedVector<std::uint32_t> sources(rows);
        for (std::size_t row = 0; row < rows; ++row) {
            sources[row] = is_absent_[row] != 0 ? rows : row;
        }
        return concatenate(type_, std::array{values.without_nulls(), Vector::defaults(type_, 1)}).take(sources);
    }

private:
    Text as_number_if_wanted(Text text) const {
        static const std::array<char, padding_bytes + 2> digits = {'0', '1'};
        const bool is_truth =
            !text.empty() && text.back() == 'e' && type_.is_number() && (text == "true" || text == "false");
        return is_truth ? Text(&digits[text == "true" ? 1 : 0], 1) : text;
    }

    /// Keys mostly come in the order of the fields.
    std::size_t read_key(RecordCursor& cursor, std::size_t likely) const {
        const Text key = cursor.read_text();
        cursor.expect(':');
        const std::span<const std::string> names = type_.field_names();
        return likely < names.size() && names[likely] == key ? likely : find_field(cursor, key);
    }

    void read_field(RecordCursor& cursor, std::size_t index) {
        if (index >= children_.size()) {
            cursor.read_text();
        } else if (children_[index].size() > size()) {
            cursor.fail("a field is given twice");
        } else {
            children_[index].read(cursor);
        }
    }

    void read_pair(RecordCursor& cursor) {
        children_[0].read(cursor);
        cursor.expect(':');
        children_[1].read(cursor);
        end_value(false);
    }

    void add_absent(bool is_omitted) {
        if (!type_.is_nested()) {
            texts_.emplace_back();
        }
        end_value(true);
        is_omitted_.back() = is_omitted ? 1 : 0;
    }

    void end_value(bool is_absent) {
        is_absent_.push_back(is_absent ? 1 : 0);
        is_omitted_.push_back(0);
        if (children_.empty()) {
            return;
        }
        if (type_.id() != TypeId::tuple) {
            const std::uint32_t begin = slices_.empty() ? 0 : slices_.back().begin + slices_.back().size;
            slices_.push_back({begin, static_cast<std::uint32_t>(children_[0].size() - begin)});
            return;
        }
        for (ValueReader& field : children_) {
            if (field.size() < size()) {
                field.add_absent(true);
            }
        }
    }

    Vector finish_scalars(const RecordCursor& cursor, const Buffer& absent) {
        Vector texts = Vector::from_buffer(TypeId::string, size(), Buffer::adopt(std::move(texts_)));
        cursor.keep_texts_alive(texts);
        return from_text(absent ? texts.with_nulls(absent) : texts, type_.bare(), {.zone = options_.zone});
    }

    Vector finish_nested(const RecordCursor& cursor) {
        if (type_.id() == TypeId::tuple) {
            std::vector<Vector> fields(children_.size());
            std::ranges::transform(children_, fields.begin(), [&](ValueReader& field) { return field.finish(cursor); });
            return Vector::from_fields(type_.bare(), size(), std::move(fields));
        }
        try {
            const Vector elements = children_[0].finish(cursor);
            return Vector::from_slices(type_.bare(), size(), Buffer::adopt(std::move(slices_)), elements);
        } catch (const BadValue& bad) {
            throw BadValue(bad, std::ranges::upper_bound(slices_, bad.row(), {}, &Slice::begin) - slices_.begin() - 1);
        }
    }

    Type type_;
    const ReadOptions& options_;
    std::vector<ValueReader> children_;  // Elements, pairs or fields.
    CountedVector<Text> texts_;
    CountedVector<Slice> slices_;
    CountedVector<std::uint8_t> is_absent_;  // Omitted or NULL.
    CountedVector<std::uint8_t> is_omitted_;
};

class RecordInput final : public InputFormat {
public:
    RecordInput(const Schema& schema, const FormatOptions& options, RecordSyntax syntax)
        : syntax_(syntax),
          options_{
              options.zone, options.is_on("input_format_skip_unknown_fields"),
              syntax.opener == '[' && options.is_on("input_format_json_compact_allow_variable_number_of_columns")} {
        std::vector<Type> types;
        std::vector<std::string> names;
        for (const NamedType& column : schema) {
            types.push_back(column.type);
            names.push_back(column.name);
        }
        row_type_ = Type::tuple(std::move(types), std::move(names));
    }

    std::unique_ptr<Splitter> make_splitter() const override { return make_record_splitter(syntax_); }

    Chunk parse(const Segment& segment) const override {
        ValueReader rows(row_type_, options_);
        const std::vector<std::size_t> places = places_in(segment.header, rows);
        RecordCursor cursor(segment, syntax_);
        CountedVector<const char*> row_starts;
        while (cursor.find_row()) {
            row_starts.push_back(cursor.position());
            rows.read_fields(cursor, syntax_.opener, places);
        }
        Chunk chunk = {.rows = rows.size()};
        for (ValueReader& column : rows.children()) {
            try {
                chunk.columns.push_back(column.finish(cursor));
            } catch (BadValue& bad) {
                throw bad.within(fmt::format("line {}, column \"{}\"", cursor.line_of(row_starts[bad.row()]),
                                             row_type_.field_names()[chunk.columns.size()]));
            }
        }
        std::ranges::transform(rows.children(), std::back_inserter(chunk.columns), &ValueReader::wants_default);
        return chunk;
    }

private:
    std::vector<std::size_t> places_in(const std::string& header, const ValueReader& rows) const {
        std::vector<std::size_t> places;
        if (!header.empty()) {
            const Segment segment = {.bytes = Buffer({}, header.data()), .size = header.size()};
            RecordCursor cursor(segment, syntax_);
            cursor.read_list(syntax_.opener, [&](std::size_t /*index*/) {
                places.push_back(rows.find_field(cursor, cursor.read_text()));
            });
        }
        return places;
    }

    RecordSyntax syntax_;
    ReadOptions options_;
    Type row_type_;
};

}  // namespace

std::unique_ptr<InputFormat> open_record_input(const Schema& schema, const FormatOptions& options,
                                               RecordSyntax syntax) {
    return std::make_unique<RecordInput>(schema, options, syntax);
}

}  // namespace howdah
