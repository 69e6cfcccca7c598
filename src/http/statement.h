#pragma once
#include "exec/session.h"
#include "http/request.h"
#include "http/response.h"

namespace howdah::http {

/// Gives a statement `input` as its data, and makes its output the response.
class ExchangeClient : public Client {
public:
    ExchangeClient(Response& response, ByteSource input) : response_(response), input_(std::move(input)) {}

    void notice(const Error& notice) override;
    void begin_input(std::size_t /*columns*/) override {}
    std::optional<std::string_view> read_input() override { return input_(); }
    void begin_output(std::size_t /*columns*/) override {}
    void write_output(std::string_view row) override { response_.write(row); }
    void end_output() override {}

private:
    Response& response_;
    ByteSource input_;
};

/// Runs the statement of a request, writes its result and commits. After an exception the session has been failed.
void run_statement(Session& session, const Request& request, Response& response);

}  // namespace howdah::http
