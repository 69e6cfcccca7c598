// The statements that take several kinds of object, and DO.
#include "exec/statements/postgres/statements.h"

#include <algorithm>

#include "exec/engines/columns.h"
#include "exec/statements/postgres/alter_table.h"
#include "exec/statements/postgres/constraints.h"
#include "exec/statements/postgres/dependents.h"
#include "exec/statements/postgres/enums.h"
#include "exec/statements/postgres/names.h"
#include "exec/statements/postgres/schemas.h"
#include "exec/statements/statements.h"

namespace howdah {
namespace postgres {
namespace {

using Kind = ddl::ObjectKind;

void alter_index(const ddl::AlterObject& alter, StatementContext& context) {
    const auto [table, key] = lock_index(alter.name, alter.if_exists, context);
    if (const auto* rename = std::get_if<ddl::RenameTo>(&alter.action); table && rename != nullptr) {
        rename_key(*key, rename->name, *table, context);
    } else if (table && !std::holds_alternative<ddl::StorageHint>(alter.action)) {
        throw Error(SqlState::wrong_object_type, "index \"{}\" has the schema and the owner of its table", key->name);
    }
}

void drop_index(const ast::TableName& name, const ddl::Drop& drop, StatementContext& context) {
    const auto [table, key] = lock_index(name, drop.if_exists, context);
    if (table && key->is_constraint()) {
        throw Error(SqlState::dependent_objects_still_exist,
                    "cannot drop index {0} because constraint {0} on table {1} requires it", key->name, table->name)
            .with_hint("You can drop constraint {} on table {} instead.", key->name, table->name);
    }
    if (table) {
        drop_key(*key, *table, drop.cascade, context);
    }
}

void drop_object(const ast::TableName& name, const ddl::Drop& drop, StatementContext& context) {
    switch (drop.kind) {
        case Kind::index: return drop_index(name, drop, context);
        case Kind::schema: return drop_schema(name.table, drop, context);
        case Kind::extension: return drop_extension(name.table, drop.if_exists, context);
        case Kind::type:
            if (const EnumTypePtr type = lock_type(name, drop.if_exists, context)) {
                drop_type(*type, drop.cascade, context);
            }
            return;
        default:
            if (const TablePtr sequence = lock_relation(name, Privilege::drop, drop.if_exists, context)) {
                require_kind(*sequence, TableKind::sequence);
                drop_relations({sequence->id}, drop.cascade, context);
            }
    }
}

void comment_on_relation(const ddl::Comment& comment, StatementContext& context) {
    const auto [table, key] = comment.kind == Kind::index
                                  ? lock_index(comment.name, false, context)
                                  : std::pair(lock_relation(comment.name, Privilege::alter, false, context),
                                              static_cast<const TableKey*>(nullptr));
    TableDefinition definition = table->definition;
    if (key != nullptr) {
        std::ranges::find(definition.constraints.keys, key->number, &TableKey::number)->comment = comment.text;
    } else if (comment.kind == Kind::column) {
        definition.columns[column_position(definition, comment.member)].comment = comment.text;
    } else if (comment.kind == Kind::constraint) {
        named_constraint(definition.constraints, comment.member, *table).comment = comment.text;
    } else {
        definition.comment = comment.text;
    }
    context.transaction.alter_table(*table, std::move(definition));
}

}  // namespace

Outcome run(const ddl::AlterObject& alter, StatementContext& context) {
    if (alter.kind == Kind::index) {
        alter_index(alter, context);
    } else if (alter.kind == Kind::type) {
        alter_type(alter, context);
    } else if (alter.kind != Kind::sequence) {
        alter_holder(alter, context);
    } else if (const TablePtr sequence = lock_relation(alter.name, Privilege::alter, alter.if_exists, context)) {
        require_kind(*sequence, TableKind::sequence);
        std::visit([&](const auto& action) { change(action, *sequence, context); }, alter.action);
    }
    return {.tag = fmt::format("ALTER {}", keyword_of(alter.kind))};
}

Outcome run(const ddl::Drop& drop, StatementContext& context) {
    for (const ast::TableName& name : drop.names) {
        drop_object(name, drop, context);
    }
    return {.tag = fmt::format("DROP {}", keyword_of(drop.kind))};
}

Outcome run(const ddl::Comment& comment, StatementContext& context) {
    if (comment.kind == Kind::type) {
        const EnumTypePtr type = lock_type(comment.name, false, context);
        EnumType changed = *type;
        changed.comment = comment.text;
        store_type(*type, std::move(changed), context);
    } else if (comment.kind == Kind::schema || comment.kind == Kind::database) {
        context.transaction.alter_database(*owned_holder(comment.kind, comment.name.table, context),
                                           [&](Database& changed) { changed.comment = comment.text; });
    } else if (comment.kind != Kind::extension) {  // Each has its own description, which pg_dump repeats.
        comment_on_relation(comment, context);
    }
    return {.tag = "COMMENT"};
}

Outcome run(const ddl::Maintain& maintain, StatementContext& context) {
    for (const ast::TableName& name : maintain.tables) {
        context.table(name);
    }
    return {.tag = maintain.tag};
}

Outcome run(const ddl::Block& block, StatementContext& context) {
    const Transaction::Savepoint start = context.transaction.savepoint();
    try {
        for (const ast::Statement& statement : block.statements) {
            if (effect_of(statement) == Effect::irrevocable || statement.on_cluster) {
                throw Error(SqlState::feature_not_supported, "DO takes only statements that can be rolled back");
            }
            run_statement(statement, context);
        }
    } catch (const Error& error) {
        if (std::ranges::count(block.ignored, sqlstate_code(error.state())) == 0) {
            // Its offset counts within the block's text.
            throw Error(error.state(), "{}", error.message())
                .with_detail("{}", error.detail())
                .with_hint("{}", error.hint());
        }
        context.transaction.rollback_to(start);
    }
    return {.tag = "DO"};
}

}  // namespace postgres

Outcome run(const ast::Definition& definition, StatementContext& context) {
    return std::visit([&](const auto& node) { return postgres::run(node, context); }, definition.statement->node);
}

}  // namespace howdah
