#pragma once
#include <deque>
#include <map>
#include <memory>
#include <string>

#include "exec/session.h"
#include "exec/statements/outcome.h"
#include "sql/statement.h"

namespace howdah {

/// The cursors of one session. A cursor computes its rows as they are fetched, and ends with its transaction.
/// One WITH HOLD computes the rest at the commit, and keeps them in memory until it is closed.
class SessionCursors {
public:
    /// `start` runs the cursor's query.
    void declare(const ast::DeclareCursor& declaration, const std::function<std::unique_ptr<Result>()>& start);
    Outcome fetch(const ast::Fetch& fetch, bool describe_only);
    /// All of them, if there is no name.
    void close(const std::optional<ast::Name>& name);
    /// Null if there is no cursor of exactly this name.
    const Schema* columns_of(std::string_view name) const;

    void before_commit();
    void before_rollback();

private:
    struct OpenCursor {
        Schema columns;
        bool is_held = false;
        std::unique_ptr<Result> source;  // Null once its transaction has committed.
        std::deque<Chunk> computed;

        /// Up to `max_rows` rows, and nothing at the end.
        std::optional<Chunk> take(std::uint64_t max_rows);
    };
    using Cursors = std::map<std::string, OpenCursor, std::less<>>;

    Cursors::iterator find(const ast::Name& name);

    Cursors cursors_;
};

/// The name of a cursor, a savepoint or a prepared statement: in lower case unless it is quoted.
std::string folded_name(const ast::Name& name);

}  // namespace howdah
