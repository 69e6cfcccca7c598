#include "exec/backup/restored_objects.h"

#include <algorithm>
#include <set>

#include "catalog/login.h"
#include "core/ascii.h"
#include "core/error.h"
#include "exec/backup/moves.h"
#include "exec/engines/table_engine.h"
#include "exec/statements/postgres/names.h"
#include "exec/statements/postgres/stored_expressions.h"
#include "sql/rewrite.h"

namespace howdah {
namespace {

class ObjectRestorer {
public:
    ObjectRestorer(const BackupContents& contents, const RestoreChoice& choice, bool plain_engines,
                   StatementContext& context)
        : contents_(contents),
          choice_(choice),
          plain_engines_(plain_engines),
          context_(context),
          transaction_(context.transaction) {}

    /// Tables may refer to each other in circles, so all are created before any is linked.
    std::map<ObjectId, TablePtr> run() {
        transaction_.lock_roles();
        for_each_chosen<Role>([&](const Role& role) { create_role(role); });
        for_each_chosen<SqlFunction>([&](const SqlFunction& function) {
            if (!transaction_.lock_function(function.name)) {
                transaction_.put_function(function.name, function.lambda);
            }
        });
        for_each_chosen<Database>([&](const Database& holder) { holder_for(holder.id); });
        for_each_chosen<EnumType>([&](const EnumType& type) { type_for(type.id); });
        for_each_chosen<Table>([&](const Table& table) {
            std::ranges::copy(owned_sequences(table), std::inserter(owned_sequences_, owned_sequences_.end()));
        });
        for_each_chosen<Table>([&](const Table& table) { create_table(table); });
        for_each_chosen<Table>([&](const Table& table) { link_table(table); });
        for (const auto& [id, entry] : contents_) {
            if (const auto* role = dynamic_cast<const Role*>(entry.object.get())) {
                restore_rights(*role);
            }
        }
        return std::move(tables_);
    }

private:
    template <typename Kind>
    void for_each_chosen(const std::function<void(const Kind&)>& restore) {
        for (const auto& [id, new_name] : choice_) {
            if (const auto* object = dynamic_cast<const Kind*>(contents_.at(id).object.get())) {
                restore(*object);
            }
        }
    }

    template <typename Kind>
    const Kind& stored(ObjectId id) const {
        return dynamic_cast<const Kind&>(*contents_.at(id).object);
    }

    std::optional<ast::TableName> new_name_of(ObjectId id) const {
        return choice_.contains(id) ? choice_.at(id) : std::nullopt;
    }

    // Roles.

    RolePtr find_role(ObjectId id) const {
        return contents_.contains(id) ? transaction_.snapshot().find_role(ast::Name{stored<Role>(id).name, true})
                                      : nullptr;
    }

    ObjectId owner_for(ObjectId id) const {
        const RolePtr role = find_role(id);
        return role ? role->id : transaction_.login().user().id;
    }

    void create_role(const Role& role) {
        if (!find_role(role.id)) {
            RoleDefinition definition = role.definition;
            definition.member_of.clear();
            definition.grants.clear();
            transaction_.put_role({no_object, role.name, std::move(definition)});
            created_.insert(role.id);
        }
    }

    /// A role that was there before gains rights only on what has been created.
    void restore_rights(const Role& old) {
        const RolePtr live = find_role(old.id);
        if (!live) {
            return;
        }
        Role role = *live;
        const bool is_new = created_.contains(old.id);
        for (const ObjectId other : is_new ? old.definition.member_of : std::vector<ObjectId>()) {
            if (const RolePtr found = find_role(other)) {
                role.definition.member_of.push_back(found->id);
            }
        }
        for (Grant grant : old.definition.grants) {
            const auto [database, table] = grant.scope;
            if (tables_.contains(table)) {
                grant.scope = {tables_.at(table)->parent, tables_.at(table)->id};
            } else if (table == no_object && holders_.contains(database) && (is_new || created_.contains(database))) {
                grant.scope.database = holders_.at(database)->id;
            } else if (!is_new || std::max(database, table) >= first_user_object) {
                continue;
            }
            role.definition.grants.push_back(grant);
        }
        if (is_new || role.definition.grants.size() != live->definition.grants.size()) {
            transaction_.put_role(std::move(role));
        }
    }

