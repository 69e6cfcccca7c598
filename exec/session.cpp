#include "exec/session.h"

#include "catalog/catalog.h"
#include "catalog/login.h"
#include "core/ascii.h"
#include "exec/backend.h"
#include "exec/binder/binder.h"
#include "exec/coordinator.h"
#include "exec/engine_state.h"
#include "exec/prepared_statements.h"
#include "exec/session_cursors.h"
#include "exec/session_transaction.h"
#include "exec/shown_statement.h"
#include "exec/statement_result.h"
#include "exec/statements/hash_comment.h"
#include "exec/statements/statements.h"
#include "sql/parser.h"

namespace howdah {

struct ParsedStatement {
    ast::Statement syntax;
    /// The text that it was parsed from. It is kept only for INSERT ... FORMAT, whose data lies in it, and for ON
    /// CLUSTER.
    std::string sql;
    /// What pg_stat_activity shows of it.
    std::string shown;
    std::optional<std::size_t> hash_comment;

    std::string format() const { return syntax.format ? syntax.format->text : ""; }
};

namespace {

const ast::FormattedData* formatted_data(const ast::Statement& statement) {
    const auto* insert = statement.as<ast::Insert>();
    return insert != nullptr ? std::get_if<ast::FormattedData>(&insert->source) : nullptr;
}

/// The user's come after the database's.
Settings with_settings_of(Catalog& catalog, std::string_view database, const Login& login, Settings settings) {
    const Cancellation uncancelled;
    if (const DatabasePtr found = Transaction(catalog, uncancelled).snapshot().find_database({std::string(database)})) {
        apply_settings(found->session_settings, settings);
    }
    apply_settings(login.settings(), settings);
    if (login.user().id != default_user) {
        settings.others["session_authorization"] = login.user().name;
        settings.others["is_superuser"] = login.user().definition.is_superuser ? "on" : "off";
    }
    return settings;
}

Outcome all_settings(const Settings& settings) {
    std::vector<Value::List> rows;
    for (const std::string& name : Settings::names()) {
        rows.push_back({Value::string(name), Value::string(settings.show(name)), Value::string("")});
    }
    return rows_outcome({{"name", TypeId::string}, {"setting", TypeId::string}, {"description", TypeId::string}}, rows);
}

Outcome one_setting(const Settings& settings, std::string name) {
    const std::string value = settings.show(name);
    for (const std::string_view spelling : {"DateStyle", "IntervalStyle", "TimeZone"}) {
        name = equal_ignoring_case(name, spelling) ? spelling : name;
    }
    return rows_outcome({{name, TypeId::string}}, {{Value::string(value)}});
}

void drop_temporary_tables(Transaction& transaction) {
    if (const DatabasePtr& temporary = transaction.login().temporary_database()) {
        for (const TablePtr& table : transaction.snapshot().tables(*temporary)) {
            transaction.drop_table(*table);
        }
    }
}

}  // namespace

struct Session::State {
    State(Engine::State& its_engine, std::string_view its_user, std::string_view its_database, Settings its_defaults)
        : engine(its_engine),
          login(engine.catalog, its_user),
          limits(limits_of(login)),
          user(its_user),
          defaults(with_settings_of(engine.catalog, its_database, login, std::move(its_defaults))),
          transaction(engine.catalog, login, cancellation, defaults) {}

    Engine::State& engine;
    Login login;
    UserLimits limits;
    std::string user;
    std::string database;
    std::string query_id;
    Settings defaults;
    Cancellation cancellation;
    SessionTransaction transaction;
    Backend backend{engine.backends, user, cancellation};
    PreparedStatements prepared;
    std::function<void(const std::optional<std::string>&)> forget_prepared = [](const auto& /*name*/) {};

    void start_clock(const ParsedStatement& statement) {
        cancellation.restart(transaction.settings().statement_timeout);
        cancellation.set_lock_timeout(transaction.settings().lock_timeout);
        backend.report_statement(statement.shown);
    }

    QueryRunPtr begin_query(const ParsedStatement& statement) {
        auto run = std::make_shared<QueryRun>();
        run->given_id = query_id;
        run->user = user;
        run->database = database;
        run->text = statement.shown;
        run->kind = kind_of(statement.syntax);
        run->is_secret = may_hold_password(statement.syntax);
        backend.begin_query(run);
        return run;
    }

    void report_idle() {
        constexpr std::array states = {"idle", "idle in transaction", "idle in transaction (aborted)"};
        const TransactionStatus status = transaction.status();
        const auto& others = transaction.settings().others;
        const auto application = others.find("application_name");
        backend.report_idle(states.at(static_cast<std::size_t>(status)), status != TransactionStatus::idle, database,
                            application != others.end() ? application->second : "");
    }

