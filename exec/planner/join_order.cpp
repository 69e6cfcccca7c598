#include "exec/planner/join_order.h"

#include <algorithm>
#include <limits>
#include <map>

#include "exec/planner/conditions.h"

namespace howdah {
namespace {

constexpr double most_rows_in_written_order = chunk_rows;

/// An expression over one table that an equality names.
struct Key {
    ExpressionPointer value;
    std::size_t table = 0;
    double distinct_values = 1;
};

/// Keys of different tables that must all be equal.
struct KeyClass {
    std::vector<Key> keys;
    /// Null if equalities between any two of the keys say the same as the written ones.
    ExpressionPointer written;
};

/// Some of the tables, joined. It takes the place of the first of them.
struct Tree {
    Plan plan;
    double rows = 0;
};

class JoinOrder {
public:
    JoinOrder(std::vector<Plan> tables, const Expressions& conditions) {
        for (Plan& table : tables) {
            for (const ColumnId column : columns_given(table)) {
                table_of_column_[column] = trees_.size();
            }
            tree_of_table_.push_back(trees_.size());
            trees_.push_back({std::move(table)});
        }
        for (const ExpressionPointer& condition : conditions) {
            if (!add_equality(condition)) {
                waiting_.push_back(condition);
            }
        }
    }

    Plan join(Estimator& estimator) && {
        for (Tree& tree : trees_) {
            source_rows_.push_back(estimator.source_rows(tree.plan));
        }
        const bool is_small = std::ranges::max(source_rows_) <= most_rows_in_written_order;
        if (!is_small) {
            estimate(estimator);
        }
        for (std::size_t joins = 1; joins < trees_.size(); ++joins) {
            merge(is_small ? next_as_written() : smallest_join());
        }
        return std::move(trees_[0].plan);
    }

private:
    struct Candidate {
        std::size_t left = 0;  // The lower of the two.
        std::size_t right = 0;
        bool is_cross = true;
        double rows = std::numeric_limits<double>::infinity();
    };

    std::optional<Key> as_key(const ExpressionPointer& value) const {
        const std::vector<ColumnId> columns = columns_of(*value);
        const auto table_of = [&](ColumnId column) { return table_of_column_.at(column); };
        const auto is_elsewhere = [&](ColumnId column) { return table_of(column) != table_of(columns[0]); };
        if (columns.empty() || std::ranges::any_of(columns, is_elsewhere)) {
            return std::nullopt;
        }
        return Key{value, table_of(columns[0])};
    }

    bool add_equality(const ExpressionPointer& condition) {
        const std::optional<Key> left = condition->is_call("equals") ? as_key(condition->arguments[0]) : std::nullopt;
        const std::optional<Key> right = left ? as_key(condition->arguments[1]) : std::nullopt;
        if (!right) {
            return false;
        }
        const bool is_transitive = left->value->type.bare() == right->value->type.bare();
        if (!is_transitive || !(extend_class(*left, *right) || extend_class(*right, *left))) {
            classes_.push_back({{*left, *right}, is_transitive ? nullptr : condition});
        }
        return true;
    }

    /// Adds `added` to a class that has `known`, if there is one that has no key of its table yet.
    bool extend_class(const Key& known, const Key& added) {
        const auto is_known = [&](const Key& key) { return same_expression(*key.value, *known.value); };
        for (auto& [keys, written] : classes_) {
            if (!written && std::ranges::any_of(keys, is_known) &&
                std::ranges::count(keys, added.table, &Key::table) == 0) {
                keys.push_back(added);
                return true;
            }
        }
        return false;
    }

    void estimate(Estimator& estimator) {
        for (Tree& tree : trees_) {
            tree.rows = std::max(estimator.rows(tree.plan), 1.0);
        }
        for (KeyClass& equal : classes_) {
            for (Key& key : equal.keys) {
                // With two tables there is no order to choose.
                key.distinct_values =
                    trees_.size() > 2 ? estimator.distinct_values(trees_[key.table].plan, *key.value) : 1;
            }
        }
    }

    /// Of the class's keys in a tree, the one with the fewest values; or null.
    const Key* key_in(const KeyClass& equal, std::size_t tree) const {
        const Key* best = nullptr;
        for (const Key& key : equal.keys) {
            if (tree_of_table_[key.table] == tree && (best == nullptr || key.distinct_values < best->distinct_values)) {
                best = &key;
            }
        }
        return best;
    }

