// The ALTER commands that change a definition, as edits of it.
#include <algorithm>
#include <array>

#include "exec/engines/columns.h"
#include "exec/engines/table_engine.h"
#include "exec/statements/redefinition.h"
#include "exec/statements/table_creation.h"
#include "sql/printer.h"

namespace howdah {
namespace {

using Kind = ast::AlterCommand::Kind;

/// `expression`, reading the column at `position` under the name `to`.
ast::ExpressionPtr renamed(const ast::ExpressionPtr& expression, const TableDefinition& table, std::size_t position,
                           const std::string& to) {
    if (!expression) {
        return nullptr;
    }
    ast::Expression copy = *expression;
    const auto names_it = [&](const ast::Name& name) { return find_column_position(table, name) == position; };
    if (auto* identifier = std::get_if<ast::Identifier>(&copy.node)) {
        ast::Names& parts = identifier->parts;
        if (parts.size() > 1 && names_it({.text = parts[0].text + "." + parts[1].text})) {
            parts.erase(parts.begin());
            parts[0].text = to;
        } else if (names_it(parts[0])) {
            parts[0].text = to;
        }
    } else if (auto* call = std::get_if<ast::Call>(&copy.node)) {
        for (ast::ExpressionPtr& argument : call->arguments) {
            argument = renamed(argument, table, position, to);
        }
    } else if (auto* cast = std::get_if<ast::Cast>(&copy.node)) {
        cast->operand = renamed(cast->operand, table, position, to);
    } else if (auto* lambda = std::get_if<ast::Lambda>(&copy.node);
               lambda != nullptr && std::ranges::none_of(lambda->parameters, names_it)) {
        const ast::ExpressionPtr body = std::exchange(lambda->body, renamed(lambda->body, table, position, to));
        if (std::ranges::count(lambda->parameters, to, &ast::Name::text) > 0 &&
            to_sql(*body) != to_sql(*lambda->body)) {
            throw Error(SqlState::feature_not_supported, "the name \"{}\" would mean the parameter of {}", to,
                        to_sql(*expression))
                .with_hint("First give the parameter another name.");
        }
    }
    return std::make_shared<const ast::Expression>(std::move(copy));
}

/// Every stored expression but the keys.
std::vector<ast::ExpressionPtr*> stored_expressions(TableDefinition& table) {
    std::vector<ast::ExpressionPtr*> all;
    for (ColumnDefinition& column : table.columns) {
        all.insert(all.end(), {&column.default_expression, &column.ttl});
    }
    for (ast::ExpressionPtr& argument : table.storage.engine_arguments) {
        if (table_engine(*table.storage.engine).members == nullptr) {  // Theirs name tables.
            all.push_back(&argument);
        }
    }
    for (ast::TtlRule& rule : table.storage.ttl) {
        all.insert(all.end(), {&rule.expiry, &rule.where});
    }
    for (ast::IndexDeclaration& index : table.storage.indexes) {
        all.push_back(&index.expression);
    }
    for (ast::CheckDeclaration& check : table.storage.checks) {
        all.push_back(&check.condition);
    }
    return all;
}

class Editor {
public:
    Editor(const ast::AlterCommand& command, const TableDefinition& old_definition, Redefinition& change)
        : command_(command), old_(old_definition), change_(change), table_(change.definition) {}

    void edit() {
        ast::Storage& storage = table_.storage;
        switch (command_.kind) {
            case Kind::add_column: return add_column();
            case Kind::drop_column: return drop_column();
            case Kind::modify_column: return modify_column();
            case Kind::rename_column: return rename_column();
            case Kind::comment_column: return comment_column();
            case Kind::modify_order_by: return modify_order_by();
            case Kind::modify_setting: return modify_settings();
            case Kind::add_index: return add_named(storage.indexes, command_.storage.indexes[0], "index");
            case Kind::drop_index: return drop_named(storage.indexes, "index");
            case Kind::materialize_index: return materialize_index();
            case Kind::add_constraint: return add_named(storage.checks, command_.storage.checks[0], "constraint");
            case Kind::drop_constraint: return drop_named(storage.checks, "constraint");
            case Kind::add_projection:
                return add_named(storage.projections, command_.storage.projections[0], "projection");
            case Kind::drop_projection: return drop_named(storage.projections, "projection");
            case Kind::refresh_projection: find_named(storage.projections, "projection"); return;
            case Kind::clear_index: find_named(storage.indexes, "index"); return;
            case Kind::modify_sample_by: storage.sample_by = command_.storage.sample_by; return;
            case Kind::modify_ttl: storage.ttl = command_.storage.ttl; return;
            case Kind::modify_comment: table_.comment = command_.comment; return;
            default: HOWDAH_ASSERT(!edits_definition(command_));
        }
    }

private:
    /// Nothing if there is no such column and IF EXISTS allows that.
    std::optional<std::size_t> find(const ast::Name& name) const {
        return command_.if_exists ? find_column_position(table_, name) : column_position(table_, name);
    }