    // Databases, schemas and types.

    void require_plain_engines(std::string_view kind, const Object& object, std::string_view engine) const {
        if (!plain_engines_) {
            throw Error(SqlState::feature_not_supported, "{} \"{}\" cannot be restored with its engine, {}", kind,
                        object.name, engine)
                .with_detail("It would join in with other servers that have moved on since the backup.")
                .with_hint("Add SETTINGS plain_engines = 1 to restore the rows without it.");
        }
    }

    /// It is created if it does not exist.
    DatabasePtr holder_for(ObjectId id) {
        if (!holders_.contains(id)) {
            const auto& old = stored<Database>(id);
            const DatabasePtr holder = old.is_schema() ? schema_for(old) : database_for(old);
            holders_[id] = holder;
        }
        return holders_.at(id);
    }

    DatabasePtr database_for(const Database& old) {
        const std::string name = new_name_of(old.id).value_or(ast::TableName{.table = {old.name}}).table.text;
        const DatabasePtr created = transaction_.create_database(name, true);
        if (!created) {
            return transaction_.snapshot().database({name, true});
        }
        if (old.engine) {
            require_plain_engines("database", old, old.engine->name.text);
        }
        return put_holder(old, created->id, no_object, name);
    }

    DatabasePtr schema_for(const Database& old) {
        const DatabasePtr database = holder_for(old.database_id());
        const DatabasePtr live = transaction_.lock_schema_name(*database, old.name);
        return live ? live : put_holder(old, transaction_.new_object_id(), schemas_of(database->id), old.name);
    }

    DatabasePtr put_holder(const Database& old, ObjectId id, ObjectId parent, const std::string& name) {
        auto holder = std::make_shared<Database>(old);
        holder->id = id;
        holder->parent = parent;
        holder->name = name;
        holder->owner = owner_for(old.owner);
        holder->engine.reset();
        transaction_.put_object(holder);
        created_.insert(old.id);
        return holder;
    }

    /// It is created if it does not exist.
    EnumTypePtr type_for(ObjectId id) {
        const auto& old = stored<EnumType>(id);
        const DatabasePtr holder = holder_for(old.parent);
        if (const ObjectPtr live = transaction_.lock_object_name(*holder, old.name)) {
            auto type = std::dynamic_pointer_cast<const EnumType>(live);
            if (!type || type->labels != old.labels) {
                throw Error(SqlState::duplicate_object, "\"{}\" exists, and differs from the backup's type", old.name);
            }
            return type;
        }
        auto type = std::make_shared<EnumType>(old);
        type->id = transaction_.new_object_id();
        type->parent = holder->id;
        type->owner = owner_for(old.owner);
        transaction_.put_object(type);
        return type;
    }

    void renew(Type& type) {
        if (const DeclaredName* declared = type.declared_name()) {
            // A ClickHouse table has the labels that the enum had when the table was made, under their numbers then.
            const Type current = type_for(static_cast<ObjectId>(declared->oid))->type();
            const std::span<const EnumEntry> entries = type.enum_entries();
            type = Type::declared_enumeration(*current.declared_name(), {entries.begin(), entries.end()})
                       .nullable(type.is_nullable());
        } else if (type.id() == TypeId::array && type.element().declared_name() != nullptr) {
            Type element = type.element();
            renew(element);
            type = Type::array(element).nullable(type.is_nullable());
        }
    }

    // Tables.

