// CREATE DATABASE, TABLE and VIEW.
#include <algorithm>
#include <array>

#include "sql/grammar.h"

namespace howdah::grammar {

using namespace ast;

namespace {

void set_once(ExpressionPtr& clause, ExpressionPtr value, std::string_view name) {
    if (clause) {
        throw Error(SqlState::syntax_error, "{} is given more than once", name).at(value->offset);
    }
    clause = std::move(value);
}

bool accept_default(TokenCursor& in, ColumnDeclaration& column) {
    using enum DefaultKind;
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

bool at_column_property(const TokenCursor& in) {
    return !in.at_name() || std::ranges::any_of(std::array{"DEFAULT", "MATERIALIZED", "ALIAS", "COMMENT", "CODEC", "TTL", "FIRST", "AFTER"},
                                                [&](const char* word) { return in.at(word); });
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

std::vector<ColumnDeclaration> table_elements(TokenCursor& in, Storage& storage) {
    const std::size_t offset = in.offset();
    in.expect("(");
    std::vector<ColumnDeclaration> columns;
    Expressions key_columns;
    do {
        in.refuse({"FOREIGN KEY", "UNIQUE (", "CHECK (", "LIKE", "PROJECTION"}, "a table with");
        if (in.accept("PRIMARY KEY")) {
            set_once(storage.primary_key, expression(in), "PRIMARY KEY");
        } else if (in.accept("CONSTRAINT")) {
            storage.checks.push_back(check_declaration(in));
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

/// The clauses may come in any order.
void storage_clauses(TokenCursor& in, Storage& storage) {
    while (true) {
        in.refuse({"SAMPLE BY"}, "a table with");
        if (!storage.engine && in.accept("ENGINE")) {
            storage.engine = engine_name(in);
            storage.engine_arguments = in.at("(") ? argument_list(in) : Expressions();
        } else if (in.accept("PARTITION BY")) {
            set_once(storage.partition_by, expression(in), "PARTITION BY");
        } else if (in.accept("PRIMARY KEY")) {
            set_once(storage.primary_key, expression(in), "PRIMARY KEY");
        } else if (in.accept("ORDER BY")) {
            set_once(storage.order_by, expression(in), "ORDER BY");
            in.refuse({"DESC"}, "a sorting key with");
            in.accept("ASC");
        } else if (storage.ttl.empty() && in.accept("TTL")) {
            storage.ttl = ttl_rules(in);
        } else if (storage.settings.empty() && in.at("SETTINGS")) {
            storage.settings = settings_clause(in);
        } else {
            return;
        }
    }
}

CreateDatabase create_database(TokenCursor& in) {
    CreateDatabase create;
    create.if_not_exists = in.accept("IF NOT EXISTS");
    create.name = target_database(in);
    if (in.accept("ENGINE")) {
        create.engine = engine_name(in);
        if (!in.accept("( )") && in.at("(")) {
            throw in.unsupported(fmt::format("database engine {} with arguments", create.engine->text));
        }
    }
    return create;
}

CreateTable create_table(TokenCursor& in, bool or_replace, bool temporary) {
    CreateTable create{.temporary = temporary, .or_replace = or_replace, .if_not_exists = in.accept("IF NOT EXISTS")};
    create.table = target_table(in);
    if (in.at("(")) {
        create.columns = table_elements(in, create.storage);
    }
    const auto accept_comment = [&] {
        if (in.accept("COMMENT")) {
            create.comment = in.expect_string();
        }
    };
    storage_clauses(in, create.storage);
    accept_comment();
    in.refuse({"EMPTY", "CLONE"}, "CREATE TABLE ...");
    if (!in.accept("AS")) {
        if (create.columns.empty()) {
            throw in.unexpected("a list of columns, or AS");
        }
    } else if (at_query(in) || in.at("TABLE")) {
        create.as_query = query(in);
    } else {
        create.as_table = table_name(in);
        if (in.at("(")) {
            throw in.unsupported("CREATE TABLE ... AS a table function");
        }
        storage_clauses(in, create.storage);
    }
    accept_comment();
    return create;
}

CreateView create_view(TokenCursor& in, bool or_replace, bool materialized) {
    CreateView create{.materialized = materialized, .or_replace = or_replace};
    create.if_not_exists = in.accept("IF NOT EXISTS");
    create.view = target_table(in);
    in.refuse({"REFRESH"}, "a view with");
    if (materialized && in.accept("TO")) {
        create.to = table_name(in);
    }
    if (in.at("(")) {
        if (const Token third = in.after(in.peek()); third.is(",") || third.is(")")) {
            throw in.unsupported("a view's list of columns without types");
        }
        create.columns = table_elements(in, create.storage);
    }
    if (materialized) {
        storage_clauses(in, create.storage);
        create.populate = in.accept("POPULATE");
    }
    in.refuse({"DEFINER", "SQL SECURITY"}, "a view with");
    in.expect("AS");
    create.query = query(in);
    return create;
}

}  // namespace

void column_properties(TokenCursor& in, ColumnDeclaration& column) {
    if (!column.type && !column.default_expression && !at_column_property(in)) {
        column.type = type_name(in);
    }
    while (true) {
        in.refuse({"EPHEMERAL", "STATISTICS", "UNIQUE", "CHECK", "REFERENCES", "GENERATED", "CONSTRAINT", "COLLATE", "SETTINGS ("},
                  "a column with");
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
    in.expect("TYPE");
    index.type = in.expect_name("a type of index, such as minmax");
    index.arguments = in.at("(") ? argument_list(in) : Expressions();
    index.granularity = in.accept("GRANULARITY") ? whole_number(in) : 1;
    return index;
}

CheckDeclaration check_declaration(TokenCursor& in) {
    Name name = in.expect_name("a constraint's name");
    in.refuse({"ASSUME", "PRIMARY KEY", "UNIQUE", "FOREIGN KEY"}, "CONSTRAINT ...");
    in.expect("CHECK");
    return {std::move(name), expression(in)};
}

std::vector<TtlRule> ttl_rules(TokenCursor& in) {
    return in.comma_list([](TokenCursor& item) {
        TtlRule rule{.expiry = expression(item)};
        item.refuse({"TO DISK", "TO VOLUME", "GROUP BY", "RECOMPRESS"}, "TTL ...");
        item.accept("DELETE");
        rule.where = item.accept("WHERE") ? expression(item) : nullptr;
        return rule;
    });
}

TableName target_table(TokenCursor& in) {
    TableName name = table_name(in);
    in.refuse({"ON CLUSTER"});
    return name;
}

Name target_database(TokenCursor& in) {
    Name name = in.expect_name("a database name");
    in.refuse({"ON CLUSTER"});
    return name;
}

std::optional<StatementNode> create_statement(TokenCursor& in) {
    if (!in.accept("CREATE")) {
        return std::nullopt;
    }
    if (in.accept("DATABASE")) {
        return create_database(in);
    }
    const bool or_replace = in.accept("OR REPLACE");
    if (const bool temporary = in.accept_any({"TEMPORARY TABLE", "TEMP TABLE"}); temporary || in.accept("TABLE")) {
        return create_table(in, or_replace, temporary);
    }
    if (const bool materialized = in.accept("MATERIALIZED VIEW"); materialized || in.accept("VIEW")) {
        return create_view(in, or_replace, materialized);
    }
    in.refuse({"TEMPORARY", "TEMP", "UNLOGGED", "INDEX", "UNIQUE INDEX", "SCHEMA",  "FUNCTION",
               "DICTIONARY", "SEQUENCE", "TYPE", "TRIGGER", "EXTENSION"},
              "CREATE");
    throw in.unexpected("DATABASE, TABLE, VIEW or MATERIALIZED VIEW");
}

}  // namespace howdah::grammar
