#include "mysql/options.h"

#include <array>
#include <charconv>
#include <ranges>

#include "core/ascii.h"
#include "core/error.h"

namespace howdah::mysql {
namespace {

constexpr std::size_t password_position = 3;

/// ClickHouse's settings for the size of its buffers, which change no result.
constexpr std::array<std::string_view, 4> tuning_settings = {"max_rows_in_buffer", "max_bytes_in_buffer",
                                                             "max_rows_in_buffers", "max_bytes_in_buffers"};

Error bad_arguments(const ast::Name& engine) {
    return Error(SqlState::invalid_parameter_value, "engine {} takes four strings", engine.text)
        .with_hint("Write {}('host:port', 'database', 'user', 'password').", engine.text)
        .at(engine.offset);
}

std::string text_of(const ast::Expression& argument, const ast::Name& engine) {
    if (const auto* name = argument.as<ast::Identifier>(); name != nullptr && name->parts.size() == 1) {
        return name->parts[0].text;
    }
    const auto* literal = argument.as<ast::Literal>();
    if (literal == nullptr || literal->kind != ast::LiteralKind::string ||
        literal->text.find('\0') != std::string::npos) {
        throw bad_arguments(engine);
    }
    return literal->text;
}

unsigned number_between(std::string_view text, unsigned least, unsigned most, std::string_view what) {
    unsigned number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end() || number < least || number > most) {
        throw Error(SqlState::invalid_parameter_value, "{} must be a number from {} to {}", what, least, most);
    }
    return number;
}

void set_address(Options& options, std::string_view address) {
    if (const std::size_t colon = address.rfind(':'); colon != std::string_view::npos && !address.ends_with(']')) {
        options.port = number_between(address.substr(colon + 1), 1, 65'535, "the source's port");
        address = address.substr(0, colon);
    }
    const bool is_ipv6 = address.starts_with('[') && address.ends_with(']');
    options.host = is_ipv6 ? address.substr(1, address.size() - 2) : address;
    if (options.host.empty()) {
        throw Error(SqlState::invalid_parameter_value, "the source's address has no host");
    }
}

TlsMode tls_mode(const std::string& value) {
    constexpr std::array<std::string_view, 4> names = {"disabled", "preferred", "required", "verify_identity"};
    const auto* found = std::ranges::find(names, ascii_lower(value));
    if (found == names.end()) {
        throw Error(SqlState::invalid_parameter_value, "ssl_mode cannot be \"{}\"", value)
            .with_hint("Use disabled, preferred, required or verify_identity.");
    }
    return static_cast<TlsMode>(found - names.begin());
}

Path file_below(const Path& user_files, const std::string& name) {
    const Path relative = Path(name).lexically_normal();
    if (relative.empty() || relative.is_absolute() || *relative.begin() == "..") {
        throw Error(SqlState::insufficient_privilege, "file \"{}\" is not below user_files", name)
            .with_hint("Put it in the data folder's user_files/, and name it relative to that.");
    }
    return user_files / relative;
}

std::vector<std::string> names_in(std::string_view list) {
    std::vector<std::string> names;
    for (const auto piece : std::views::split(list, ',')) {
        if (const std::string_view name = trim_spaces({piece.begin(), piece.end()}); !name.empty()) {
            names.emplace_back(name);
        }
    }
    return names;
}

bool is_on(const std::string& value, const std::string& name) {
    const std::string word = ascii_lower(value);
    return word == "true" || (word != "false" && number_between(value, 0, 1, name) == 1);
}

void apply(Options& options, const std::string& name, const std::string& value, const Path& user_files) {
    constexpr unsigned minute = 60'000;
    if (name == "materialized_mysql_tables_list") {
        options.tables = names_in(value);
    } else if (name == "zero_dates_as_null") {
        options.zero_dates_as_null = is_on(value, name);
    } else if (name == "snapshot_connections") {
        options.snapshot_connections = number_between(value, 1, 64, name);
    } else if (name == "max_flush_data_time") {
        options.batch_time = std::chrono::milliseconds(number_between(value, 0, minute, name));
    } else if (name == "max_wait_time_when_mysql_unavailable") {
        options.retry_delay = std::chrono::milliseconds(number_between(value, 10, minute, name));
    } else if (name == "definition_check_interval") {
        options.check_interval = std::chrono::milliseconds(number_between(value, 0, 24 * 60 * minute, name));
    } else if (name == "ssl_mode") {
        options.tls = tls_mode(value);
    } else if (name == "ssl_ca") {
        options.tls_authority = file_below(user_files, value);
    } else if (name == "ssl_cert") {
        options.tls_certificate = file_below(user_files, value);
    } else if (name == "ssl_key") {
        options.tls_key = file_below(user_files, value);
    } else if (name == "allows_query_when_mysql_lost") {
        if (!is_on(value, name)) {
            throw Error(SqlState::feature_not_supported, "{} = 0 is not supported", name)
                .with_hint("system.materialized_mysql_databases tells whether a copy is up to date.");
        }
    } else if (std::ranges::count(tuning_settings, name) == 0) {
        throw Error(SqlState::undefined_object, "MaterializeMySQL has no setting \"{}\"", name);
    }
}

}  // namespace

Options Options::of(const ast::DatabaseEngine& engine, const Path& user_files) {
    const ast::Expressions& arguments = engine.arguments;
    if (arguments.size() != password_position + 1) {
        throw bad_arguments(engine.name);
    }
    Options options{.database = text_of(*arguments[1], engine.name),
                    .user = text_of(*arguments[2], engine.name),
                    .password = text_of(*arguments[password_position], engine.name)};
    set_address(options, text_of(*arguments[0], engine.name));
    if (options.database.empty() || options.user.empty()) {
        throw Error(SqlState::invalid_parameter_value, "the source's database and user cannot be empty");
    }
    for (const ast::Setting& setting : engine.settings) {
        if (setting.value) {
            apply(options, setting.name.text, *setting.value, user_files);
        }
    }
    if (!options.tls_authority.empty() && options.tls != TlsMode::verify_identity) {
        throw Error(SqlState::invalid_parameter_value, "ssl_ca needs ssl_mode = 'verify_identity'");
    }
    return options;
}

std::string Options::address() const {
    return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

ast::DatabaseEngine without_password(ast::DatabaseEngine engine) {
    engine.arguments.at(password_position) = ast::make_literal(ast::LiteralKind::string, "[HIDDEN]");
    return engine;
}

}  // namespace howdah::mysql
