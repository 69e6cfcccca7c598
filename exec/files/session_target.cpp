#include "core/text.h"
#include "exec/files/import.h"
#include "exec/session.h"

namespace howdah {
namespace {

class SessionTarget final : public ImportTarget, private Client {
public:
    explicit SessionTarget(Session& session) : session_(session) {}

    std::vector<std::vector<std::string>> run(const std::string& sql, const ByteSource& data) override {
        data_ = &data;
        try {
            auto rows = texts_of(*session_.execute(session_.parse(sql).at(0), {}, *this));
            session_.finish_batch();
            return rows;
        } catch (...) {
            session_.fail();
            throw;
        }
    }

private:
    static std::vector<std::vector<std::string>> texts_of(Result& result) {
        std::vector<std::vector<std::string>> rows;
        while (const std::optional<Chunk> chunk = result.next()) {
            const std::size_t first = rows.size();
            rows.resize(first + chunk->rows);
            for (const Vector& column : chunk->columns) {
                const Vector texts = to_text(column, {});
                for (std::size_t row = 0; row < chunk->rows; ++row) {
                    rows[first + row].emplace_back(texts.string_at(row));
                }
            }
        }
        return rows;
    }

    void notice(const Error& /*notice*/) override {}
    void begin_input(std::size_t /*columns*/) override {}
    std::optional<std::string_view> read_input() override { return (*data_)(); }
    void begin_output(std::size_t /*columns*/) override {}
    void write_output(std::string_view /*row*/) override {}
    void end_output() override {}

    Session& session_;
    const ByteSource* data_ = nullptr;
};

}  // namespace

std::unique_ptr<ImportTarget> make_session_target(Session& session) {
    return std::make_unique<SessionTarget>(session);
}

}  // namespace howdah
