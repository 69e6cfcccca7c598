// BACKUP and RESTORE.
#include "sql/grammar.h"

namespace howdah::grammar {

using namespace ast;

namespace {

Backup::Place place(TokenCursor& in) {
    in.refuse({"FILE", "S3", "AZUREBLOBSTORAGE", "MEMORY", "NULL"}, "a backup in");
    if (!in.accept("DISK (")) {
        throw in.unexpected("Disk('disk', 'name')");
    }
    Backup::Place place{.disk = in.expect_string()};
    in.expect(",");
    place.name = in.expect_string();
    in.expect(")");
    return place;
}

Backup::Item item(TokenCursor& in, bool is_restore) {
    in.refuse({"TEMPORARY TABLE"}, "a backup of a");
    Backup::Item item{.is_database = in.accept("DATABASE")};
    if (!item.is_database && !in.accept_any({"TABLE", "VIEW", "DICTIONARY"})) {
        throw in.unexpected("TABLE, DATABASE or ALL");
    }
    const auto name = [&] {
        return item.is_database ? TableName{.table = in.expect_name("a database name")} : table_name(in);
    };
    item.name = name();
    if (is_restore && in.accept("AS")) {
        item.new_name = name();
    }
    return item;
}

}  // namespace

std::optional<StatementNode> backup_statement(TokenCursor& in) {
    Backup backup{.is_restore = in.accept("RESTORE")};
    if (!backup.is_restore && !in.accept("BACKUP")) {
        return std::nullopt;
    }
    if (!in.accept("ALL")) {
        backup.items = in.comma_list([&](TokenCursor& /*same*/) { return item(in, backup.is_restore); });
    }
    const std::string_view verb = backup.is_restore ? "RESTORE with" : "BACKUP with";
    in.refuse({"AS", "PARTITION", "PARTITIONS", "EXCEPT", "ON CLUSTER"}, verb);
    in.expect(backup.is_restore ? "FROM" : "TO");
    backup.place = place(in);
    for (bool has_more = in.accept("SETTINGS"); has_more; has_more = in.accept(",")) {
        if (!backup.is_restore && in.accept("BASE_BACKUP =")) {
            backup.base = place(in);
        } else {
            backup.settings.push_back(setting(in));
        }
    }
    in.refuse({"ASYNC"}, verb);
    in.accept("SYNC");
    return backup;
}

}  // namespace howdah::grammar
