#pragma once
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "exec/statements/outcome.h"
#include "exec/statements/statement_context.h"
#include "sql/statement.h"

namespace howdah {

/// The statements that one session has named with PREPARE. Each is bound anew whenever it is executed.
class PreparedStatements {
public:
    /// Runs or describes a statement in the context that the caller was given.
    using Runner = std::function<Outcome(const ast::Statement&)>;

    void prepare(const ast::Prepare& prepare, StatementContext& context, const Runner& run);
    Outcome execute(const ast::Execute& execute, StatementContext& context, const Runner& run) const;
    /// Whether there was one of this name.
    bool forget(const std::string& name) { return statements_.erase(name) != 0; }
    void forget_all() { statements_.clear(); }

private:
    struct Prepared {
        std::shared_ptr<const ast::Statement> statement;
        std::vector<Type> parameters;
    };

    std::map<std::string, Prepared> statements_;
};

}  // namespace howdah
