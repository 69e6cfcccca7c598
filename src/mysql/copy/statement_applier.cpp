#include "mysql/copy/statement_applier.h"

#include "core/text.h"
#include "mysql/copy/literals.h"

namespace howdah::mysql {
namespace {

/// For CREATE TABLE ... SELECT the source logs a definition of its own making, in one transaction with the rows. Like
/// that of SHOW CREATE TABLE it is in UTF-8, with a question mark for each character that takes four bytes.
bool is_made_up(const QueryEvent& query, bool is_in_transaction) {
    return is_in_transaction && query.text.starts_with("CREATE ") && is_valid_utf8(query.text);
}

void doubt_labels(SourceTable& table) {
    for (SourceColumn& column : table.columns) {
        for (std::size_t index = 0; index < column.labels.size(); ++index) {
            if (column.labels[index].find('?') != std::string::npos) {
                column.labels[index] = fmt::format("{}{}", unknown_label, index + 1);
            }
        }
    }
}

/// Throws if `sql_mode` gives a declaration another meaning than the usual one.
void require_usual_meaning(const ColumnDeclaration& declaration, const SourceTable& old, std::uint64_t sql_mode) {
    const auto refuse = [&](unsigned bit, std::string_view mode, bool matters) {
        if (matters && (sql_mode >> bit & 1) != 0) {
            throw Fault("column \"{}\" was declared under sql_mode {}", declaration.column.name, mode);
        }
    };
    const SourceColumn& column = declaration.column;
    const std::optional<std::size_t> position = old.find_column(declaration.replaces);
    const bool was_char =
        position && old.columns[*position].kind == Kind::text && old.columns[*position].extent == Extent::fixed;
    refuse(9, "ORACLE", column.kind == Kind::date);
    refuse(12, "MAXDB", column.kind == Kind::timestamp);
    refuse(31, "PAD_CHAR_TO_FULL_LENGTH", was_char && !(column.kind == Kind::text && column.extent == Extent::fixed));
    refuse(32, "EMPTY_STRING_IS_NULL",
           !position && declaration.initial.form == InitialValue::Form::string && declaration.initial.text.empty());
}

class StatementApplier {
public:
    StatementApplier(const QueryEvent& query, bool is_made_up, Mirror& mirror, Cascades& cascades,
                     const std::stop_token& stop)
        : query_(query), is_made_up_(is_made_up), mirror_(mirror), cascades_(cascades), stop_(stop) {}

    void operator()(const Irrelevant& /*statement*/) {}

    void operator()(const CreateProgram& program) {
        Exposure& exposure = mirror_.progress().exposure;
        if (!mirror_.is_own(program.database)) {
            exposure = mentions_database() ? Exposure::to_all : exposure;
        } else if (!program.is_procedure) {
            exposure = std::max(exposure, Exposure::to_those_that_mention_it);
        }
    }

    void operator()(const CreateTable& create) {
        const std::optional<std::string> name = own_name(create.name);
        if (!name || (create.if_not_exists && mirror_.find(*name) != nullptr)) {
            return;
        }
        SourceTable table{.name = *name, .is_sequence = create.is_sequence};
        if (create.like) {
            table = modelled_on(*create.like, *name);
        } else if (!create.is_sequence) {
            table = defined_by(create.edit, *name);
        }
        mirror_.create(std::move(table));
    }

    void operator()(const AlterTable& alter) {
        if (alter.partner && alter.edit.fault) {
            give_up_partner(*alter.partner, *alter.edit.fault);
        }
        if (const SourceTable* table = find(alter.name); table != nullptr && table->is_defined()) {
            const SourceTable old = *table;
            try {
                change(old, alter.edit);
            } catch (const Fault& fault) {
                mirror_.give_up_definition(old.name, fault);
            }
        }
        if (alter.new_name) {
            rename(alter.name, *alter.new_name);
        }
    }

    void operator()(const RenameTables& statement) {
        for (const auto& [from, to] : statement.pairs) {
            rename(from, to);
        }
    }

    void operator()(const DropTables& statement) {
        for (const QualifiedName& name : statement.names) {
            if (const std::optional<std::string> own = own_name(name)) {
                mirror_.drop(*own);
            }
        }
    }

    void operator()(const TruncateTable& statement) {
        if (const SourceTable* table = find(statement.name)) {
            const SourceTable emptied = *table;
            mirror_.truncate(emptied.name);
            if (const std::optional<Fault> fault = foreign_cascade(emptied, mirror_)) {
                mirror_.give_up(emptied.name, *fault);
            }
        }
    }

    void operator()(const RepairTables& statement) {
        for (const QualifiedName& name : statement.names) {
            if (const SourceTable* table = find(name); table != nullptr && !table->is_transactional()) {
                mirror_.give_up(std::string(table->name),
                                Fault("REPAIR TABLE may have dropped rows, and the binlog does not show which"));
            }
        }
    }

