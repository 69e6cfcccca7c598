// CREATE TABLE as PostgreSQL writes it.
#include <algorithm>
#include <array>

#include "sql/ddl_grammar.h"

namespace howdah::grammar {

using namespace ddl;

namespace {

using Kind = Constraint::Kind;

void fold(Name& name) {
    name.text = name.quoted ? name.text : ast::lower_case(name.text);
}

ExpressionPtr parenthesized(TokenCursor& in) {
    in.expect("(");
    ExpressionPtr inner = expression(in);
    in.expect(")");
    return inner;
}

ReferentialAction referential_action(TokenCursor& in) {
    using enum ReferentialAction;
    for (const auto& [phrase, action] : {std::pair{"NO ACTION", no_action},
                                         {"RESTRICT", restrict},
                                         {"CASCADE", cascade},
                                         {"SET NULL", set_null},
                                         {"SET DEFAULT", set_default}}) {
        if (in.accept(phrase)) {
            if (in.at("(")) {
                throw in.unsupported(fmt::format("{} on some of a foreign key's columns", phrase));
            }
            return action;
        }
    }
    throw in.unexpected("NO ACTION, RESTRICT, CASCADE, SET NULL or SET DEFAULT");
}

void references(TokenCursor& in, Constraint& key) {
    key.kind = Kind::foreign_key;
    in.expect("REFERENCES");
    key.references = table_name(in);
    key.referenced_columns = in.at("(") ? folded_list(in) : Names();
    in.refuse({"MATCH PARTIAL"});
    key.match_full = !in.accept("MATCH SIMPLE") && in.accept("MATCH FULL");
    while (in.at("ON")) {
        const bool on_delete = in.accept("ON DELETE");
        if (!on_delete) {
            in.expect("ON UPDATE");
        }
        (on_delete ? key.on_delete : key.on_update) = referential_action(in);
    }
}

/// What follows PRIMARY KEY or UNIQUE.
void key_definition(TokenCursor& in, Constraint& key) {
    key.nulls_are_distinct = nulls_are_distinct(in);
    if (key.columns.empty() && in.accept("USING INDEX")) {
        key.using_index = folded_name(in, "an index's name");
        return;
    }
    key.columns = key.columns.empty() ? folded_list(in) : key.columns;
    key.included = in.accept("INCLUDE") ? folded_list(in) : Names();
    skip_storage_hints(in);
}

/// `constraint` has its name, and its column if it is written on one.
bool accept_constraint(TokenCursor& in, Constraint& constraint) {
    in.refuse({"EXCLUDE"}, "a constraint with");
    if (in.accept("CHECK")) {
        constraint.condition = parenthesized(in);
    } else if (const bool primary = in.accept("PRIMARY KEY"); primary || in.accept("UNIQUE")) {
        constraint.kind = primary ? Kind::primary_key : Kind::unique;
        key_definition(in, constraint);
    } else if (constraint.columns.empty() && in.accept("FOREIGN KEY")) {
        constraint.columns = folded_list(in);
        references(in, constraint);
    } else if (!constraint.columns.empty() && in.at("REFERENCES")) {
        references(in, constraint);
    } else {
        return false;
    }
    while (accept_deferral(in, constraint.deferral) || in.at("NOT VALID") || in.accept("NO INHERIT")) {
        constraint.not_valid = in.accept("NOT VALID") || constraint.not_valid;
    }
    if (constraint.kind == Kind::check && constraint.deferral != Deferral::not_deferrable) {
        throw in.unsupported("a CHECK constraint that is DEFERRABLE");
    }
    return true;
}

std::optional<Name> constraint_name(TokenCursor& in) {
    return in.accept("CONSTRAINT") ? std::optional(folded_name(in, "a constraint's name")) : std::nullopt;
}

bool accept_column_value(TokenCursor& in, Column& column) {
    if (!in.at("DEFAULT") && !in.at("GENERATED")) {
        return false;
    }
    if (column.default_expression || column.identity != Identity::none) {
        throw Error(SqlState::syntax_error, "multiple default values specified for column \"{}\"", column.name.text)
            .at(in.offset());
    }
    if (in.accept("DEFAULT")) {
        column.default_expression = expression(in);
    } else if (in.accept("GENERATED ALWAYS AS (")) {
        column.default_expression = expression(in);
        column.is_generated = true;
        in.expect(") STORED");
    } else {
        in.advance();
        column.identity = identity_kind(in);
        in.expect("AS IDENTITY");
        column.sequence = identity_options(in);
    }
    return true;
}

/// A dump shows the engine and the keys of a ClickHouse table as options, which must not be lost unnoticed.
void require_hint(const Name& option) {
    constexpr std::array prefixes = {"fillfactor",
                                     "autovacuum_",
                                     "toast",
                                     "parallel",
                                     "vacuum_",
                                     "log_autovacuum",
                                     "deduplicate_items",
                                     "fastupdate",
                                     "gin_",
                                     "pages_per_range",
                                     "autosummarize",
                                     "buffering",
                                     "n_distinct",
                                     "analyze",
                                     "verbose",
                                     "full",
                                     "freeze",
                                     "skip_locked",
                                     "truncate",
                                     "index_cleanup",
                                     "concurrently"};
    const std::string name = ast::lower_case(option.text);
    if (std::ranges::none_of(prefixes, [&](const char* prefix) { return name.starts_with(prefix); })) {
        throw Error(SqlState::feature_not_supported, "option \"{}\" is not supported", option.text)
            .with_hint("pg_dump cannot carry a ClickHouse table. BACKUP and RESTORE do.")
            .at(option.offset);
    }
}

Like like_clause(TokenCursor& in) {
    constexpr std::array options = {
        std::pair{"COMMENTS", &Like::comments}, std::pair{"CONSTRAINTS", &Like::constraints},
        std::pair{"DEFAULTS", &Like::defaults}, std::pair{"GENERATED", &Like::generated},
        std::pair{"IDENTITY", &Like::identity}, std::pair{"INDEXES", &Like::indexes}};
    Like like{table_name(in)};
    while (in.at("INCLUDING") || in.at("EXCLUDING")) {
        const bool includes = in.advance().is("INCLUDING");
        bool is_known = in.at("STORAGE") || in.at("STATISTICS") || in.at("COMPRESSION");
        for (const auto& [word, option] : options) {
            if (in.at(word) || in.at("ALL")) {
                like.*option = includes;
                is_known = true;
            }
        }
        if (!is_known) {
            throw in.unexpected("ALL, DEFAULTS, CONSTRAINTS, INDEXES or the like");
        }
        in.advance();
    }
    return like;
}

void table_elements(TokenCursor& in, CreateTable& create) {
    in.expect("(");
    if (in.at(")")) {
        throw in.unsupported("a table without columns");
    }
    do {
        if (at_table_constraint(in)) {
            create.constraints.push_back(table_constraint(in));
        } else if (in.accept("LIKE")) {
            create.elements.emplace_back(like_clause(in));
        } else {
            create.elements.emplace_back(postgres_column(in, create.constraints));
        }
    } while (in.accept(","));
    in.expect(")");
}

}  // namespace

Name folded_name(TokenCursor& in, std::string_view what) {
    Name name = in.expect_name(what);
    fold(name);
    return name;
}

TableName folded_table_name(TokenCursor& in) {
    TableName name = table_name(in);
    fold(name.table);
    return name;
}

Names folded_list(TokenCursor& in) {
    in.expect("(");
    Names names = in.comma_list([](TokenCursor& item) { return folded_name(item, "a column name"); });
    in.expect(")");
    return names;
}

Column postgres_column(TokenCursor& in, std::vector<Constraint>& constraints) {
    Column column{.name = folded_name(in, "a column name"), .type = type_name(in)};
    bool is_nullable = false;
    while (true) {
        Constraint constraint{.columns = {column.name}, .offset = in.offset()};
        constraint.name = constraint_name(in);
        if (in.accept("NOT NULL")) {
            column.not_null = true;
        } else if (in.accept("NULL")) {
            is_nullable = true;
        } else if (in.accept("COMPRESSION")) {
            in.expect_name("a method of compression");
        } else if (accept_constraint(in, constraint)) {
            constraints.push_back(std::move(constraint));
        } else if (!accept_column_value(in, column) && !accept_collation(in)) {
            break;
        }
    }
    if (is_nullable && column.not_null) {
        throw Error(SqlState::syntax_error, "conflicting NULL/NOT NULL declarations for column \"{}\"",
                    column.name.text)
            .at(column.name.offset);
    }
    return column;
}

bool at_table_constraint(const TokenCursor& in) {
    return std::ranges::any_of(
        std::array{"CONSTRAINT", "CHECK", "PRIMARY KEY", "UNIQUE", "FOREIGN KEY", "EXCLUDE USING", "EXCLUDE ("},
        [&](const char* phrase) { return in.at(phrase); });
}

Constraint table_constraint(TokenCursor& in) {
    Constraint constraint{.offset = in.offset()};
    constraint.name = constraint_name(in);
    if (!accept_constraint(in, constraint)) {
        throw in.unexpected("CHECK, PRIMARY KEY, UNIQUE or FOREIGN KEY");
    }
    return constraint;
}

bool accept_deferral(TokenCursor& in, Deferral& deferral) {
    if (in.accept("INITIALLY DEFERRED")) {
        deferral = Deferral::initially_deferred;
    } else if (in.accept("DEFERRABLE")) {
        deferral = std::max(deferral, Deferral::initially_immediate);
    } else {
        return in.accept_any({"NOT DEFERRABLE", "INITIALLY IMMEDIATE"});
    }
    return true;
}

bool nulls_are_distinct(TokenCursor& in) {
    return in.accept("NULLS DISTINCT") || !in.accept("NULLS NOT DISTINCT");
}

Identity identity_kind(TokenCursor& in) {
    if (in.accept("ALWAYS")) {
        return Identity::always;
    }
    in.expect("BY DEFAULT");
    return Identity::by_default;
}

bool accept_collation(TokenCursor& in) {
    if (!in.accept("COLLATE")) {
        return false;
    }
    in.accept("PG_CATALOG .");
    const Name name = folded_name(in, "a collation");
    constexpr std::array by_bytes = {"default", "C", "POSIX", "ucs_basic", "C.UTF-8", "C.utf8"};
    if (std::ranges::count(by_bytes, name.text) == 0) {
        throw Error(SqlState::feature_not_supported, "collation \"{}\" is not supported", name.text)
            .with_hint("Text is ordered by its bytes, as under the collation \"C\".")
            .at(name.offset);
    }
    return true;
}

void skip_storage_hints(TokenCursor& in) {
    while (true) {
        if (in.at("WITH (")) {
            in.advance();
            skip_option_list(in);
        } else if (in.accept_any({"TABLESPACE", "USING INDEX TABLESPACE"})) {
            if (!in.accept("PG_DEFAULT")) {
                throw in.unsupported("a tablespace other than pg_default");
            }
        } else if (!in.accept_any({"USING HEAP", "WITHOUT OIDS", "ON COMMIT PRESERVE ROWS"})) {
            return;
        }
    }
}

void skip_option_list(TokenCursor& in) {
    in.expect("(");
    do {
        require_hint(dotted_column(in));
        if (in.accept("=") || (!in.at(",") && !in.at(")"))) {
            setting_value(in);
        }
    } while (in.accept(","));
    in.expect(")");
}

bool with_data(TokenCursor& in) {
    return in.accept("WITH DATA") || !in.accept("WITH NO DATA");
}

ast::CreateTable postgres_create_table(TokenCursor& in, bool temporary) {
    const bool if_not_exists = in.accept("IF NOT EXISTS");
    CreateTable create{.table = folded_table_name(in)};
    in.refuse({"PARTITION OF", "OF"}, "CREATE TABLE ...");
    if (const Token third = in.after(in.peek()); in.at("(") && (third.is(",") || third.is(")"))) {
        create.column_names = folded_list(in);
    } else if (in.at("(")) {
        table_elements(in, create);
    }
    in.refuse({"INHERITS", "PARTITION BY RANGE", "PARTITION BY LIST", "PARTITION BY HASH"}, "a table with");
    skip_storage_hints(in);
    in.refuse({"ON COMMIT"}, "a table with");
    if (create.elements.empty()) {
        if (!in.accept("AS") || (!at_query(in) && !in.at("TABLE"))) {
            throw in.unexpected("a list of columns, or AS and a query");
        }
        create.query = query(in);
        create.with_data = with_data(in);
    }
    return {.table = create.table,
            .temporary = temporary,
            .if_not_exists = if_not_exists,
            .postgres = std::make_shared<const CreateTable>(create)};
}

}  // namespace howdah::grammar
