#include <algorithm>

#include "catalog/catalog.h"
#include "core/ascii.h"
#include "core/error.h"
#include "exec/backup/backup.h"
#include "exec/backup/backup_files.h"
#include "exec/backup/restored_objects.h"

namespace howdah {
namespace {

/// Finds the objects that a RESTORE names among those of its backup.
class Chooser {
public:
    Chooser(const BackupContents& contents, const std::string& current) : contents_(contents), current_(current) {}

    RestoreChoice choose(const ast::Backup& statement) {
        for (const ast::Backup::Item& item : statement.items) {
            item.is_database ? choose_database(item) : choose_table(item);
        }
        for (const auto& [id, entry] : contents_) {
            if (statement.items.empty() && entry.is_included) {
                choice_[id] = std::nullopt;
            }
        }
        return std::move(choice_);
    }

private:
    /// The object of this name, or else one whose name differs by case if it is not quoted.
    template <typename Kind>
    const Kind* find(ObjectId parent, const ast::Name& name) const {
        const Kind* near = nullptr;
        for (const auto& [id, entry] : contents_) {
            const auto* object = dynamic_cast<const Kind*>(entry.object.get());
            if (object != nullptr && object->parent == parent && equal_ignoring_case(object->name, name.text)) {
                if (object->name == name.text) {
                    return object;
                }
                near = name.quoted ? nullptr : object;
            }
        }
        return near;
    }

    const Database* find_holder(const std::optional<ast::Name>& name) const {
        const auto* current = find<Database>(no_object, {current_, true});
        if (!name || name->text == "public") {
            return current;
        }
        const auto* schema = current != nullptr ? find<Database>(schemas_of(current->id), *name) : nullptr;
        return schema != nullptr ? schema : find<Database>(no_object, *name);
    }

    void require_included(const Object* object, std::string_view kind, const ast::Name& name) const {
        if (object == nullptr || !contents_.at(object->id).is_included) {
            throw Error(SqlState::undefined_object, "the backup does not hold the {} \"{}\"", kind, name.text)
                .at(name.offset);
        }
    }

    void choose_database(const ast::Backup::Item& item) {
        const auto* database = find<Database>(no_object, item.name.table);
        require_included(database, "database", item.name.table);
        choice_[database->id] = item.new_name;
        for (const auto& [id, entry] : contents_) {
            const auto parent = contents_.find(entry.object->parent);
            const auto* holder =
                dynamic_cast<const Database*>((parent != contents_.end() ? parent->second : entry).object.get());
            if (holder != nullptr && holder->database_id() == database->id) {
                choice_.try_emplace(id);
            }
        }
    }

    void choose_table(const ast::Backup::Item& item) {
        const Database* holder = find_holder(item.name.database);
        const Table* table = holder != nullptr ? find<Table>(holder->id, item.name.table) : nullptr;
        require_included(table, "table", item.name.table);
        choice_[table->id] = item.new_name;
        for (const ObjectId sequence : owned_sequences(*table)) {
            choice_[sequence] = item.new_name;
            if (std::optional<ast::TableName>& name = choice_[sequence]) {
                name->table = {contents_.at(sequence).object->name, true};
            }
        }
    }

    const BackupContents& contents_;
    const std::string& current_;
    RestoreChoice choice_;
};

void verify(const BackupEntry& entry, const ast::Backup::Place& place, StatementContext& context) {
    for (const BackupPart& part : entry.parts) {
        for (const BackupFile& file : part.files) {
            context.query.check_cancelled();
            read_backup_file(context.transaction.files(), place, file);
        }
    }
}

void restore_rows(const BackupEntry& entry, const ast::Backup::Place& place, const TablePtr& table,
                  Transaction& transaction) {
    if (table->definition.sequence) {
        transaction.catalog().sequences().set(table, entry.sequence);
    }
    for (const BackupPart& part : entry.parts) {
        restore_part(transaction, place, part, *table);
    }
}

}  // namespace

BackupReport restore(const ast::Backup& statement, const BackupOptions& options, StatementContext& context) {
    Transaction& transaction = context.transaction;
    const BackupContents contents =
        read_contents(transaction.files(), statement.place, transaction.catalog().rule_maker());
    const RestoreChoice choice = Chooser(contents, context.query.database).choose(statement);
    const std::map<ObjectId, TablePtr> tables = options.verify_only
                                                    ? std::map<ObjectId, TablePtr>()
                                                    : restore_objects(contents, choice, options.plain_engines, context);
    BackupReport report;
    for (const auto& [id, new_name] : choice) {
        const BackupEntry& entry = contents.at(id);
        const auto* stored = dynamic_cast<const Table*>(entry.object.get());
        if (stored == nullptr) {
            continue;
        }
        report.count(entry);
        if (options.verify_only) {
            verify(entry, statement.place, context);
            continue;
        }
        if (!options.structure_only) {
            restore_rows(entry, statement.place, tables.at(id), transaction);
            report.copied_bytes = report.bytes;
        }
        if (const Attachment attachment = stored->definition.attachment; attachment != Attachment::attached) {
            transaction.detach_table(*tables.at(id), attachment == Attachment::detached_permanently);
        }
    }
    return report;
}

}  // namespace howdah
