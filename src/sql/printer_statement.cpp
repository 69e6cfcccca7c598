// Queries and definitions as text.
#include <fmt/format.h>

#include <algorithm>

#include "sql/printer.h"
#include "sql/printer_lists.h"
#include "sql/set_operators.h"

namespace howdah {

using namespace ast;

namespace {

/// A statement's text, built clause by clause. A clause with nothing in it is left out.
class Clauses {
public:
    explicit Clauses(SqlLayout layout = SqlLayout::one_line) : separator_(layout == SqlLayout::one_line ? ' ' : '\n') {}

    void add(std::string_view clause) {
        if (!clause.empty() && !text_.empty()) {
            text_ += separator_;
        }
        text_ += clause;
    }

    void add(std::string_view keyword, const std::string& body) {
        if (!body.empty()) {
            add(fmt::format("{} {}", keyword, body));
        }
    }

    /// For a clause that takes no alias, except within parentheses.
    void add(std::string_view keyword, const ExpressionPtr& body) {
        if (body) {
            add(keyword, body->alias.empty() ? to_sql(*body) : "(" + to_sql(*body) + ")");
        }
    }

    std::string take() { return std::move(text_); }

private:
    char separator_;
    std::string text_;
};

template <typename Enum>
std::string_view word_for(Enum value, std::initializer_list<std::string_view> words) {
    return std::data(words)[static_cast<std::size_t>(value)];
}

std::string in_parentheses(const Names& names) {
    return names.empty() ? "" : " (" + print_list(names) + ")";
}

/// With a space before it, or empty.
std::string part_sql(std::string_view keyword, const ExpressionPtr& body) {
    Clauses clause;
    clause.add(keyword, body);
    return body ? " " + clause.take() : "";
}

std::string source_sql(const TableName& name) {
    return to_sql(name);
}

std::string source_sql(const TableFunction& function) {
    return fmt::format("{}({}){}", to_sql(function.name), to_sql(function.arguments),
                       function.with_ordinality ? " WITH ORDINALITY" : "");
}

std::string source_sql(const QueryPtr& query) {
    return "(" + to_sql(*query) + ")";
}

std::string from_sql(const Select& select);

std::string table_sql(const TableReference& table) {
    const std::string source =
        table.is_nested_join ? "(" + from_sql(std::get<Select>(std::get<QueryPtr>(table.source)->terms[0].body)) + ")"
                             : std::visit([](const auto& named) { return source_sql(named); }, table.source);
    return fmt::format("{}{}{}{}{}{}{}", table.lateral ? "LATERAL " : "", source,
                       table.alias ? " AS " + to_sql(*table.alias) : "", in_parentheses(table.column_aliases),
                       table.final ? " FINAL" : "", part_sql("SAMPLE", table.sample),
                       part_sql("OFFSET", table.sample_offset));
}

std::string join_sql(const Join& join) {
    if (join.is_comma) {
        return ", " + table_sql(join.table);
    }
    Clauses clauses;
    clauses.add(join.global ? "GLOBAL" : "");
    clauses.add(join.natural ? "NATURAL" : "");
    clauses.add(word_for(join.strictness, {"", "ALL", "ANY", "SEMI", "ANTI", "ASOF"}));
    clauses.add(word_for(join.kind, {"INNER", "LEFT", "RIGHT", "FULL", "CROSS"}));
    clauses.add("JOIN", table_sql(join.table));
    clauses.add("ON", join.on);
    clauses.add(join.using_columns.empty() ? "" : "USING" + in_parentheses(join.using_columns));
    return clauses.take();
}

std::string join_sql(const ArrayJoin& join) {
    return (join.left ? "LEFT ARRAY JOIN " : "ARRAY JOIN ") + to_sql(join.arrays);
}

std::string from_sql(const Select& select) {
    std::string text = select.from ? table_sql(*select.from) : "";
    for (const auto& join : select.joins) {
        const std::string more = std::visit([](const auto& step) { return join_sql(step); }, join);
        text += text.empty() || more.starts_with(',') ? more : " " + more;
    }
    return text;
}

std::string bound_sql(const FrameBound& bound) {
    const std::string_view words =
        word_for(bound.kind, {"UNBOUNDED PRECEDING", "PRECEDING", "CURRENT ROW", "FOLLOWING", "UNBOUNDED FOLLOWING"});
    return bound.distance ? fmt::format("({}) {}", to_sql(*bound.distance), words) : std::string(words);
}

void add_limit(Clauses& clauses, const Limit& limit) {
    clauses.add("LIMIT", limit.count);
    clauses.add("OFFSET", limit.skip);
    clauses.add(limit.with_ties ? "WITH TIES" : "");
}

std::string group_keys_sql(const Select& select) {
    if (select.grouping != GroupingKind::sets) {
        return select.group_by_all ? "ALL" : to_sql(select.group_by);
    }
    const auto key_sql = [&](std::size_t key) { return to_sql(*select.group_by[key]); };
    const auto set_sql = [&](const GroupingSet& set) { return "(" + print_list(set, ", ", key_sql) + ")"; };
    return "GROUPING SETS (" + print_list(select.grouping_sets, ", ", set_sql) + ")";
}

std::string interpolation_sql(const Interpolation& item) {
    return to_sql(item.column) + part_sql("AS", item.value);
}

void add_term(Clauses& clauses, const Select& select) {
    clauses.add(select.distinct ? "SELECT DISTINCT" : "SELECT", to_sql(select.columns));
    clauses.add("FROM", from_sql(select));
    clauses.add("PREWHERE", select.prewhere);
    clauses.add("WHERE", select.where);
    clauses.add("GROUP BY", group_keys_sql(select));
    clauses.add(word_for(select.grouping, {"", "WITH ROLLUP", "WITH CUBE", ""}));
    clauses.add(select.with_totals ? "WITH TOTALS" : "");
    clauses.add("HAVING", select.having);
    clauses.add("WINDOW", print_list(select.windows, ", ", [](const NamedWindow& named) {
                    return fmt::format("{} AS ({})", to_sql(named.name), to_sql(named.window));
                }));
    clauses.add("QUALIFY", select.qualify);
    clauses.add("ORDER BY", print_list(select.order_by));
    if (select.interpolate) {
        clauses.add("INTERPOLATE", "(" + print_list(*select.interpolate, ", ", interpolation_sql) + ")");
    }
    add_limit(clauses, select.limit_per_group);
    clauses.add("BY", to_sql(select.limit_by));
    add_limit(clauses, select.limit);
    for (const Locking& locking : select.locking) {
        clauses.add(word_for(locking.strength, {"FOR KEY SHARE", "FOR SHARE", "FOR NO KEY UPDATE", "FOR UPDATE"}));
        clauses.add("OF", print_list(locking.tables));
        clauses.add(word_for(locking.waiting, {"", "NOWAIT", "SKIP LOCKED"}));
    }
}

void add_term(Clauses& clauses, const QueryPtr& query) {
    clauses.add(source_sql(query));
}

std::string with_items(const Query& query) {
    const std::string tables = print_list(query.common_tables, ", ", [](const CommonTable& table) {
        return fmt::format("{}{} AS {}", to_sql(table.name), in_parentheses(table.column_aliases),
                           source_sql(table.query));
    });
    const std::string expressions = to_sql(query.named_expressions);
    return expressions + (expressions.empty() || tables.empty() ? "" : ", ") + tables;
}

std::string query_sql(const Query& query, SqlLayout layout) {
    Clauses clauses(layout);
    clauses.add(query.recursive ? "WITH RECURSIVE" : "WITH", with_items(query));
    for (const QueryTerm& term : query.terms) {
        if (&term != query.terms.data()) {
            clauses.add(word_for(term.set_operator,
                                 {"UNION ALL", "UNION", "INTERSECT ALL", "INTERSECT", "EXCEPT ALL", "EXCEPT"}));
            clauses.add(is_distinct(term.set_operator) && !term.is_bare ? "DISTINCT" : "");
        }
        std::visit([&](const auto& body) { add_term(clauses, body); }, term.body);
    }
    clauses.add("SETTINGS", to_sql(query.settings));
    return clauses.take();
}

std::string setting_sql(const Setting& setting) {
    const std::string value = setting.value.value_or("DEFAULT");
    const bool is_number = !value.empty() && std::ranges::all_of(value, [](char c) { return c >= '0' && c <= '9'; });
    return fmt::format("{} = {}", to_sql(setting.name), is_number || !setting.value ? value : quote_string(value));
}

void add_storage(Clauses& clauses, const Storage& storage) {
    if (storage.engine) {
        const std::string arguments = to_sql(storage.engine_arguments);
        clauses.add("ENGINE =", to_sql(*storage.engine) + (arguments.empty() ? "" : "(" + arguments + ")"));
    }
    clauses.add("PARTITION BY", storage.partition_by);
    clauses.add("PRIMARY KEY", storage.primary_key);
    clauses.add("ORDER BY", storage.order_by);
    clauses.add("SAMPLE BY", storage.sample_by);
    clauses.add("TTL", to_sql(storage.ttl));
    clauses.add("SETTINGS", to_sql(storage.settings));
}

void add_comment(Clauses& clauses, const std::string& comment) {
    clauses.add("COMMENT", comment.empty() ? "" : quote_string(comment));
}

std::string projection_sql(const ProjectionDeclaration& projection) {
    return fmt::format("PROJECTION {} ({})", to_sql(projection.name), projection.query);
}

std::string elements_sql(const std::vector<ColumnDeclaration>& columns, const Storage& storage, SqlLayout layout) {
    if (columns.empty()) {
        return "";
    }
    const std::string separator = layout == SqlLayout::one_line ? ", " : ",\n    ";
    std::string text = print_list(columns, separator);
    for (const std::string& others : {print_list(storage.indexes, separator), print_list(storage.checks, separator),
                                      print_list(storage.projections, separator, projection_sql)}) {
        text += others.empty() ? "" : separator + others;
    }
    return layout == SqlLayout::one_line ? "(" + text + ")" : "(\n    " + text + "\n)";
}

std::string create_head(std::string_view what, bool or_replace, bool if_not_exists, const std::string& name) {
    return fmt::format("CREATE {}{} {}{}", or_replace ? "OR REPLACE " : "", what, if_not_exists ? "IF NOT EXISTS " : "",
                       name);
}

std::string partition_sql(const std::optional<Partition>& partition) {
    if (!partition) {
        return "";
    }
    switch (partition->kind) {
        case Partition::Kind::value: return "PARTITION " + to_sql(*partition->value);
        case Partition::Kind::id: return "PARTITION ID " + quote_string(partition->text);
        case Partition::Kind::part: return "PART " + quote_string(partition->text);
        default: return "PARTITION ALL";
    }
}

/// Each kind of command leaves empty all that it does not use.
void add_definition_change(Clauses& clauses, const AlterCommand& command) {
    using Kind = AlterCommand::Kind;
    clauses.add(command.if_exists ? "IF EXISTS" : "");
    clauses.add(command.if_not_exists && command.kind == Kind::add_column ? "IF NOT EXISTS" : "");
    clauses.add(command.column.text.empty() ? "" : to_sql(command.column));
    clauses.add(command.declaration.name.text.empty() ? "" : to_sql(command.declaration));
    clauses.add("REMOVE", command.removed);
    clauses.add("TO", command.new_name.text.empty() ? "" : to_sql(command.new_name));
    clauses.add(command.kind == Kind::comment_column || command.kind == Kind::modify_comment
                    ? quote_string(command.comment)
                    : "");
    const Storage& storage = command.storage;
    for (const std::string& part :
         {storage.order_by ? to_sql(*storage.order_by) : "", to_sql(storage.settings), to_sql(storage.ttl),
          print_list(storage.indexes), print_list(storage.checks),
          print_list(storage.projections, ", ", projection_sql), storage.sample_by ? to_sql(*storage.sample_by) : "",
          command.query ? to_sql(*command.query) : ""}) {
        clauses.add(part);
    }
    clauses.add(command.first ? "FIRST" : "");
    clauses.add("AFTER", command.after ? to_sql(*command.after) : "");
}

}  // namespace

std::string to_sql(const OrderItem& item) {
    std::string text = to_sql(*item.expression) + (item.descending ? " DESC" : " ASC");
    if (item.nulls_first) {
        text += *item.nulls_first ? " NULLS FIRST" : " NULLS LAST";
    }
    if (const Fill* fill = item.fill.get()) {
        text += " WITH FILL" + part_sql("FROM", fill->from) + part_sql("TO", fill->to) + part_sql("STEP", fill->step) +
                part_sql("STALENESS", fill->staleness);
    }
    return text;
}

std::string to_sql(const ColumnDeclaration& column) {
    Clauses clauses;
    // As in ClickHouse, a declared name is always in backquotes.
    const std::string name = to_sql(column.name);
    clauses.add(name.starts_with('`') ? name : "`" + name + "`");
    clauses.add(column.type ? to_sql(*column.type) : "");
    if (column.nullable && column.type) {
        clauses.add(*column.nullable ? "NULL" : "NOT NULL");
    }
    const std::string_view keyword =
        word_for(column.default_kind, {"", "DEFAULT", "MATERIALIZED", "ALIAS", "EPHEMERAL"});
    if (column.default_expression) {
        clauses.add(keyword, column.default_expression);
    } else {
        clauses.add(keyword);
    }
    if (column.nullable && !column.type) {
        clauses.add(*column.nullable ? "NULL" : "NOT NULL");
    }
    add_comment(clauses, column.comment);
    clauses.add(column.codecs.empty() ? "" : "CODEC(" + to_sql(column.codecs) + ")");
    clauses.add("TTL", column.ttl);
    return clauses.take();
}

std::string to_sql(const Window& window) {
    Clauses clauses;
    clauses.add(window.base ? to_sql(*window.base) : "");
    clauses.add("PARTITION BY", to_sql(window.partition_by));
    clauses.add("ORDER BY", print_list(window.order_by));
    if (const auto& frame = window.frame) {
        clauses.add(word_for(frame->unit, {"ROWS", "RANGE", "GROUPS"}),
                    fmt::format("BETWEEN {} AND {}", bound_sql(frame->start), bound_sql(frame->end)));
    }
    return clauses.take();
}

std::string to_sql(const IndexDeclaration& index) {
    Clauses clauses;
    clauses.add("INDEX " + to_sql(index.name), index.expression);
    clauses.add("TYPE", to_sql(index.type) + (index.arguments.empty() ? "" : "(" + to_sql(index.arguments) + ")"));
    clauses.add("GRANULARITY", std::to_string(index.granularity));
    return clauses.take();
}

std::string to_sql(const CheckDeclaration& check) {
    Clauses clauses;
    clauses.add("CONSTRAINT " + to_sql(check.name) + " CHECK", check.condition);
    return clauses.take();
}

std::string to_sql(const std::vector<TtlRule>& rules) {
    return print_list(rules, ", ", [](const TtlRule& rule) {
        return to_sql(*rule.expiry) + (rule.where ? " WHERE " + to_sql(*rule.where) : "");
    });
}

std::string to_sql(const TableName& name) {
    return name.database ? to_sql(*name.database) + "." + to_sql(name.table) : to_sql(name.table);
}

std::string to_sql(const Query& query) {
    return query_sql(query, SqlLayout::one_line);
}

std::string to_sql(const ast::Settings& settings) {
    return print_list(settings, ", ", setting_sql);
}

std::string to_sql(const Storage& storage) {
    Clauses clauses;
    add_storage(clauses, storage);
    return clauses.take();
}

std::string to_sql(const AlterCommand& command) {
    using Kind = AlterCommand::Kind;
    if (command.kind == Kind::modify_ttl && command.storage.ttl.empty()) {
        return "REMOVE TTL";
    }
    if (command.kind == Kind::modify_sample_by && !command.storage.sample_by) {
        return "REMOVE SAMPLE BY";
    }
    Clauses clauses;
    clauses.add(word_for(command.kind, {"UPDATE",
                                        "DELETE",
                                        "CLEAR COLUMN",
                                        "DETACH",
                                        "ATTACH",
                                        "DROP",
                                        "DROP DETACHED",
                                        "REPLACE",
                                        "MOVE",
                                        "ADD COLUMN",
                                        "DROP COLUMN",
                                        "MODIFY COLUMN",
                                        "RENAME COLUMN",
                                        "COMMENT COLUMN",
                                        "MATERIALIZE COLUMN",
                                        "MODIFY ORDER BY",
                                        "MODIFY SETTING",
                                        "MODIFY TTL",
                                        "MATERIALIZE TTL",
                                        "ADD",
                                        "DROP INDEX",
                                        "MATERIALIZE INDEX",
                                        "ADD",
                                        "DROP CONSTRAINT",
                                        "MODIFY COMMENT",
                                        "MODIFY QUERY",
                                        "MODIFY SAMPLE BY",
                                        "ADD",
                                        "DROP PROJECTION",
                                        "MATERIALIZE PROJECTION",
                                        "CLEAR INDEX",
                                        "APPLY DELETED MASK"}));
    clauses.add(print_list(command.assignments, ", ", [](const Assignment& assignment) {
        return fmt::format("{} = {}", to_sql(assignment.column), to_sql(*assignment.value));
    }));
    add_definition_change(clauses, command);
    if (command.kind <= Kind::clear_column || command.kind >= Kind::add_column) {
        clauses.add("IN", partition_sql(command.partition));
    } else {
        clauses.add(partition_sql(command.partition));
    }
    if (command.other_table) {
        clauses.add(command.kind == Kind::move_partition ? "TO TABLE" : "FROM", to_sql(*command.other_table));
    }
    clauses.add("WHERE", command.where);
    return clauses.take();
}

std::string to_sql(const CreateDatabase& create) {
    Clauses clauses;
    clauses.add(create_head("DATABASE", false, create.if_not_exists, to_sql(create.name)));
    clauses.add("OWNER", create.owner ? to_sql(*create.owner) : "");
    if (const std::optional<DatabaseEngine>& engine = create.engine) {
        add_storage(clauses,
                    {.engine = engine->name, .engine_arguments = engine->arguments, .settings = engine->settings});
    }
    add_comment(clauses, create.comment);
    return clauses.take();
}

std::string to_sql(const CreateTable& create, SqlLayout layout) {
    Clauses clauses(layout);
    clauses.add(create_head(create.temporary ? "TEMPORARY TABLE" : "TABLE", create.or_replace, create.if_not_exists,
                            to_sql(create.table)));
    clauses.add(elements_sql(create.columns, create.storage, layout));
    clauses.add(create.clone ? "CLONE AS" : "AS", create.as_table ? to_sql(*create.as_table) : "");
    add_storage(clauses, create.storage);
    add_comment(clauses, create.comment);
    clauses.add(create.empty ? "EMPTY AS" : "AS", create.as_query ? query_sql(*create.as_query, layout) : "");
    return clauses.take();
}

std::string to_sql(const CreateView& create, SqlLayout layout) {
    Clauses clauses(layout);
    clauses.add(create_head(
        create.materialized ? "MATERIALIZED VIEW" : "VIEW", create.or_replace, create.if_not_exists,
        to_sql(create.view) + (create.to ? " TO " + to_sql(*create.to) : "") + in_parentheses(create.column_names)));
    clauses.add(elements_sql(create.columns, create.storage, layout));
    add_storage(clauses, create.storage);
    clauses.add(create.populate ? "POPULATE" : "");
    clauses.add("DEFINER =", create.definer ? to_sql(*create.definer) : "");
    clauses.add("SQL SECURITY", std::string(word_for(create.security, {"", "INVOKER", "DEFINER", "NONE"})));
    add_comment(clauses, create.comment);
    clauses.add("AS", query_sql(*create.query, layout));
    return clauses.take();
}

}  // namespace howdah
