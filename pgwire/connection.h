#pragma once
#include <condition_variable>
#include <mutex>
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
    Message read_while_lent();
    void set_lent(bool is_lent);
    bool is_lent();
    void await_return();
    void handle(Message& message);
    /// Runs one step of a message, and reports its error. Returns whether it succeeded.
    bool attempt(Request type, const std::function<void()>& step);
    /// Commits, unless inside BEGIN, and tells the client.
    void conclude_batch(Request type, const std::exception_ptr& failure);
    /// Leaves that to the thread that syncs the commit, if it can.
    bool conclude_batch_later(Request type);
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
    std::string last_tag_;    // Of that Query. It acknowledges the commit, so it must come after.
    /// While another thread is to conclude the batch, all but `input_` is that thread's.
    bool is_lent_ = false;  // Guarded by lending_mutex_.
    std::mutex lending_mutex_;
    std::condition_variable given_back_;
    bool is_between_batches_ = true;
    bool is_skipping_to_sync_ = false;
};

}  // namespace howdah::pgwire
