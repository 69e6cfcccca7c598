// A segment is read row by row into the texts of its scalars, and those are then converted column by column.
#include "formats/record_input.h"

#include "core/escaping.h"
#include "formats/field_values.h"
#include "formats/record_cursor.h"
#include "formats/text_encoding.h"
#include "formats/uniform_records.h"

namespace howdah {
namespace {

using Text = std::string_view;

struct ReadOptions {
    const TimeZone* zone;
    Spelling spelling;
    bool skips_unknown_fields;
    bool allows_any_count;
};

/// The values as `type`, with its NULL or its default in the rows that are flagged as `absent`.
Vector with_absences(const Vector& values, const Buffer& absent, const Type& type) {
    if (type.is_nullable()) {
        return values.with_nulls(absent).with_type(type);
    }
    return (type.is_nested() ? values : nulls_to_defaults(values, type)).with_type(type);
}

/// Collects the values of one type. A row is read as a tuple of the columns.
class ValueReader {
public:
    ValueReader(Type type, const ReadOptions& options) : type_(std::move(type)), options_(options) {
        for (const std::string& name : type_.field_names()) {
            keys_.add(name);
        }
        for (const Type& item : type_.physical() == Physical::array ? std::span(&type_.element(), 1) : type_.fields()) {
            children_.emplace_back(item, options);
        }
    }

    std::size_t size() const { return size_; }
    std::vector<ValueReader>& children() { return children_; }
    /// Makes it pass over its values, and give a constant.
    void ignore() { is_ignored_ = true; }

    [[gnu::always_inline]] void read(RecordCursor& cursor) {
        if (cursor.take_null()) {
            add_absent(false);
        } else if (is_ignored_) {
            cursor.skip_value();
            ++size_;
        } else if (is_nested_) {
            read_nested(cursor);
        } else {
            texts_.push_back(as_number_if_wanted(cursor.read_text()));
            ++size_;
        }
    }

    /// Reads a tuple. Items in order go to the fields that `places` lists, if it lists any.
    void read_fields(RecordCursor& cursor, char opener, std::span<const std::size_t> places) {
        const std::size_t expected = places.empty() ? children_.size() : places.size();
        std::size_t count = 0;
        std::size_t known = 0;
        std::size_t key = FieldKeys::none;
        cursor.read_list(opener, [&](std::size_t index) {
            if (opener == '{') {
                key = read_key(cursor, key);
                index = key;
            } else if (!places.empty()) {
                index = index < places.size() ? places[index] : SIZE_MAX;
            }
            ++count;
            if (index >= children_.size()) {
                cursor.skip_value();
            } else if (children_[index].size() > size()) {
                cursor.fail("a field is given twice");
            } else {
                children_[index].read(cursor);
                ++known;
            }
        });
        if (opener != '{' && count != expected && !options_.allows_any_count) {
            cursor.fail(fmt::format("expected {} values but found {}", expected, count));
        }
        known == children_.size() ? void(++size_) : end_value();
    }

    /// The index of a tuple's field, or one past the last.
    std::size_t find_field(Text name) const {
        const std::size_t index = std::ranges::find(type_.field_names(), name) - type_.field_names().begin();
        if (index == type_.field_names().size() && (!options_.skips_unknown_fields || index == 0)) {
            throw Error(SqlState::bad_copy_file_format, "line 1: the field {} is unknown", quote_for_message(name));
        }
        return index;
    }

    /// 1 for each value that was left out, or is a NULL that the type cannot hold.
    Vector wants_default() const {
        return Vector::from_buffer(TypeId::uint8, size(), flags_for(type_.is_nullable() ? omitted_ : absent_));
    }

    /// Throws BadValue with the row of this reader.
    Vector finish(const RecordCursor& cursor) {
        if (is_ignored_) {
            return Vector::defaults(type_, size());
        }
        const Buffer absent = absent_.empty() ? Buffer() : flags_for(absent_);
        const Vector values = is_nested_ ? finish_nested(cursor) : finish_scalars(cursor, absent);
        return with_absences(values, absent, type_);
    }

private:
    Text as_number_if_wanted(Text text) const {
        static const std::array<char, padding_bytes + 2> digits = {'0', '1'};
        const bool is_truth = is_number_ && !text.empty() && text.back() == 'e' && (text == "true" || text == "false");
        return is_truth ? Text(&digits[text == "true" ? 1 : 0], 1) : text;
    }

    void read_nested(RecordCursor& cursor) {
        if (type_.id() == TypeId::tuple) {
            read_fields(cursor, !cursor.is_json() ? '(' : cursor.peek() == '{' ? '{' : '[', {});
            return;
        }
        if (type_.id() == TypeId::array) {
            cursor.read_list('[', [&](std::size_t /*index*/) { children_[0].read(cursor); });
        } else {
            cursor.read_list('{', [&](std::size_t /*index*/) { children_[0].read_pair(cursor); });
        }
        end_value();
    }

    std::size_t read_key(RecordCursor& cursor, std::size_t previous) {
        const std::size_t key = keys_.read(cursor, previous);
        if (key >= field_count_ && (!options_.skips_unknown_fields || field_count_ == 0)) [[unlikely]] {
            cursor.fail(fmt::format("the field {} is unknown", quote_for_message(keys_.name(key))));
        }
        return key;
    }

    void read_pair(RecordCursor& cursor) {
        children_[0].read(cursor);
        cursor.expect(':');
        children_[1].read(cursor);
        end_value();
    }

