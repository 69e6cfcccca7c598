// Which files SQL may reach.
#pragma once
#include <string_view>
#include <vector>

#include "core/file_system.h"

namespace howdah {
struct QueryContext;

class FileAccess {
public:
    /// Any file, with relative paths from the working folder: for the commands that a user runs.
    FileAccess() = default;
    /// The data folder's `user_files/`, for a superuser. Throws for anyone else.
    static FileAccess of(const QueryContext& context);
    /// From now on `of` gives any file, in this whole process.
    static void reach_all_files();

    bool is_confined() const { return !root_.empty(); }

    /// Where a name leads. Throws if that is outside, be it through a link.
    Path locate(std::string_view name) const;
    /// The files that match `*`, `?`, `**`, `{a,b}` and `{1..9}`, in the order of their names. Throws if none does.
    std::vector<Path> find(std::string_view pattern) const;
    /// As a user would write it.
    Path shown(const Path& path) const { return is_confined() ? path.lexically_relative(root_) : path; }

private:
    bool is_inside(const Path& path) const;
    void add_matches(const Path& folder, Path::iterator part, Path::iterator end, std::vector<Path>& found) const;

    Path root_;  // Canonical; or empty.
};

}  // namespace howdah
