#include "mysql/schema/shown_tables.h"

#include <map>
#include <set>

#include "mysql/schema/charset.h"

namespace howdah::mysql {
namespace {

/// Nothing if there is no such table.
std::optional<SourceTable> shown_table(Connection& source, const std::string& database, const ServerFacts& server,
                                       const std::string& name) {
    constexpr unsigned no_such_table = 1146;
    try {
        const SourceStatement statement =
            parse_statement(source.query("SHOW CREATE TABLE " + quoted_name(name)).at(0).at(1), database);
        if (const auto* obscure = std::get_if<ObscureDefinition>(&statement)) {
            throw Fault(obscure->fault);
        }
        const auto* create = std::get_if<CreateTable>(&statement);
        // The source names each table's character set.
        return create != nullptr ? std::optional(edit_table({.name = name}, create->edit, {.server = server}).table)
                                 : std::nullopt;
    } catch (const Fault& fault) {
        return SourceTable{.name = name, .fault = fault};
    } catch (const SourceError& error) {
        return error.code() == no_such_table ? std::nullopt
                                             : std::optional(SourceTable{.name = name, .fault = unreadable(error)});
    }
}

bool has_same_labels(const SourceColumn& known, const SourceColumn& shown) {
    return std::ranges::equal(known.labels, shown.labels, [](const std::string& ours, const std::string& theirs) {
        return ours == theirs || theirs.find('?') != std::string::npos;
    });
}

bool has_same_meaning(const SourceColumn& known, const SourceColumn& shown) {
    if (!is_same_name(known.name, shown.name) || known.kind != shown.kind) {
        return false;
    }
    switch (known.kind) {
        case Kind::integer: return known.size == shown.size && known.is_unsigned == shown.is_unsigned;
        case Kind::text:
            return known.charset == shown.charset || (is_utf8_charset(known.charset) && is_utf8_charset(shown.charset));
        case Kind::bytes: return known.extent != Extent::fixed || known.size == shown.size;
        case Kind::enumeration:
        case Kind::set: return has_same_labels(known, shown);
        default: return known.type().bare() == shown.type().bare();
    }
}

bool is_unique(const std::vector<std::size_t>& key, const SourceTable& table) {
    return std::ranges::any_of(table.indexes, [&](const Index& index) {
        const std::vector<std::size_t> columns = table.find_columns(index.columns);
        return index.is_unique && !columns.empty() &&
               std::ranges::all_of(columns, [&](std::size_t column) { return std::ranges::count(key, column) > 0; });
    });
}

/// The foreign keys that change rows, but for their names, which the source may have made up otherwise, and for those
/// of parents in other databases, whose renaming is not followed.
auto cascades_of(const SourceTable& table, const std::string& database, const ServerFacts& server) {
    using Action = ForeignKey::Action;
    std::set<std::tuple<std::vector<std::size_t>, std::string, Action, Action>> cascades;
    for (const ForeignKey& key : table.foreign_keys) {
        if (key.on_delete != Action::none || key.on_update != Action::none) {
            const bool is_own = server.stored_name(key.parent.database) == server.stored_name(database);
            cascades.emplace(table.find_columns(key.columns), is_own ? key.parent.table : "", key.on_delete,
                             key.on_update);
        }
    }
    return cascades;
}

}  // namespace

void start_reading(Connection& source, const std::string& database) {
    // Writers queue behind a lock that is waited for, so none is waited for long.
    source.query(
        "SET sql_mode = '', time_zone = '+00:00', sql_quote_show_create = 1, sql_select_limit = 18446744073709551615, "
        "sql_big_selects = 1, autocommit = 1, lock_wait_timeout = 5, net_write_timeout = 3600, wait_timeout = "
        "604800, " +
        std::string(source.is_mariadb() ? "max_statement_time = 0" : "max_execution_time = 0"));
    source.query("USE " + quoted_name(database));
}

std::vector<SourceTable> shown_tables(Connection& source, const std::string& database, const ServerFacts& server,
                                      const std::vector<std::string>& also) {
    std::map<std::string, std::string> kinds;
    for (const Connection::Row& listed : source.query("SHOW FULL TABLES")) {
        kinds.emplace(server.stored_name(listed.at(0)), listed.at(1));
    }
    for (const std::string& name : also) {
        kinds.try_emplace(name);
    }
    std::vector<SourceTable> tables;
    for (const auto& [name, kind] : kinds) {
        if (kind == "SEQUENCE") {
            tables.push_back({.name = name, .is_sequence = true});
        } else if (auto table = kind == "VIEW" ? std::nullopt : shown_table(source, database, server, name)) {
            tables.push_back(std::move(*table));
        }
    }
    return tables;
}

Fault unreadable(const SourceError& error) {
    if (!error.is_denial() && !error.is_about_table()) {
        throw error;
    }
    return Fault("it cannot be read ({})", error.message())
        .advising(error.is_denial() ? "GRANT SELECT on the source's database." : "Repair it on the source.");
}

std::string difference(const SourceTable& known, const SourceTable& shown, const std::string& database,
                       const ServerFacts& server) {
    const auto [ours, theirs] = std::ranges::mismatch(known.columns, shown.columns, has_same_meaning);
    if (ours != known.columns.end() || theirs != shown.columns.end()) {
        return fmt::format("column \"{}\"", ours != known.columns.end() ? ours->name : theirs->name);
    }
    if (!known.key().empty() && !is_unique(known.key(), shown)) {
        return "key";
    }
    if (shown.obstacle_beside_key() && !known.obstacle_beside_key()) {
        return "engine";
    }
    const bool has_same_cascades = cascades_of(known, database, server) == cascades_of(shown, database, server);
    return server.logs_cascades || has_same_cascades ? "" : "foreign keys";
}

}  // namespace howdah::mysql
