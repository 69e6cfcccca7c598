#include "formats/inference.h"

#include "core/escaping.h"
#include "formats/column_names.h"
#include "formats/delimited.h"
#include "formats/field_index.h"
#include "formats/segment_reader.h"
#include "formats/table_layout.h"
#include "formats/text_encoding.h"

namespace howdah {
namespace {

/// A header's columns as text, each under the name that earlier files gave it.
Schema columns_named(const std::vector<std::string>& header, const Schema& earlier) {
    Schema columns;
    std::set<std::string> taken;
    for (const std::string& name : distinct_names(header)) {
        const std::optional<std::size_t> known = find_column(earlier, name);
        columns.push_back({known ? earlier[*known].name : name, TypeId::string});
        if (!taken.insert(columns.back().name).second) {
            throw Error(SqlState::duplicate_column, "the header has two names for column \"{}\" of an earlier file",
                        columns.back().name);
        }
    }
    return columns;
}

ShapeGuess guess_lines(const Segment& segment, const DelimitedSyntax& syntax, const Schema& columns, GuessRules rules) {
    const FieldIndex index(segment, syntax, columns);
    std::size_t row = 0;
    rules.current_line = [&] { return index.line_of(row); };
    ShapeGuess rows;
    rows.add_rows(index.rows());
    for (std::size_t i = 0; i < columns.size(); ++i) {
        ShapeGuess& guess = rows.field(columns[i].name);
        const std::optional<Vector> integers = index.plain_integers(i, TypeId::int64);
        if (integers && !index.has_leading_zeros(i) && guess.see_integers(*integers)) {
            continue;
        }
        try {
            const auto is_quoted = [&](std::size_t one) { return index.is_quoted(one, i); };
            guess.see_column(index.texts(i, TypeId::string), is_quoted, rules, row);
        } catch (BadValue& bad) {
            throw bad.within(fmt::format("line {}, column \"{}\"", index.line_of(bad.row()), columns[i].name));
        }
    }
    return rows;
}

std::optional<ShapeGuess> guess_uniform_records(const Segment& segment, RecordSyntax syntax, GuessRules rules) {
    const std::optional<UniformRecords> records = UniformRecords::of(segment, syntax);
    if (!records) {
        return std::nullopt;
    }
    ShapeGuess rows;
    rows.add_rows(records->rows());
    for (const UniformRecords::Column& column : records->columns()) {
        std::size_t row = 0;
        rules.current_line = [&] { return RecordCursor(segment, syntax).line_of(column.texts.string_at(row).begin()); };
        if (!rows.field(column.key).see_column(column, rules, row)) {
            return std::nullopt;
        }
    }
    return rows;
}

ShapeGuess guess_records(const Segment& segment, RecordSyntax syntax, GuessRules rules) {
    if (std::optional<ShapeGuess> rows = guess_uniform_records(segment, syntax, rules)) {
        return *std::move(rows);
    }
    RecordCursor cursor(segment, syntax);
    rules.current_line = [&] { return cursor.line_of(cursor.position()); };
    ShapeGuess rows;
    while (cursor.find_row()) {
        rows.see_fields(cursor, syntax.opener, rules, 0);
    }
    return rows;
}

using VisitScalars = std::function<void(const std::string& column, const ValueGuess& scalars)>;

void for_each_scalar(const ShapeGuess& guess, const std::string& column, const VisitScalars& visit) {
    visit(column, guess.scalars());
    for (const ShapeGuess& child : guess.children()) {
        for_each_scalar(child, column, visit);
    }
}

template <typename... Arguments>
Error remark(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    return {SqlState::successful_completion, format, std::forward<Arguments>(arguments)...};
}

std::string place_of(const Example& example, const std::string& column) {
    return fmt::format("line {}, column \"{}\"", example.line, column);
}

}  // namespace

Inference::Inference(const FormatOptions& options)
    : options_(options), rules_(GuessRules::of(options)), bad_rows_(options) {
    options_.is_inferred = true;
}

void Inference::add_delimited(ByteSource stream, const DelimitedSyntax& syntax) {
    Schema columns;
    add_guesses(
        *open_delimited_input({}, syntax, options_), std::move(stream),
        [&](const Segment& segment) { return guess_lines(segment, syntax.in(segment), columns, rules_); },
        [&](const Segment& first) {
            if (first.title_lines > syntax.skipped_lines) {
                notes_.push_back(remark("skipped {} line{} above the header, as a title", first.title_lines,
                                        first.title_lines == 1 ? "" : "s"));
            }
            std::string_view rest = first.header;
            const std::vector<std::string> names = take_fields(rest, syntax.in(first));
            columns = columns_named(names, rows_.fields(rules_));
            return take_header(names, rest.empty() ? std::vector<std::string>() : take_fields(rest, syntax.in(first)));
        });
}

void Inference::add_records(ByteSource stream, RecordSyntax syntax) {
    add_guesses(
        *open_record_input({}, options_, syntax), std::move(stream),
        [&](const Segment& segment) { return guess_records(segment, syntax, rules_); },
        [&](const Segment& first) {
            const RecordHeader header = read_record_header(first.header, syntax);
            names_by_position_ = header.names;
            return take_header(header.names, header.types);
        });
}

/// True if the header declares the types, so that no row need be read.
bool Inference::take_header(const std::vector<std::string>& names, const std::vector<std::string>& types) {
    const std::vector<std::string> distinct = distinct_names(names);
    Schema declared;
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (names[i].empty()) {
            nameless_.insert(distinct[i]);
        }
        if (i < types.size()) {
            declared.push_back({distinct[i], options_.parse_type(types[i])});
        }
    }
    add_declared(declared);
    return !declared.empty();
}

