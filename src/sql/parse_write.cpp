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

Insert insert_statement(TokenCursor& in) {
    in.expect("INTO");
    in.accept("TABLE");
    in.refuse({"FUNCTION"}, "INSERT INTO");
    Insert insert{.table = table_name(in)};
    if (in.accept("( * EXCEPT")) {
        insert.except = in.at("(") ? column_list(in) : Names{dotted_column(in)};
        in.expect(")");
    } else if (in.at("(") && !at_query(in) && !in.accept("( * )")) {
        insert.columns = column_list(in);
    }
    insert.settings = settings_clause(in);
    in.refuse({"DEFAULT VALUES", "FROM INFILE"}, "INSERT ...");
    if (in.accept_any({"VALUES", "FORMAT VALUES"})) {
        insert.source = value_rows(in);
    } else if (in.accept("FORMAT")) {
        insert.source = formatted_data(in);
    } else if (at_query(in) || in.at("TABLE")) {
        insert.source = query(in);
    } else {
        throw in.unexpected("VALUES, SELECT or FORMAT");
    }
    in.refuse({"ON CONFLICT", "RETURNING"});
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

ExpressionPtr row_condition(TokenCursor& in, std::string_view statement) {
    in.refuse({"FROM", "USING"}, fmt::format("{} with", statement));
    ExpressionPtr condition = in.accept("WHERE") ? expression(in) : nullptr;
    in.refuse({"RETURNING"});
    return condition;
}

Update update_statement(TokenCursor& in) {
    Update update{.table = target_table(in)};
    in.expect("SET");
    update.assignments = assignments(in);
    update.partition = in_partition(in);
    update.where = row_condition(in, "UPDATE");
    return update;
}

}  // namespace

Settings option_list(TokenCursor& in) {
    in.expect("(");
    Settings options = in.comma_list(named_option);
    in.expect(")");
    return options;
}

std::vector<Assignment> assignments(TokenCursor& in) {
    return in.comma_list([](TokenCursor& item) {
        Name column = dotted_column(item);
        item.expect("=");
        return Assignment{std::move(column), value_or_default(item)};
    });
}

std::optional<StatementNode> write_statement(TokenCursor& in) {
    if (in.accept("INSERT")) {
        return insert_statement(in);
    }
    if (in.accept("COPY")) {
        return copy_statement(in);
    }
    if (in.accept("UPDATE")) {
        return update_statement(in);
    }
    if (in.accept("DELETE")) {
        in.expect("FROM");
        Delete deletion{.table = target_table(in), .partition = in_partition(in)};
        deletion.where = row_condition(in, "DELETE");
        return deletion;
    }
    return std::nullopt;
}

}  // namespace howdah::grammar