    void create_table(const Table& old) {
        TableDefinition definition = old.definition;
        if (definition.replication) {
            require_plain_engines("table", old, definition.engine());
            definition.replication.reset();
        }
        if (const auto& engine = stored<Database>(old.parent).engine) {  // Only it knows which rows are current.
            require_plain_engines("table", old, engine->name.text);
        }
        if (definition.sequence) {
            definition.sequence->counter = transaction_.new_object_id();
        }
        if (definition.layout) {
            auto layout = std::make_shared<PartLayout>(*definition.layout);
            std::ranges::for_each(layout->schema, [&](NamedType& column) { renew(column.type); });
            definition.layout = std::move(layout);
        }
        std::ranges::for_each(definition.columns, [&](ColumnDefinition& column) { renew(column.type); });
        definition.view_source = definition.view_target = no_object;
        definition.needs.clear();
        definition.constraints.foreign_keys.clear();

        const std::optional<ast::TableName> new_name = new_name_of(old.id);
        const DatabasePtr holder =
            new_name ? transaction_.snapshot().database_of(*new_name, context_.query.database) : holder_for(old.parent);
        std::string name = new_name ? new_name->table.text : old.name;
        if (new_name || !created_.contains(old.parent)) {
            for (TableKey& key : definition.constraints.keys) {
                key.name = free_name(*holder, key.name);
            }
            name = owned_sequences_.contains(old.id) ? free_name(*holder, name) : name;
        }
        if (transaction_.lock_name(*holder, name)) {
            throw Error(SqlState::duplicate_table, R"(table "{}" already exists in "{}")", name, holder->name)
                .with_hint("Restore it AS another name, or drop it first in the same transaction.");
        }
        tables_[old.id] = transaction_.create_table(*holder, name, std::move(definition));
        note_move(old, {transaction_.snapshot().holder_name(*holder), {name, true}});
    }

    /// The original of a restored table may still have the names of its indexes and sequences.
    std::string free_name(const Database& holder, const std::string& name) {
        const auto is_taken = [&](const std::string& each) { return postgres::is_name_taken(holder, each, context_); };
        return is_taken(name) ? postgres::choose_name(name, {}, "restored", is_taken) : name;
    }

    void note_move(const Object& old, const ast::TableName& place) {
        const auto& holder = stored<Database>(old.parent);
        const std::string database = holder.is_schema() ? stored<Database>(holder.database_id()).name + '.' : "";
        moves_.add(database + holder.name, old.name, place);
    }

    /// The id that stands now for one in the backup.
    ObjectId id_for(ObjectId id, const Table& user) {
        if (id < first_user_object) {
            return id;
        }
        if (tables_.contains(id)) {
            return tables_.at(id)->id;
        }
        const Object& old = *contents_.at(id).object;
        if (dynamic_cast<const EnumType*>(&old) != nullptr) {
            return type_for(id)->id;
        }
        const DatabasePtr holder = holder_for(old.parent);
        const std::vector<TablePtr> tables = transaction_.snapshot().tables(*holder);
        const auto live = std::ranges::find(tables, old.name, &Table::name);
        if (live == tables.end() || (*live)->definition.schema() != stored<Table>(id).definition.schema()) {
            throw Error(SqlState::undefined_table, R"("{}" needs "{}", which is missing or has other columns now)",
                        user.name, old.name)
                .with_hint("Restore them together.");
        }
        return (*live)->id;
    }

    ForeignKey linked(ForeignKey key, const Table& user) {
        const bool is_together = tables_.contains(key.referenced_table);
        key.referenced_table = id_for(key.referenced_table, user);
        if (is_together) {
            return key;
        }
        const TablePtr referenced = transaction_.lock_table(key.referenced_table, LockMode::define);
        if (!referenced ||
            std::ranges::count(referenced->definition.constraints.keys, key.referenced_key, &TableKey::number) == 0) {
            throw Error(SqlState::undefined_object, "the key that \"{}\" refers to has been dropped", key.name);
        }
        key.is_validated = false;
        context_.client->notice(Error(SqlState::warning,
                                      R"(foreign key "{}" is NOT VALID, since "{}" was not restored)", key.name,
                                      referenced->name));
        return key;
    }

