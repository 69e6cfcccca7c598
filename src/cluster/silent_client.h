#pragma once
#include "exec/session.h"

namespace howdah::cluster {

/// For a statement that runs on behalf of another node: it exchanges no data, and its notices stay here.
class SilentClient final : public Client {
public:
    void notice(const Error& /*notice*/) override {}
    void begin_input(std::size_t /*columns*/) override {}
    std::optional<std::string_view> read_input() override { return std::nullopt; }
    void begin_output(std::size_t /*columns*/) override {}
    void write_output(std::string_view /*row*/) override {}
    void end_output() override {}
};

}  // namespace howdah::cluster
