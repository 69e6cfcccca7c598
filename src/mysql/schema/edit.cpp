#include "mysql/schema/edit.h"

#include "mysql/schema/charset.h"

namespace howdah::mysql {
namespace {

constexpr std::string_view made_up_infix = "_ibfk_";

bool has_name(std::span<const std::string> names, std::string_view name) {
    return std::ranges::any_of(names, [&](const std::string& one) { return is_same_name(one, name); });
}

/// `name`, or what one of `renamings` makes of it.
const std::string& renamed(const std::string& name, std::span<const NewName> renamings) {
    const auto found =
        std::ranges::find_if(renamings, [&](const NewName& one) { return is_same_name(one.from, name); });
    return found == renamings.end() ? name : found->to;
}

/// As in MySQL, a clause that drops, changes or renames a column means the name that it had before the statement.
/// AFTER, and new keys, mean the names that columns have afterwards.
class Editor {
public:
    Editor(const SourceTable& old, const TableEdit& edit, const EditContext& context)
        : old_(old), edit_(edit), context_(context), result_{.table = old}, table_(result_.table) {}

    EditedTable run() {
        table_.engine = edit_.engine.empty() ? old_.engine : edit_.engine == "innobase" ? "innodb" : edit_.engine;
        table_.charset = edit_.charset.empty() ? old_.charset : edit_.charset;
        if (table_.charset.empty() || table_.charset == "default") {
            table_.charset = context_.database_charset;
        }
        keep_columns();
        for (const ColumnDeclaration& declaration : edit_.columns) {
            declare(declaration);
        }
        set_defaults();
        keep_indexes();
        for (const Index& index : edit_.indexes) {
            add_index(index);
        }
        forbid_nulls_in_primary_key();
        keep_foreign_keys();
        for (const ForeignKey& key : edit_.foreign_keys) {
            add_foreign_key(key);
        }
        for (SourceColumn& column : table_.columns) {
            settle_charset(column);
        }
        return std::move(result_);
    }

private:
    void keep_columns() {
        table_.columns.clear();
        for (std::size_t position = 0; position < old_.columns.size(); ++position) {
            SourceColumn column = old_.columns[position];
            if (!has_name(edit_.dropped_columns, column.name)) {
                column.name = renamed(column.name, edit_.renamed_columns);
                table_.columns.push_back(std::move(column));
                result_.origins.push_back({.position = position});
            }
        }
        // New names come first, since an earlier clause may say AFTER one of them.
        for (const ColumnDeclaration& declaration : edit_.columns) {
            if (const std::optional<std::size_t> place = place_of_old(declaration.replaces)) {
                table_.columns[*place].name = declaration.column.name;
            }
        }
        for (SourceColumn& column : table_.columns) {
            for (std::string& input : column.inputs) {
                const std::optional<std::size_t> place = place_of_old(input);
                input = place ? table_.columns[*place].name : input;
            }
        }
    }

    /// Where the column that had this name is now.
    std::optional<std::size_t> place_of_old(const std::string& name) const {
        const std::optional<std::size_t> position = old_.find_column(name);
        const auto found = std::ranges::find(result_.origins, position, &ColumnOrigin::position);
        return position && found != result_.origins.end() ? std::optional<std::size_t>(found - result_.origins.begin())
                                                          : std::nullopt;
    }

    void declare(const ColumnDeclaration& declaration) {
        const bool is_new = declaration.replaces.empty();
        const std::string& name = is_new ? declaration.column.name : declaration.replaces;
        if (declaration.is_conditional &&
            (is_new ? old_.find_column(name) || table_.find_column(name) : !old_.find_column(name))) {
            return;
        }
        std::size_t place = table_.columns.size();
        ColumnOrigin origin{.initial = declaration.initial};
        if (!is_new) {
            place = required(place_of_old(name) ? place_of_old(name) : table_.find_column(name), name);
            origin.position = result_.origins[place].position;
            table_.columns.erase(table_.columns.begin() + place);
            result_.origins.erase(result_.origins.begin() + place);
        }
        if (declaration.is_first || !declaration.after.empty()) {
            place = declaration.is_first ? 0 : required(table_.find_column(declaration.after), declaration.after) + 1;
        }
        SourceColumn column = declaration.column;
        require_exact_labels(column);
        origin.is_computed = declaration.is_generated || (!origin.position && column.is_auto_increment);
        if (column.kind == Kind::timestamp && !context_.has_plain_timestamps && !declaration.says_null &&
            !declaration.is_generated) {
            column.is_nullable = false;
            origin.is_computed = !origin.position && origin.initial.form == InitialValue::Form::none;
        }
        table_.columns.insert(table_.columns.begin() + place, std::move(column));
        result_.origins.insert(result_.origins.begin() + place, std::move(origin));
    }

    /// The source takes a label even if it has to put question marks in it.
    void require_exact_labels(const SourceColumn& column) const {
        const std::string& charset = column.charset.empty() ? table_.charset : column.charset;
        if (!std::ranges::all_of(column.labels,
                                 [&](const std::string& label) { return has_characters(charset, label); })) {
            throw Fault("column \"{}\" has a label that character set {} cannot hold", column.name, charset);
        }
    }

    static std::size_t required(std::optional<std::size_t> place, const std::string& name) {
        if (!place) {
            throw Fault("a statement names its column \"{}\", which the binlog has never shown", name);
        }
        return *place;
    }

