#include "exec/statements/postgres/view_columns.h"

#include <algorithm>

#include "catalog/login.h"
#include "core/postgres_types.h"
#include "exec/binder/binder.h"
#include "exec/statements/postgres/names.h"
#include "exec/statements/postgres/table_storage.h"
#include "exec/statements/view_query.h"
#include "sql/parser.h"
#include "sql/printer.h"
#include "sql/rewrite.h"

namespace howdah::postgres {
namespace {

using Columns = std::vector<ColumnDefinition>;

/// Whether a `*` in `item` stands for the columns of the table that is known as `table`.
bool has_star_over(const ast::Expression& item, const ast::Name& table) {
    if (const auto* star = item.as<ast::Star>()) {
        return star->qualifier.empty() || ast::lower_case(star->qualifier.back().text) == ast::lower_case(table.text);
    }
    const auto* call = item.as<ast::Call>();
    return !(call && ast::lower_case(call->name) == "count") &&
           std::ranges::any_of(ast::children(item), [&](const auto& child) { return has_star_over(*child, table); });
}

/// Visits what FROM lists, within parentheses too.
void for_each_reference(const ast::Select& select, const std::function<void(const ast::TableReference&)>& visit) {
    const auto open = [&](const ast::TableReference& reference) {
        if (reference.is_nested_join) {
            for_each_reference(std::get<ast::Select>(std::get<ast::QueryPtr>(reference.source)->terms[0].body), visit);
        } else {
            visit(reference);
        }
    };
    if (select.from) {
        open(*select.from);
    }
    for (const auto& step : select.joins) {
        if (const auto* join = std::get_if<ast::Join>(&step)) {
            open(join->table);
        }
    }
}

/// An item of a SELECT for each column that `*` finds, but for those `hidden`.
ast::Expressions items_for(const TableDefinition& table, const Columns& hidden = {}) {
    ast::Expressions items;
    for (const ColumnDefinition& column : table.columns) {
        const bool is_listed = table.is_postgres || column.default_kind == ast::DefaultKind::none ||
                               column.default_kind == ast::DefaultKind::default_value;
        if (is_listed && std::ranges::count(hidden, column.name, &ColumnDefinition::name) == 0) {
            items.push_back(ast::make_identifier({column.name, true}));
        }
    }
    return items;
}

/// How the query of one view reads one table, which has just changed.
class Reading {
public:
    Reading(TablePtr view, TablePtr table, StatementContext& context)
        : view_(std::move(view)),
          table_(std::move(table)),
          context_(context),
          query_(parse_query(view_->definition.view_query)) {}

    /// Whether the query takes the column that is, or was, at `position`, by its name or with others.
    bool takes(const ColumnDefinition& column, std::size_t position) const {
        return takes_without_name(position) || names(column.name);
    }

    /// Puts a subquery without these columns in the table's place.
    void hide(const Columns& columns) {
        query_ = reading_instead(items_for(table_->definition, columns));
        TableDefinition definition = lock_again(view_->id, context_)->definition;
        definition.view_query = to_sql(*query_);
        view_ = context_.transaction.alter_table(*view_, std::move(definition));
    }

    /// Whether the query binds, and gives what the view promises.
    bool fits() const {
        const std::optional<Schema> results = results_of(*query_);
        return results && (!view_->definition.is_postgres ||
                           std::ranges::equal(columns_for(*results, {}), view_->definition.columns, travels_alike));
    }

private:
    bool is_the_table(const ast::TableReference& reference) const {
        const auto* name = std::get_if<ast::TableName>(&reference.source);
        const TablePtr found = name && name->database
                                   ? context_.transaction.snapshot().find_table(*name, context_.query.database)
                                   : nullptr;
        return found && found->id == table_->id;
    }

    static ast::Name known_as(const ast::TableReference& reference) {
        return reference.alias.value_or(std::get<ast::TableName>(reference.source).table);
    }

    /// By a `*`, or by its place in `AS t (a, b)`.
    bool takes_without_name(std::size_t position) const {
        bool is_taken = false;
        const auto look = [&](const ast::Select& select) {
            for_each_reference(select, [&](const ast::TableReference& reference) {
                const auto has_star = [&](const auto& item) { return has_star_over(*item, known_as(reference)); };
                is_taken |= is_the_table(reference) && (position < reference.column_aliases.size() ||
                                                        std::ranges::any_of(select.columns, has_star));
            });
        };
        ast::rewrite(*query_, {.select = look});
        return is_taken;
    }

    /// Only the binder knows which table a name is looked for in. So this one gets two columns of the name, which make
    /// it ambiguous there and nowhere else. A NATURAL join looks for names that the text does not hold.
    bool names(const std::string& column) const {
        const std::string text = ast::lower_case(to_sql(*query_));
        if (text.find(ast::lower_case(column)) == std::string::npos && text.find("natural") == std::string::npos) {
            return false;
        }
        ast::Expressions items = items_for(table_->definition, {{.name = column}});
        const ast::ExpressionPtr null = ast::make_literal(ast::LiteralKind::null, "");
        items.insert(items.end(), 2, ast::with_alias(null, column, true));
        return !results_of(*reading_instead(items));
    }

