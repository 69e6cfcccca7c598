#include "http/upload.h"

#include <boost/algorithm/string/erase.hpp>
#include <cstdlib>

#include "core/escaping.h"
#include "exec/files/import.h"

namespace howdah::http {
namespace {

/// The body as a file, in a private folder that goes with it. Inference reads all of it before loading starts.
class SpooledBody {
public:
    SpooledBody() : folder_((std::filesystem::temp_directory_path() / "howdah-upload-XXXXXX").string()) {
        if (::mkdtemp(folder_.data()) == nullptr) {
            throw Error(SqlState::io_error, "cannot make the folder \"{}\" for an upload", folder_);
        }
    }
    SpooledBody(const SpooledBody&) = delete;
    SpooledBody& operator=(const SpooledBody&) = delete;
    ~SpooledBody() {
        std::error_code ignored;
        std::filesystem::remove_all(folder_, ignored);
    }

    Path path_for(const std::string& name) const { return Path(folder_) / name; }

    void receive(const Path& path, const ByteSource& body) const {
        const std::uint64_t most_bytes = std::filesystem::space(folder_).available / 2;
        const auto file = FileSystem::real().create(path);
        for (std::uint64_t size = 0; const auto piece = body(); size += piece->size()) {
            if (size + piece->size() > most_bytes) {
                throw Error(SqlState::program_limit_exceeded,
                            "the upload takes more than half of the free space in the temporary folder")
                    .with_hint("Use howdah import, which reads the file where it is.");
            }
            file->write_at(size, *piece);
        }
    }

    /// The message, with the file under the name that the client knows.
    std::string message_of(const Error& error) const { return boost::erase_all_copy(error.message(), folder_ + '/'); }

private:
    std::string folder_;
};

void check_upload(Session& session, const Request& request, const Settings& settings) {
    constexpr std::size_t max_name_bytes = 255;
    const std::string& name = request.file;
    if (name.empty() || name.size() > max_name_bytes || name.find_first_not_of('.') == std::string::npos ||
        name.find_first_of(std::string_view("/\0", 2)) != std::string::npos) {
        throw Error(SqlState::invalid_name, "the parameter \"file\" must be a file's name, without a folder");
    }
    if (request.is_read_only || session.settings().readonly != 0 || settings.readonly != 0) {
        throw Error(SqlState::read_only_sql_transaction, "an import takes a POST request that may write");
    }
    if (session.status() != TransactionStatus::idle) {
        throw Error(SqlState::active_sql_transaction, "an import is a transaction of its own")
            .with_hint("Run COMMIT or ROLLBACK first.");
    }
}

std::string json_of(const ImportReport& report, const SpooledBody& spooled) {
    std::string json = "{\"table\":";
    append_json_string(json, report.table);
    json += fmt::format(R"(,"rows":{},"notices":[)", report.rows);
    for (const Error& note : report.notes) {
        append_json_string(json += json.ends_with('[') ? "" : ",", spooled.message_of(note));
    }
    return json + "]}\n";
}

}  // namespace

void import_upload(Session& session, const Request& request, Response& response) {
    ImportRequest import{.table = request.table, .settings = session.settings()};
    for (const auto& [name, value] : request.settings) {
        import.settings.set(name, value);
    }
    check_upload(session, request, import.settings);
    const SpooledBody spooled;
    import.files = {spooled.path_for(request.file)};
    try {
        const std::unique_ptr<ImportTarget> target = make_session_target(session);
        check_import(*target, import);
        spooled.receive(import.files[0], decoded_body(response.exchange(), request));
        const ImportReport report = import_files(*target, import);
        response.exchange().set_header("Content-Type", "application/json");
        response.write(json_of(report, spooled));
    } catch (const Error& error) {
        const bool is_taken = error.state() == SqlState::duplicate_table;
        throw Error(error.state(), "{}", spooled.message_of(error))
            .with_detail("{}", error.detail())
            .with_hint("{}", is_taken ? "Drop or rename that table, or rename the file." : error.hint());
    }
}

}  // namespace howdah::http
