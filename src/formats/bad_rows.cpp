#include "formats/bad_rows.h"

#include "formats/byte_search.h"

namespace howdah {
namespace {

constexpr std::size_t most_rows_shown = 10;

bool is_about_data(const Error& error) {
    return sqlstate_code(error.state()).starts_with("22");
}

Segment part_of(const Segment& segment, std::size_t begin, std::size_t end) {
    Segment part = segment;
    part.bytes = segment.bytes.from(begin);
    part.size = end - begin;
    part.first_line += count_line_feeds(segment.text().substr(0, begin));
    return part;
}

}  // namespace

BadRows::BadRows(const FormatOptions& options) : most_(options.count("input_format_allow_errors_num")) {}

void BadRows::read_around(const InputFormat& format, const Segment& segment,
                          const std::function<void(const Segment&)>& read) {
    try {
        read(segment);
    } catch (const Error& error) {
        std::vector<std::size_t> bounds;
        if (are_allowed() && is_about_data(error)) {
            bounds = format.row_starts(segment);
        }
        if (bounds.empty()) {
            throw;
        }
        bounds.push_back(segment.size);
        read_rows(part_of(segment, bounds[0], segment.size), bounds, read);
    }
}

/// `segment` is the rows from the first of `bounds` up to the last.
void BadRows::read_rows(const Segment& segment, std::span<const std::size_t> bounds,
                        const std::function<void(const Segment&)>& read) {
    try {
        read(segment);
    } catch (const Error& error) {
        if (!is_about_data(error)) {
            throw;
        }
        if (bounds.size() == 2) {
            add(error, segment.first_line);
            return;
        }
        const std::size_t middle = bounds.size() / 2;
        const std::size_t cut = bounds[middle] - bounds[0];
        read_rows(part_of(segment, 0, cut), bounds.first(middle + 1), read);
        read_rows(part_of(segment, cut, segment.size), bounds.subspan(middle), read);
    }
}

Chunk BadRows::parse(const InputFormat& format, const Segment& segment) {
    std::vector<Chunk> chunks;
    read_around(format, segment, [&](const Segment& rows) { chunks.push_back(format.parse(rows)); });
    if (chunks.empty()) {
        return format.parse(part_of(segment, 0, 0));
    }
    return chunks.size() == 1 ? std::move(chunks[0]) : concatenate(chunks);
}

void BadRows::add(Error error, std::uint64_t line) {
    const std::scoped_lock lock(mutex_);
    if (count_ == most_) {
        throw error.with_hint("There are more bad rows than the {} that input_format_allow_errors_num allows.", most_);
    }
    ++count_;
    earliest_.emplace(line, error.message());
    if (earliest_.size() > most_rows_shown) {
        earliest_.erase(std::prev(earliest_.end()));
    }
}

std::optional<Error> BadRows::report() const {
    const std::scoped_lock lock(mutex_);
    if (count_ == 0) {
        return std::nullopt;
    }
    std::string faults;
    for (const auto& [line, message] : earliest_) {
        faults += (faults.empty() ? "" : "\n") + message;
    }
    return Error(SqlState::warning, "skipped {} bad row{}", count_, count_ == 1 ? "" : "s").with_detail("{}", faults);
}

}  // namespace howdah
