#include "cluster/configuration.h"

#include <algorithm>
#include <charconv>

#include "core/error.h"

namespace howdah::cluster {

Address Address::parse(std::string_view text) {
    const std::size_t colon = std::min(text.rfind(':'), text.size());
    std::string_view host = text.substr(0, colon);
    const bool is_bracketed = host.starts_with('[') && host.ends_with(']');
    host = is_bracketed ? host.substr(1, host.size() - 2) : host;

    Address address{.host = std::string(host)};
    const std::string_view digits = text.substr(std::min(colon + 1, text.size()));
    const bool is_whole = std::from_chars(digits.begin(), digits.end(), address.port).ptr == digits.end();
    if (host.empty() || host.find_first_of(is_bracketed ? " ,/" : " ,/:") != std::string_view::npos || !is_whole ||
        address.port == 0) {
        throw Error(SqlState::config_file_error, "\"{}\" is not a host and a port", text)
            .with_hint("Write it as \"node1.example.com:5433\", \"10.0.0.1:5433\" or \"[::1]:5433\".");
    }
    return address;
}

std::string Address::text() const {
    return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

std::uint64_t Cluster::total_weight() const {
    std::uint64_t total = 0;
    for (const Shard& shard : shards) {
        total += shard.weight;
    }
    return total;
}

std::string expand_macros(std::string_view text, const Macros& macros) {
    std::string expanded;
    for (std::size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
        const std::size_t close = text.find('}', open);
        if (close == std::string_view::npos) {
            throw Error(SqlState::syntax_error, "the macro in \"{}\" has no closing brace", text);
        }
        const std::string_view name = text.substr(open + 1, close - open - 1);
        const auto macro = macros.find(name);
        if (macro == macros.end()) {
            throw Error(SqlState::undefined_object, "there is no macro \"{}\"", name)
                .with_hint("Define it under [macros] in the configuration file.");
        }
        expanded.append(text.substr(0, open)).append(macro->second);
        text.remove_prefix(close + 1);
    }
    return expanded.append(text);
}

}  // namespace howdah::cluster
