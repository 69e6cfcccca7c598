// From files to a table, in one transaction: for `howdah import`, and for a file that is dropped on the console.
#pragma once
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/file_system.h"
#include "core/settings.h"
#include "formats/compression.h"

namespace howdah {
class Session;

/// A database that takes SQL: a session of this process, or a server.
class ImportTarget {
public:
    virtual ~ImportTarget() = default;

    /// Runs one statement, and gives the texts of its rows. `data` is for an INSERT ... FORMAT.
    virtual std::vector<std::vector<std::string>> run(const std::string& sql, const ByteSource& data) = 0;
};

/// `session` outlives the result.
std::unique_ptr<ImportTarget> make_session_target(Session& session);

struct ImportRequest {
    /// They go into one table. Any path is allowed, so none may come from a client.
    std::vector<Path> files;
    /// A table that exists is appended to. If this is empty, a new one is named after the first file.
    std::string table;
    /// Empty to detect it.
    std::string format;
    Settings settings;
    /// `step` is "Inspecting" or "Loading". `all` is 0 if it is not known.
    std::function<void(std::string_view step, std::uint64_t done, std::uint64_t all)> on_progress;
};

struct ImportReport {
    std::string table;
    bool is_new = false;
    Schema columns;
    std::uint64_t rows = 0;
    std::vector<Error> notes;
};

/// Throws if the target would refuse the import whatever the files hold. They need not exist yet.
void check_import(ImportTarget& target, const ImportRequest& request);

/// A new table is a MergeTree in the file's order, whose columns are Nullable only where a value is missing.
ImportReport import_files(ImportTarget& target, const ImportRequest& request);

}  // namespace howdah
