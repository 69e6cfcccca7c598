// KILL QUERY.
#include <chrono>
#include <thread>

#include "exec/backend.h"
#include "exec/planner/planner.h"
#include "exec/statements/statements.h"

namespace howdah {

/// Whether the query ended within a few seconds.
static bool stop(const std::string& query_id, StatementContext& context) {
    using namespace std::chrono_literals;
    Backend& own = *context.query.backend;
    const auto deadline = std::chrono::steady_clock::now() + 5s;
    while (own.all().cancel_query(own, query_id)) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
        context.query.check_cancelled();
        std::this_thread::sleep_for(5ms);
    }
    return true;
}

Outcome run(const ast::KillQuery& kill, StatementContext& context) {
    Schema columns = {{"kill_status", TypeId::string}};
    ast::Expressions shown;
    for (const char* name : {"query_id", "user", "query"}) {
        columns.push_back({name, TypeId::string});
        shown.push_back(ast::make_identifier({name}));
    }
    BoundQuery matching = context.bind(
        *ast::make_select(shown, {.source = ast::TableName{ast::Name{"system"}, {"processes"}}}, kill.where));
    const Chunk queries = context.describe_only() ? Chunk() : run_query(std::move(matching), context.query);
    std::vector<Value::List> rows;
    for (std::size_t row = 0; row < queries.rows; ++row) {
        if (const std::string id(queries.columns[0].string_at(row));
            id != context.query.backend->activity().running_query_id()) {
            const char* status = kill.test ? "unknown_status" : (stop(id, context) ? "finished" : "waiting");
            rows.push_back({Value::string(status), Value::string(id), queries.columns[1].value_at(row),
                            queries.columns[2].value_at(row)});
        }
    }
    return rows_outcome(std::move(columns), rows);
}

}  // namespace howdah
