// Finds the columns of data. It reads every row, so a late row that does not fit widens its column.
#pragma once
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "formats/bad_rows.h"
#include "formats/record_input.h"
#include "formats/shape_guess.h"

namespace howdah {

struct InferredColumns {
    Schema columns;
    /// For each column, whether a row lacks its value. Empty if the data declares its types.
    std::vector<bool> has_gaps;
    /// 0 if they were not counted.
    std::uint64_t rows = 0;
    /// What the dates prove. Reading them needs it.
    std::optional<DayOrder> day_order;
    /// What the user should know: a title was skipped, or one value made a column a String.
    std::vector<Error> notes;
};

/// Takes one stream or several, whose columns are united by name. formats.h chooses the method for a format.
class Inference {
public:
    explicit Inference(const FormatOptions& options);

    void add_delimited(ByteSource stream, const DelimitedSyntax& syntax);
    void add_records(ByteSource stream, RecordSyntax syntax);
    /// For a format that names its types.
    void add_declared(const Schema& columns);

    /// Throws if there is no data, or if dates or numbers could be read in two ways, and names the setting that
    /// decides.
    InferredColumns finish() const;

    const FormatOptions& options() const { return options_; }

private:
    using GuessRows = std::function<ShapeGuess(const Segment&)>;

    void add_guesses(const InputFormat& format, ByteSource stream, const GuessRows& guess,
                     const std::function<bool(const Segment&)>& take_header);
    bool take_header(const std::vector<std::string>& names, const std::vector<std::string>& types);
    std::optional<DayOrder> settle_ambiguities(const Schema& columns) const;

    FormatOptions options_;
    GuessRules rules_;
    BadRows bad_rows_;
    ShapeGuess rows_;
    Schema declared_;
    std::vector<std::string> names_by_position_;  // From the header of rows that are arrays.
    std::set<std::string> nameless_;              // Columns whose field in the header is empty.
    std::vector<Error> notes_;
};

}  // namespace howdah
