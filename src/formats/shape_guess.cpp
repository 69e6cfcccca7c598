#include "formats/shape_guess.h"

#include "formats/column_names.h"

namespace howdah {
namespace {

constexpr std::size_t deepest = 100;
/// An object with more keys is a map of some kind, and is kept as text.
constexpr std::size_t most_nested_fields = 1000;

}  // namespace

void ShapeGuess::see(RecordCursor& cursor, const GuessRules& rules, std::size_t depth) {
    const char first = cursor.peek();
    if (first == '[' || first == '(' || (first == '{' && cursor.is_json())) {
        if (depth > deepest) {
            cursor.fail("values are nested too deeply");
        }
        if (first != '[') {
            see_fields(cursor, first, rules, depth);
            return;
        }
        shapes_ |= array;
        children_.resize(std::max<std::size_t>(children_.size(), 1));
        cursor.read_list('[', [&](std::size_t /*index*/) { children_[0].see(cursor, rules, depth + 1); });
    } else if (first == '"' || first == '\'') {
        scalars_.is_settled() ? cursor.skip_value() : scalars_.see_string(cursor.read_text(), rules);
    } else if (cursor.take_null()) {
        return;
    } else if (!scalars_.see_word(cursor.read_text())) {
        cursor.fail("expected a literal");
    }
    ++count_;
}

void ShapeGuess::see_fields(RecordCursor& cursor, char opener, const GuessRules& rules, std::size_t depth) {
    shapes_ |= opener == '{' ? object : tuple;
    ++count_;
    std::size_t key = FieldKeys::none;
    cursor.read_list(opener, [&](std::size_t index) {
        if (opener == '{') {
            key = keys_.read(cursor, key);
            index = key;
        }
        if (index >= (depth == 0 ? FieldKeys::most : most_nested_fields)) {
            if (depth == 0) {
                cursor.fail("the rows have too many different fields");
            }
            shapes_ |= too_wide;
            cursor.skip_value();
            return;
        }
        if (index >= children_.size()) {
            children_.resize(index + 1);
        }
        children_[index].see(cursor, rules, depth + 1);
    });
}

void ShapeGuess::see_column(const Vector& texts, const std::function<bool(std::size_t row)>& is_quoted,
                            const GuessRules& rules, std::size_t& row) {
    const std::uint8_t* nulls = texts.nulls();
    const std::span fields(texts.values<std::string_view>(), texts.size());
    std::uint64_t missing = nulls != nullptr ? std::count(nulls, nulls + fields.size(), 1) : 0;
    for (row = 0; row < fields.size() && !scalars_.is_settled(); ++row) {
        if (nulls != nullptr && nulls[row] != 0) {
            continue;
        }
        const std::string_view text = trim_spaces(fields[row]);
        if (text.empty()) {
            ++missing;
        } else if (text[0] == '[' && see_array_text(text, rules)) {
            continue;
        } else if (!rules.is_file && is_quoted(row)) {
            scalars_.see_string(text, rules);
        } else {
            scalars_.see_field(text, rules);
        }
    }
    count_ = fields.size() - missing;
}

bool ShapeGuess::see_column(const UniformRecords::Column& column, const GuessRules& rules, std::size_t& row) {
    using Kind = UniformRecords::Kind;
    const std::string_view* texts = column.texts.values<std::string_view>();
    const std::span kinds(column.kinds);
    Arena unescaped;
    for (row = 0; row < kinds.size(); ++row) {
        if (kinds[row] == Kind::word) {
            if (!scalars_.see_word(texts[row])) {
                return false;
            }
        } else if (!scalars_.is_settled() && kinds[row] != Kind::null) {
            const auto text = kinds[row] == Kind::string ? texts[row] : unescape_json(texts[row], unescaped);
            if (!text) {
                return false;
            }
            scalars_.see_string(*text, rules);
        }
    }
    count_ = kinds.size() - std::ranges::count(kinds, Kind::null);
    return true;
}

bool ShapeGuess::see_integers(const Vector& integers) {
    count_ = integers.size();
    return scalars_.see_integers({integers.values<std::int64_t>(), integers.size()});
}

bool ShapeGuess::see_array_text(std::string_view text, const GuessRules& rules) {
    // Inside an array's text, only the plain spelling of a date is read.
    GuessRules inner = rules;
    inner.is_file = false;
    const Segment segment = {.bytes = Buffer({}, text.data()), .size = text.size()};
    RecordCursor cursor(segment, {'('});
    ShapeGuess seen;
    try {
        seen.see(cursor, inner, 1);
    } catch (const Error&) {
        return false;
    }
    if (cursor.position() == text.end()) {
        merge(seen);
    }
    return cursor.position() == text.end();
}

void ShapeGuess::add_rows(std::uint64_t rows) {
    shapes_ |= object;
    count_ += rows;
}

ShapeGuess& ShapeGuess::field(std::string_view name) {
    const std::size_t index = keys_.add(name);
    if (index >= FieldKeys::most) {
        throw Error(SqlState::program_limit_exceeded, "the data has more than {} columns", FieldKeys::most);
    }
    children_.resize(std::max(children_.size(), index + 1));
    return children_[index];
}

void ShapeGuess::merge(const ShapeGuess& later) {
    count_ += later.count_;
    shapes_ |= later.shapes_;
    scalars_.merge(later.scalars_);
    if (!std::has_single_bit(shapes_)) {
        return;
    }
    if (shapes_ != object) {
        children_.resize(std::max(children_.size(), later.children_.size()));
    }
    for (std::size_t i = 0; i < later.children_.size(); ++i) {
        (shapes_ == object ? field(later.keys_.name(i)) : children_[i]).merge(later.children_[i]);
    }
}

Type ShapeGuess::type(const GuessRules& rules) const {
    if (shapes_ == 0) {
        return scalars_.type(rules).nullable();
    }
    if (!std::has_single_bit(shapes_) || !scalars_.is_empty() || children_.empty()) {
        return Type(TypeId::string).nullable();
    }
    return shapes_ == array ? Type::array(children_[0].type(rules)) : tuple_type(rules);
}

Schema ShapeGuess::fields(const GuessRules& rules) const {
    Schema columns(children_.size());
    for (std::size_t i = 0; i < columns.size(); ++i) {
        columns[i] = {shapes_ == object ? keys_.name(i) : name_by_position(i), children_[i].type(rules)};
    }
    return columns;
}

Type ShapeGuess::tuple_type(const GuessRules& rules) const {
    Schema columns = fields(rules);
    if (shapes_ == object) {
        std::ranges::sort(columns, {}, &NamedType::name);
        if (columns[0].name.empty()) {  // No field of a tuple can be called so.
            return Type(TypeId::string).nullable();
        }
    }
    std::vector<Type> types(columns.size());
    std::vector<std::string> names(columns.size());
    std::ranges::transform(columns, types.begin(), &NamedType::type);
    std::ranges::transform(columns, names.begin(), &NamedType::name);
    names.resize(shapes_ == object ? names.size() : 0);
    return Type::tuple(std::move(types), std::move(names));
}

}  // namespace howdah
