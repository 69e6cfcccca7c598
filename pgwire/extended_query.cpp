#include "pgwire/extended_query.h"

#include <algorithm>
#include <limits>

#include "pgwire/parameter.h"
#include "pgwire/replies.h"
#include "pgwire/row_sender.h"

namespace howdah::pgwire {

struct ExtendedQuery::Statement {
    std::string sql;
    StatementPointer parsed;  // Null if the text is empty.
    std::vector<Parameter> parameters;
    std::optional<Schema> columns;
    std::vector<TableColumn> origins;
};

struct ExtendedQuery::Portal {
    std::shared_ptr<const Statement> statement;
    std::vector<Vector> parameters;
    std::vector<ValueFormat> formats;
    std::optional<RowSender> rows;  // From the first Execute on.
};

namespace {

constexpr std::size_t max_parameters = std::numeric_limits<std::uint16_t>::max();

std::vector<ValueFormat> read_formats(FieldReader& body) {
    std::vector<ValueFormat> formats(body.read<std::uint16_t>());
    for (ValueFormat& format : formats) {
        const auto code = body.read<std::int16_t>();
        if (format = ValueFormat{code}; format != ValueFormat::text && format != ValueFormat::binary) {
            throw Error(SqlState::invalid_parameter_value, "unsupported format code {}", code);
        }
    }
    return formats;
}

void check_format_count(std::span<const ValueFormat> formats, std::size_t values, std::string_view what) {
    if (formats.size() > 1 && formats.size() != values) {
        throw Error(SqlState::protocol_violation, "bind message has {} formats for {} {}", formats.size(), values,
                    what);
    }
}

std::vector<Vector> read_parameters(FieldReader& body, std::span<const Parameter> parameters, const TimeZone& zone) {
    const std::vector<ValueFormat> formats = read_formats(body);
    if (const auto count = body.read<std::uint16_t>(); count != parameters.size()) {
        throw Error(SqlState::protocol_violation, "bind message supplies {} parameters, but the statement requires {}",
                    count, parameters.size());
    }
    check_format_count(formats, parameters.size(), "parameters");

    std::vector<Vector> values;
    for (std::size_t index = 0; index < parameters.size(); ++index) {
        const auto bytes = body.read_value();
        try {
            values.push_back(decode_parameter(parameters[index], bytes, format_at(formats, index), zone));
        } catch (Error& error) {
            throw error.within(fmt::format("parameter ${}", index + 1));
        }
    }
    return values;
}

bool has_declared_enum(const Parameter& parameter) {
    const Type& type = parameter.type;
    return (type.id() == TypeId::array ? type.element() : type).declared_name() != nullptr;
}

/// The parameters with the labels that their enums have now, which may be more than when the statement was prepared.
std::vector<Parameter> with_current_enums(std::vector<Parameter> parameters, const StatementPointer& statement,
                                          Session& session) {
    std::vector<Type> given(parameters.size());
    std::ranges::transform(parameters, given.begin(),
                           [](const Parameter& one) { return has_declared_enum(one) ? Type() : one.type; });
    const Description description = session.describe(statement, given);
    for (std::size_t index = 0; index < parameters.size(); ++index) {
        if (has_declared_enum(parameters[index])) {
            parameters[index].type = description.parameters[index];
        }
    }
    return parameters;
}

/// What a Describe or Close is about.
struct Target {
    bool is_portal;
    std::string name;
};

Target read_target(FieldReader& body) {
    const auto kind = body.read<char>();
    if (kind != 'P' && kind != 'S') {
        throw Error(SqlState::protocol_violation, "the message names neither a statement nor a portal");
    }
    Target target{.is_portal = kind == 'P', .name = std::string(body.read_string())};
    body.expect_end();
    return target;
}

bool travel_alike(const std::optional<Schema>& left, const std::optional<Schema>& right) {
    const auto oid_of = [](const NamedType& column) { return travels_as(column.type); };
    return left && right ? std::ranges::equal(*left, *right, {}, oid_of, oid_of) : !left && !right;
}

}  // namespace

ExtendedQuery::ExtendedQuery(Session& session, CopyClient& client, MessageWriter& output)
    : session_(session), client_(client), output_(output) {
    session_.on_deallocate([this](const std::optional<std::string>& name) { deallocate(name); });
    session_.on_transaction_end([this] { close_portals(); });
}

ExtendedQuery::~ExtendedQuery() {
    session_.on_deallocate([](const std::optional<std::string>& /*name*/) {});
    session_.on_transaction_end([] {});
}

void ExtendedQuery::parse(FieldReader& body) {
    const std::string name(body.read_string());
    const auto statement = std::make_shared<Statement>();
    in_hand_ = statement;
    statement->sql = body.read_string();
    std::vector<std::uint32_t> declared(body.read<std::uint16_t>());
    std::ranges::generate(declared, [&] { return body.read<std::uint32_t>(); });
    body.expect_end();

    if (name.empty()) {
        statements_.erase(name);
    } else if (statements_.contains(name)) {
        throw Error(SqlState::duplicate_prepared_statement, "prepared statement \"{}\" already exists", name);
    }
    prepare(*statement, declared);
    statements_.emplace(name, statement);
    output_.send(Reply::parse_complete);
}

void ExtendedQuery::prepare(Statement& statement, std::span<const std::uint32_t> declared) {
    const auto parsed = session_.parse(statement.sql);
    if (parsed.size() > 1) {
        throw Error(SqlState::syntax_error, "cannot insert multiple commands into a prepared statement");
    }
    std::vector<Type> given;
    for (const std::uint32_t number : declared) {
        const Oid oid = Oid{number} == Oid::unknown ? Oid::unspecified : Oid{number};
        given.push_back(declared_type(oid));
        statement.parameters.push_back({.declared = oid, .type = TypeId::string});
    }
    if (parsed.empty()) {
        return;
    }

    statement.parsed = parsed.front();
    const Description description = session_.describe(statement.parsed, given);
    if (description.parameters.size() > max_parameters) {
        throw Error(SqlState::program_limit_exceeded, "a statement may have up to {} parameters", max_parameters);
    }
    statement.parameters.resize(std::max(declared.size(), description.parameters.size()));
    for (std::size_t index = 0; index < description.parameters.size(); ++index) {
        const Type& type = description.parameters[index];
        statement.parameters[index].type = type.id() == TypeId::nothing ? TypeId::string : type;
    }
    statement.columns = columns_as_sent(description.columns, description.format, session_.settings());
    if (description.format.empty()) {
        statement.origins = description.origins;
    }
}

void ExtendedQuery::bind(FieldReader& body) {
    const std::string name(body.read_string());
    if (!name.empty() && portals_.contains(name)) {
        throw Error(SqlState::duplicate_cursor, "portal \"{}\" already exists", name);
    }
    auto portal = std::make_shared<Portal>();
    portal->statement = find_statement(body.read_string());
    const Statement& statement = *portal->statement;
    const TimeZone& zone = *session_.settings().time_zone;
    portal->parameters =
        std::ranges::any_of(statement.parameters, has_declared_enum)
            ? read_parameters(body, with_current_enums(statement.parameters, statement.parsed, session_), zone)
            : read_parameters(body, statement.parameters, zone);
    portal->formats = read_formats(body);
    body.expect_end();
    if (const auto& columns = portal->statement->columns) {
        check_format_count(portal->formats, columns->size(), "result columns");
    }
    portals_.insert_or_assign(name, std::move(portal));
    output_.send(Reply::bind_complete);
}

void ExtendedQuery::describe(FieldReader& body) {
    const Target target = read_target(body);
    // In PostgreSQL a cursor is a portal, and drivers describe it as one.
    if (const Schema* columns = target.is_portal ? session_.cursor_columns(target.name) : nullptr) {
        send_row_description(output_, *columns_as_sent(*columns, "", session_.settings()), {}, {});
        return;
    }
    const Portal* portal = target.is_portal ? find_portal(target.name).get() : nullptr;
    const Statement& statement = portal != nullptr ? *portal->statement : *find_statement(target.name);
    if (portal == nullptr) {
        output_.begin(Reply::parameter_description).add<std::uint16_t>(statement.parameters.size());
        for (const Parameter& parameter : statement.parameters) {
            output_.add(static_cast<std::uint32_t>(parameter.oid()));
        }
        output_.end();
    }
    if (statement.columns) {
        send_row_description(output_, *statement.columns, statement.origins,
                             portal != nullptr ? portal->formats : std::span<const ValueFormat>());
    } else {
        output_.send(Reply::no_data);
    }
}

void ExtendedQuery::execute(FieldReader& body) {
    // A share of its own, since a COMMIT closes the very portal that runs it.
    const std::shared_ptr<Portal> portal = find_portal(body.read_string());
    const auto max_rows = body.read<std::int32_t>();
    body.expect_end();

    in_hand_ = portal->statement;
    if (!portal->statement->parsed) {
        output_.send(Reply::empty_query);
        return;
    }
    if (!portal->rows) {
        start(*portal);
    } else if (!portal->rows->columns()) {
        throw Error(SqlState::object_not_in_prerequisite_state, "the portal has already been run");
    } else {
        session_.resume(portal->statement->parsed);
    }
    if (const auto tag = portal->rows->send(output_, max_rows > 0 ? max_rows : RowSender::no_limit)) {
        send_command_complete(output_, *tag);
    } else {
        output_.send(Reply::portal_suspended);
    }
}

void ExtendedQuery::start(Portal& portal) {
    portal.rows.emplace(client_.execute(session_, portal.statement->parsed, portal.parameters), portal.formats,
                        session_.settings());
    if (!travel_alike(portal.rows->columns(), portal.statement->columns)) {
        // Drivers know these words, and prepare the statement again.
        throw Error(SqlState::feature_not_supported, "cached plan must not change result type");
    }
}

void ExtendedQuery::close(FieldReader& body) {
    if (const Target target = read_target(body); target.is_portal) {
        portals_.erase(target.name);
    } else {
        statements_.erase(target.name);
    }
    output_.send(Reply::close_complete);
}

void ExtendedQuery::finish_batch() {
    if (session_.status() == TransactionStatus::idle) {
        close_portals();
    }
    session_.finish_batch();
}

void ExtendedQuery::close_portals() {
    portals_.clear();
}

void ExtendedQuery::close_unnamed() {
    portals_.erase("");
    statements_.erase("");
}

std::string_view ExtendedQuery::sql_in_hand() const {
    return in_hand_ ? in_hand_->sql : std::string_view();
}

void ExtendedQuery::deallocate(const std::optional<std::string>& name) {
    if (name) {
        find_statement(*name);
        statements_.erase(*name);
    } else {
        std::erase_if(statements_, [](const auto& entry) { return !entry.first.empty(); });
    }
}

const std::shared_ptr<const ExtendedQuery::Statement>& ExtendedQuery::find_statement(std::string_view name) const {
    const auto found = statements_.find(name);
    if (found == statements_.end()) {
        throw Error(SqlState::invalid_sql_statement_name, "prepared statement \"{}\" does not exist", name);
    }
    return found->second;
}

const std::shared_ptr<ExtendedQuery::Portal>& ExtendedQuery::find_portal(std::string_view name) const {
    const auto found = portals_.find(name);
    if (found == portals_.end()) {
        throw Error(SqlState::invalid_cursor_name, "portal \"{}\" does not exist", name);
    }
    return found->second;
}

}  // namespace howdah::pgwire
