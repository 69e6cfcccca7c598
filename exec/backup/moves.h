#pragma once
#include <map>
#include <string>
#include <utility>

#include "sql/query.h"

namespace howdah {

/// The tables and enums that a restore puts under other names, for what refers to them by name.
class Moves {
public:
    /// `holder` is the old database or schema. A `place` that is the old one is no move.
    void add(const std::string& holder, const std::string& name, const ast::TableName& place);

    /// Whether `name` has moved. It then becomes the new one.
    bool follow(ast::TableName& name) const;
    /// A view's query with the new names.
    std::string followed_in(const std::string& query) const;

private:
    void follow_in_type(ast::TypeName& type) const;
    void follow_in_identifier(ast::Expression& expression, std::size_t parts) const;
    void follow_in_call(ast::Call& call) const;

    /// By the old holder's name and their own, in lower case.
    std::map<std::pair<std::string, std::string>, ast::TableName> places_;
};

}  // namespace howdah
