#include "catalog/postgres/relations.h"

#include <algorithm>
#include <sstream>

#include "catalog/catalog.h"
#include "catalog/transaction.h"
#include "core/error.h"

namespace howdah::postgres {
namespace {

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
        case TableKind::system: return table->system->is_view ? "v" : "r";
        default: return "r";
    }
}

std::vector<std::pair<ObjectId, std::string_view>> Scene::schemas() const {
    std::vector<std::pair<ObjectId, std::string_view>> all = {{public_schema, "public"}};
    for (const DatabasePtr& schema : transaction.catalog().system_tables().schemas()) {
        all.emplace_back(schema->id, schema->name);
    }
    return all;
}

RolePtr Scene::owner(ObjectId role) const {
    const RolePtr found = role == no_object ? nullptr : snapshot.find_role(role);
    return found ? found : snapshot.find_role(default_user);
}

std::vector<Relation> Scene::relations() const {
    std::vector<Relation> all;
    for (const auto& [id, name] : schemas()) {
        const DatabasePtr database =
            snapshot.find_database({id == public_schema ? viewer.database : std::string(name), true});
        if (!database || (id == public_schema && database->id == system_schema)) {
            continue;
        }
        for (const TablePtr& table : snapshot.tables(*database)) {
            if (transaction.rights().can_see(*database, *table)) {
                all.push_back({id, name, table, owner(table->definition.owner)});
            }
        }
    }
    return all;
}

void add_relations(SystemTables& tables) {
    std::map<std::string_view, Filler> fillers;
    for (const auto family :
         {server_fillers, table_fillers, type_fillers, information_schema_fillers, privilege_fillers}) {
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
