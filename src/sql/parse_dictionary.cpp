// The statements of dictionaries and SQL functions, and KILL QUERY.
#include "sql/grammar.h"
#include "sql/parse_lambda.h"
#include "sql/parser.h"

namespace howdah::grammar {

using namespace ast;

namespace {

void attribute(TokenCursor& in, CreateDictionary& create) {
    ColumnDeclaration column{.name = in.expect_name("an attribute's name"), .type = type_name(in)};
    while (true) {
        if (const bool is_default = in.accept("DEFAULT"); is_default || in.accept("EXPRESSION")) {
            if (column.default_expression) {
                throw in.unsupported("an attribute with both DEFAULT and EXPRESSION");
            }
            column.default_kind = is_default ? DefaultKind::default_value : DefaultKind::alias;
            column.default_expression = expression(in);
        } else if (!create.parent && in.accept("HIERARCHICAL")) {
            create.parent = column.name;
        } else if (!in.accept_any({"INJECTIVE", "BIDIRECTIONAL", "IS_OBJECT_ID"})) {
            break;
        }
    }
    create.columns.push_back(std::move(column));
}

/// `(name(option value ...))`.
DictionaryClause clause(TokenCursor& in) {
    in.expect("(");
    DictionaryClause result{.name = in.expect_name("the name of a source or a layout")};
    if (in.accept("(")) {
        while (!in.accept(")")) {
            Name name = in.expect_name("an option");
            // Not a whole expression, to which the next option's name could belong.
            const bool is_word = in.at_name() && !in.peek().is("(");
            result.options.push_back({std::move(name), is_word ? make_identifier(in.expect_name("a value"))
                                                               : operation(in, Precedence::comparison)});
        }
    }
    in.expect(")");
    return result;
}

void lifetime(TokenCursor& in, CreateDictionary& create) {
    in.expect("(");
    if (in.at("MIN") || in.at("MAX")) {
        while (in.at("MIN") || in.at("MAX")) {
            std::uint64_t& bound = in.advance().is("MIN") ? create.min_lifetime : create.max_lifetime;
            bound = whole_number(in);
        }
    } else {
        create.max_lifetime = whole_number(in);
    }
    in.expect(")");
}

bool accept_dictionary_clause(TokenCursor& in, CreateDictionary& create) {
    if (in.accept("PRIMARY KEY")) {
        create.primary_key =
            in.at("(") ? column_list(in) : in.comma_list([](TokenCursor& item) { return item.expect_name("a key"); });
    } else if (in.accept("SOURCE")) {
        create.source = clause(in);
    } else if (in.accept("LAYOUT")) {
        create.layout = clause(in);
    } else if (in.accept("LIFETIME")) {
        lifetime(in, create);
    } else if (in.accept("RANGE ( MIN")) {
        create.range = {in.expect_name("a column")};
        in.expect("MAX");
        create.range.push_back(in.expect_name("a column"));
        in.expect(")");
    } else if (in.accept("COMMENT")) {
        create.comment = in.expect_string();
    } else {
        in.refuse({"SETTINGS ("}, "a dictionary with");
        return false;
    }
    return true;
}

CreateDictionary create_dictionary(TokenCursor& in, bool or_replace) {
    CreateDictionary create{.or_replace = or_replace, .if_not_exists = in.accept("IF NOT EXISTS")};
    create.dictionary = target_table(in);
    in.expect("(");
    do {
        attribute(in, create);
    } while (in.accept(",") && !in.at(")"));
    in.expect(")");
    while (accept_dictionary_clause(in, create)) {
    }
    if (create.primary_key.empty() || create.source.name.text.empty() || create.layout.name.text.empty()) {
        throw in.unexpected("PRIMARY KEY, SOURCE and LAYOUT");
    }
    return create;
}

CreateFunction create_function(TokenCursor& in, bool or_replace) {
    CreateFunction create{.or_replace = or_replace, .if_not_exists = in.accept("IF NOT EXISTS")};
    create.name = in.expect_name("a function's name");
    in.accept_cluster();
    if (!in.accept("AS")) {
        throw in.unsupported("a function in PostgreSQL's form")
            .with_hint("Write CREATE FUNCTION name AS (x, y) -> expression.");
    }
    create.lambda = lambda_or_expression(in);
    if (create.lambda->as<Lambda>() == nullptr) {
        throw Error(SqlState::syntax_error, "a function must be defined as (parameters) -> expression")
            .at(create.lambda->offset);
    }
    return create;
}

KillQuery kill_query(TokenCursor& in) {
    in.refuse({"ON CLUSTER"});
    in.expect("WHERE");
    KillQuery kill{.where = expression(in), .test = in.accept("TEST")};
    in.accept_any({"SYNC", "ASYNC"});
    return kill;
}

}  // namespace

std::optional<StatementNode> dictionary_statement(TokenCursor& in) {
    if (const bool replaces = in.accept_any({"CREATE OR REPLACE DICTIONARY", "REPLACE DICTIONARY"});
        replaces || in.accept("CREATE DICTIONARY")) {
        return create_dictionary(in, replaces);
    }
    if (const bool replaces = in.accept("CREATE OR REPLACE FUNCTION"); replaces || in.accept("CREATE FUNCTION")) {
        return create_function(in, replaces);
    }
    if (in.accept("DROP DICTIONARY")) {
        const bool if_exists = in.accept("IF EXISTS");
        DropDictionary drop{target_table(in), if_exists};
        in.accept_any({"SYNC", "NO DELAY"});
        return drop;
    }
    if (in.accept("DROP FUNCTION")) {
        const bool if_exists = in.accept("IF EXISTS");
        DropFunction drop{in.expect_name("a function's name"), if_exists};
        in.accept_cluster();
        return drop;
    }
    if (in.accept("SYSTEM RELOAD DICTIONARIES")) {
        in.accept_cluster();
        return ReloadDictionaries{};
    }
    if (in.accept("SYSTEM RELOAD DICTIONARY")) {
        in.accept_cluster();
        return ReloadDictionaries{in.at(TokenKind::string) ? parse_table_name(in.expect_string()) : target_table(in)};
    }
    if (in.accept("KILL QUERY")) {
        return kill_query(in);
    }
    return std::nullopt;
}

}  // namespace howdah::grammar
