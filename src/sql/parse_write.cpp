// INSERT, COPY, UPDATE and DELETE.
#include <algorithm>

#include "sql/grammar.h"

namespace howdah::grammar {

using namespace ast;

namespace {

ExpressionPtr value_or_default(TokenCursor& in) {
    if (in.at("DEFAULT") && !in.peek().is(".") && !in.peek().is("(")) {
        return make_expression(DefaultValue{}, in.advance().offset);
    }
    return expression(in);
}

/// ClickHouse needs no commas between rows, and allows one after the last.
ValueRows value_rows(TokenCursor& in) {
    ValueRows values;
    do {
        Expressions row;
        row.reserve(values.rows.empty() ? 0 : values.rows.back().size());
        in.expect("(");
        do {
            row.push_back(value_or_default(in));
        } while (in.accept(",") && !in.at(")"));
        in.expect(")");
        values.rows.push_back(std::move(row));
        in.accept(",");
    } while (in.at("("));
    return values;
}

/// The data starts after the format's name, the blanks beside it and one line end.
FormattedData formatted_data(TokenCursor& in) {
    FormattedData data{.format = in.expect_name("a format's name")};
    const std::string_view sql = in.sql();
    data.data_offset = std::min(sql.find_first_not_of(" \t\r", in.previous_end()), sql.size());
    const std::string_view rest = sql.substr(data.data_offset);
    if (rest.starts_with('\n')) {
        ++data.data_offset;
    } else if (rest.starts_with(';') && rest.find_first_not_of("; \t\r\n") == std::string_view::npos) {
        data.data_offset = sql.size();
    }
    in.skip_to_end();
    return data;
}

ExpressionPtr where_clause(TokenCursor& in) {
    in.refuse({"WHERE CURRENT OF"});
    return in.accept("WHERE") ? expression(in) : nullptr;
}

Expressions returning_clause(TokenCursor& in) {
    return in.accept("RETURNING") ? in.comma_list(select_item) : Expressions();
}

std::optional<OnConflict> conflict_clause(TokenCursor& in) {
    OnConflict conflict{.offset = in.offset()};
    if (!in.accept("ON CONFLICT")) {
        return std::nullopt;
    }
    if (in.accept("ON CONSTRAINT")) {
        conflict.constraint = in.expect_name("a constraint's name");
    } else if (in.at("(")) {
        conflict.keys = argument_list(in);
        conflict.key_predicate = where_clause(in);
    }
    if (in.accept("DO NOTHING")) {
        return conflict;
    }
    in.expect("DO UPDATE SET");
    if (!conflict.constraint && conflict.keys.empty()) {
        throw Error(SqlState::syntax_error, "ON CONFLICT DO UPDATE requires inference specification or constraint name")
            .with_hint("For example, ON CONFLICT (column_name).")
            .at(conflict.offset);
    }
    conflict.assignments = assignments(in);
    conflict.where = where_clause(in);
    return conflict;
}

Insert insert_statement(TokenCursor& in, WriteClauses clauses) {
    in.expect("INTO");
    in.accept("TABLE");
    const bool is_function = !in.peek().is("(") && !in.peek().is("VALUES") && in.accept("FUNCTION");
    Insert insert{.table = table_name(in), .clauses = std::move(clauses)};
    if (is_function) {
        insert.function = TableFunction{insert.table.table, argument_list(in)};
    }
    insert.clauses.alias = in.at("AS") ? alias(in) : std::nullopt;
    if (in.accept("( * EXCEPT")) {
        insert.except = in.at("(") ? column_list(in) : Names{dotted_column(in)};
        in.expect(")");
    } else if (in.at("(") && !at_query(in) && !in.accept("( * )")) {
        insert.columns = column_list(in);
    }
    insert.settings = settings_clause(in);
    insert.overrides_identity = in.accept("OVERRIDING SYSTEM VALUE");
    in.refuse({"OVERRIDING USER VALUE", "FROM INFILE"}, "INSERT ...");
    if (in.accept("DEFAULT VALUES")) {
        insert.source = ValueRows{std::vector<Expressions>(1)};
    } else if (in.accept_any({"VALUES", "FORMAT VALUES"})) {
        insert.source = value_rows(in);
    } else if (in.accept("FORMAT")) {
        insert.source = formatted_data(in);
    } else if (at_query(in) || in.at("TABLE")) {
        insert.source = query(in);
    } else {
        throw in.unexpected("VALUES, SELECT or FORMAT");
    }
    insert.on_conflict = conflict_clause(in);
    insert.clauses.returning = returning_clause(in);
    return insert;
}

std::string joined(const Names& names) {
    std::string text;
    for (const Name& name : names) {
        text += (text.empty() ? "" : ", ") + name.text;
    }
    return text;
}

/// `name [value]`, within parentheses.
Setting named_option(TokenCursor& in) {
    Setting option{.name = in.expect_name("an option")};
    option.name.text = lower_case(option.name.text);
    if (in.at(",") || in.at(")")) {
        option.value = "true";
    } else if (in.at("(")) {
        option.value = joined(column_list(in));
    } else if (in.accept("*")) {
        option.value = "*";
    } else {
        const bool is_word = in.at(TokenKind::word);
        option.value = is_word ? lower_case(setting_value(in)) : setting_value(in);
    }
    return option;
}

/// An option as it was written before PostgreSQL 9.0, and as psql's users still write it.
Setting old_copy_option(TokenCursor& in) {
    const Token word = in.current();
    const auto option = [&](std::string name, std::string value) {
        return Setting{{std::move(name), false, word.offset}, std::move(value)};
    };
    if (in.accept_any({"CSV", "BINARY"})) {
        return option("format", lower_case(word.text));
    }
    if (in.accept_any({"HEADER", "FREEZE"})) {
        return option(lower_case(word.text), "true");
    }
    if (in.accept_any({"DELIMITER", "NULL", "QUOTE", "ESCAPE", "ENCODING"})) {
        in.accept("AS");
        return option(lower_case(word.text), in.expect_string());
    }
    for (const auto& [phrase, name] : {std::pair{"FORCE QUOTE", "force_quote"},
                                       {"FORCE NOT NULL", "force_not_null"},
                                       {"FORCE NULL", "force_null"}}) {
        if (in.accept(phrase)) {
            return option(name, in.accept("*") ? "*" : joined(in.comma_list(dotted_column)));
        }
    }
    throw in.unexpected("an option of COPY, such as CSV or HEADER");
}

Settings copy_options(TokenCursor& in) {
    Settings options;
    in.accept("WITH");
    if (in.at("(")) {
        options = option_list(in);
    } else {
        while (!in.at_statement_end() && !in.at("WHERE")) {
            options.push_back(old_copy_option(in));
        }
    }
    in.refuse({"WHERE"}, "COPY with");
    return options;
}

Copy copy_statement(TokenCursor& in) {
    Copy copy;
    const bool of_query = in.at("(");
    if (of_query) {
        copy.subject = parenthesized_query(in);
    } else {
        copy.subject = table_name(in);
        copy.columns = in.at("(") ? column_list(in) : Names();
    }
    if (of_query || !in.accept("FROM")) {
        in.expect("TO");
        copy.direction = Copy::Direction::to_client;
    }
    if (in.at(TokenKind::string) || in.at("PROGRAM")) {
        throw in.unsupported("COPY with a file or program on the server")
            .with_hint("Use psql's \\copy, which reads and writes the client's files.");
    }
    in.expect(copy.direction == Copy::Direction::to_client ? "STDOUT" : "STDIN");
    copy.options = copy_options(in);
    return copy;
}

/// No table inherits from another, so ONLY changes nothing.
TableName changed_table(TokenCursor& in, WriteClauses& clauses) {
    if (in.at("ONLY") && !in.peek().is("SET") && !in.peek().is("WHERE")) {
        in.advance();
    }
    TableName name = target_table(in);
    clauses.alias = in.at("SET") ? std::nullopt : alias(in);
    return name;
}

std::optional<Select> other_tables(TokenCursor& in, std::string_view keyword) {
    Select others{.offset = in.offset()};
    if (!in.accept(keyword)) {
        return std::nullopt;
    }
    from_clause(in, others);
    return others;
}

Update update_statement(TokenCursor& in, WriteClauses clauses) {
    Update update{.clauses = std::move(clauses)};
    update.table = changed_table(in, update.clauses);
    in.expect("SET");
    update.assignments = assignments(in);
    update.partition = in_partition(in);
    update.others = other_tables(in, "FROM");
    update.where = where_clause(in);
    update.clauses.returning = returning_clause(in);
    return update;
}

Delete delete_statement(TokenCursor& in, WriteClauses clauses) {
    in.expect("FROM");
    Delete deletion{.clauses = std::move(clauses)};
    deletion.table = changed_table(in, deletion.clauses);
    deletion.partition = in_partition(in);
    deletion.others = other_tables(in, "USING");
    deletion.where = where_clause(in);
    deletion.clauses.returning = returning_clause(in);
    return deletion;
}

StatementNode change_of_rows(TokenCursor& in) {
    Query with;
    if (in.accept("WITH")) {
        with_clause(in, with);
    }
    if (!with.named_expressions.empty()) {
        throw in.unsupported("WITH expression AS name before INSERT, UPDATE or DELETE");
    }
    WriteClauses clauses{.common_tables = std::move(with.common_tables), .recursive = with.recursive};
    if (in.accept("INSERT")) {
        return insert_statement(in, std::move(clauses));
    }
    if (in.accept("UPDATE")) {
        return update_statement(in, std::move(clauses));
    }
    in.expect("DELETE");
    return delete_statement(in, std::move(clauses));
}

/// The values after `(a, b) =`: a row, or a query, of which each column takes its own.
Expressions values_for(TokenCursor& in, const Names& columns) {
    const std::size_t offset = in.offset();
    Expressions values;
    if (at_query(in)) {
        const TableReference row{.source = parenthesized_query(in), .column_aliases = columns, .offset = offset};
        std::ranges::transform(columns, std::back_inserter(values),
                               [](const Name& column) { return make_identifier(column); });
        // All fields come from one run of the query.
        const ExpressionPtr fields =
            make_expression(Subquery{make_select({make_call("tuple", values, offset)}, row)}, offset);
        for (std::size_t i = 0; i < columns.size(); ++i) {
            values[i] =
                make_call("tupleElement", {fields, make_literal(LiteralKind::integer, std::to_string(i + 1))}, offset);
        }
        return values;
    }
    in.accept("ROW");
    in.expect("(");
    values = in.comma_list(value_or_default);
    in.expect(")");
    if (values.size() != columns.size()) {
        throw Error(SqlState::syntax_error, "number of columns does not match number of values").at(offset);
    }
    return values;
}

}  // namespace

Settings option_list(TokenCursor& in) {
    in.expect("(");
    Settings options = in.comma_list(named_option);
    in.expect(")");
    return options;
}

std::vector<Assignment> assignments(TokenCursor& in) {
    std::vector<Assignment> list;
    do {
        const bool is_row = in.at("(");
        const Names columns = is_row ? column_list(in) : Names{dotted_column(in)};
        in.expect("=");
        const Expressions values = is_row ? values_for(in, columns) : Expressions{value_or_default(in)};
        for (std::size_t i = 0; i < columns.size(); ++i) {
            list.push_back({columns[i], values[i]});
        }
    } while (in.accept(","));
    return list;
}

bool at_write(const TokenCursor& in) {
    if (!in.at("WITH")) {
        return in.at("INSERT") || in.at("UPDATE") || in.at("DELETE");
    }
    // The statement proper starts after a closing parenthesis that is inside no other.
    std::size_t depth = 0;
    for (Token token = in.current(); token.kind != TokenKind::end; token = in.after(token)) {
        if (depth == 0 && (token.is("SELECT") || token.is(";") || token.is(")"))) {
            return false;
        }
        depth += token.is("(") ? 1 : 0;
        depth -= token.is(")") ? 1 : 0;
        if (depth == 0 && token.is(")")) {
            if (const Token next = in.after(token); next.is("INSERT") || next.is("UPDATE") || next.is("DELETE")) {
                return true;
            }
        }
    }
    return false;
}

void writing_table(TokenCursor& in, CommonTable& table) {
    const TokenCursor::Nesting nesting(in, query_levels);
    in.expect("(");
    const std::size_t offset = in.offset();
    table.write = std::make_shared<const Statement>(Statement{.node = change_of_rows(in), .offset = offset});
    in.expect(")");
    const TableName target = std::visit(
        [](const auto& node) {
            if constexpr (requires { node.clauses.returning; }) {
                return node.table;
            }
            return TableName();
        },
        table.write->node);
    table.query = make_select({make_expression(Star{}, offset)}, {.source = target, .offset = offset});
}

std::optional<StatementNode> write_statement(TokenCursor& in) {
    if (in.accept("COPY")) {
        return copy_statement(in);
    }
    return at_write(in) ? std::optional(change_of_rows(in)) : std::nullopt;
}

}  // namespace howdah::grammar