    void add_absent(bool is_omitted) {
        if (!is_nested_) {
            texts_.emplace_back();
        }
        absent_.push_back(size_);
        if (is_omitted) {
            omitted_.push_back(size_);
        }
        end_value();
    }

    Buffer flags_for(const CountedVector<std::uint32_t>& rows) const {
        CountedVector<std::uint8_t> flags(size(), 0);
        for (const std::uint32_t row : rows) {
            flags[row] = 1;
        }
        return Buffer::adopt(std::move(flags));
    }

    void end_value() {
        ++size_;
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
        return from_spelled_text(absent ? texts.with_nulls(absent) : texts, type_.bare(), options_.zone,
                                 options_.spelling);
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
    bool is_nested_ = type_.is_nested();
    bool is_number_ = type_.is_number();
    std::size_t field_count_ = type_.field_names().size();
    bool is_ignored_ = false;
    std::vector<ValueReader> children_;  // Elements, pairs or fields.
    FieldKeys keys_;                     // The fields' names first, and then unknown ones.
    std::size_t size_ = 0;
    CountedVector<Text> texts_;
    CountedVector<Slice> slices_;
    CountedVector<std::uint32_t> absent_;  // The rows that are omitted or NULL.
    CountedVector<std::uint32_t> omitted_;
};

class RecordInput final : public InputFormat {
public:
    RecordInput(const Schema& schema, const FormatOptions& options, RecordSyntax syntax)
        : syntax_(syntax),
          format_options_(options),
          options_{
              options.zone,
              {.day_order = Spelling::of(options).day_order},
              options.is_on("input_format_skip_unknown_fields"),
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

    ByteSource recode(ByteSource stream) const override {
        return as_plain_text(std::move(stream), format_options_.setting("input_format_encoding"));
    }

    std::vector<std::size_t> row_starts(const Segment& segment) const override {
        return record_starts(segment.text(), syntax_);
    }

    Chunk parse(const Segment& segment) const override {
        const std::optional<UniformRecords> records = UniformRecords::of(segment, syntax_);
        std::optional<Chunk> chunk = records ? read_columns(*records) : std::nullopt;
        return chunk ? *std::move(chunk) : read_rows(segment);
    }

private:
    /// Nothing if they are not simply the table's columns, or a value needs more thought or an error message.
    std::optional<Chunk> read_columns(const UniformRecords& records) const try {
        const std::size_t width = row_type_.fields().size();
        Chunk chunk = {.columns = std::vector(2 * width, same_flags(false, records.rows())), .rows = records.rows()};
        if (width != row_type_.field_names().size() ||
            (records.columns().size() > width && !options_.skips_unknown_fields)) {
            return std::nullopt;
        }
        for (std::size_t i = 0; i < width; ++i) {
            const Type& type = row_type_.fields()[i];
            const auto column =
                std::ranges::find(records.columns(), row_type_.field_names()[i], &UniformRecords::Column::key);
            if (column == records.columns().end() || type.is_nested()) {
                return std::nullopt;
            }
            if (!format_options_.wants(i)) {
                chunk.columns[i] = Vector::defaults(type, chunk.rows);
                continue;
            }
            const std::optional<Vector> texts = UniformRecords::unescaped(*column);
            if (!texts) {
                return std::nullopt;
            }
            const Vector values = from_spelled_text(*texts, type.bare(), options_.zone, options_.spelling);
            chunk.columns[i] = with_absences(values, texts->null_buffer(), type);
            if (texts->nulls() != nullptr && !type.is_nullable()) {
                chunk.columns[width + i] = Vector::from_buffer(TypeId::uint8, chunk.rows, texts->null_buffer());
            }
        }
        return chunk;
    } catch (const BadValue&) {
        return std::nullopt;
    }

    Chunk read_rows(const Segment& segment) const {
        ValueReader rows(row_type_, options_);
        for (std::size_t i = 0; i < rows.children().size(); ++i) {
            if (!format_options_.wants(i)) {
                rows.children()[i].ignore();
            }
        }
        std::vector<std::size_t> places;
        std::ranges::transform(read_record_header(segment.header, syntax_).names, std::back_inserter(places),
                               [&](const std::string& name) { return rows.find_field(name); });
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

    RecordSyntax syntax_;
    FormatOptions format_options_;
    ReadOptions options_;
    Type row_type_;
};

}  // namespace

RecordHeader read_record_header(Text header, RecordSyntax syntax) {
    const Segment segment = {.bytes = Buffer(header.size()), .size = header.size()};
    header.copy(segment.bytes.as<char>(), header.size());
    RecordCursor cursor(segment, syntax);
    RecordHeader result;
    const auto read_member = [&](std::size_t /*index*/) {
        std::vector<std::string>& list = cursor.read_text() == "name" ? result.names : result.types;
        cursor.expect(':');
        list.emplace_back(cursor.read_text());
    };
    for (std::vector<std::string>* list : {&result.names, &result.types}) {
        cursor.take(',');
        if (cursor.peek() == '[') {
            cursor.read_list('[', [&](std::size_t /*index*/) {
                syntax.is_document ? cursor.read_list('{', read_member) : void(list->emplace_back(cursor.read_text()));
            });
        }
    }
    return result;
}

std::unique_ptr<InputFormat> open_record_input(const Schema& schema, const FormatOptions& options,
                                               RecordSyntax syntax) {
    return std::make_unique<RecordInput>(schema, options, syntax);
}

}  // namespace howdah
