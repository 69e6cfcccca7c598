#include "exec/backup/backup.h"

#include "catalog/catalog.h"
#include "core/ascii.h"
#include "core/error.h"
#include "core/setting_list.h"
#include "exec/backup/backup_files.h"
#include "exec/statements/statements.h"

namespace howdah {
namespace {

/// Gathers the objects that a BACKUP names.
class Gatherer {
public:
    explicit Gatherer(const Snapshot& snapshot) : snapshot_(snapshot) {}

    BackupContents gather(const ast::Backup& statement, StatementContext& context) {
        for (const ast::Backup::Item& item : statement.items) {
            item.is_database ? include_holder(snapshot_.database(item.name.table))
                             : include_table(snapshot_.table(item.name, context.query.database));
        }
        const bool is_all = statement.items.empty();
        for (const RolePtr& role : snapshot_.roles()) {
            auto stored = std::make_shared<Role>(*role);
            if (!is_all) {
                stored->definition.password.reset();
            }
            contents_[role->id] = {stored, is_all};
        }
        if (is_all) {
            std::ranges::for_each(context.transaction.functions(), [&](const auto& function) { include(function); });
            for (const DatabasePtr& database : snapshot_.databases()) {
                if (database->id >= first_user_object) {
                    include_holder(database);
                }
            }
        }
        return std::move(contents_);
    }

private:
    void include_holder(const DatabasePtr& holder) {
        include(holder);
        std::ranges::for_each(snapshot_.types(*holder), [&](const EnumTypePtr& type) { include(type); });
        for (const auto& tables : {snapshot_.tables(*holder), snapshot_.detached_tables(*holder)}) {
            std::ranges::for_each(tables, [&](const TablePtr& table) { include_table(table); });
        }
        if (!holder->is_schema()) {
            std::ranges::for_each(snapshot_.schemas(*holder), [&](const auto& schema) { include_holder(schema); });
        }
    }

    void include_table(const TablePtr& table) {
        include(table);
        for (const ObjectId sequence : owned_sequences(*table)) {
            include(snapshot_.find_object(sequence));
        }
        std::ranges::for_each(table->depends_on, [&](ObjectId needed) { mention(needed); });
    }

    void include(const ObjectPtr& object) {
        if (object->id < first_user_object || object->is_temporary) {
            throw Error(SqlState::wrong_object_type, "\"{}\" is built in or temporary, and cannot be backed up",
                        object->name);
        }
        mention(object->id);
        contents_.at(object->id).is_included = true;
    }

    /// With the schema and the database that it lies in.
    void mention(ObjectId id) {
        const ObjectPtr object = id < first_user_object ? nullptr : snapshot_.find_object(id);
        if (object && contents_.try_emplace(id, BackupEntry{object}).second) {
            const auto* holder = dynamic_cast<const Database*>(object.get());
            mention(holder != nullptr ? holder->database_id() : object->parent);
        }
    }

    const Snapshot& snapshot_;
    BackupContents contents_;
};

BackupReport back_up(const ast::Backup& statement, const BackupOptions& options, StatementContext& context) {
    Transaction& transaction = context.transaction;
    const Snapshot snapshot = transaction.snapshot();
    BackupContents contents = Gatherer(snapshot).gather(statement, context);
    BackupWriter writer(transaction, statement.place);
    if (statement.base) {
        writer.build_on(*statement.base);
    }
    BackupReport report;
    for (auto& [id, entry] : contents) {
        const auto* table = dynamic_cast<const Table*>(entry.object.get());
        if (table == nullptr || !entry.is_included) {
            continue;
        }
        if (table->definition.sequence) {
            entry.sequence = transaction.catalog().sequences().value(*table);
        }
        if (table->format && !options.structure_only) {
            std::ranges::transform(snapshot.parts(*table), std::back_inserter(entry.parts),
                                   [&](const StoredPartPtr& part) { return writer.add(*table, *part); });
        }
        report.count(entry);
    }
    writer.finish(contents);
    report.copied_bytes = writer.copied_bytes();
    return report;
}

/// Applies the settings that are not the statement's own.
BackupOptions read_options(const ast::Backup& statement, StatementContext& context) {
    BackupOptions options;
    std::map<std::string, bool*> switches = {{"structure_only", &options.structure_only}};
    if (statement.is_restore) {
        switches.insert({{"verify_only", &options.verify_only}, {"plain_engines", &options.plain_engines}});
    }
    for (const ast::Setting& setting : statement.settings) {
        const auto own = switches.find(ascii_lower(setting.name.text));
        if (own == switches.end()) {
            context.apply({setting});
        } else if (const std::optional<bool> is_on = parse_switch(setting.value.value_or("0"))) {
            *own->second = *is_on;
        } else {
            throw Error(SqlState::invalid_parameter_value, "setting \"{}\" takes 0 or 1", own->first)
                .at(setting.name.offset);
        }
    }
    return options;
}

}  // namespace

void BackupReport::count(const BackupEntry& entry) {
    ++tables;
    for (const BackupPart& part : entry.parts) {
        for (const BackupFile& file : part.files) {
            bytes += file.size;
        }
    }
}

Outcome run(const ast::Backup& statement, StatementContext& context) {
    const BackupOptions options = read_options(statement, context);
    BackupReport report;
    if (!context.describe_only()) {
        report = statement.is_restore ? restore(statement, options, context) : back_up(statement, options, context);
    }
    const char* restored = options.verify_only ? "VERIFIED" : "RESTORED";
    const Type count = Type(TypeId::uint64).marked(TypeMark::count);
    return rows_outcome(
        {{"id", TypeId::string},
         {"status", TypeId::string},
         {"tables", count},
         {"bytes", count},
         {"copied_bytes", count}},
        {{Value::string(statement.place.name), Value::string(statement.is_restore ? restored : "BACKUP_CREATED"),
          Value::integer(report.tables), Value::integer(report.bytes), Value::integer(report.copied_bytes)}});
}

}  // namespace howdah
