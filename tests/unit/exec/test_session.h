#pragma once
#include <string>
#include <string_view>

#include "core/text.h"
#include "exec/session.h"
#include "tests/unit/fake_file_system.h"

namespace howdah {

/// A session that takes SQL as one message each, and gives text.
class TestSession final : private Client {
public:
    explicit TestSession(Engine& engine, std::string_view user = "default", std::string_view database = "default")
        : session_(engine, user, database, {}) {}

    /// The last statement's rows as `1 'a', 2 'b'`, or its tag if it gives none.
    std::string run(const std::string& sql) {
        try {
            std::string answer;
            for (const StatementPointer& statement : session_.parse(sql)) {
                answer = text_of(*session_.execute(statement, {}, *this));
            }
            session_.finish_batch();
            return answer;
        } catch (...) {
            session_.fail();
            throw;
        }
    }

    SqlState outcome(const std::string& sql) {
        return outcome_of([&] { run(sql); });
    }

private:
    static std::string text_of(Result& result) {
        std::string text;
        while (const std::optional<Chunk> chunk = result.next()) {
            for (std::size_t row = 0; row < chunk->rows; ++row) {
                text += text.empty() ? "" : ",";
                for (const Vector& column : chunk->columns) {
                    text += (text.empty() ? "" : " ") + to_literal(column, row);
                }
            }
        }
        return result.columns() ? text : result.tag();
    }

    void notice(const Error& /*notice*/) override {}
    void begin_input(std::size_t /*columns*/) override {}
    std::optional<std::string_view> read_input() override { return std::nullopt; }
    void begin_output(std::size_t /*columns*/) override {}
    void write_output(std::string_view /*row*/) override {}
    void end_output() override {}

    Session session_;
};

}  // namespace howdah