    void refuse_key(std::size_t column, std::string_view action) const {
        if (const auto origin = change_.origins[column]; origin && is_key_column(old_, *origin)) {
            throw Error(SqlState::feature_not_supported, "key column \"{}\" cannot be {}", table_.columns[column].name,
                        action)
                .with_hint("Create a table with the new key, and copy the rows with INSERT ... SELECT.")
                .at(command_.offset);
        }
    }

    /// Where FIRST or AFTER puts a column.
    std::size_t place(std::size_t otherwise) const {
        if (command_.after) {
            return columns_named(*command_.after, false).back() + 1;
        }
        return command_.first ? 0 : otherwise;
    }

    /// The column, or all the arrays of a Nested one.
    std::vector<std::size_t> columns_named(const ast::Name& name, bool if_exists) const {
        std::vector<std::size_t> found;
        const std::optional<std::size_t> whole = find_column_position(table_, name);
        for (std::size_t column = 0; column < table_.columns.size(); ++column) {
            if (whole ? column == *whole : table_.columns[column].name.starts_with(name.text + ".")) {
                found.push_back(column);
            }
        }
        return found.empty() && !if_exists ? std::vector{column_position(table_, name)} : found;
    }

    void insert(std::size_t position, ColumnDefinition column, std::optional<std::size_t> origin) {
        table_.columns.insert(table_.columns.begin() + position, std::move(column));
        change_.origins.insert(change_.origins.begin() + position, origin);
    }

    void erase(std::size_t position) {
        table_.columns.erase(table_.columns.begin() + position);
        change_.origins.erase(change_.origins.begin() + position);
    }

    void add_column() {
        if (command_.if_not_exists &&
            !columns_named({.text = command_.declaration.name.text, .quoted = true}, true).empty()) {
            return;
        }
        std::size_t position = place(table_.columns.size());
        for (ColumnDefinition& column : declared_columns({command_.declaration}, table_.schema())) {
            insert(position++, std::move(column), std::nullopt);
        }
    }

    void drop_column() {
        const std::vector<std::size_t> columns = columns_named(command_.column, command_.if_exists);
        std::for_each(columns.rbegin(), columns.rend(), [&](std::size_t column) { drop(column); });
    }

    void drop(std::size_t column) {
        refuse_key(column, "dropped");
        table_.columns[column].default_expression = table_.columns[column].ttl = nullptr;
        for (const ast::ExpressionPtr* expression : stored_expressions(table_)) {
            if (*expression && to_sql(*renamed(*expression, table_, column, "")) != to_sql(**expression)) {
                throw Error(SqlState::dependent_objects_still_exist,
                            "column \"{}\" cannot be dropped, since {} uses it", table_.columns[column].name,
                            to_sql(**expression))
                    .with_hint("First remove that default, TTL, index or constraint.")
                    .at(command_.offset);
            }
        }
        erase(column);
    }

    void modify_column() {
        const ast::ColumnDeclaration& declaration = command_.declaration;
        const std::optional<std::size_t> position = find(declaration.name);
        if (!position) {
            return;
        }
        ColumnDefinition column = table_.columns[*position];
        remove_property(column);
        if (declaration.type) {
            column.type = declared_type(declaration, {});
        } else if (declaration.nullable) {
            column.type = column.type.nullable(*declaration.nullable);
        }
        if (declaration.default_kind != ast::DefaultKind::none) {
            column.default_kind = declaration.default_kind;
            column.default_expression = declaration.default_expression;
        }
        column.comment = declaration.comment.empty() ? column.comment : declaration.comment;
        column.codecs = declaration.codecs.empty() ? column.codecs : declaration.codecs;
        column.ttl = declaration.ttl ? declaration.ttl : column.ttl;
        if (const Type& old_type = table_.columns[*position].type; column.type != old_type) {
            check_key_conversion(*position, old_type, column.type);
        }
        const std::optional<std::size_t> origin = change_.origins[*position];
        erase(*position);
        insert(place(*position), std::move(column), origin);
    }

    /// A key's column may get a type under which the parts stay in their order and their partitions.
    void check_key_conversion(std::size_t column, const Type& from, const Type& to) {
        const std::optional<std::size_t> origin = change_.origins[column];
        if (!origin || !is_key_column(old_, *origin)) {
            return;
        }
        bool is_in_key = false;
        bool is_in_expression = false;
        for (const ast::ExpressionPtr& key : {old_.storage.order_by, old_.storage.partition_by}) {
            for (const ast::ExpressionPtr& element : ast::key_elements(key)) {
                const ExpressionPointer bound = bind_stored(*element, old_);
                (bound->is_column() ? is_in_key : is_in_expression) |= reads_any(*bound, {*origin});
            }
        }
        // What is left is the version of a VersionedCollapsingMergeTree, which may grow wider.
        const bool is_version = !is_in_key && old_.is_merge_tree() && from.is_integer() && to.is_integer() &&
                                from.is_signed() == to.is_signed() && common_type(from, to) == to;
        if (is_in_expression || !(is_version || keeps_numbers(from, to))) {
            refuse_key(column, "given another type");
        }
        change_.rewrites_all = true;
    }