    Candidate consider(std::size_t left, std::size_t right) const {
        Candidate candidate{left, right};
        double combinations = 1;
        double most_combinations = 1;  // The parts of a key are seldom independent: it has no more values than rows.
        for (const KeyClass& equal : classes_) {
            const Key* of_left = key_in(equal, left);
            const Key* of_right = key_in(equal, right);
            if (of_left != nullptr && of_right != nullptr) {
                const double values = std::max(of_left->distinct_values, of_right->distinct_values);
                const double rows = std::min(largest_table(equal, left), largest_table(equal, right));
                combinations *= values;
                most_combinations = std::max({most_combinations, values, rows});
                candidate.is_cross = false;
            }
        }
        candidate.rows =
            std::max(trees_[left].rows * trees_[right].rows / std::min(combinations, most_combinations), 1.0);
        return candidate;
    }

    double largest_table(const KeyClass& equal, std::size_t tree) const {
        double rows = 0;
        for (const Key& key : equal.keys) {
            rows = tree_of_table_[key.table] == tree ? std::max(rows, source_rows_[key.table]) : rows;
        }
        return rows;
    }

    bool is_tree(std::size_t table) const { return tree_of_table_[table] == table; }

    Candidate next_as_written() const {
        Candidate first;
        for (std::size_t right = trees_.size(); right-- > 1;) {
            if (const Candidate candidate = is_tree(right) ? consider(0, right) : first;
                first.is_cross || !candidate.is_cross) {
                first = candidate;
            }
        }
        return first;
    }

    Candidate smallest_join() const {
        std::optional<Candidate> best;
        for (std::size_t right = 1; right < trees_.size(); ++right) {
            for (std::size_t left = 0; left < right && is_tree(right); ++left) {
                if (!is_tree(left)) {
                    continue;
                }
                const Candidate candidate = consider(left, right);
                if (!best || std::tie(candidate.is_cross, candidate.rows) < std::tie(best->is_cross, best->rows)) {
                    best = candidate;
                }
            }
        }
        return *best;
    }

    void merge(const Candidate& chosen) {
        Expressions conditions;
        for (const KeyClass& equal : classes_) {
            const Key* left = key_in(equal, chosen.left);
            const Key* right = key_in(equal, chosen.right);
            if (left != nullptr && right != nullptr) {
                conditions.push_back(equal.written ? equal.written
                                                   : make_call("equals", {left->value, right->value}, {}));
            }
        }
        std::ranges::replace(tree_of_table_, chosen.right, chosen.left);
        const auto is_joined = [&](ColumnId column) {
            return tree_of_table_[table_of_column_.at(column)] == chosen.left;
        };
        const auto ready = std::ranges::stable_partition(waiting_, [&](const ExpressionPointer& condition) {
            return !std::ranges::all_of(columns_of(*condition), is_joined);
        });
        conditions.insert(conditions.end(), ready.begin(), ready.end());
        waiting_.erase(ready.begin(), ready.end());

        Tree& left = trees_[chosen.left];
        Tree& right = trees_[chosen.right];
        const JoinNode node{.condition = conjunction_of(std::move(conditions)), .is_reversed = left.rows < right.rows};
        left.plan = plan_of(node, std::move(left.plan));
        left.plan.inputs.push_back(std::move(right.plan));
        left.rows = left.rows == 0 ? 0 : chosen.rows;
    }

    std::vector<Tree> trees_;  // Their rows are 0 if nothing is estimated.
    std::vector<std::size_t> tree_of_table_;
    std::vector<double> source_rows_;  // Of each table.
    std::map<ColumnId, std::size_t> table_of_column_;
    std::vector<KeyClass> classes_;
    Expressions waiting_;  // The other conditions, until their tables are joined.
};

}  // namespace

Plan join_in_order(std::vector<Plan> tables, const Expressions& conditions, Estimator& estimator) {
    return JoinOrder(std::move(tables), conditions).join(estimator);
}

void choose_held_side(Plan& join, Estimator& estimator) {
    auto& node = std::get<JoinNode>(join.node);
    Plan& probe = join.inputs[node.kind == JoinKind::right ? 1 : 0];
    Plan& held = join.inputs[node.kind == JoinKind::right ? 0 : 1];
    node.is_reversed = node.strictness == JoinStrictness::all &&
                       estimator.source_rows(held) > most_rows_in_written_order &&
                       estimator.rows(probe) * 2 < estimator.rows(held);
}

}  // namespace howdah
