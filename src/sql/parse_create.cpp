// CREATE DATABASE, TABLE and VIEW.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sql/ddl_grammar.h"
#include "sql/printer.h"

namespace howdah::grammar {

using namespace ast;

namespace {

void set_once(ExpressionPtr& clause, ExpressionPtr value, std::string_view name) {
    if (clause) {
        throw Error(SqlState::syntax_error, "{} is given more than once", name).at(value->offset);
    }
    clause = std::move(value);
}

bool at_column_property(const TokenCursor& in) {
    return std::ranges::any_of(std::array{"DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL", "COMMENT", "CODEC", "TTL",
                                          "STATISTICS", "SETTINGS", "FIRST", "AFTER"},
                               [&](const char* word) { return in.at(word); });
}

bool accept_default(TokenCursor& in, ColumnDeclaration& column) {
    using enum DefaultKind;
    if (in.accept("EPHEMERAL")) {
        column.default_kind = ephemeral;
        if (!in.at(",") && !in.at(")") && !in.at_statement_end() && !at_column_property(in)) {
            set_once(column.default_expression, expression(in), "a column's default");
        }
        return true;
    }
    for (const auto& [word, kind] :
         {std::pair{"DEFAULT", default_value}, {"MATERIALIZED", materialized}, {"ALIAS", alias}}) {
        if (in.accept(word)) {
            column.default_kind = kind;
            set_once(column.default_expression, expression(in), "a column's default");
            return true;
        }
    }
    return false;
}

/// Whether INDEX starts an index here, and is not the name of a column.
bool at_index(const TokenCursor& in) {
    if (!in.at("INDEX")) {
        return false;
    }
    std::size_t depth = 0;
    for (Token token = in.after(in.peek()); token.kind != TokenKind::end; token = in.after(token)) {
        if (depth == 0 && (token.is(",") || token.is(")") || token.is("TYPE"))) {
            return token.is("TYPE");
        }
        depth += token.is("(") ? 1 : 0;
        depth -= token.is(")") ? 1 : 0;
    }
    return false;
}

bool at_projection(const TokenCursor& in) {
    const Token third = in.after(in.peek());
    return in.at("PROJECTION") &&
           (third.is("INDEX") || (third.is("(") && (in.after(third).is("SELECT") || in.after(third).is("WITH"))));
}

std::vector<ColumnDeclaration> table_elements(TokenCursor& in, Storage& storage) {
    const std::size_t offset = in.offset();
    in.expect("(");
    std::vector<ColumnDeclaration> columns;
    Expressions key_columns;
    do {
        in.refuse({"FOREIGN KEY", "UNIQUE (", "CHECK (", "LIKE"}, "a table with");
        if (in.accept("PRIMARY KEY")) {
            set_once(storage.primary_key, expression(in), "PRIMARY KEY");
        } else if (in.accept("CONSTRAINT")) {
            storage.checks.push_back(check_declaration(in));
        } else if (at_projection(in)) {
            in.advance();
            storage.projections.push_back(projection_declaration(in));
        } else if (at_index(in)) {
            in.advance();
            storage.indexes.push_back(index_declaration(in));
        } else {
            columns.push_back(column_declaration(in));
            if (in.accept("PRIMARY KEY")) {
                key_columns.push_back(make_identifier(columns.back().name));
                column_properties(in, columns.back());
            }
        }
    } while (in.accept(",") && !in.at(")"));
    in.expect(")");
    if (!key_columns.empty()) {
        set_once(storage.primary_key,
                 key_columns.size() == 1 ? key_columns[0] : make_operator("tuple", key_columns, offset), "PRIMARY KEY");
    }
    return columns;
}

Name engine_name(TokenCursor& in) {
    in.accept("=");
    return in.expect_name("an engine's name");
}

/// Whether the parentheses that start here hold a list with ASC or DESC.
bool at_list_with_directions(const TokenCursor& in) {
    std::size_t depth = in.at("(") ? 1 : 0;
    for (Token token = in.peek(); depth > 0 && token.kind != TokenKind::end; token = in.after(token)) {
        if (depth == 1 && (token.is("ASC") || token.is("DESC"))) {
            return true;
        }
        depth += token.is("(") ? 1 : 0;
        depth -= token.is(")") ? 1 : 0;
    }
    return false;
}

/// Directions are dropped: no result depends on the way in which parts are sorted.
ExpressionPtr sorting_key(TokenCursor& in) {
    const auto element = [](TokenCursor& item) {
        ExpressionPtr value = expression(item);
        item.accept_any({"ASC", "DESC"});
        return value;
    };
    if (!at_list_with_directions(in)) {
        return element(in);
    }
    const std::size_t offset = in.advance().offset;
    Expressions elements = in.comma_list(element);
    in.expect(")");
    return elements.size() == 1 ? elements[0] : make_operator("tuple", std::move(elements), offset);
}

void accept_comment(TokenCursor& in, std::string& comment) {
    if (in.accept("COMMENT")) {
        comment = in.expect_string();
    }
}

/// ClickHouse's own name for an object's folder, which its dumps give.
void skip_uuid(TokenCursor& in) {
    if (in.accept("UUID")) {
        in.expect_string();
    }
    in.accept_cluster();
}

/// The clauses may come in any order.
void storage_clauses(TokenCursor& in, Storage& storage) {
    while (true) {
        if (!storage.engine && in.accept("ENGINE")) {
            storage.engine = engine_name(in);
            storage.engine_arguments = in.at("(") ? argument_list(in) : Expressions();
        } else if (in.accept("PARTITION BY")) {
            set_once(storage.partition_by, expression(in), "PARTITION BY");
        } else if (in.accept("PRIMARY KEY")) {
            set_once(storage.primary_key, expression(in), "PRIMARY KEY");
        } else if (in.accept("ORDER BY")) {
            set_once(storage.order_by, sorting_key(in), "ORDER BY");
        } else if (in.accept("SAMPLE BY")) {
            set_once(storage.sample_by, expression(in), "SAMPLE BY");
        } else if (storage.ttl.empty() && in.accept("TTL")) {
            storage.ttl = ttl_rules(in);
        } else if (storage.settings.empty() && in.at("SETTINGS")) {
            storage.settings = settings_clause(in);
        } else {
            return;
        }
    }
}

/// PostgreSQL's options other than OWNER are accepted with the values that every database has.
void database_options(TokenCursor& in, CreateDatabase& create) {
    using Values = std::vector<std::string_view>;
    const Values locales = {"c", "c.utf-8", "posix"};
    const std::vector<std::pair<std::string_view, Values>> accepted = {
        {"ENCODING", {"utf8", "utf-8", "unicode"}},
        {"TEMPLATE", {"template0", "template1"}},
        {"LOCALE", locales},
        {"LC_COLLATE", locales},
        {"LC_CTYPE", locales},
        {"LOCALE_PROVIDER", {"libc"}},
        {"TABLESPACE", {"pg_default"}},
        {"CONNECTION LIMIT", {"-1"}},
    };
    in.accept("WITH");
    while (true) {
        if (in.accept("OWNER")) {
            in.accept("=");
            create.owner = in.expect_name("a role");
            continue;
        }
        const auto option = std::ranges::find_if(accepted, [&](const auto& each) { return in.at(each.first); });
        if (option == accepted.end()) {
            return;
        }
        const auto& [name, values] = *option;
        in.expect(name);
        in.accept("=");
        const TokenCursor at_value = in;
        const std::string value = setting_value(in);
        if (std::ranges::count(values, ascii_lower(value)) == 0) {
            throw at_value.unsupported(fmt::format("{} {}", name, value))
                .with_hint("It takes {}.", fmt::join(values, ", "));
        }
    }
}

CreateDatabase create_database(TokenCursor& in) {
    CreateDatabase create;
    create.if_not_exists = in.accept("IF NOT EXISTS");
    create.name = target_database(in);
    skip_uuid(in);
    database_options(in, create);
    if (in.accept("ENGINE")) {
        create.engine = {.name = engine_name(in),
                         .arguments = in.at("(") ? argument_list(in) : Expressions(),
                         .settings = in.at("SETTINGS") ? settings_clause(in) : ast::Settings()};
        if (in.at("TABLE OVERRIDE")) {
            throw in.unsupported("TABLE OVERRIDE");
        }
    }
    accept_comment(in, create.comment);
    return create;
}

/// `AS function(...)` is a view of it or, with an engine, an empty table with its columns.
StatementNode table_as_function(TokenCursor& in, CreateTable create) {
    const Name name = std::exchange(create.as_table, std::nullopt)->table;
    create.as_query = make_select({make_expression(Star{}, name.offset)},
                                  {.source = TableFunction{name, argument_list(in)}, .offset = name.offset});
    create.empty = true;
    storage_clauses(in, create.storage);
    accept_comment(in, create.comment);
    if (create.storage.engine || create.temporary) {
        return create;
    }
    return CreateView{.view = create.table,
                      .or_replace = create.or_replace,
                      .if_not_exists = create.if_not_exists,
                      .columns = create.columns,
                      .query = create.as_query,
                      .comment = create.comment};
}

StatementNode create_table(TokenCursor& in, bool or_replace, bool temporary) {
    CreateTable create{.temporary = temporary, .or_replace = or_replace, .if_not_exists = in.accept("IF NOT EXISTS")};
    create.table = target_table(in);
    skip_uuid(in);
    if (in.at("(")) {
        create.columns = table_elements(in, create.storage);
    }
    storage_clauses(in, create.storage);
    accept_comment(in, create.comment);
    create.empty = in.accept("EMPTY AS");
    create.clone = !create.empty && in.accept("CLONE AS");
    if (!create.empty && !create.clone && !in.accept("AS")) {
        if (create.columns.empty() && !(create.storage.engine && create.storage.engine->text == "Merge")) {
            throw in.unexpected("a list of columns, or AS");
        }
    } else if (!create.clone && (at_query(in) || in.at("TABLE"))) {
        create.as_query = query(in);
    } else {
        create.as_table = table_name(in);
        if (in.at("(") && !create.clone) {
            return table_as_function(in, std::move(create));
        }
        storage_clauses(in, create.storage);
    }
    accept_comment(in, create.comment);
    return create;
}

/// `DEFINER = user` and `SQL SECURITY kind`, in either order.
void security_clauses(TokenCursor& in, CreateView& create) {
    while (true) {
        if (in.accept("DEFINER")) {
            in.accept("=");
            if (in.at(TokenKind::string)) {
                create.definer = Name{.text = in.expect_string(), .quoted = true};
            } else if (!in.accept("CURRENT_USER")) {
                create.definer = in.expect_name("a user's name");
            }
            create.security = create.security == SqlSecurity::unspecified ? SqlSecurity::definer : create.security;
        } else if (in.accept("SQL SECURITY DEFINER")) {
            create.security = SqlSecurity::definer;
        } else if (in.accept("SQL SECURITY INVOKER")) {
            create.security = SqlSecurity::invoker;
        } else if (in.accept("SQL SECURITY NONE")) {
            create.security = SqlSecurity::none;
        } else {
            return;
        }
    }
}

CreateView create_view(TokenCursor& in, bool or_replace, bool materialized) {
    CreateView create{.materialized = materialized, .or_replace = or_replace};
    create.if_not_exists = in.accept("IF NOT EXISTS");
    create.view = target_table(in);
    skip_uuid(in);
    in.refuse({"REFRESH"}, "a view with");
    if (materialized && in.accept("TO INNER UUID")) {
        in.expect_string();
    } else if (materialized && in.accept("TO")) {
        create.to = table_name(in);
    }
    if (const Token third = in.after(in.peek()); in.at("(") && (third.is(",") || third.is(")"))) {
        create.column_names = column_list(in);
    } else if (in.at("(")) {
        create.columns = table_elements(in, create.storage);
    }
    if (materialized) {
        storage_clauses(in, create.storage);
        create.populate = in.accept("POPULATE");
    }
    skip_storage_hints(in);
    security_clauses(in, create);
    accept_comment(in, create.comment);
    in.expect("AS");
    create.query = query(in);
    create.with_data = !materialized || with_data(in);
    in.refuse({"WITH CHECK OPTION", "WITH LOCAL CHECK OPTION", "WITH CASCADED CHECK OPTION"}, "a view");
    accept_comment(in, create.comment);
    return create;
}

void index_type(TokenCursor& in, IndexDeclaration& index) {
    in.expect("TYPE");
    index.type = in.expect_name("a type of index, such as minmax");
    index.arguments = in.at("(") ? argument_list(in) : Expressions();
    index.granularity = in.accept("GRANULARITY") ? whole_number(in) : 1;
}

/// `CREATE INDEX name ON table (expression) TYPE ...` is ADD INDEX.
AlterTable create_index(TokenCursor& in) {
    AlterCommand command{
        .kind = AlterCommand::Kind::add_index, .if_not_exists = in.accept("IF NOT EXISTS"), .offset = in.offset()};
    IndexDeclaration& index =
        command.storage.indexes.emplace_back(IndexDeclaration{.name = in.expect_name("an index's name")});
    in.expect("ON");
    TableName table = target_table(in);
    index.expression = sorting_key(in);
    index_type(in, index);
    return {std::move(table), {std::move(command)}};
}

}  // namespace

void column_properties(TokenCursor& in, ColumnDeclaration& column) {
    if (!column.type && !column.default_expression && in.at_name() && !at_column_property(in)) {
        column.type = type_name(in);
    }
    while (true) {
        in.refuse({"UNIQUE", "CHECK", "REFERENCES", "GENERATED", "CONSTRAINT", "COLLATE"}, "a column with");
        if (in.accept("NOT NULL")) {
            column.nullable = false;
        } else if (in.accept("NULL")) {
            column.nullable = true;
        } else if (in.accept("COMMENT")) {
            column.comment = in.expect_string();
        } else if (in.accept("CODEC")) {
            column.codecs = argument_list(in);
        } else if (in.accept("TTL")) {
            set_once(column.ttl, expression(in), "a column's TTL");
        } else if (in.accept("STATISTICS")) {
            argument_list(in);  // Parts keep their own.
        } else if (in.accept("SETTINGS (")) {
            in.comma_list(setting);  // They size ClickHouse's blocks.
            in.expect(")");
        } else if (!accept_default(in, column)) {
            return;
        }
    }
}

ColumnDeclaration column_declaration(TokenCursor& in) {
    ColumnDeclaration column{.name = dotted_column(in)};
    column_properties(in, column);
    if (!column.type && !column.default_expression) {
        throw in.unexpected("a type");
    }
    return column;
}

IndexDeclaration index_declaration(TokenCursor& in) {
    IndexDeclaration index{.name = in.expect_name("an index's name"), .expression = expression(in)};
    index_type(in, index);
    return index;
}

ProjectionDeclaration projection_declaration(TokenCursor& in) {
    Name name = in.expect_name("a projection's name");
    in.refuse({"INDEX"}, "a projection with");
    return {std::move(name), to_sql(*parenthesized_query(in))};
}

CheckDeclaration check_declaration(TokenCursor& in) {
    Name name = in.expect_name("a constraint's name");
    in.refuse({"ASSUME", "PRIMARY KEY", "UNIQUE", "FOREIGN KEY"}, "CONSTRAINT ...");
    in.expect("CHECK");
    return {std::move(name), expression(in)};
}

std::vector<TtlRule> ttl_rules(TokenCursor& in) {
    std::vector<TtlRule> rules;
    do {
        ExpressionPtr expiry = expression(in);
        in.refuse({"TO DISK", "TO VOLUME", "GROUP BY"}, "TTL ...");
        if (in.accept("RECOMPRESS CODEC")) {
            argument_list(in);  // It changes no row, and is left out.
            continue;
        }
        in.accept("DELETE");
        rules.push_back({std::move(expiry), in.accept("WHERE") ? expression(in) : nullptr});
        in.refuse({"GROUP BY"}, "TTL ...");
    } while (in.accept(","));
    return rules;
}

TableName target_table(TokenCursor& in) {
    TableName name = table_name(in);
    in.accept_cluster();
    return name;
}

Name target_database(TokenCursor& in) {
    Name name = in.expect_name("a database name");
    in.accept_cluster();
    return name;
}

std::optional<StatementNode> create_statement(TokenCursor& in) {
    if (in.accept("REPLACE TABLE")) {
        return create_table(in, true, false);
    }
    if (!in.accept("CREATE")) {
        return std::nullopt;
    }
    if (in.accept("DATABASE")) {
        return create_database(in);
    }
    if (in.accept("INDEX")) {
        return create_index(in);
    }
    const bool or_replace = in.accept("OR REPLACE");
    if (const bool temporary = in.accept_any({"TEMPORARY TABLE", "TEMP TABLE"}); temporary || in.accept("TABLE")) {
        return create_table(in, or_replace, temporary);
    }
    if (const bool materialized = in.accept("MATERIALIZED VIEW"); materialized || in.accept("VIEW")) {
        return create_view(in, or_replace, materialized);
    }
    if (in.accept_any({"TEMP VIEW", "TEMPORARY VIEW"})) {
        CreateView create = create_view(in, or_replace, false);
        create.temporary = true;
        return create;
    }
    throw in.unexpected("DATABASE, TABLE, VIEW or MATERIALIZED VIEW");
}

}  // namespace howdah::grammar
