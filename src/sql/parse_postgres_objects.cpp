// Schemas, sequences, enums, indexes, extensions and comments.
#include <algorithm>
#include <array>
#include <charconv>

#include "sql/ddl_grammar.h"

namespace howdah {

using namespace ddl;

/// In the order of ObjectKind.
static constexpr std::array object_keywords = {"TABLE",     "VIEW",   "MATERIALIZED VIEW", "SEQUENCE", "INDEX",
                                               "TYPE",      "SCHEMA", "EXTENSION",         "DATABASE", "COLUMN",
                                               "CONSTRAINT"};

std::string_view ddl::keyword_of(ObjectKind kind) {
    return object_keywords.at(static_cast<std::size_t>(kind));
}

namespace grammar {
namespace {

using enum ObjectKind;

/// Moves past `verb` and the keyword of one of `kinds`, if they are next.
std::optional<ObjectKind> accept_kind(TokenCursor& in, std::string_view verb, std::initializer_list<ObjectKind> kinds) {
    for (const ObjectKind kind : kinds) {
        if (in.accept(fmt::format("{} {}", verb, keyword_of(kind)))) {
            return kind;
        }
    }
    return std::nullopt;
}

/// ClickHouse's CREATE INDEX has TYPE after its table, where PostgreSQL's has that word only in parentheses or WHERE.
bool is_skip_index(const TokenCursor& in) {
    const std::vector<Token> words = outer_tokens(in, "WHERE");
    const auto on = std::ranges::find_if(words, [](const Token& token) { return token.is("ON"); });
    const auto starts_type = [](const Token& first, const Token& second) {
        return first.is("TYPE") && second.kind == TokenKind::word && !second.is("USING");
    };
    return std::adjacent_find(on, words.end(), starts_type) != words.end();
}

std::int64_t signed_number(TokenCursor& in) {
    const std::size_t offset = in.offset();
    const std::optional<ast::Literal> number = literal(in);
    if (!number || number->kind != ast::LiteralKind::integer) {
        throw in.unexpected("a whole number");
    }
    std::int64_t value = 0;
    const std::string& text = number->text;
    if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc()) {
        throw Error(SqlState::numeric_value_out_of_range, "value \"{}\" is out of range for type bigint", text)
            .at(offset);
    }
    return value;
}

/// `[schema.]table.column`.
std::pair<TableName, Name> column_of_table(TokenCursor& in) {
    Names parts = {in.expect_name("a table name")};
    do {
        in.expect(".");
        parts.push_back(in.expect_name("a column name"));
    } while (parts.size() < 3 && in.at("."));
    return {{parts.size() == 3 ? std::optional(parts[0]) : std::nullopt, parts[parts.size() - 2]}, parts.back()};
}

SequenceOptions sequence_options(TokenCursor& in) {
    SequenceOptions options;
    while (!in.at_statement_end() && !in.at(")")) {
        if (!accept_sequence_option(in, options)) {
            throw in.unexpected("START, INCREMENT, MINVALUE, MAXVALUE, CACHE, CYCLE or OWNED BY");
        }
    }
    return options;
}

CreateSchema create_schema(TokenCursor& in) {
    CreateSchema create{.if_not_exists = in.accept("IF NOT EXISTS")};
    create.name = in.at("AUTHORIZATION") ? Name() : folded_name(in, "a schema's name");
    if (in.accept("AUTHORIZATION") && (create.name.text.empty() || !in.accept("CURRENT_USER"))) {
        create.owner = folded_name(in, "a role");
        create.name = create.name.text.empty() ? *create.owner : create.name;
    }
    in.refuse({"CREATE", "GRANT"}, "CREATE SCHEMA with a nested");
    return create;
}

CreateSequence create_sequence(TokenCursor& in, bool temporary) {
    const bool if_not_exists = in.accept("IF NOT EXISTS");
    return {folded_table_name(in), temporary, if_not_exists, sequence_options(in)};
}

CreateEnum create_type(TokenCursor& in) {
    CreateEnum create{folded_table_name(in)};
    if (!in.accept("AS ENUM")) {
        throw in.unsupported("CREATE TYPE of anything but an ENUM");
    }
    in.expect("(");
    if (!in.at(")")) {
        create.labels = in.comma_list([](TokenCursor& item) { return item.expect_string(); });
    }
    in.expect(")");
    return create;
}

IndexElement index_element(TokenCursor& in) {
    IndexElement element{expression(in)};
    accept_collation(in);
    if (in.at_name() && !in.at("ASC") && !in.at("DESC") && !in.at("NULLS")) {
        element.operator_class = folded_table_name(in).table.text;
    }
    element.descending = !in.accept("ASC") && in.accept("DESC");
    if (const bool first = in.accept("NULLS FIRST"); first || in.accept("NULLS LAST")) {
        element.nulls_first = first;
    }
    return element;
}

CreateIndex create_index(TokenCursor& in, bool unique) {
    in.accept("CONCURRENTLY");  // No index is built in a way that stops readers.
    CreateIndex create{.unique = unique, .if_not_exists = in.accept("IF NOT EXISTS")};
    create.name = in.at("ON") ? std::nullopt : std::optional(folded_name(in, "an index's name"));
    in.expect("ON");
    in.accept("ONLY");
    create.table = table_name(in);
    create.method = in.accept("USING") ? folded_name(in, "a kind of index").text : create.method;
    in.expect("(");
    create.elements = in.comma_list(index_element);
    in.expect(")");
    create.included = in.accept("INCLUDE") ? folded_list(in) : Names();
    create.nulls_are_distinct = nulls_are_distinct(in);
    skip_storage_hints(in);
    create.predicate = in.accept("WHERE") ? expression(in) : nullptr;
    return create;
}

CreateExtension create_extension(TokenCursor& in) {
    const bool if_not_exists = in.accept("IF NOT EXISTS");
    CreateExtension create{folded_name(in, "an extension's name"), if_not_exists};
    in.accept("WITH");
    while (in.accept_any({"SCHEMA", "VERSION"})) {
        setting_value(in);  // Its functions are built in, and are found under any schema.
    }
    in.accept("CASCADE");
    return create;
}

std::optional<Statement> create_object(TokenCursor& in) {
    if (in.accept("CREATE SCHEMA")) {
        return {{create_schema(in)}};
    }
    if (const bool temporary = in.accept_any({"CREATE TEMP SEQUENCE", "CREATE TEMPORARY SEQUENCE"});
        temporary || in.accept_any({"CREATE SEQUENCE", "CREATE UNLOGGED SEQUENCE"})) {
        return {{create_sequence(in, temporary)}};
    }
    if (in.accept("CREATE TYPE")) {
        return {{create_type(in)}};
    }
    if (const bool unique = in.accept("CREATE UNIQUE INDEX");
        unique || (in.at("CREATE INDEX") && !is_skip_index(in) && in.accept("CREATE INDEX"))) {
        return {{create_index(in, unique)}};
    }
    if (in.accept("CREATE EXTENSION")) {
        return {{create_extension(in)}};
    }
    return std::nullopt;
}

Statement alter_enum(TokenCursor& in, TableName name) {
    if (in.accept("RENAME VALUE")) {
        RenameEnumValue rename{std::move(name), in.expect_string()};
        in.expect("TO");
        rename.new_label = in.expect_string();
        return {std::move(rename)};
    }
    in.expect("ADD VALUE");
    AddEnumValue add{.type = std::move(name), .if_not_exists = in.accept("IF NOT EXISTS")};
    add.label = in.expect_string();
    add.before = in.accept("BEFORE");
    add.neighbour = add.before || in.accept("AFTER") ? std::optional(in.expect_string()) : std::nullopt;
    return {std::move(add)};
}

SetDatabaseSetting alter_database(TokenCursor& in, Name name) {
    if (in.accept("RESET ALL")) {
        return {std::move(name)};
    }
    if (in.accept("RESET")) {
        return {std::move(name), ast::Setting{dotted_column(in)}};
    }
    if (!in.accept("SET")) {
        throw in.unsupported("ALTER DATABASE with anything but SET, RESET, OWNER TO or RENAME TO");
    }
    if (const std::size_t offset = in.offset(); in.accept("TIME ZONE")) {
        return {std::move(name), ast::Setting{{"TimeZone", false, offset}, setting_value(in)}};
    }
    return {std::move(name), setting(in)};
}

Statement alter_object(TokenCursor& in, ObjectKind kind) {
    const bool if_exists = in.accept("IF EXISTS");
    TableName name = kind == database ? table_name(in) : folded_table_name(in);
    if (auto action = object_action(in)) {
        return {AlterObject{kind, std::move(name), if_exists, std::move(*action)}};
    }
    switch (kind) {
        case sequence: return {AlterSequence{std::move(name), if_exists, sequence_options(in)}};
        case type: return alter_enum(in, std::move(name));
        case database: return {alter_database(in, std::move(name.table))};
        default: throw in.unexpected("RENAME TO");
    }
}

Drop drop_objects(TokenCursor& in, ObjectKind kind) {
    in.accept("CONCURRENTLY");
    const bool if_exists = in.accept("IF EXISTS");
    return {kind, in.comma_list(folded_table_name), if_exists, cascades(in)};
}

/// ClickHouse's is `DROP INDEX name ON table`.
bool drops_skip_index(TokenCursor in) {
    return in.accept_any({"DROP INDEX IF EXISTS", "DROP INDEX"}) && in.peek().is("ON");
}

Comment comment(TokenCursor& in) {
    const std::optional<ObjectKind> kind = accept_kind(in, "COMMENT ON",
                                                       {table, view, materialized_view, sequence, ObjectKind::index,
                                                        type, schema, extension, database, column, constraint});
    if (!kind) {
        throw in.unsupported(fmt::format("COMMENT ON {}", in.after(in.peek()).text));
    }
    Comment result{*kind};
    if (kind == column) {
        std::tie(result.name, result.member) = column_of_table(in);
    } else if (kind == constraint) {
        result.member = folded_name(in, "a constraint's name");
        in.expect("ON");
        result.name = table_name(in);
    } else {
        result.name = *kind <= materialized_view || kind == database ? table_name(in) : folded_table_name(in);
    }
    in.expect("IS");
    result.text = in.accept("NULL") ? "" : in.expect_string();
    return result;
}

}  // namespace

bool accept_sequence_option(TokenCursor& in, SequenceOptions& options) {
    if (in.accept("AS")) {
        options.type = type_name(in);
    } else if (in.accept_any({"INCREMENT BY", "INCREMENT"})) {
        options.increment = signed_number(in);
    } else if (in.accept_any({"START WITH", "START"})) {
        options.start = signed_number(in);
    } else if (in.accept("CACHE")) {
        options.cache = signed_number(in);
    } else if (const bool is_minimum = in.accept("MINVALUE"); is_minimum || in.accept("MAXVALUE")) {
        (is_minimum ? options.minimum : options.maximum) = {true, signed_number(in)};
    } else if (const bool no_minimum = in.accept("NO MINVALUE"); no_minimum || in.accept("NO MAXVALUE")) {
        (no_minimum ? options.minimum : options.maximum) = {true};
    } else if (in.accept("RESTART")) {
        const bool has_value = in.accept("WITH") || in.at(TokenKind::number) || in.at("-");
        options.restart = {true, has_value ? std::optional(signed_number(in)) : std::nullopt};
    } else if (const bool cycles = in.accept("CYCLE"); cycles || in.accept("NO CYCLE")) {
        options.cycles = cycles;
    } else if (in.accept("OWNED BY NONE")) {
        options.owner_table = TableName();
    } else if (in.accept("OWNED BY")) {
        std::tie(options.owner_table, options.owner_column) = column_of_table(in);
    } else if (in.accept("SEQUENCE NAME")) {
        options.name = folded_table_name(in);
    } else {
        return false;
    }
    return true;
}

SequenceOptions identity_options(TokenCursor& in) {
    if (!in.accept("(")) {
        return {};
    }
    SequenceOptions options = sequence_options(in);
    in.expect(")");
    return options;
}

std::optional<Statement> object_statement(TokenCursor& in) {
    if (in.at("CREATE")) {
        return create_object(in);
    }
    if (const auto kind = accept_kind(in, "ALTER", {sequence, ObjectKind::index, type, schema, database})) {
        return alter_object(in, *kind);
    }
    if (drops_skip_index(in)) {
        return std::nullopt;
    }
    if (const auto kind = accept_kind(in, "DROP", {sequence, ObjectKind::index, type, schema, extension})) {
        return {{drop_objects(in, *kind)}};
    }
    return in.at("COMMENT ON") ? std::optional(Statement{comment(in)}) : std::nullopt;
}

}  // namespace grammar
}  // namespace howdah
