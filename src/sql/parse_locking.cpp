// FOR UPDATE, LOCK TABLE and SET CONSTRAINTS.
#include "sql/grammar.h"

namespace howdah::grammar {

using namespace ast;

namespace {

std::optional<Locking::Strength> lock_strength(TokenCursor& in) {
    using enum Locking::Strength;
    for (const auto& [phrase, strength] : {std::pair{"FOR UPDATE", update},
                                           {"FOR NO KEY UPDATE", no_key_update},
                                           {"FOR SHARE", share},
                                           {"FOR KEY SHARE", key_share}}) {
        if (in.accept(phrase)) {
            return strength;
        }
    }
    return std::nullopt;
}

Name last_part(TokenCursor& in) {
    return table_name(in).table;
}

LockTables lock_tables(TokenCursor& in) {
    in.accept("TABLE");
    LockTables lock{.tables = in.comma_list([](TokenCursor& item) {
        item.accept("ONLY");
        return table_name(item);
    })};
    if (in.accept("IN")) {
        lock.excludes_writers =
            !in.accept_any({"ACCESS SHARE", "ROW SHARE", "ROW EXCLUSIVE", "SHARE UPDATE EXCLUSIVE"});
        if (lock.excludes_writers &&
            !in.accept_any({"SHARE ROW EXCLUSIVE", "SHARE", "EXCLUSIVE", "ACCESS EXCLUSIVE"})) {
            throw in.unexpected("a lock mode, such as EXCLUSIVE");
        }
        in.expect("MODE");
    }
    lock.waits = !in.accept("NOWAIT");
    return lock;
}

SetConstraints set_constraints(TokenCursor& in) {
    SetConstraints set{.names = in.accept("ALL") ? Names() : in.comma_list(last_part)};
    set.deferred = in.accept("DEFERRED");
    if (!set.deferred) {
        in.expect("IMMEDIATE");
    }
    return set;
}

}  // namespace

std::vector<Locking> locking_clauses(TokenCursor& in) {
    std::vector<Locking> clauses;
    while (in.at("FOR")) {
        const std::size_t offset = in.offset();
        const std::optional<Locking::Strength> strength = lock_strength(in);
        if (!strength) {
            break;
        }
        Locking& clause = clauses.emplace_back(Locking{.strength = *strength, .offset = offset});
        clause.tables = in.accept("OF") ? in.comma_list(last_part) : Names();
        if (in.accept("NOWAIT")) {
            clause.waiting = Locking::Waiting::no_wait;
        } else if (in.accept("SKIP LOCKED")) {
            clause.waiting = Locking::Waiting::skip_locked;
        }
    }
    return clauses;
}

std::optional<StatementNode> locking_statement(TokenCursor& in) {
    if (in.accept("LOCK")) {
        return lock_tables(in);
    }
    if (in.accept("SET CONSTRAINTS")) {
        return set_constraints(in);
    }
    return std::nullopt;
}

}  // namespace howdah::grammar
