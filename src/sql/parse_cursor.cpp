// Prepared statements, cursors, and what pools send to reset a connection.
#include "sql/grammar.h"

namespace howdah::grammar {

using namespace ast;

namespace {

/// Its parameters are its own, and not those of the statement around it.
std::shared_ptr<const Statement> inner_statement(TokenCursor& in) {
    const TokenCursor::Nesting nesting(in, query_levels);
    return std::make_shared<const Statement>(statement(in));
}

Prepare prepare_statement(TokenCursor& in) {
    in.refuse({"TRANSACTION"}, "PREPARE");
    Prepare prepare{.name = in.expect_name("a prepared statement's name")};
    if (in.accept("(")) {
        prepare.parameter_types = in.comma_list(type_name);
        in.expect(")");
    }
    in.expect("AS");
    if (!at_query(in) && !in.at("TABLE") && !in.at("INSERT") && !in.at("UPDATE") && !in.at("DELETE")) {
        throw in.unexpected("SELECT, INSERT, UPDATE or DELETE");
    }
    prepare.statement = inner_statement(in);
    return prepare;
}

DeclareCursor declare_statement(TokenCursor& in) {
    DeclareCursor declare{.name = in.expect_name("a cursor's name")};
    while (!in.accept("CURSOR")) {
        if (in.accept("BINARY")) {
            declare.binary = true;
        } else if (in.accept("SCROLL")) {
            declare.scroll = true;
        } else if (!in.accept_any({"NO SCROLL", "INSENSITIVE", "ASENSITIVE"})) {
            throw in.unexpected("CURSOR");
        }
    }
    declare.with_hold = in.accept("WITH HOLD");
    in.accept("WITHOUT HOLD");
    in.expect("FOR");
    if (!at_query(in) && !in.at("TABLE")) {
        throw in.unexpected("a query");
    }
    declare.statement = inner_statement(in);
    if (declare.statement->parameter_count > 0) {
        in.note_parameter(declare.statement->parameter_count);
    }
    return declare;
}

Fetch fetch_statement(TokenCursor& in, bool move) {
    in.refuse({"PRIOR", "FIRST", "LAST", "ABSOLUTE", "RELATIVE", "BACKWARD", "-"}, move ? "MOVE" : "FETCH");
    Fetch fetch{.count = 1, .move = move};
    in.accept_any({"NEXT", "FORWARD"});
    if (in.accept("ALL")) {
        fetch.count.reset();
    } else if (in.at(TokenKind::number)) {
        fetch.count = whole_number(in);
    }
    in.accept_any({"FROM", "IN"});
    fetch.cursor = in.expect_name("a cursor's name");
    return fetch;
}

Discard discard_statement(TokenCursor& in) {
    using enum Discard::Target;
    for (const auto& [word, target] : {std::pair{"ALL", all},
                                       {"PLANS", plans},
                                       {"SEQUENCES", sequences},
                                       {"TEMP", temporary},
                                       {"TEMPORARY", temporary}}) {
        if (in.accept(word)) {
            return {target};
        }
    }
    throw in.unexpected("ALL, PLANS, SEQUENCES or TEMP");
}

}  // namespace

std::optional<StatementNode> cursor_statement(TokenCursor& in) {
    if (in.accept("PREPARE")) {
        return prepare_statement(in);
    }
    if (in.accept("EXECUTE")) {
        return Execute{in.expect_name("a prepared statement's name"), in.at("(") ? argument_list(in) : Expressions()};
    }
    if (in.accept("DECLARE")) {
        return declare_statement(in);
    }
    if (const bool move = in.accept("MOVE"); move || in.accept("FETCH")) {
        return fetch_statement(in, move);
    }
    if (in.accept("CLOSE")) {
        return in.accept("ALL") ? CloseCursor{} : CloseCursor{in.expect_name("a cursor's name")};
    }
    if (in.accept("DISCARD")) {
        return discard_statement(in);
    }
    if (in.accept("UNLISTEN")) {
        if (!in.accept("*")) {
            in.expect_name("a channel's name");
        }
        return Unlisten{};
    }
    return std::nullopt;
}

}  // namespace howdah::grammar