    void operator()(const ChangeDatabase& change) {
        using enum ChangeDatabase::Action;
        std::string& charset = mirror_.progress().charset;
        if (!mirror_.is_own(change.name) || (change.action == create && !charset.empty())) {
            return;
        }
        if (change.action == drop || change.action == replace) {
            while (!mirror_.tables().empty()) {
                mirror_.drop(std::string(mirror_.tables().begin()->first));
            }
            charset.clear();
        }
        if (change.action != drop && (charset.empty() || !change.charset.empty())) {
            charset = change.charset.empty() || change.charset == "default"
                          ? charset_of_collation(query_.server_collation)
                          : change.charset;
        }
    }

    void operator()(const ObscureDefinition& statement) {
        if (const std::optional<std::string> name = own_name(statement.name)) {
            mirror_.give_up_definition(*name, statement.fault);
        }
    }

    void operator()(const ObscureWrite& write) {
        std::set<std::string> reached;
        for (const QualifiedName& name : write.names) {
            if (const SourceTable* table = find(name)) {
                reached.insert(table->name);
            }
        }
        const auto is_in_database = [&](const QualifiedName& name) { return mirror_.is_own(name.database); };
        if ((reached.empty() && std::ranges::any_of(write.names, is_in_database)) || may_write_unnamed_tables(write)) {
            for (const auto& [name, table] : mirror_.tables()) {
                reached.insert(name);
            }
        }
        for (const std::string& name : reached) {
            mirror_.give_up(name, Fault("the binlog has a statement that may have changed it, in place of the rows")
                                      .advising("Set binlog_format = ROW in all sessions of the source."));
            cascades_.give_up_dependants(name, true);
            cascades_.give_up_dependants(name, false);
        }
    }

    bool mentions_database() const {
        return mirror_.is_own(query_.database) ||
               mirror_.server()
                       .stored_name(std::string(query_.text))
                       .find(mirror_.server().stored_name(mirror_.options().database)) != std::string::npos;
    }

private:
    bool may_write_unnamed_tables(const ObscureWrite& write) const {
        const Exposure exposure = mirror_.progress().exposure;
        if (exposure == Exposure::none || mentions_database()) {
            return exposure != Exposure::none;
        }
        if (!query_.databases.empty()) {
            return std::ranges::any_of(query_.databases, [&](std::string_view one) { return mirror_.is_own(one); });
        }
        // Hosting services keep their books there by statements, and the source allows no triggers there.
        const auto is_system = [](const QualifiedName& name) {
            return name.database == "mysql" || name.database.empty();
        };
        return exposure == Exposure::to_all && !std::ranges::all_of(write.names, is_system);
    }

    /// Nothing for a table of another database.
    std::optional<std::string> own_name(const QualifiedName& name) const {
        return mirror_.is_own(name.database) ? std::optional(mirror_.server().stored_name(name.table)) : std::nullopt;
    }

    const SourceTable* find(const QualifiedName& name) const {
        const std::optional<std::string> own = own_name(name);
        return own ? mirror_.find(*own) : nullptr;
    }

    EditContext edit_context() const {
        return {.server = mirror_.server(),
                .database_charset = mirror_.progress().charset,
                .has_plain_timestamps = query_.has_plain_timestamps};
    }

    AlterSession alter_session() const {
        const std::string_view zone = query_.time_zone;
        const auto local_time = [this, zone](const std::string& utc) {
            return Connection(mirror_.options(), stop_)
                .value(fmt::format("SELECT CONVERT_TZ('{}', '+00:00', {})", utc,
                                   quoted_text(zone.empty() ? "SYSTEM" : zone)));
        };
        return {.is_strict = query_.is_strict(),
                .is_in_utc = zone == "+00:00" || zone == "UTC" || (zone == "SYSTEM" && mirror_.server().runs_in_utc),
                .speaks_utf8 = is_utf8_charset(charset_of_collation(query_.client_collation)) &&
                               is_utf8_charset(charset_of_collation(query_.connection_collation)),
                .zero_dates_as_null = mirror_.options().zero_dates_as_null,
                .microseconds_since_1970 = query_.microseconds_since_1970,
                .local_time = local_time};
    }

    SourceTable empty_table(const TableEdit& edit, const std::string& name) const {
        if (!edit.engine.empty()) {
            return {.name = name};
        }
        Connection source(mirror_.options(), stop_);
        return {.name = name, .engine = implied_engine(source, mirror_.options().database, name)};
    }

    SourceTable defined_by(const TableEdit& edit, const std::string& name) const {
        try {
            if (!is_made_up_) {
                require_sure_labels(edit, query_);
            }
            SourceTable table = edit_table(empty_table(edit, name), edit, edit_context()).table;
            if (is_made_up_) {
                doubt_labels(table);
            }
            table.fault = foreign_cascade(table, mirror_);
            return table;
        } catch (const Fault& fault) {
            return {.name = name, .fault = fault};
        }
    }

