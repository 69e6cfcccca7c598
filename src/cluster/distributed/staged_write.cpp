#include "cluster/distributed/staged_write.h"

#include <set>

#include "cluster/distributed/plan_format.h"
#include "exec/engines/table_sources.h"
#include "exec/statements/deduplication.h"
#include "exec/statements/insertion.h"

namespace howdah::cluster {
namespace {

void add_rows(std::string_view message, std::span<const Type> types, Insertion& insertion) {
    ByteReader in(message.substr(sizeof(Step)));
    while (!in.at_end()) {
        insertion.add_chunk(read_chunk(in, types));
    }
}

}  // namespace

StagedWrite::StagedWrite(const Node& node, const Opening& opening, Cancellation& cancellation)
    : session_(node, opening.user, cancellation), token_("write:" + opening.name) {}

void StagedWrite::insert(ByteReader& begin, const NextRows& next) {
    Transaction& transaction = session_.transaction();
    transaction.begin_statement();
    const Transaction::Savepoint start = transaction.savepoint();
    try {
        inserts_.push_back({start, run(begin, next)});
    } catch (...) {
        transaction.rollback_to(start);
        throw;
    }
}

TablePtr StagedWrite::run(ByteReader& begin, const NextRows& next) {
    const Caller caller(begin);
    const std::string database(begin.read_string());
    const ast::TableName name = make_table_name(database, begin.read_string(), true);
    const auto context = session_.make_context(caller.settings, database);
    if (context->limits.readonly) {
        throw Error(SqlState::read_only_sql_transaction, "user \"{}\" is read-only", caller.user);
    }
    const MemoryBudgetScope budget(&context->memory);
    Transaction& transaction = session_.transaction();
    transaction.require(Privilege::insert, *context->table(name));
    const TablePtr table = context->lock_rows(name, LockMode::insert);
    if (transaction.has_token(*table, token_)) {
        while (next()) {
        }
        return nullptr;
    }

    ast::Names names;
    std::vector<Type> types;
    for (NamedType& column : read_schema(begin)) {
        names.push_back({.text = std::move(column.name), .quoted = true});
        types.push_back(std::move(column.type));
    }
    insert_once(*context, table, listed_columns(table->definition, names), [&](Insertion& insertion) {
        while (const std::optional<std::string> message = next()) {
            add_rows(*message, types, insertion);
        }
    });
    return table;
}

void StagedWrite::undo(std::size_t kept) {
    if (kept < inserts_.size()) {
        session_.transaction().rollback_to(inserts_[kept].start);
        inserts_.resize(kept);
    }
}

void StagedWrite::commit() {
    Transaction& transaction = session_.transaction();
    std::set<ObjectId> marked;
    for (const auto& [start, table] : inserts_) {
        if (table && marked.insert(table->id).second) {
            transaction.add_token(*table, token_, transaction.savepoint());
        }
    }
    transaction.commit();
}

}  // namespace howdah::cluster
