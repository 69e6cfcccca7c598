#pragma once
#include <optional>
#include <vector>

#include "exec/binder/binding.h"

namespace howdah::binder {

/// The aliases that one SELECT can use. As in ClickHouse, they are those given anywhere in its clauses, at any depth,
/// and then those of each WITH around it, from the innermost out.
class Aliases {
public:
    explicit Aliases(const Environment& environment) : environment_(environment) {}

    /// Adds the aliases within `expression`, which may be null, and its own.
    void collect(const ast::ExpressionPtr& expression);
    void collect(const ast::Expression& expression);
    void collect(const ast::Select& select);

    /// Null if there is none. Throws if the name is given to different expressions.
    const ast::Expression* find(const ast::Name& name, Match match) const;

    std::vector<std::string> names() const;
    /// The SELECT that was collected, or null.
    const ast::Select* select() const { return select_; }

private:
    const Environment& environment_;
    const ast::Select* select_ = nullptr;
    std::vector<const ast::Expression*> expressions_;
    mutable std::optional<NameIndex> index_;  // Of `expressions_`, made when it is first needed.
};

}  // namespace howdah::binder