    void remove_property(ColumnDefinition& column) const {
        const std::string& property = command_.removed;
        if (property == "COMMENT") {
            column.comment.clear();
        } else if (property == "CODEC") {
            column.codecs.clear();
        } else if (property == "TTL") {
            column.ttl = nullptr;
        } else if (!property.empty()) {
            if (property != default_keyword(column.default_kind)) {
                throw Error(SqlState::invalid_table_definition, "column \"{}\" has no {} to remove", column.name,
                            property)
                    .at(command_.offset);
            }
            column.default_kind = ast::DefaultKind::none;
            column.default_expression = nullptr;
        }
    }

    void rename_column() {
        if (const std::optional<std::size_t> column = find(command_.column)) {
            refuse_key(*column, "renamed");
            for (ast::ExpressionPtr* expression : stored_expressions(table_)) {
                *expression = renamed(*expression, table_, *column, command_.new_name.text);
            }
            table_.columns[*column].name = command_.new_name.text;
        }
    }

    void comment_column() {
        if (const std::optional<std::size_t> column = find(command_.column)) {
            table_.columns[*column].comment = command_.comment;
        }
    }

    /// The parts must be in the new order already: the key may lose its end, and gain what is the same in all old rows.
    void modify_order_by() {
        const ast::Expressions old_key = ast::key_elements(old_.storage.order_by);
        const ast::Expressions new_key = ast::key_elements(command_.storage.order_by);
        const auto same = [](const auto& left, const auto& right) { return to_sql(*left) == to_sql(*right); };
        for (auto added = std::ranges::mismatch(new_key, old_key, same).in1; added != new_key.end(); ++added) {
            for (const ColumnId column : columns_of(*bind_stored(**added, table_))) {
                if (change_.origins[column] || table_.columns[column].default_expression) {
                    throw Error(SqlState::feature_not_supported, "column \"{}\" cannot join the sorting key",
                                table_.columns[column].name)
                        .with_hint("Only a column that the same ALTER adds, without a default, can.")
                        .at((*added)->offset);
                }
            }
        }
        ast::Storage& storage = table_.storage;
        if (!storage.primary_key) {
            storage.primary_key = storage.order_by ? storage.order_by : ast::make_call("tuple", {});
        }
        storage.order_by = command_.storage.order_by;
    }

    void modify_settings() {
        for (const ast::Setting& setting : command_.storage.settings) {
            std::erase_if(table_.storage.settings,
                          [&](const ast::Setting& old) { return old.name.text == setting.name.text; });
            if (setting.value) {
                table_.storage.settings.push_back(setting);
            }
        }
    }

    void materialize_index() {
        change_.rewrites_all |= find_named(table_.storage.indexes, "index") != table_.storage.indexes.end();
    }

    template <typename Declaration>
    void add_named(std::vector<Declaration>& list, const Declaration& added, std::string_view kind) const {
        if (std::ranges::none_of(list, [&](const Declaration& old) { return old.name.text == added.name.text; })) {
            list.push_back(added);
        } else if (!command_.if_not_exists) {
            throw Error(SqlState::duplicate_object, "{} \"{}\" already exists", kind, added.name.text)
                .at(added.name.offset);
        }
    }

    template <typename Declaration>
    std::vector<Declaration>::iterator find_named(std::vector<Declaration>& list, std::string_view kind) const {
        const ast::Name& name = command_.column;
        const auto found =
            std::ranges::find_if(list, [&](const Declaration& old) { return old.name.text == name.text; });
        if (found == list.end() && !command_.if_exists) {
            throw Error(SqlState::undefined_object, "{} \"{}\" does not exist", kind, name.text).at(name.offset);
        }
        return found;
    }

    template <typename Declaration>
    void drop_named(std::vector<Declaration>& list, std::string_view kind) const {
        if (const auto found = find_named(list, kind); found != list.end()) {
            list.erase(found);
        }
    }

    const ast::AlterCommand& command_;
    const TableDefinition& old_;
    Redefinition& change_;
    TableDefinition& table_;
};

}  // namespace

bool edits_definition(const ast::AlterCommand& command) {
    static constexpr std::array kinds = {
        Kind::add_column,         Kind::drop_column,     Kind::modify_column,    Kind::rename_column,
        Kind::comment_column,     Kind::modify_order_by, Kind::modify_setting,   Kind::modify_ttl,
        Kind::modify_comment,     Kind::add_index,       Kind::drop_index,       Kind::materialize_index,
        Kind::add_constraint,     Kind::drop_constraint, Kind::add_projection,   Kind::drop_projection,
        Kind::refresh_projection, Kind::clear_index,     Kind::modify_sample_by,
    };
    return std::ranges::count(kinds, command.kind) > 0;
}

void edit_definition(const ast::AlterCommand& command, const TableDefinition& old_definition, Redefinition& change) {
    Editor(command, old_definition, change).edit();
}

}  // namespace howdah
