#include "catalog/postgres/relations.h"

#include <algorithm>
#include <sstream>

#include "catalog/catalog.h"
#include "catalog/transaction.h"
#include "core/error.h"

namespace howdah::postgres {
namespace {

constexpr std::size_t oids_per_table = 4096;

constexpr std::string_view declarations =
#include "catalog/postgres/relations.inc"
    ;

/// `name:type`, where the type may end with `[]` and then with `?`.
ColumnDefinition parse_column(std::string_view text) {
    const auto take_suffix = [&](std::string_view suffix) {
        const bool found = text.ends_with(suffix);
        text.remove_suffix(found ? suffix.size() : 0);
        return found;
    };
    const bool is_nullable = take_suffix("?");
    const bool is_array = take_suffix("[]");
    const std::size_t colon = text.find(':');
    const Oid oid = std::ranges::find(postgres_types(), text.substr(colon + 1), &PostgresType::name)->oid;
    const Type scalar = oid == Oid::regproc ? type_function_id() : type_of_oid(oid);
    return {.name = std::string(text.substr(0, colon)),
            .type = (is_array ? Type::array(scalar) : scalar).nullable(is_nullable)};
}

std::vector<SystemTable> declared_relations() {
    std::vector<SystemTable> relations;
    std::istringstream words{std::string(declarations)};
    for (std::string word, kind; words >> word;) {
        if (word.find(':') != std::string::npos) {
            relations.back().columns.push_back(parse_column(word));
            continue;
        }
        SystemTable& relation = relations.emplace_back();
        relation.name = word.substr(word.find('.') + 1);
        relation.schema = word.starts_with("pg_catalog.") ? pg_catalog_schema : information_schema;
        words >> relation.oid >> kind;
        relation.is_view = kind == "v";
    }
    return relations;
}

}  // namespace

Rows::Rows(std::span<const ColumnDefinition> columns) {
    for (const ColumnDefinition& column : columns) {
        positions_.emplace(column.name, builders_.size());
        builders_.emplace_back(column.type);
    }
}

void Rows::add(std::initializer_list<Cell> cells) {
    for (const Cell& cell : cells) {
        builders_[positions_.at(cell.column)].append_value(cell.value);
    }
    ++count_;
    for (VectorBuilder& builder : builders_) {
        if (builder.size() < count_) {
            builder.append_default();
        }
        HOWDAH_ASSERT(builder.size() == count_);
    }
}

Chunk Rows::finish() {
    Chunk chunk{.rows = count_};
    std::ranges::transform(builders_, std::back_inserter(chunk.columns), &VectorBuilder::finish);
    return chunk;
}

std::string_view Relation::kind() const {
    switch (table->definition.kind) {
        case TableKind::view: return "v";
        case TableKind::materialized_view: return "m";
        case TableKind::sequence: return "S";
        case TableKind::system: return table->system->is_view ? "v" : "r";
        default: return "r";
    }
}

ObjectId member_oid(const Table& table, std::size_t position) {
    return derived_oid | (table.id * oids_per_table + position) % derived_oid;
}

ObjectId constraint_oid(const Table& table, const TableMember& constraint) {
    return member_oid(table, oids_per_table - constraint.number);
}

ObjectId index_oid(const Table& table, const TableMember& key) {
    return member_oid(table, oids_per_table - max_table_members - key.number);
}

Oid array_oid(const EnumType& type) {
    return travels_as(Type::array(type.type()));
}

std::string yes_or_no(bool value) {
    return value ? "YES" : "NO";
}

Namespace Scene::schema(const DatabasePtr& holder) const {
    const bool is_public =
        holder->id >= first_user_object && !holder->is_schema() && holder != snapshot.temporary_database();
    return {is_public ? public_schema : holder->id, is_public ? std::string_view("public") : holder->name, holder};
}

std::vector<Namespace> Scene::schemas() const {
    std::vector<DatabasePtr> holders = transaction.catalog().system_tables().schemas();
    if (const DatabasePtr database = snapshot.find_database({viewer.database, true});
        database && database->id >= first_user_object) {
        std::ranges::copy(snapshot.schemas(*database), std::back_inserter(holders));
        holders.insert(holders.begin(), database->has_public_schema ? 1 : 0, database);
    }
    holders.insert(holders.end(), snapshot.temporary_database() ? 1 : 0, snapshot.temporary_database());
    std::vector<Namespace> all(holders.size());
    std::ranges::transform(holders, all.begin(), [&](const DatabasePtr& holder) { return schema(holder); });
    return all;
}

std::vector<ObjectId> Scene::searched_schemas() const {
    std::vector<ObjectId> searched = {snapshot.temporary_database() ? snapshot.temporary_database()->id : no_object};
    for (const DatabasePtr& holder : snapshot.searched_schemas(viewer.database)) {
        searched.push_back(schema(holder).oid);
    }
    searched.push_back(pg_catalog_schema);
    return searched;
}

std::vector<EnumTypePtr> Scene::types() const {
    std::vector<EnumTypePtr> all;
    for (const Namespace& each : schemas()) {
        std::ranges::copy(snapshot.types(*each.holder), std::back_inserter(all));
    }
    return all;
}

RolePtr Scene::owner(ObjectId role) const {
    const RolePtr found = role == no_object ? nullptr : snapshot.find_role(role);
    return found ? found : snapshot.find_role(default_user);
}

Relation Scene::relation(const TablePtr& table) const {
    const Namespace place = schema(snapshot.database_of(*table));
    return {place.oid, place.name, table, owner(table->definition.owner)};
}

std::vector<Relation> Scene::relations(std::string_view kind) const {
    std::vector<Relation> all;
    for (const auto& [id, name, holder] : schemas()) {
        for (const TablePtr& table : snapshot.tables(*holder)) {
            Relation found{id, name, table, owner(table->definition.owner)};
            if ((kind.empty() || found.kind() == kind) && transaction.rights().can_see(*holder, *table) &&
                (!table->is_temporary || table->definition.is_postgres)) {
                all.push_back(std::move(found));
            }
        }
    }
    return all;
}

void add_relations(SystemTables& tables) {
    std::map<std::string_view, Filler> fillers;
    for (const auto family : {server_fillers, table_fillers, type_fillers, information_schema_fillers,
                              privilege_fillers, constraint_fillers, index_fillers, object_fillers}) {
        for (const Filler filler : family()) {
            fillers.emplace(filler.relation, filler);
        }
    }
    for (SystemTable& relation : declared_relations()) {
        auto filler = fillers.extract(relation.name);
        relation.read = [columns = relation.columns, fill = filler ? filler.mapped().fill : nullptr](
                            Transaction& transaction, const Viewer& viewer) {
            Rows rows(columns);
            if (fill != nullptr) {
                fill({transaction, viewer, transaction.snapshot()}, rows);
            }
            return rows.finish();
        };
        tables.add(std::move(relation));
    }
    HOWDAH_ASSERT(fillers.empty());
}

}  // namespace howdah::postgres
