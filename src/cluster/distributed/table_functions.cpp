#include "cluster/distributed/table_functions.h"

#include <algorithm>

#include "cluster/distributed/engine.h"
#include "cluster/distributed/failover.h"
#include "cluster/distributed/plan_format.h"
#include "cluster/distributed/read_service.h"
#include "cluster/distributed/sharded_table.h"
#include "core/ascii.h"
#include "exec/binder/from/remote_tables.h"
#include "sql/printer.h"

namespace howdah::cluster {
namespace {

/// The names in `a`, `a.b`, `'a'` or `currentDatabase()`. A string is split at a dot if it `may_be_qualified`.
std::vector<std::string> names_in(const ast::Expression& argument, bool may_be_qualified, const std::string& database) {
    if (const auto* identifier = argument.as<ast::Identifier>()) {
        std::vector<std::string> names(identifier->parts.size());
        std::ranges::transform(identifier->parts, names.begin(), &ast::Name::text);
        return names;
    }
    if (const auto* literal = argument.as<ast::Literal>(); literal && literal->kind == ast::LiteralKind::string) {
        const std::string& text = literal->text;
        const std::size_t dot = may_be_qualified ? text.find('.') : std::string::npos;
        return dot == std::string::npos ? std::vector{text} : std::vector{text.substr(0, dot), text.substr(dot + 1)};
    }
    if (const auto* call = argument.as<ast::Call>(); call && equal_ignoring_case(call->name, "currentDatabase")) {
        return {database};
    }
    throw Error(SqlState::feature_not_supported, "cluster() takes names or strings, not {}", to_sql(argument))
        .at(argument.offset);
}

/// A sharding key may follow the table. It matters only to inserts.
std::vector<std::string> table_named_by(const ast::Expressions& arguments, const std::string& database) {
    if (arguments.size() == 1) {
        return {"system", "one"};
    }
    std::vector<std::string> names = names_in(*arguments[1], true, database);
    if (names.size() == 1 && arguments.size() > 2) {
        names.push_back(names_in(*arguments[2], false, database).back());
    }
    return {names.size() > 1 && !names[0].empty() ? names[0] : database, names.back()};
}

Schema describe_on_shard(const ShardedTable& table, QueryContext& context) {
    ByteWriter request;
    table.caller(context.settings).write(request);
    request.write_string(table.database);
    request.write_string(table.name);
    Failover failover(*table.node, table.cluster, 0);
    return failover.persist([&] {
        Call call = table.node->call(failover.replica(), describe_service, context.cancellation);
        call.send(request.bytes());
        const std::string answer = call.receive();
        call.finish();
        ByteReader in(answer);
        return read_schema(in);
    });
}

ClusterPointer with_replicas_as_shards(const Cluster& cluster) {
    auto all = std::make_shared<Cluster>(Cluster{.name = cluster.name});
    for (const Shard& shard : cluster.shards) {
        std::ranges::transform(shard.replicas, std::back_inserter(all->shards),
                               [](const Address& replica) { return Shard{.replicas = {replica}}; });
    }
    return all;
}

std::shared_ptr<const TableSource> open(const ast::TableFunction& function, const binder::Environment& environment) {
    QueryContext& context = environment.context();
    if (function.arguments.empty() || function.arguments.size() > 4 || context.transaction == nullptr) {
        throw Error(SqlState::syntax_error, "{} takes a cluster and a table", function.name.text)
            .with_hint("Write {}(main, default.events), for example.", function.name.text);
    }
    const std::string database(environment.database.empty() ? context.database : environment.database);
    const std::vector<std::string> names = table_named_by(function.arguments, database);
    auto table = std::make_shared<ShardedTable>();
    table->node = running_node();
    table->cluster = table->node->cluster(names_in(*function.arguments[0], false, database).back());
    table->database = names[0];
    table->name = names[1];
    table->user = context.transaction->rights().user_name();
    auto source = std::make_shared<TableSource>(
        TableSource{.name = table->name, .engine = "Distributed", .columns = describe_on_shard(*table, context)});
    if (equal_ignoring_case(function.name.text, "clusterAllReplicas")) {
        table->cluster = with_replicas_as_shards(*table->cluster);
    }
    read_from_shards(std::move(table), *context.transaction, *source);
    return source;
}

}  // namespace

void register_cluster_functions() {
    binder::register_table_function("cluster", open);
    binder::register_table_function("clusterAllReplicas", open);
}

}  // namespace howdah::cluster