    std::unique_ptr<StatementContext> begin_statement(const ParsedStatement& statement) {
        start_clock(statement);
        transaction.current().begin_statement();
        auto context = std::make_unique<StatementContext>(transaction.current(), engine.table_keys, cancellation);
        context->sql = statement.sql;
        context->query.settings = transaction.settings();
        transaction.show_modes_in(context->query.settings);
        context->query.database = database;
        context->query.change_setting = [this](std::string_view name, std::string_view value, bool local) {
            change_settings(local, [&](Settings& settings) { settings.set(name, value); });
            return transaction.settings().show(name);
        };
        context->query.user = user;
        context->query.backend = &backend;
        context->limits = limits;
        context->coordinator = engine.coordinator;
        context->apply(statement.syntax.settings);
        if (statement.hash_comment) {
            refuse_hash_operator(statement.syntax, *statement.hash_comment, *context);
        }
        return context;
    }

    void enter_database(Transaction& reader, const ast::Name& name) {
        const DatabasePtr entered = reader.snapshot().database(name);
        reader.rights().require(Privilege::connect, *entered);
        database = entered->name;
    }

    bool is_coordinated(const ast::Statement& statement) {
        return engine.coordinator != nullptr && engine.coordinator->takes(statement, transaction.current(), database);
    }

    void require_allowed(const ast::Statement& statement) {
        const Effect effect = effect_of(statement);
        if (effect != Effect::reads && (transaction.is_read_only() || transaction.settings().readonly != 0)) {
            throw Error(SqlState::read_only_sql_transaction, "cannot write in a read-only {}",
                        transaction.is_read_only() ? "transaction" : "session");
        }
        if (effect == Effect::irrevocable || is_coordinated(statement)) {
            transaction.prepare_irrevocable();
        }
    }

    static bool has_description(const ast::Statement& statement) {
        return statement.as<ast::ShowSetting>() != nullptr || statement.as<ast::Execute>() != nullptr ||
               statement.as<ast::DeclareCursor>() != nullptr || statement.as<ast::Fetch>() != nullptr;
    }

    /// Runs the statements that act on the session, and passes on the others.
    Outcome run(const ast::Statement& statement, StatementContext& context) {
        return std::visit(
            [&](const auto& node) {
                if constexpr (requires { this->run_own(node, context); }) {
                    return context.describe_only() && !has_description(statement) ? Outcome() : run_own(node, context);
                } else {
                    return is_coordinated(statement) ? engine.coordinator->run(statement, context)
                                                     : run_statement(statement, context);
                }
            },
            statement.node);
    }

    Outcome run_own(const ast::TransactionControl& command, StatementContext& context) {
        return {.tag = transaction.control(command, *context.client)};
    }