    void set_defaults() {
        for (const NewDefault& change : edit_.defaults) {
            if (const std::optional<std::size_t> place = table_.find_column(change.column)) {
                result_.origins[*place].initial = change.initial;
            }
        }
    }

    void settle_charset(SourceColumn& column) const {
        if (column.kind == Kind::json && context_.server.is_mariadb) {
            column.kind = Kind::text;
            column.charset = "utf8mb4";
        }
        if (column.kind == Kind::text && (column.charset.empty() || edit_.converts_columns)) {
            column.charset = table_.charset;
        }
        if (column.kind == Kind::text && column.charset == "binary") {
            column.kind = Kind::bytes;
        }
        if (column.kind != Kind::text) {
            column.charset.clear();
        }
    }

    /// The columns of an old key under their new names, without those that are gone.
    std::vector<std::string> surviving(const std::vector<std::string>& names) const {
        std::vector<std::string> kept;
        for (const std::string& name : names) {
            if (const std::optional<std::size_t> place = place_of_old(name)) {
                kept.push_back(table_.columns[*place].name);
            } else if (!old_.find_column(name) || table_.find_column(name)) {
                kept.push_back(name);  // An expression, or a column that was dropped and added again.
            }
        }
        return kept;
    }

    static bool has_index(std::string_view name, const SourceTable& table) {
        return std::ranges::any_of(table.indexes, [&](const Index& index) { return is_same_name(index.name, name); });
    }

    void keep_indexes() {
        // The indexes that foreign keys bring are not known here, and may have shifted a name that was made up.
        const bool drops_unknown =
            !old_.foreign_keys.empty() &&
            std::ranges::any_of(edit_.dropped_indexes, [&](const std::string& name) { return !has_index(name, old_); });
        table_.indexes.clear();
        for (const Index& index : old_.indexes) {
            const bool is_sure = !drops_unknown || index.name == primary_index_name;
            Index kept{renamed(index.name, edit_.renamed_indexes), index.is_unique && is_sure,
                       surviving(index.columns)};
            if (!kept.columns.empty() && !has_name(edit_.dropped_indexes, index.name) &&
                !(index.is_unique && has_name(edit_.dropped_constraints, index.name))) {
                table_.indexes.push_back(std::move(kept));
            }
        }
    }

    void add_index(Index index) {
        if (index.name.empty()) {
            const std::string stem = index.columns[0].empty() ? "functional_index" : index.columns[0];
            index.name = stem;
            for (int number = 2; has_index(index.name, table_) || is_same_name(index.name, primary_index_name);
                 ++number) {
                index.name = fmt::format("{}_{}", stem, number);
            }
        } else if (has_index(index.name, table_)) {
            return;  // It had IF NOT EXISTS.
        }
        table_.indexes.push_back(std::move(index));
    }

    void forbid_nulls_in_primary_key() {
        const auto primary = std::ranges::find(table_.indexes, primary_index_name, &Index::name);
        if (primary != table_.indexes.end()) {
            for (const std::size_t column : table_.find_columns(primary->columns)) {
                table_.columns[column].is_nullable = false;
            }
        }
    }

    void keep_foreign_keys() {
        std::erase_if(table_.foreign_keys, [&](const ForeignKey& key) {
            return has_name(edit_.dropped_foreign_keys, key.name) || has_name(edit_.dropped_constraints, key.name);
        });
        for (ForeignKey& key : table_.foreign_keys) {
            key.columns = surviving(key.columns);
        }
    }

    void add_foreign_key(ForeignKey key) {
        if (table_.engine == unknown_engine &&
            (key.on_delete != ForeignKey::Action::none || key.on_update != ForeignKey::Action::none)) {
            throw Fault(
                "it was created without ENGINE, under a default_storage_engine that the binlog does not show, "
                "so its foreign keys may or may not cascade")
                .advising("Name the ENGINE in CREATE TABLE.");
        }
        // Other engines forget it, and one whose name is taken had IF NOT EXISTS.
        if (table_.engine != "innodb" || std::ranges::any_of(table_.foreign_keys, [&](const ForeignKey& other) {
                return is_same_name(other.name, key.name);
            })) {
            return;
        }
        if (key.name.empty()) {
            const std::string prefix = table_.name + std::string(made_up_infix);
            unsigned long last = 0;
            for (const std::vector<ForeignKey>* keys : {&old_.foreign_keys, &std::as_const(table_.foreign_keys)}) {
                for (const ForeignKey& other : *keys) {
                    last = std::max(last, other.name.starts_with(prefix)
                                              ? std::strtoul(&other.name[prefix.size()], nullptr, 10)
                                              : 0);
                }
            }
            key.name = prefix + std::to_string(last + 1);
        }
        key.parent = {context_.server.stored_name(key.parent.database), context_.server.stored_name(key.parent.table)};
        table_.foreign_keys.push_back(std::move(key));
    }

    const SourceTable& old_;
    const TableEdit& edit_;
    const EditContext& context_;
    EditedTable result_;
    SourceTable& table_;
};

}  // namespace

EditedTable edit_table(const SourceTable& table, const TableEdit& edit, const EditContext& context) {
    return Editor(table, edit, context).run();
}

void rename_table(SourceTable& table, const std::string& name) {
    for (ForeignKey& key : table.foreign_keys) {
        if (key.name.starts_with(table.name + std::string(made_up_infix))) {
            key.name.replace(0, table.name.size(), name);
        }
    }
    table.name = name;
}

}  // namespace howdah::mysql
