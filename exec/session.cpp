#include "exec/session.h"

#include "catalog/catalog.h"
#include "core/ascii.h"
#include "exec/binder/binder.h"
#include "exec/engines/table_keys.h"
#include "exec/operators/cursor.h"
#include "exec/session_transaction.h"
#include "exec/statements/statements.h"
#include "sql/parser.h"

namespace howdah {

struct ParsedStatement {
    ast::Statement syntax;
    /// The text that it was parsed from. It is kept only for INSERT ... FORMAT, whose data lies in it.
    std::string sql;

    std::string format() const { return syntax.format ? syntax.format->text : ""; }
};

namespace {

class StatementResult final : public Result {
public:
    StatementResult(std::unique_ptr<StatementContext> context, Outcome outcome, std::string format)
        : context_(std::move(context)), outcome_(std::move(outcome)), format_(std::move(format)) {
        if (outcome_.query) {
            cursor_.emplace(*outcome_.query, context_->query);
        }
    }

    const std::optional<Schema>& columns() const override { return outcome_.columns; }
    const std::string& format() const override { return format_; }
    const Settings& settings() const override { return context_->query.settings; }
    std::string tag() const override { return outcome_.tag; }

    std::optional<Chunk> next() override {
        if (cursor_) {
            return cursor_->next();
        }
        std::optional<Chunk> rows = std::exchange(outcome_.rows, std::nullopt);
        return rows && rows->rows > 0 ? rows : std::nullopt;
    }

private:
    std::unique_ptr<StatementContext> context_;
    Outcome outcome_;
    std::string format_;
    std::optional<Cursor> cursor_;
};

const ast::FormattedData* formatted_data(const ast::Statement& statement) {
    const auto* insert = statement.as<ast::Insert>();
    return insert != nullptr ? std::get_if<ast::FormattedData>(&insert->source) : nullptr;
}

}  // namespace

struct Engine::State {
    State(const Path& folder, FileSystem& files) : catalog(folder, files) {}

    Catalog catalog;
    TableKeysCache table_keys;
};

Engine::Engine(const Path& folder, FileSystem& files) : state_(std::make_unique<State>(folder, files)) {}
Engine::~Engine() = default;

struct Session::State {
    State(Engine::State& its_engine, std::string_view its_user, Settings its_defaults)
        : engine(its_engine),
          user(its_user),
          defaults(std::move(its_defaults)),
          transaction(engine.catalog, cancellation, defaults) {}

    Engine::State& engine;
    std::string user;
    std::string database;
    Settings defaults;
    Cancellation cancellation;
    SessionTransaction transaction;
    std::function<void(const std::optional<std::string>&)> forget_prepared = [](const auto& /*name*/) {};

    std::unique_ptr<StatementContext> begin_statement(const ParsedStatement& statement) {
        cancellation.restart(transaction.settings().statement_timeout);
        transaction.current().begin_statement();
        auto context = std::make_unique<StatementContext>(transaction.current(), engine.table_keys, cancellation);
        context->sql = statement.sql;
        context->query.settings = transaction.settings();
        context->query.database = database;
        context->query.user = user;
        context->apply(statement.syntax.settings);
        return context;
    }

    void require_allowed(const ast::Statement& statement) {
        const Effect effect = effect_of(statement);
        if (effect != Effect::reads && (transaction.is_read_only() || transaction.settings().readonly != 0)) {
            throw Error(SqlState::read_only_sql_transaction, "cannot write in a read-only {}",
                        transaction.is_read_only() ? "transaction" : "session");
        }
        if (effect == Effect::irrevocable) {
            transaction.prepare_irrevocable();
        }
    }

    /// Runs the statements that act on the session, and passes on the others.
    Outcome run(const ast::Statement& statement, StatementContext& context) {
        return std::visit(
            [&](const auto& node) {
                if constexpr (requires { this->run_own(node, context); }) {
                    return context.describe_only() && !statement.as<ast::ShowSetting>() ? Outcome()
                                                                                        : run_own(node, context);
                } else {
                    return run_statement(statement, context);
                }
            },
            statement.node);
    }

    Outcome run_own(const ast::TransactionControl& command, StatementContext& context) {
        return {.tag = transaction.control(command, *context.client)};
    }

    Outcome run_own(const ast::Use& use, StatementContext& context) {
        database = context.transaction.snapshot().database(use.database)->name;
        return {.tag = "SET"};
    }

    Outcome run_own(const ast::Set& set, StatementContext& /*context*/) {
        change_settings(set.local, [&](Settings& settings) { apply_settings(set.assignments, settings, defaults); });
        return {.tag = "SET"};
    }

