#pragma once
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/record_cursor.h"
#include "formats/uniform_records.h"
#include "formats/value_guess.h"

namespace howdah {

/// What the values seen at one place have in common, be they scalars, arrays or tuples. A row is a tuple.
class ShapeGuess {
public:
    /// Reads one value of JSON or SQL.
    void see(RecordCursor& cursor, const GuessRules& rules, std::size_t depth);
    void see_fields(RecordCursor& cursor, char opener, const GuessRules& rules, std::size_t depth);
    /// The fields of one column of CSV or TabSeparated, as Nullable(String). `row` follows the one being seen.
    void see_column(const Vector& texts, const std::function<bool(std::size_t row)>& is_quoted, const GuessRules& rules,
                    std::size_t& row);
    /// The same for JSON. False if a value is malformed.
    bool see_column(const UniformRecords::Column& column, const GuessRules& rules, std::size_t& row);
    /// The short way for such a column of Int64. False if `see_column` must see it after all.
    bool see_integers(const Vector& integers);
    /// Counts rows, whose columns are then seen through `field`.
    void add_rows(std::uint64_t rows);
    /// Adds it if it is new.
    ShapeGuess& field(std::string_view name);
    /// Requires: `later` has seen what came after the values that this has.
    void merge(const ShapeGuess& later);

    /// Scalars are Nullable. What mixes shapes is a String.
    Type type(const GuessRules& rules) const;
    /// Those without names are `c1`, `c2` and so on.
    Schema fields(const GuessRules& rules) const;
    const std::vector<ShapeGuess>& children() const { return children_; }
    const ValueGuess& scalars() const { return scalars_; }
    /// The values that were not NULL.
    std::uint64_t count() const { return count_; }

private:
    enum Shape : std::uint8_t { array = 1, tuple = 2, object = 4, too_wide = 8 };

    bool see_array_text(std::string_view text, const GuessRules& rules);
    Type tuple_type(const GuessRules& rules) const;

    std::uint64_t count_ = 0;
    unsigned shapes_ = 0;
    ValueGuess scalars_;
    std::vector<ShapeGuess> children_;  // The elements, or the fields.
    FieldKeys keys_;
};

}  // namespace howdah
