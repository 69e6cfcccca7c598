#include "mysql/copy/alteration.h"

#include <numeric>

#include "mysql/copy/stored_table.h"

namespace howdah::mysql {
namespace {

/// The key of the new table. While a table has none, as between two statements that replace it, its rows stay under
/// the old one.
std::vector<std::size_t> key_after(const Table& stored, const EditedTable& edited) {
    std::vector<std::size_t> key = edited.table.key();
    if (!key.empty()) {
        return key;
    }
    for (const std::size_t old_position : stored.format->layout->sorting_key) {
        const auto kept = std::ranges::find(edited.origins, old_position, &ColumnOrigin::position);
        if (kept == edited.origins.end() || edited.table.columns[kept - edited.origins.begin()].is_nullable) {
            return {};
        }
        key.push_back(kept - edited.origins.begin());
    }
    return key;
}

class Alteration {
public:
    Alteration(Transaction& transaction, const Table& stored, const SourceTable& old, const EditedTable& edited,
               const AlterSession& session)
        : transaction_(transaction),
          stored_(stored),
          old_(old),
          edited_(edited),
          session_(session),
          key_(key_after(stored, edited)),
          definition_(copy_definition(edited.table, key_, session.zero_dates_as_null)) {}

    void run() {
        if (key_.empty()) {
            throw edited_.table.obstacle().value_or(Fault());
        }
        plan_columns();
        const StoredParts parts = transaction_.snapshot().parts(stored_);
        const bool keeps_key = std::ranges::equal(key_, stored_.format->layout->sorting_key, {},
                                                  [&](std::size_t column) { return kept_[column]; });
        if (keeps_key && keeps_columns()) {
            transaction_.alter_table(stored_, definition_);
            return;
        }
        const std::vector<PartView> views = current_parts(transaction_, stored_);
        const TablePtr altered = transaction_.alter_table(stored_, definition_);
        if (keeps_key) {
            derive_parts(*altered, parts, views);
        } else {
            transaction_.drop_parts(*altered, parts);
            sort_anew(altered, views);
        }
    }

private:
    Conversion conversion(std::size_t column, std::size_t origin) const {
        return {old_.columns[origin], edited_.table.columns[column], session_};
    }

    bool has_changed_input(const SourceColumn& generated) const {
        return std::ranges::any_of(generated.inputs, [&](const std::string& name) {
            const std::optional<std::size_t> column = edited_.table.find_column(name);
            const std::optional<std::size_t> origin = column ? edited_.origins[*column].position : std::nullopt;
            if (!column || !origin) {
                return column.has_value();
            }
            SourceColumn from = old_.columns[*origin];
            from.is_nullable = false;  // A NULL that has to go is a Fault of its own.
            return !Conversion(std::move(from), edited_.table.columns[*column], session_).keeps_values();
        });
    }

    void plan_columns() {
        for (std::size_t column = 0; column < edited_.origins.size(); ++column) {
            const ColumnOrigin& origin = edited_.origins[column];
            const std::optional<std::size_t> position = origin.position;
            if (origin.is_computed || has_changed_input(edited_.table.columns[column])) {
                throw Fault("the source has computed column \"{}\" for its old rows, and the binlog does not show how",
                            edited_.table.columns[column].name);
            }
            const bool is_kept = position &&
                                 stored_.definition.columns[*position].type == definition_.columns[column].type &&
                                 conversion(column, *position).keeps_values();
            kept_.push_back(is_kept ? position : std::nullopt);
            initials_.push_back(position ? Vector() : initial_value(column));
        }
        kept_.emplace_back(old_.columns.size());  // The sign and the version.
        kept_.emplace_back(old_.columns.size() + 1);
    }

    bool keeps_columns() const {
        ColumnOrigins in_place(kept_.size());
        std::iota(in_place.begin(), in_place.end(), std::size_t{0});
        return kept_ == in_place && stored_.definition.schema() == definition_.schema();
    }

