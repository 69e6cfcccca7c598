#include "tests/runner/verdict.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>

#include "tests/runner/text.h"

namespace howdah::testing {
namespace {

constexpr std::string_view error_mark = "error ";
constexpr std::size_t max_rows_shown = 40;

/// One spelling for the values that ClickHouse and PostgreSQL print differently.
std::string normal(std::string cell) {
    static const RE2 list(R"(\{.*\}|\[.*\])");
    static const RE2 quotes(R"(^['"]+|['"]+$)");
    static const RE2 utc_offset(R"((:\d\d:[\d.]+)\+00$)");
    static const RE2 fraction(R"((-?\d+|[\d-]+ [\d:]+)\.\d+)");
    static const RE2 trailing_zeros(R"(\.?0+$)");

    if (RE2::FullMatch(cell, list)) {
        std::vector<std::string> items = split(cell.substr(1, cell.size() - 2), ",");
        for (std::string& item : items) {
            RE2::GlobalReplace(&item, quotes, "");
            item = normal(item);
        }
        return fmt::format("[{}]", fmt::join(items, ","));
    }
    RE2::Replace(&cell, utc_offset, R"(\1)");
    if (RE2::FullMatch(cell, fraction)) {
        RE2::Replace(&cell, trailing_zeros, "");
    }
    if (cell == "t" || cell == "true") {
        return "1";
    }
    return cell == "f" || cell == "false" ? "0" : cell;
}

bool has_option(const Record& record, std::string_view option) {
    return std::ranges::count(split(record.argument, " "), option) != 0;
}

std::vector<Row> comparable(std::vector<Row> rows, const Record& record) {
    for (Row& row : rows) {
        std::ranges::transform(row, row.begin(), normal);
    }
    if (has_option(record, "rowsort")) {
        std::ranges::sort(rows);
    }
    return rows;
}

std::vector<Row> rows_of(const Record& record, const Answer& answer) {
    std::vector<Row> rows;
    if (has_option(record, "names")) {
        rows.push_back(answer.names);
    }
    if (has_option(record, "types")) {
        rows.push_back(answer.types);
    }
    for (const Row& row : answer.rows) {
        if (record.kind == "folder") {
            const std::filesystem::path folder = (std::filesystem::path(row.at(0)) / "").parent_path();
            rows.push_back(
                {is_directory(folder) && !is_empty(folder) ? folder.filename().string() : "nothing in " + row[0]});
        } else {
            rows.push_back(row);
        }
    }
    return rows;
}

std::optional<std::string> compare_rows(const Record& record, const std::vector<Row>& rows) {
    std::vector<Row> expected(record.expected.size());
    std::ranges::transform(record.expected, expected.begin(), [](const auto& line) { return split(line, "\t"); });
    const auto row_matches = [](const Row& wanted, const Row& got) {
        return std::ranges::equal(wanted, got,
                                  [](const auto& want, const auto& cell) { return want == "*" || want == cell; });
    };
    if (std::ranges::equal(comparable(expected, record), comparable(rows, record), row_matches)) {
        return std::nullopt;
    }
    std::string report = fmt::format("expected:\n{}\ngot:", fmt::join(record.expected, "\n"));
    for (std::size_t index = 0; index < std::min(rows.size(), max_rows_shown); ++index) {
        report += fmt::format("\n{}", fmt::join(rows[index], "\t"));
    }
    return report;
}

}  // namespace

std::optional<std::string> find_difference(const Record& record, const Answer& answer) {
    const bool wants_error = record.kind == "statement" && record.argument.starts_with(error_mark);
    if (answer.error) {
        const auto is_mentioned = [&](const std::string& part) { return boost::icontains(*answer.error, part); };
        if (wants_error && std::ranges::all_of(split(record.argument.substr(error_mark.size()), " & "), is_mentioned)) {
            return std::nullopt;
        }
        return "got the error: " + *answer.error;
    }
    if (record.kind == "statement") {
        return wants_error ? std::optional("it succeeded") : std::nullopt;
    }
    return compare_rows(record, rows_of(record, answer));
}

}  // namespace howdah::testing