    Outcome run_own(const ast::Use& use, StatementContext& context) {
        enter_database(context.transaction, use.database);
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

    static Outcome run_own(const ast::ShowSetting& show, StatementContext& context) {
        const Settings& settings = context.query.settings;
        Outcome outcome = show.name ? one_setting(settings, ascii_lower(show.name->text)) : all_settings(settings);
        outcome.tag = "SHOW";
        return outcome;
    }

    Outcome run_own(const ast::Prepare& prepare, StatementContext& context) {
        prepared.prepare(prepare, context, [&](const ast::Statement& statement) { return run(statement, context); });
        return {.tag = "PREPARE"};
    }

    Outcome run_own(const ast::Execute& execute, StatementContext& context) {
        return prepared.execute(execute, context, [&](const ast::Statement& statement) {
            if (!context.describe_only()) {
                require_allowed(statement);
            }
            return run(statement, context);
        });
    }

    Outcome run_own(const ast::Deallocate& deallocate, StatementContext& /*context*/) {
        if (!deallocate.name) {
            prepared.forget_all();
            forget_prepared(std::nullopt);
        } else if (const std::string name = folded_name(*deallocate.name); !prepared.forget(name)) {
            forget_prepared(name);
        }
        return {.tag = deallocate.name ? "DEALLOCATE" : "DEALLOCATE ALL"};
    }

    Outcome run_own(const ast::DeclareCursor& declare, StatementContext& context) {
        if (context.describe_only()) {
            run(*declare.statement, context);  // For the types of its parameters.
            return {};
        }
        if (!declare.with_hold) {
            transaction.require_block("DECLARE CURSOR");
        }
        transaction.cursors().declare(declare, [&] {
            auto own = begin_statement({.syntax = *declare.statement, .shown = "DECLARE " + declare.name.text});
            own->query.parameter_types = context.query.parameter_types;
            own->query.parameters = context.query.parameters;
            Outcome outcome = run(*declare.statement, *own);
            return make_result(std::move(own), std::move(outcome), "");
        });
        return {.tag = "DECLARE CURSOR"};
    }

    Outcome run_own(const ast::Fetch& fetch, StatementContext& context) {
        return transaction.cursors().fetch(fetch, context.describe_only());
    }

    Outcome run_own(const ast::CloseCursor& close, StatementContext& /*context*/) {
        transaction.cursors().close(close.name);
        return {.tag = close.name ? "CLOSE CURSOR" : "CLOSE CURSOR ALL"};
    }

    /// No plan is cached, so those leave nothing to discard.
    Outcome run_own(const ast::Discard& discard, StatementContext& context) {
        using Target = ast::Discard::Target;
        if (discard.target == Target::all) {
            transaction.discard_state();
            context.query.backend->advisory_locks().release_all();
            run_own(ast::Reset(), context);
            run_own(ast::Deallocate(), context);
        }
        if (discard.target == Target::all || discard.target == Target::temporary) {
            drop_temporary_tables(context.transaction);
        }
        if (discard.target == Target::all || discard.target == Target::sequences) {
            login.sequence_history().clear();
        }
        constexpr std::array targets = {"ALL", "PLANS", "SEQUENCES", "TEMP"};
        return {.tag = fmt::format("DISCARD {}", targets.at(static_cast<std::size_t>(discard.target)))};
    }

    /// LISTEN is refused, so there is never a channel to leave.
    static Outcome run_own(const ast::Unlisten& /*unlisten*/, StatementContext& /*context*/) {
        return {.tag = "UNLISTEN"};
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
    : state_(std::make_unique<State>(*engine.state_, user, database, std::move(defaults))) {
    Transaction lookup(state_->engine.catalog, state_->cancellation);
    lookup.act_for(state_->login);
    state_->enter_database(lookup, {.text = std::string(database)});
}

Session::~Session() = default;

void Session::connect(const Peer& peer, std::function<void()> disconnect) {
    state_->backend.connect(peer, std::move(disconnect));
    state_->report_idle();
}

std::int32_t Session::process_id() const {
    return state_->backend.process_id();
}

std::vector<StatementPointer> Session::parse(std::string_view sql) const {
    const ParserOptions options{state_->transaction.settings().standard_conforming_strings,
                                &state_->transaction.settings().others};
    std::vector<StatementPointer> statements;
    for (ast::Statement& syntax : parse_statements(sql, options)) {
        std::string text(formatted_data(syntax) != nullptr || syntax.on_cluster ? sql : "");
        std::string shown = shown_text(syntax, sql, options);
        const std::optional<std::size_t> hash = find_hash_comment(syntax, sql, options);
        statements.push_back(std::make_shared<ParsedStatement>(
            ParsedStatement{std::move(syntax), std::move(text), std::move(shown), hash}));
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
    return {std::move(query.parameter_types), std::move(outcome.columns), statement->format(),
            std::move(outcome.origins)};
}

std::unique_ptr<Result> Session::execute(const StatementPointer& statement, std::span<const Vector> parameters,
                                         Client& client) {
    state_->transaction.require_usable(statement->syntax);
    state_->require_allowed(statement->syntax);
    auto context = state_->begin_statement(*statement);
    context->run = state_->begin_query(*statement);
    context->query.run = context->run.get();
    context->memory.usage = &context->run->memory;
    context->client = &client;
    for (const Vector& parameter : parameters) {
        context->query.parameter_types.push_back(parameter.type());
        context->query.parameters.push_back(parameter);
    }
    Outcome outcome = state_->run(statement->syntax, *context);
    return make_result(std::move(context), std::move(outcome), statement->format());
}

void Session::resume(const StatementPointer& statement) {
    state_->transaction.require_usable(statement->syntax);
    state_->start_clock(*statement);
}

const Schema* Session::cursor_columns(std::string_view name) const {
    return state_->transaction.cursors().columns_of(name);
}

void Session::finish_batch() {
    state_->transaction.finish_batch();
    state_->backend.end_query();
    state_->report_idle();
}
bool Session::commit_later(std::function<void(std::exception_ptr failure)> then) {
    return state_->transaction.commit_later(std::move(then));
}
bool Session::has_written() const {
    return state_->transaction.has_written();
}
void Session::name_queries(std::string query_id) {
    state_->query_id = std::move(query_id);
}
QueryRunPtr Session::running_query() const {
    return state_->backend.running_query();
}
void Session::fail() {
    const Error error =
        std::current_exception() ? current_error() : Error(SqlState::query_canceled, "the statement failed");
    state_->backend.end_query(&error);
    state_->transaction.fail();
    state_->report_idle();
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
