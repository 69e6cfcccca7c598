#include "server/toml_values.h"

#include "core/error.h"

namespace howdah {
namespace {

/// An error that says where it is: `line 7, key "clusters.main.shards.weight": ...`.
class KeyError : public Error {
public:
    KeyError(const Error& cause, std::size_t line, const std::string& key)
        : Error(Error(cause).within(fmt::format("line {}, key \"{}\"", line, key))),
          cause_(cause),
          line_(line),
          key_(key) {}

    KeyError inside(std::string_view table) const { return {cause_, line_, fmt::format("{}.{}", table, key_)}; }

private:
    Error cause_;
    std::size_t line_;
    std::string key_;
};

}  // namespace

std::string text_of(const toml::node& value) {
    if (!value.is_string()) {
        throw Error(SqlState::config_file_error, "the value must be a string in quotes");
    }
    return value.as_string()->get();
}

std::int64_t integer_of(const toml::node& value, std::int64_t min, std::int64_t max) {
    const auto number = value.value_exact<std::int64_t>();
    if (!number || *number < min || *number > max) {
        throw Error(SqlState::config_file_error, "the value must be an integer from {} to {}", min, max);
    }
    return *number;
}

const toml::array& list_of(const toml::node& value) {
    if (!value.is_array() || value.as_array()->empty()) {
        throw Error(SqlState::config_file_error, "the value must be a list that is not empty");
    }
    return *value.as_array();
}

void for_each_key(const toml::node& table, const std::function<void(std::string_view, const toml::node&)>& read) {
    if (!table.is_table()) {
        throw Error(SqlState::config_file_error, "the value must be a table");
    }
    for (const auto& [key, value] : *table.as_table()) {
        try {
            read(key.str(), value);
        } catch (const KeyError& error) {
            throw error.inside(key.str());
        } catch (const Error& error) {
            throw KeyError(error, key.source().begin.line, std::string(key.str()));
        }
    }
}

void read_keys(const toml::node& table, const std::map<std::string_view, ValueReader>& readers) {
    for_each_key(table, [&](std::string_view key, const toml::node& value) {
        if (const auto found = readers.find(key); found != readers.end()) {
            found->second(value);
            return;
        }
        std::vector<std::string> keys;
        keys.reserve(readers.size());
        for (const auto& [known, reader] : readers) {
            keys.emplace_back(known);
        }
        throw Error(SqlState::config_file_error, "there is no such key").suggesting(key, keys);
    });
}

}  // namespace howdah
