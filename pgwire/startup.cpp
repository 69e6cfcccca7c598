#include "pgwire/startup.h"

#include <algorithm>
#include <cctype>
#include <set>

namespace howdah::pgwire {
namespace {

constexpr std::uint32_t protocol_3_0 = 3 << 16;

/// Spaces part the words, and a backslash makes the next character plain.
std::vector<std::string> split_words(std::string_view text) {
    std::vector<std::string> words(1);
    for (std::size_t index = 0; index < text.size(); ++index) {
        if (std::isspace(static_cast<unsigned char>(text[index])) != 0) {
            words.emplace_back();
        } else {
            index += text[index] == '\\' && index + 1 < text.size() ? 1 : 0;
            words.back() += text[index];
        }
    }
    std::erase(words, "");
    return words;
}

/// PGOPTIONS: `-c name=value`, `-cname=value` and `--name=value`.
void apply_options(std::string_view options, Settings& settings) {
    for (std::string_view word : split_words(options)) {
        if (word == "-c") {
            continue;
        }
        word.remove_prefix(word.starts_with("-c") || word.starts_with("--") ? 2 : 0);
        const std::size_t equals = word.find('=');
        if (equals == std::string_view::npos) {
            throw Error(SqlState::syntax_error, "invalid connection option \"{}\"", word)
                .with_hint("Write each as -c name=value.");
        }
        std::string name(word.substr(0, equals));
        std::ranges::replace(name, '-', '_');
        settings.set(name, word.substr(equals + 1));
    }
}

void negotiate_version(MessageWriter& output, std::span<const std::string_view> unknown_extensions) {
    output.begin(Reply::negotiate_protocol_version).add(protocol_3_0).add<std::int32_t>(unknown_extensions.size());
    for (const std::string_view name : unknown_extensions) {
        output.add_string(name);
    }
    output.end();
}

LoginRequest read_login(std::uint32_t version, FieldReader& packet, MessageWriter& output, const Settings& defaults) {
    if (version >> 16 != protocol_3_0 >> 16) {
        throw Error(SqlState::feature_not_supported, "unsupported frontend protocol {}.{}: the server speaks 3.0",
                    version >> 16, version & 0xFFFF);
    }
    LoginRequest login{.settings = defaults};
    std::vector<std::string_view> extensions;
    for (auto name = packet.read_string(); !name.empty(); name = packet.read_string()) {
        const std::string_view value = packet.read_string();
        if (name == "user") {
            login.user = value;
        } else if (name == "database") {
            login.database = value;
        } else if (name == "options") {
            apply_options(value, login.settings);
        } else if (name.starts_with("_pq_.")) {
            extensions.push_back(name);
        } else if (name != "replication") {
            login.settings.set(name, value);
        } else if (value != "false" && value != "off" && value != "no" && value != "0") {
            throw Error(SqlState::feature_not_supported, "replication connections are not supported");
        }
    }
    packet.expect_end();

    if (version != protocol_3_0 || !extensions.empty()) {
        negotiate_version(output, extensions);
    }
    if (login.user.empty()) {
        throw Error(SqlState::invalid_authorization_specification, "the startup packet names no user");
    }
    if (login.database.empty()) {
        login.database = login.user;
    }
    return login;
}

}  // namespace

Startup read_startup(Socket& socket, MessageReader& input, MessageWriter& output, const TlsIdentity* tls,
                     const Settings& defaults) {
    std::set<std::uint32_t> still_to_answer = {ssl_request, gss_request};
    while (true) {
        FieldReader packet = input.read_startup_packet();
        const auto code = packet.read<std::uint32_t>();
        if (code == cancel_request) {
            return CancelKey{.process_id = packet.read<std::uint32_t>(), .secret = packet.read<std::uint32_t>()};
        }
        if (code == link_request) {
            return LinkRequest();
        }
        if (still_to_answer.erase(code) == 0) {
            return read_login(code, packet, output, defaults);
        }
        const bool starts_tls = code == ssl_request && tls != nullptr;
        if (starts_tls && input.has_more()) {
            // It would be taken for something that had come through the encrypted channel.
            throw Error(SqlState::protocol_violation, "received unencrypted data after the request for TLS");
        }
        output.send_unframed(starts_tls ? "S" : "N");
        if (starts_tls) {
            socket.start_tls(*tls);
            still_to_answer.clear();
        }
    }
}

}  // namespace howdah::pgwire