    ColumnBuilder builder(std::size_t column) const {
        return {edited_.table.columns[column], definition_.columns[column].type, session_.zero_dates_as_null};
    }

    Vector initial_value(std::size_t column) const {
        ColumnBuilder value = builder(column);
        append_initial(value, edited_.origins[column].initial, session_);
        return value.finish();
    }

    /// The values of a column that is not kept. Those of rows that are not `current` may be anything if need be.
    Vector computed(std::size_t column, const Chunk& rows, Selection current) const {
        const std::optional<std::size_t> origin = edited_.origins[column].position;
        if (!origin) {
            return initials_[column].repeat(0, rows.rows);
        }
        const Conversion convert = conversion(column, *origin);
        const Vector prepared = convert.prepare(rows.columns[*origin]);
        ColumnBuilder values = builder(column);
        for (std::uint32_t row = 0; row < rows.rows; ++row) {
            try {
                convert.append(values, prepared, row);
            } catch (const Fault&) {
                if (std::ranges::binary_search(current, row)) {
                    throw;
                }
                values.append_anything();
            }
        }
        return values.finish();
    }

    Chunk computed_block(const PartView& view, std::size_t block) const {
        std::vector<ColumnId> converted;
        for (std::size_t column = 0; column < edited_.origins.size(); ++column) {
            if (const std::optional<std::size_t> origin = edited_.origins[column].position; origin && !kept_[column]) {
                converted.push_back(*origin);
            }
        }
        const Chunk rows = read_block(*view.part, block, converted);
        const RowList current = converted.empty() ? RowList() : current_rows(view, block);
        Chunk result{.rows = rows.rows};
        for (std::size_t column = 0; column < kept_.size(); ++column) {
            if (!kept_[column]) {
                result.columns.push_back(computed(column, rows, current));
            }
        }
        return result;
    }

    void derive_parts(const Table& altered, const StoredParts& parts, const std::vector<PartView>& views) const {
        TableKeysCache no_keys;
        Cancellation unused;
        StatementContext context(transaction_, no_keys, unused);
        context.query.cancellation = &transaction_.cancellation();
        std::vector<MutatedPart> derived;
        derived.reserve(parts.size());
        for (const StoredPartPtr& part : parts) {
            const PartView& view = views[derived.size()];
            const auto compute = [&](std::size_t block) { return computed_block(view, block); };
            derived.push_back({part, derive_part(altered, *view.part, kept_, compute, context)});
        }
        transaction_.mutate(altered, "", derived);
    }

    /// Deleted rows are left behind, since their new keys may be those of others.
    void sort_anew(const TablePtr& altered, const std::vector<PartView>& views) const {
        RowWriter writer(transaction_, altered, edited_.table, session_.zero_dates_as_null);
        for (const PartView& view : views) {
            for (std::size_t block = 0; block < view.part->blocks(); ++block) {
                transaction_.cancellation().check();
                RowList current = current_rows(view, block);
                const Chunk rows = read_whole_rows(*view.part, block, current);
                std::iota(current.begin(), current.end(), 0);
                Chunk result{.rows = rows.rows};
                for (std::size_t column = 0; column < kept_.size(); ++column) {
                    const std::optional<std::size_t> origin = kept_[column];
                    result.columns.push_back(origin ? rows.columns[*origin] : computed(column, rows, current));
                }
                writer.add(std::move(result));
            }
        }
        writer.finish();
    }

    Transaction& transaction_;
    const Table& stored_;
    const SourceTable& old_;
    const EditedTable& edited_;
    const AlterSession& session_;
    std::vector<std::size_t> key_;
    TableDefinition definition_;
    /// For each column of the copy, the old one that it is.
    ColumnOrigins kept_;
    /// One row for each new column.
    std::vector<Vector> initials_;
};

}  // namespace

void alter_copy(Transaction& transaction, const Table& stored, const SourceTable& old, const EditedTable& edited,
                const AlterSession& session) {
    Alteration(transaction, stored, old, edited, session).run();
}

}  // namespace howdah::mysql
