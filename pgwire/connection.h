#pragma once
#include <string>
#include <vector>

#include "exec/session.h"
#include "pgwire/copy_client.h"
#include "pgwire/extended_query.h"
#include "pgwire/message.h"

namespace howdah::pgwire {

/// A client that has logged in: the loop over its messages, simple queries, and recovery from errors.
class Connection {
public:
    Connection(Session& session, Socket& socket, MessageReader& input, MessageWriter& output);

    /// Returns when the client says that it is done. Throws Disconnected or FatalError.
    void run();

private:
    struct ReportedSetting {
        std::string_view name;
        std::optional<std::string> value;  // As the client last heard it.
    };

    Message next_message();
    void handle(Message& message);
    void dispatch(Message& message);
    void run_simple_query(FieldReader& body);
    std::string run_statement(const StatementPointer& statement);
    void report_changed_settings();
    void send_ready();

    Session& session_;
    Socket& socket_;
    MessageReader& input_;
    MessageWriter& output_;
    CopyClient client_;
    ExtendedQuery extended_;
    std::vector<ReportedSetting> reported_;
    std::optional<Settings> settings_when_reported_;
    std::string simple_sql_;  // Of the Query in hand. COPY data would overwrite it in the input buffer.
    bool is_between_batches_ = true;
    bool is_skipping_to_sync_ = false;
};

}  // namespace howdah::pgwire