    /// The first argument of these engines is a database, and a Buffer's second a table in it.
    void follow_moves_in_engine(TableDefinition& definition, const Table& old) {
        ast::Storage& storage = definition.storage;
        const auto set_argument = [&](std::size_t index, const std::string& text) {
            storage.engine_arguments[index] = ast::make_literal(ast::LiteralKind::string, text);
        };
        const auto& home = stored<Database>(old.parent);
        if (definition.engine() == "Buffer") {
            ast::TableName target{argument_database(storage).value_or(ast::Name{home.name}),
                                  {argument_name(storage, 1).text}};
            if (moves_.follow(target)) {
                set_argument(0, target.database.value_or(ast::Name()).text);
                set_argument(1, target.table.text);
            }
        } else if (definition.engine() == "Merge" && storage.engine_arguments[0]->as<ast::Call>() == nullptr &&
                   argument_database(storage).value_or(ast::Name()).text == home.name) {
            set_argument(0, holder_for(home.id)->name);
        }
    }

    /// Stored expressions name sequences by their ids.
    void link_sequences(TableDefinition& definition, const Table& old) {
        for (ColumnDefinition& column : definition.columns) {
            column.owned_sequence = id_for(column.owned_sequence, old);
        }
        const auto renumber = [&](ast::Expression& part) {
            if (const ast::Literal* oid = sequence_argument(part)) {
                const std::string renewed = std::to_string(id_for(std::stoul(oid->text), old));
                std::get<ast::Call>(part.node).arguments = {ast::make_literal(ast::LiteralKind::integer, renewed)};
            }
        };
        for (ast::ExpressionPtr* stored : postgres::stored_expressions(definition)) {
            *stored = definition.is_postgres ? ast::rewrite(*stored, {.expression = renumber}) : *stored;
        }
    }

    void note_moved_types(const Table& view) {
        for (const ObjectId id : view.definition.needs) {
            const auto* old =
                id < first_user_object ? nullptr : dynamic_cast<const EnumType*>(contents_.at(id).object.get());
            if (old != nullptr) {
                note_move(*old, {transaction_.snapshot().holder_name(*holder_for(old->parent)), {old->name, true}});
            }
        }
    }

    void link_table(const Table& old) {
        TablePtr& table = tables_.at(old.id);
        TableDefinition definition = table->definition;
        definition.view_source = id_for(old.definition.view_source, old);
        definition.view_target = id_for(old.definition.view_target, old);
        std::ranges::transform(old.definition.needs, std::back_inserter(definition.needs),
                               [&](ObjectId needed) { return id_for(needed, old); });
        std::ranges::transform(old.definition.constraints.foreign_keys,
                               std::back_inserter(definition.constraints.foreign_keys),
                               [&](const ForeignKey& key) { return linked(key, old); });
        link_sequences(definition, old);
        if (definition.definer != no_object) {
            const RolePtr definer = find_role(definition.definer);
            if (!definer) {
                throw Error(SqlState::undefined_object, "the definer of view \"{}\" does not exist", old.name);
            }
            definition.definer = definer->id;
        }
        if (!definition.view_query.empty()) {
            note_moved_types(old);
            definition.view_query = moves_.followed_in(definition.view_query);
        }
        follow_moves_in_engine(definition, old);
        table = transaction_.alter_table(*table, std::move(definition));
        transaction_.change_owner(*table, owner_for(old.definition.owner));
    }

    const BackupContents& contents_;
    const RestoreChoice& choice_;
    const bool plain_engines_;
    StatementContext& context_;
    Transaction& transaction_;

    // By the ids in the backup.
    std::map<ObjectId, DatabasePtr> holders_;
    std::map<ObjectId, TablePtr> tables_;
    std::set<ObjectId> created_;  // Roles, databases and schemas.
    std::set<ObjectId> owned_sequences_;
    Moves moves_;
};

}  // namespace

std::map<ObjectId, TablePtr> restore_objects(const BackupContents& contents, const RestoreChoice& choice,
                                             bool plain_engines, StatementContext& context) {
    return ObjectRestorer(contents, choice, plain_engines, context).run();
}

}  // namespace howdah
