#include "tests/runner/record.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "tests/runner/text.h"

namespace howdah::testing {
namespace {

/// Whether the line is one of those that may stand above a record's head.
bool read_mark(const std::string& line, Record& record) {
    record.is_eventual |= line == "eventually";
    record.is_background |= line == "background";
    return line.starts_with('#') || line == "eventually" || line == "background" || line == "only howdah" ||
           RE2::FullMatch(line, R"(repeat (\d+))", &record.repeats);
}

}  // namespace

std::vector<Record> parse_records(std::string_view text) {
    const std::vector<std::string> lines = lines_of(text);
    std::vector<Record> records;
    for (auto next = lines.begin(); next != lines.end(); next += next != lines.end() ? 1 : 0) {
        const auto end = std::find(next, lines.end(), "");
        Record record;
        while (next != end && read_mark(*next, record)) {
            ++next;
        }
        if (next != end) {
            record.line = next - lines.begin() + 1;
            RE2::FullMatch(*next, R"((\S*) ?(.*))", &record.kind, &record.argument);
            const auto divider = std::find(next + 1, end, "----");
            record.sql = fmt::to_string(fmt::join(next + 1, divider, "\n"));
            record.expected.assign(divider == end ? end : divider + 1, end);
            records.push_back(std::move(record));
        }
        next = end;
    }
    return records;
}

}  // namespace howdah::testing