void Inference::add_guesses(const InputFormat& format, ByteSource stream, const GuessRows& guess,
                            const std::function<bool(const Segment&)>& take_header) {
    const bool requires_utf8 = rules_.is_file && options_.setting("input_format_encoding").empty();
    const auto work = [&](const Segment& segment) -> std::function<void()> {
        ShapeGuess rows;
        bad_rows_.read_around(format, segment, [&](const Segment& run) {
            if (requires_utf8) {
                require_utf8(run.text(), run.first_line);
            }
            rows.merge(guess(run));
        });
        return [this, rows = std::move(rows)] { rows_.merge(rows); };
    };
    SegmentReader reader(format, std::move(stream));
    const std::optional<Segment> first = reader.next();
    if (first && requires_utf8) {
        require_utf8(first->header, first->title_lines + 1);
    }
    if (first && !take_header(*first)) {
        work (*first)();
        reader.for_each(options_.threads(), work);
    }
}

void Inference::add_declared(const Schema& columns) {
    for (const NamedType& column : columns) {
        const auto known = std::ranges::find(declared_, column.name, &NamedType::name);
        if (known == declared_.end()) {
            declared_.push_back(column);
        } else if (const std::optional<Type> both = common_type(known->type, column.type)) {
            known->type = *both;
        } else {
            throw Error(SqlState::datatype_mismatch, "column \"{}\" is {} here, but {} in an earlier file", column.name,
                        column.type.name(), known->type.name());
        }
    }
}

std::optional<DayOrder> Inference::settle_ambiguities(const Schema& columns) const {
    const auto for_each_place = [&](const VisitScalars& visit) {
        for (std::size_t i = 0; i < columns.size(); ++i) {
            for_each_scalar(rows_.children()[i], columns[i].name, visit);
        }
    };
    std::set<DayOrder> proven;
    for_each_place([&](const std::string& /*column*/, const ValueGuess& scalars) {
        if (const std::optional<DayOrder> order = scalars.proven_order()) {
            proven.insert(*order);
        }
    });
    for_each_place([&](const std::string& column, const ValueGuess& scalars) {
        if (const std::optional<Example> number = scalars.comma_number()) {
            throw Error(SqlState::invalid_text_representation, "{} may have a decimal comma or a thousands separator",
                        quote_for_message(number->text))
                .within(place_of(*number, column))
                .with_hint("{}", decimal_separator_hint);
        }
        const std::optional<DayOrder> order = scalars.proven_order();
        if (order && rules_.spelling.day_order.value_or(*order) != *order) {
            throw Error(SqlState::invalid_datetime_format,
                        "column \"{}\" has dates that are not in the order of input_format_date_order", column);
        }
        const std::optional<Example> date = scalars.ambiguous_date();
        if (date && !rules_.spelling.day_order && proven.size() != 1 && !scalars.type(rules_).is_string()) {
            throw Error(SqlState::invalid_datetime_format, "the date {} is ambiguous", quote_for_message(date->text))
                .within(place_of(*date, column))
                .with_hint("{} With input_format_try_infer_dates = 0 it stays text.", day_order_hint);
        }
    });
    return proven.size() == 1 ? std::optional(*proven.begin()) : std::nullopt;
}

InferredColumns Inference::finish() const {
    if (!declared_.empty()) {
        return {.columns = declared_};
    }
    if (rows_.children().empty()) {
        throw Error(SqlState::bad_copy_file_format, "the data is empty, so its columns cannot be inferred");
    }
    Schema columns = rows_.fields(rules_);
    for (std::size_t i = 0; i < std::min(columns.size(), names_by_position_.size()); ++i) {
        columns[i].name = names_by_position_[i];
    }
    InferredColumns result{.rows = rows_.count(), .day_order = settle_ambiguities(columns), .notes = notes_};
    for (std::size_t i = 0; i < columns.size(); ++i) {
        const ShapeGuess& guess = rows_.children()[i];
        if (guess.count() == 0 && nameless_.contains(columns[i].name)) {
            continue;
        }
        if (const std::optional<Example> text = guess.scalars().stray_text(); text && rules_.is_file) {
            result.notes.push_back(remark("column \"{}\" is text, because line {} has {}", columns[i].name, text->line,
                                          quote_for_message(text->text)));
        }
        if (const std::optional<std::string> versions = guess.scalars().clashing_versions()) {
            result.notes.push_back(remark("column \"{}\" is text, because it has both {}", columns[i].name, *versions));
        }
        result.has_gaps.push_back(guess.count() < rows_.count());
        result.columns.push_back(std::move(columns[i]));
    }
    return result;
}

}  // namespace howdah
