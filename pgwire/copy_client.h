#pragma once
#include "exec/session.h"
#include "formats/postgres/values.h"
#include "pgwire/message.h"

namespace howdah::pgwire {

/// Carries a running statement's notices and COPY data over a connection.
class CopyClient : public Client {
public:
    CopyClient(MessageReader& input, MessageWriter& output) : input_(input), output_(output) {}

    /// Runs a statement, and takes the rest of any COPY data that it left unread.
    std::unique_ptr<Result> execute(Session& session, const StatementPointer& statement,
                                    std::span<const Vector> parameters);

    void notice(const Error& notice) override;
    void choose_copy_format(bool is_binary) override { format_ = is_binary ? ValueFormat::binary : ValueFormat::text; }
    void begin_input(std::size_t columns) override;
    std::optional<std::string_view> read_input() override;
    void begin_output(std::size_t columns) override;
    void write_output(std::string_view row) override;
    void end_output() override;

private:
    void announce_copy(Reply direction, std::size_t columns);

    MessageReader& input_;
    MessageWriter& output_;
    ValueFormat format_ = ValueFormat::text;
    bool is_receiving_ = false;
};

}  // namespace howdah::pgwire
