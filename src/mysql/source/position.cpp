#include "mysql/source/position.h"

#include <fmt/format.h>

#include <charconv>
#include <ranges>
#include <vector>

#include "core/ascii.h"
#include "core/bytes.h"
#include "mysql/source/connection.h"

namespace howdah::mysql {
namespace {

constexpr std::size_t uuid_characters = 36;

std::vector<std::string_view> pieces_of(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (const auto piece : std::views::split(text, separator)) {
        pieces.push_back(trim_spaces({piece.begin(), piece.end()}));
    }
    return pieces;
}

std::vector<std::uint64_t> numbers_in(std::string_view text) {
    std::vector<std::uint64_t> numbers;
    for (const std::string_view piece : pieces_of(text, '-')) {
        if (std::from_chars(piece.begin(), piece.end(), numbers.emplace_back()).ec != std::errc()) {
            throw Error(SqlState::protocol_violation, "\"{}\" is not part of a GTID", text);
        }
    }
    return numbers;
}

void write_uuid(ByteWriter& out, std::string text) {
    std::erase(text, '-');
    for (std::size_t digit = 0; digit + 1 < text.size(); digit += 2) {
        out.write_fixed<std::uint8_t>(hex_digit_value(text[digit]) * 16 + hex_digit_value(text[digit + 1]));
    }
}

}  // namespace

Position::Position(std::string_view text) {
    for (const std::string_view entry : pieces_of(text, ',')) {
        if (entry.find(':') != std::string_view::npos) {
            read_set(entry);
        } else {
            const std::vector<std::uint64_t> numbers = numbers_in(entry);
            add({.domain = static_cast<std::uint32_t>(numbers.at(0)),
                 .server = static_cast<std::uint32_t>(numbers.at(1)),
                 .number = numbers.at(2)});
        }
    }
}

/// `uuid:1-5:7:tag:1-2`.
void Position::read_set(std::string_view text) {
    const std::vector<std::string_view> pieces = pieces_of(text, ':');
    std::string origin(pieces[0]);
    for (const std::string_view piece : std::span(pieces).subspan(1)) {
        if (piece.empty() || !is_ascii_digit(piece[0])) {
            origin = fmt::format("{}:{}", pieces[0], piece);
        } else {
            const std::vector<std::uint64_t> ends = numbers_in(piece);
            runs_[origin][ends.front()] = ends.back();
        }
    }
}

void Position::add(const Gtid& gtid) {
    if (gtid.origin.empty()) {
        latest_[gtid.domain] = gtid;
        return;
    }
    Runs& runs = runs_[gtid.origin];
    const auto next = runs.upper_bound(gtid.number);
    const bool extends = next != runs.begin() && std::prev(next)->second + 1 >= gtid.number;
    std::uint64_t& last = extends ? std::prev(next)->second : runs[gtid.number];
    last = std::max(last, gtid.number);
    if (next != runs.end() && next->first == last + 1) {
        last = next->second;
        runs.erase(next);
    }
}

bool Position::includes(const Position& other) const {
    for (const auto& [origin, wanted] : other.runs_) {
        const auto own = runs_.find(origin);
        if (own == runs_.end()) {
            return false;
        }
        for (const auto& [first, last] : wanted) {
            const auto next = own->second.upper_bound(first);
            if (next == own->second.begin() || std::prev(next)->second < last) {
                return false;
            }
        }
    }
    return std::ranges::all_of(other.latest_, [&](const auto& wanted) {
        const auto own = latest_.find(wanted.first);
        // Numbers ascend only among the transactions of one server.
        return own != latest_.end() &&
               (own->second.server != wanted.second.server || own->second.number >= wanted.second.number);
    });
}

std::string Position::text() const {
    std::vector<std::string> entries;
    entries.reserve(latest_.size() + runs_.size());
    for (const auto& [domain, gtid] : latest_) {
        entries.push_back(fmt::format("{}-{}-{}", domain, gtid.server, gtid.number));
    }
    for (const auto& [origin, runs] : runs_) {
        std::string& entry = entries.emplace_back(origin);
        for (const auto& [first, last] : runs) {
            entry += first == last ? fmt::format(":{}", first) : fmt::format(":{}-{}", first, last);
        }
    }
    return fmt::format("{}", fmt::join(entries, ","));
}

// The count of origins; and for each its UUID, its count of runs, and each run's first number and the one after its
// last. If there are tags, the count lies between two bytes of 1, and each UUID is followed by a tag, perhaps empty.
std::string Position::encoded() const {
    const bool has_tags =
        std::ranges::any_of(runs_, [](const auto& one) { return one.first.size() > uuid_characters; });
    ByteWriter out;
    out.write_fixed<std::uint64_t>(has_tags ? 1 | runs_.size() << 8 | std::uint64_t{1} << 56 : runs_.size());
    for (const auto& [origin, runs] : runs_) {
        write_uuid(out, origin.substr(0, uuid_characters));
        if (has_tags) {
            const std::string tag = origin.substr(std::min(origin.size(), uuid_characters + 1));
            out.write_fixed<std::uint8_t>(tag.size() * 2);  // See `WireReader::variable_length`.
            out.write_raw(tag);
        }
        out.write_fixed<std::uint64_t>(runs.size());
        for (const auto& [first, last] : runs) {
            out.write_fixed(first);
            out.write_fixed(last + 1);
        }
    }
    return out.finish();
}

std::string uuid_text(std::string_view bytes) {
    std::string text = to_hex(bytes);
    for (const std::size_t place : {8, 13, 18, 23}) {
        text.insert(place, "-");
    }
    return text;
}

}  // namespace howdah::mysql
