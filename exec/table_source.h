#pragma once
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/chunk.h"
#include "storage/merge/final_plan.h"
#include "storage/part/part.h"

namespace howdah {
class RemoteTable;
class RowSource;
struct Expression;
struct Settings;

/// Gives chunks until it gives nothing.
using ChunkReader = std::function<std::optional<Chunk>()>;

/// A skip index on one expression, whose column ids are positions in the table's columns.
struct TableIndex {
    std::shared_ptr<const Expression> expression;
    SkipIndex index;
};

/// How a Join table is keyed, and the only kind of join that it serves.
struct JoinTableKey {
    bool any = false;
    std::string kind;  // `left`, `inner`, `right` or `full`.
    std::vector<std::size_t> columns;
};

/// A column that is not stored, and that `*` leaves out.
struct AliasColumn {
    std::string name;
    Type type;
    std::string expression;  // SQL over the table's other columns.
};

/// A table as one statement reads it. Every engine's rows are parts, those of Memory and system tables too.
struct TableSource {
    std::string database;
    std::string name;
    std::string engine;
    Schema columns;
    /// The positions of the MATERIALIZED columns, which `*` leaves out.
    std::vector<std::size_t> hidden_columns;
    std::vector<AliasColumn> alias_columns;

    /// Called by the planner, so that a statement which is only described reads nothing. Oldest first.
    /// A part's schema begins with `columns`.
    std::function<std::vector<PartView>()> parts;
    /// For each column of the parts' primary index, its position in the parts' schema.
    std::vector<std::size_t> primary_key;
    /// Set for a Postgres-style table, whose last column is then the id of its rows.
    std::shared_ptr<const RowSource> rows;
    /// Empty if there are none.
    std::function<std::vector<TableIndex>()> skip_indexes;

    /// Divides the reading of `parts` under FINAL. Empty if the engine has no FINAL.
    std::function<std::vector<FinalShare>(const std::vector<PartView>& parts, bool across_partitions)> plan_final;
    /// Starts the merge of a share, which gives these columns of the table.
    std::function<ChunkReader(std::vector<PartRange> ranges, std::vector<std::size_t> columns)> open_merge;
    /// Hides the rows that FINAL across partitions drops, so that it needs no merge. Empty if FINAL computes values.
    std::function<std::vector<PartView>(std::vector<PartView> parts, const Cancellation&)> hide_superseded;
    /// The columns on which rows that FINAL merges always agree, so that conditions on them may come before it.
    std::vector<std::size_t> merge_key;
    /// If set, the table is always read with FINAL, and without the rows in which this column is negative, unless the
    /// query names it.
    std::optional<std::size_t> sign_column;

    struct Member {
        std::string database;
        std::string name;
    };
    /// For Merge and Buffer: the tables whose rows are read before its own.
    std::optional<std::vector<Member>> members;

    std::optional<JoinTableKey> join_key;
    /// For a plain view, the SELECT that stands for it, as text that parses under default settings.
    std::string view_query;
    /// Runs the binding of `view_query` with the rights of the view's definer. Empty if the reader's apply.
    std::function<void(const std::function<void()>&)> as_definer;

    /// SQL over the table's columns: SAMPLE BY and PARTITION BY. Empty if it has none.
    std::string sample_key;
    std::string partition_key;
    /// Throws if `settings` demand an index that conditions on these columns cannot use. Empty if it has no keys.
    std::function<void(const std::vector<std::size_t>& tested, const Settings& settings)> require_indexes;

    /// Set if the rows lie on other nodes. It then has no parts.
    std::shared_ptr<const RemoteTable> remote;
    /// Whether it is a Postgres-style table or view, or one of PostgreSQL's catalog.
    bool is_postgres = false;
};

}  // namespace howdah