    SourceTable modelled_on(const QualifiedName& model_name, const std::string& name) const {
        const SourceTable* model = find(model_name);
        if (model == nullptr || !(model->is_defined() || model->is_sequence)) {
            return {.name = name,
                    .fault = Fault(R"(it was created LIKE "{}"."{}", whose definition is not followed)",
                                   model_name.database, model_name.table)};
        }
        SourceTable table = *model;
        table.name = name;
        table.foreign_keys.clear();
        table.fault.reset();
        return table;
    }

    void give_up_partner(const QualifiedName& partner, const Fault& fault) {
        if (const SourceTable* table = find(partner)) {
            mirror_.give_up(std::string(table->name), fault);
        } else if (const std::optional<std::string> name = own_name(partner)) {
            mirror_.give_up_definition(*name, fault);
        }
    }

    void change(const SourceTable& old, const TableEdit& edit) {
        require_sure_labels(edit, query_);
        require_sure_defaults(edit, query_);
        for (const ColumnDeclaration& declaration : edit.columns) {
            require_usual_meaning(declaration, old, query_.sql_mode);
        }
        EditedTable edited = edit_table(old, edit, edit_context());
        std::optional<Fault>& fault = edited.table.fault;
        fault = fault ? fault : edit.fault ? edit.fault : foreign_cascade(edited.table, mirror_);
        mirror_.alter(edited, alter_session());
        change_references(old.name, [&](ForeignKey& key) {
            for (std::string& column : key.parent_columns) {
                const std::optional<std::size_t> position = old.find_column(column);
                if (const auto kept = std::ranges::find(edited.origins, position, &ColumnOrigin::position);
                    position && kept != edited.origins.end()) {
                    column = edited.table.columns[kept - edited.origins.begin()].name;
                }
            }
        });
    }

    void rename(const QualifiedName& from, const QualifiedName& to) {
        const std::optional<std::string> old_name = own_name(from);
        const std::optional<std::string> new_name = own_name(to);
        if (!old_name && new_name) {
            mirror_.give_up_definition(*new_name, Fault("it was moved here from database \"{}\"", from.database));
        }
        if (!old_name || old_name == new_name || mirror_.find(*old_name) == nullptr) {
            return;
        }
        if (new_name) {
            mirror_.rename(*old_name, *new_name);
        } else {
            mirror_.drop(*old_name);
        }
        change_references(*old_name, [&](ForeignKey& key) { key.parent = {to.database, new_name.value_or(to.table)}; });
    }

    /// Foreign keys go with the table and the columns that they refer to.
    void change_references(const std::string& parent, const std::function<void(ForeignKey&)>& change) {
        const auto refers = [&](const ForeignKey& key) { return own_name(key.parent) == parent; };
        std::vector<SourceTable> children;
        for (const auto& [name, table] : mirror_.tables()) {
            if (std::ranges::any_of(table.foreign_keys, refers)) {
                children.push_back(table);
            }
        }
        for (SourceTable& child : children) {
            for (ForeignKey& key : child.foreign_keys) {
                if (refers(key)) {
                    change(key);
                }
            }
            mirror_.note(child);
            if (const std::optional<Fault> fault = foreign_cascade(child, mirror_)) {
                mirror_.give_up(child.name, *fault);
            }
        }
    }

    const QueryEvent& query_;
    bool is_made_up_;
    Mirror& mirror_;
    Cascades& cascades_;
    const std::stop_token& stop_;
};

SourceStatement parse(const QueryEvent& query, bool is_utf8) {
    const SqlMode mode{query.has_ansi_quotes(), query.has_backslash_escapes(), query.takes_real_as_float()};
    const std::string charset = is_utf8 || is_ascii(query.text) ? "" : charset_of_collation(query.client_collation);
    return parse_statement(Decoder(charset).to_utf8(query.text), std::string(query.database), mode);
}

}  // namespace

void apply_statement(const QueryEvent& query, bool is_in_transaction, Mirror& mirror, Cascades& cascades,
                     const std::stop_token& stop) {
    cascades.resolve();
    const bool made_up = is_made_up(query, is_in_transaction);
    StatementApplier applier(query, made_up, mirror, cascades, stop);
    try {
        const SourceStatement statement = parse(query, made_up);
        if (query.has_failed && !std::holds_alternative<ObscureWrite>(statement) &&
            !std::holds_alternative<Irrelevant>(statement)) {
            throw Fault("a definition has failed halfway on the source");
        }
        std::visit(applier, statement);
    } catch (const Fault& fault) {
        if (applier.mentions_database()) {
            throw Fault("the binlog has a statement that cannot be followed: {}", fault.reason);
        }
    }
}

}  // namespace howdah::mysql
