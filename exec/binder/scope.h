#pragma once
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/error.h"
#include "exec/expression.h"
#include "sql/expression.h"

namespace howdah::binder {

/// An unquoted name matches exactly or, failing that, the one name that differs only by case.
enum class Match : std::uint8_t { exact, any_case };

bool matches(const ast::Name& written, std::string_view name, Match match);

/// Narrows the search for a name, in any case, to a few positions. The caller holds the names, and compares them.
class NameIndex {
public:
    static constexpr std::uint32_t none = UINT32_MAX;

    NameIndex() = default;
    /// `name_at(position)` gives each of `count` names.
    NameIndex(std::size_t count, const std::function<std::string_view(std::size_t)>& name_at);

    /// The lowest position that may have `name`, and then each higher one, until `none`.
    std::uint32_t first(std::string_view name) const { return links_.empty() ? none : links_[bucket_of(name)]; }
    std::uint32_t next(std::uint32_t position) const { return links_[buckets_ + position]; }

private:
    std::size_t bucket_of(std::string_view name) const;

    std::size_t buckets_ = 0;
    std::vector<std::uint32_t> links_;  // The first position of each bucket, and then each position's next.
};

struct ScopeColumn {
    enum class Reach : std::uint8_t {
        star,       ///< By its name, and by `*`.
        name,       ///< Only by its name: a virtual column, or the alias of ARRAY JOIN.
        qualified,  ///< Only through its table: a side of USING, whose name stands for the merged column.
    };

    std::string database;
    /// The table's alias, or else its name. Empty for an unnamed subquery and for the merged columns of USING.
    std::string table;
    /// The name that an alias has replaced. It still serves, unless another table has it.
    std::string aliased_table;
    std::string name;
    ExpressionPointer value;
    Reach reach = Reach::star;
    /// Which table of FROM it comes from, counted from 0.
    std::size_t table_number = 0;
    /// Whether its name stands for another column of its table.
    bool is_shadowed = false;
    /// Whether it is NULL exactly where an outer join has found no row of its table.
    bool is_witness = false;
};

/// The columns that the expressions of one SELECT can name.
class Scope {
public:
    Scope() = default;
    explicit Scope(std::vector<ScopeColumn> columns);

    const std::vector<ScopeColumn>& columns() const { return columns_; }

    /// The column `name` of the table that `qualifier` names, or of any table if it is empty. Null if there is none.
    /// Throws if there are several, except that of two tables the left one wins, as in ClickHouse.
    const ScopeColumn* find(std::span<const ast::Name> qualifier, const ast::Name& name, Match match) const;
    /// The above, exactly or else in any case.
    const ScopeColumn* find(const ast::Name& name) const;

    /// What `*` or `qualifier.*` stands for. Throws if there is no such table.
    std::vector<const ScopeColumn*> expand_star(const ast::Names& qualifier) const;

    /// Null unless an outer join may lack a row of the table.
    const ScopeColumn* witness_of(const ast::Names& table) const;

    /// ClickHouse's name for a column in a result: `table.name` where `name` alone would find another.
    std::string result_name(const ScopeColumn& column) const;

    bool has_table(std::span<const ast::Name> qualifier) const;
    std::vector<std::string> column_names() const;
    Error no_such_table(const ast::Name& name) const;

private:
    const ScopeColumn* find_by_aliased_table(const ast::Name& table, const ast::Name& name) const;

    std::vector<ScopeColumn> columns_;
    NameIndex index_;
    std::size_t table_count_ = 0;
};

}  // namespace howdah::binder
