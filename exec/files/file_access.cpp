#include "exec/files/file_access.h"

#include <fnmatch.h>
#include <re2/re2.h>

#include <algorithm>
#include <atomic>
#include <ranges>

#include "catalog/catalog.h"
#include "catalog/transaction.h"
#include "core/error.h"
#include "core/escaping.h"
#include "exec/query_context.h"
#include "storage/state/store.h"

namespace howdah {
namespace {

namespace fs = std::filesystem;
using Text = std::string_view;

constexpr std::size_t most_files = 100'000;

std::atomic<bool> reaches_all_files = false;

void require_few(std::size_t count) {
    if (count > most_files) {
        throw Error(SqlState::program_limit_exceeded, "the pattern stands for more than {} files", most_files);
    }
}

/// What `a,b` or `01..12` stands for.
std::vector<std::string> choices_in(const std::string& braced) {
    std::vector<std::string> choices;
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    if (RE2::FullMatch(braced, R"((\d+)\.\.(\d+))", &first, &last)) {
        const std::size_t width = braced.starts_with('0') ? braced.find('.') : 1;
        for (std::uint64_t number = std::min(first, last); number <= std::max(first, last); ++number) {
            choices.push_back(fmt::format("{:0{}}", number, width));
            require_few(choices.size());
        }
        return choices;
    }
    for (const auto choice : std::views::split(braced, ',')) {
        choices.emplace_back(choice.begin(), choice.end());
    }
    return choices;
}

std::vector<std::string> without_braces(Text pattern) {
    std::vector<std::string> patterns(1);
    while (!pattern.empty()) {
        const std::size_t open = pattern.find('{');
        const std::size_t close = pattern.find('}', open);
        const bool is_last = close == Text::npos;
        std::vector<std::string> longer;
        for (const std::string& choice : is_last
                                             ? std::vector<std::string>(1)
                                             : choices_in(std::string(pattern.substr(open + 1, close - open - 1)))) {
            for (const std::string& start : patterns) {
                longer.push_back(fmt::format("{}{}{}", start, pattern.substr(0, is_last ? close : open), choice));
            }
            require_few(longer.size());
        }
        patterns = std::move(longer);
        pattern.remove_prefix(is_last ? pattern.size() : close + 1);
    }
    return patterns;
}

/// Brackets are common in names, so they mean only themselves.
bool matches(std::string pattern, const Path& name) {
    RE2::GlobalReplace(&pattern, R"(\[)", "[[]");
    return ::fnmatch(pattern.c_str(), name.c_str(), FNM_NOESCAPE | FNM_PERIOD) == 0;
}

}  // namespace

FileAccess FileAccess::of(const QueryContext& context) {
    if (context.transaction == nullptr) {
        throw Error(SqlState::feature_not_supported, "a stored expression cannot read files");
    }
    context.transaction->rights().require_superuser("read or write files");
    FileAccess access;
    if (!reaches_all_files) {
        DataFolder& data = context.transaction->catalog().store().folder();
        data.files().create_folders(data.path() / "user_files");
        access.root_ = fs::canonical(data.path() / "user_files");
    }
    return access;
}

void FileAccess::reach_all_files() {
    reaches_all_files = true;
}

bool FileAccess::is_inside(const Path& path) const {
    const auto is_below_root = [&](const Path& whole) {
        return std::ranges::mismatch(root_, whole).in1 == root_.end();
    };
    std::error_code failure;
    return !is_confined() || (is_below_root(path) && is_below_root(fs::weakly_canonical(path, failure)));
}

Path FileAccess::locate(Text name) const {
    constexpr std::size_t longest_path = 4096;
    if (name.empty() || name.size() > longest_path || name.find('\0') != Text::npos) {
        throw Error(SqlState::invalid_name, "{} is not a file's name", quote_for_message(name));
    }
    Path path = is_confined() ? (root_ / name).lexically_normal() : Path(name);
    if (!is_inside(path)) {
        throw Error(SqlState::insufficient_privilege, "{} is not below user_files/", quote_for_message(name))
            .with_hint("Put the file into {}, or use howdah import or howdah local.", root_.string());
    }
    return path;
}

std::vector<Path> FileAccess::find(Text pattern) const {
    std::error_code ignored;
    if (const Path path = locate(pattern); pattern.find_first_of("*?{") == Text::npos || fs::exists(path, ignored)) {
        return {path};
    }
    std::vector<Path> found;
    for (const std::string& plain : without_braces(pattern)) {
        const Path rest = shown(locate(plain));
        add_matches(root_, rest.begin(), rest.end(), found);
    }
    if (found.empty()) {
        throw Error(SqlState::undefined_file, "no file matches {}", quote_for_message(pattern));
    }
    std::ranges::sort(found);
    found.erase(std::ranges::unique(found).begin(), found.end());
    return found;
}

void FileAccess::add_matches(const Path& folder, Path::iterator part, Path::iterator end,
                             std::vector<Path>& found) const {
    std::error_code ignored;
    if (part == end) {
        if (is_inside(folder) && fs::is_regular_file(folder, ignored)) {
            found.push_back(folder);
            require_few(found.size());
        }
        return;
    }
    if (part->native().find_first_of("*?") == Text::npos) {
        add_matches(folder / *part, std::next(part), end, found);
        return;
    }
    const bool is_any_depth = *part == "**";
    if (is_any_depth) {
        add_matches(folder, std::next(part), end, found);
    }
    for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
        if (const Path name = entry.path().filename(); matches(*part, name) && is_inside(folder / name)) {
            const bool goes_deeper = is_any_depth && !entry.is_symlink(ignored);
            add_matches(folder / name, goes_deeper ? part : std::next(part), end, found);
        }
    }
}

}  // namespace howdah