    /// The query with `(SELECT items FROM table) AS table` for each use of the table.
    ast::QueryPtr reading_instead(const ast::Expressions& items) const {
        const auto wrap = [&](ast::TableReference& reference) {
            if (is_the_table(reference)) {
                ast::TableReference outer{.alias = known_as(reference),
                                          .column_aliases = std::exchange(reference.column_aliases, {})};
                reference.alias.reset();
                outer.source = ast::make_select(items, reference);
                reference = std::move(outer);
            }
        };
        return ast::rewrite(*query_, {.table = wrap});
    }

    /// Nothing if a name, a type or a label in it is wrong. It does not depend on what the user may read.
    std::optional<Schema> results_of(const ast::Query& query) const {
        std::optional<Schema> results;
        QueryContext query_context;
        query_context.describe_only = true;
        try {
            context_.transaction.run_as(
                default_user, [&] { results = bind_stored_query(query, *view_, query_context, context_).schema(); });
        } catch (const Error& error) {
            const bool is_wrong = sqlstate_code(error.state()).starts_with("42") ||
                                  error.state() == SqlState::invalid_text_representation;
            return is_wrong ? std::nullopt : std::optional(view_->definition.schema());
        }
        return results;
    }

    TablePtr view_;
    TablePtr table_;
    StatementContext& context_;
    ast::QueryPtr query_;
};

const ColumnDefinition* namesake(const ColumnDefinition& column, const Columns& columns) {
    const auto found = std::ranges::find(columns, column.name, &ColumnDefinition::name);
    return found == columns.end() ? nullptr : &*found;
}

/// False if the view has lost a column.
bool refit(Reading& reading, const Columns& before, const Columns& now) {
    for (std::size_t position = 0; position < before.size(); ++position) {
        const ColumnDefinition* kept = namesake(before[position], now);
        if ((!kept || !travels_alike(*kept, before[position])) && reading.takes(before[position], position)) {
            return false;
        }
    }
    Columns intruders;
    for (std::size_t position = 0; position < now.size(); ++position) {
        if (!namesake(now[position], before) && reading.takes(now[position], position)) {
            intruders.push_back(now[position]);
        }
    }
    if (!intruders.empty()) {
        reading.hide(intruders);
    }
    return true;
}

Error refusal(std::string_view fault, const Table& view) {
    return Error(SqlState::feature_not_supported, "{}", fault)
        .with_detail("{} {} depends on it.", noun_of(view), view.name)
        .with_hint("Drop the view first, and create it again afterwards.");
}

}  // namespace

BoundQuery bind_stored_query(const ast::Query& query, const Table& view, QueryContext& query_context,
                             StatementContext& context) {
    prepare_for_view(query_context, context, *context.transaction.snapshot().database({context.query.database, true}));
    query_context.settings = Settings::for_postgres_port();
    query_context.settings.time_zone = context.query.settings.time_zone;
    query_context.settings.dialect =
        view.definition.is_postgres && !view.definition.layout ? Dialect::postgres : Dialect::automatic;
    return bind_query(query, query_context);
}

bool travels_alike(const ColumnDefinition& column, const ColumnDefinition& other) {
    return travels_as(column.type) == travels_as(other.type);
}

std::vector<TablePtr> refit_views(const Table& before, StatementContext& context) {
    const TablePtr table = context.transaction.snapshot().find_table(before.id);
    std::vector<TablePtr> unfit;
    for (const TablePtr& view : context.transaction.snapshot().needing(before.id)) {
        if (view->definition.view_query.empty()) {
            continue;
        }
        // A ClickHouse view follows its table, as in ClickHouse.
        Reading reading(view, table, context);
        if ((view->definition.is_postgres && !refit(reading, before.definition.columns, table->definition.columns)) ||
            !reading.fits()) {
            unfit.push_back(view);
        }
    }
    return unfit;
}

void require_fitting_views(const Table& before, std::string_view fault, StatementContext& context) {
    if (const std::vector<TablePtr> views = refit_views(before, context); !views.empty()) {
        throw refusal(fault, *views[0]);
    }
}

void require_fitting_views(const EnumType& type, StatementContext& context) {
    constexpr std::string_view fault = "cannot rename an enum label used by a view";
    for (const TablePtr& user : context.transaction.snapshot().needing(type.id)) {
        if (!user->definition.view_query.empty() && !Reading(user, user, context).fits()) {
            throw refusal(fault, *user);
        }
        require_fitting_views(*user, fault, context);
    }
}

}  // namespace howdah::postgres