    Outcome run_own(const ast::Reset& reset, StatementContext& /*context*/) {
        change_settings(false, [&](Settings& settings) {
            if (reset.name) {
                apply_settings({{.name = *reset.name}}, settings, defaults);
            } else {
                const std::uint64_t readonly = settings.readonly;
                settings = defaults;
                settings.readonly = readonly;
            }
        });
        return {.tag = "RESET"};
    }

    Outcome run_own(const ast::ShowSetting& show, StatementContext& context) const {
        if (!show.name) {
            throw Error(SqlState::feature_not_supported, "SHOW ALL is not supported");
        }
        const std::string name = ascii_lower(show.name->text);
        const std::optional<std::string> mode = transaction.show_mode(name);
        Outcome outcome = rows_outcome({{name == "timezone" ? "TimeZone" : name, TypeId::string}},
                                       {{Value::string(mode ? *mode : context.query.settings.show(name))}});
        outcome.tag = "SHOW";
        return outcome;
    }

    Outcome run_own(const ast::Deallocate& deallocate, StatementContext& /*context*/) const {
        const std::optional<ast::Name>& name = deallocate.name;
        forget_prepared(name ? std::optional(name->quoted ? name->text : ascii_lower(name->text)) : std::nullopt);
        return {.tag = name ? "DEALLOCATE" : "DEALLOCATE ALL"};
    }

    void change_settings(bool local, const std::function<void(Settings&)>& change) {
        transaction.change_settings(local, [&](Settings& settings) {
            const std::uint64_t readonly = settings.readonly;
            change(settings);
            if (readonly != 0 && settings.readonly != readonly) {
                throw Error(SqlState::insufficient_privilege, "setting \"readonly\" cannot be changed once it is on");
            }
        });
    }
};

Session::Session(Engine& engine, std::string_view user, std::string_view database, Settings defaults)
    : state_(std::make_unique<State>(*engine.state_, user, std::move(defaults))) {
    if (user != "default") {
        throw Error(SqlState::invalid_authorization_specification, "user \"{}\" does not exist", user)
            .with_hint("Connect as the user \"default\".");
    }
    Transaction lookup(state_->engine.catalog, state_->cancellation);
    state_->database = lookup.snapshot().database({.text = std::string(database)})->name;
}

Session::~Session() = default;

std::vector<StatementPointer> Session::parse(std::string_view sql) const {
    const ParserOptions options{state_->transaction.settings().standard_conforming_strings};
    std::vector<StatementPointer> statements;
    for (ast::Statement& syntax : parse_statements(sql, options)) {
        std::string text(formatted_data(syntax) != nullptr ? sql : "");
        statements.push_back(std::make_shared<ParsedStatement>(ParsedStatement{std::move(syntax), std::move(text)}));
    }
    return statements;
}

bool Session::takes_input(const StatementPointer& statement) {
    if (const auto* copy = statement->syntax.as<ast::Copy>()) {
        return copy->direction == ast::Copy::Direction::from_client;
    }
    const ast::FormattedData* data = formatted_data(statement->syntax);
    return data != nullptr && !inline_data(*data, statement->sql);
}

Description Session::describe(const StatementPointer& statement, std::span<const Type> given) {
    state_->transaction.require_usable(statement->syntax);
    const auto context = state_->begin_statement(*statement);
    QueryContext& query = context->query;
    query.describe_only = true;
    query.parameter_types.assign(given.begin(), given.end());
    query.parameter_types.resize(std::max(given.size(), statement->syntax.parameter_count));
    Outcome outcome = state_->run(statement->syntax, *context);
    for (Type& type : query.parameter_types) {
        type = type.id() == TypeId::nothing ? TypeId::string : type;
    }
    return {std::move(query.parameter_types), std::move(outcome.columns), statement->format()};
}

std::unique_ptr<Result> Session::execute(const StatementPointer& statement, std::span<const Vector> parameters,
                                         Client& client) {
    state_->transaction.require_usable(statement->syntax);
    state_->require_allowed(statement->syntax);
    auto context = state_->begin_statement(*statement);
    context->client = &client;
    for (const Vector& parameter : parameters) {
        context->query.parameter_types.push_back(parameter.type());
        context->query.parameters.push_back(parameter);
    }
    Outcome outcome = state_->run(statement->syntax, *context);
    return std::make_unique<StatementResult>(std::move(context), std::move(outcome), statement->format());
}

void Session::finish_batch() {
    state_->transaction.finish_batch();
}
void Session::fail() {
    state_->transaction.fail();
}
void Session::cancel() {
    state_->cancellation.cancel();
}
TransactionStatus Session::status() const {
    return state_->transaction.status();
}
Settings& Session::settings() {
    return state_->transaction.settings();
}

void Session::on_deallocate(std::function<void(const std::optional<std::string>& name)> forget) {
    state_->forget_prepared = std::move(forget);
}

void Session::on_transaction_end(std::function<void()> drop_results) {
    state_->transaction.on_end(std::move(drop_results));
}

}  // namespace howdah
